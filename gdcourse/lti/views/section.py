"""An instructor's view of what has and has not reached the platform."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from classroom.access import in_section
from classroom.catalog import assignments_of
from classroom.models import Enrollment, Role
from classroom.terms import holds_marks

from ..arriving import disconnect
from ..models import Column, Context, Delivery, Membership
from ..sending import retry

PAGE_SIZE = 50


@in_section(Role.INSTRUCTOR)
def section(request: HttpRequest, me: Enrollment) -> HttpResponse:
    contexts = list(me.section.lti_contexts.select_related("platform").order_by("id"))
    if request.method == "POST":
        _act(request, contexts)
        return redirect("lti-section", me.section.slug)
    owed = (
        Delivery.objects.filter(column__context__in=contexts)
        .exclude(due_at=None)
        .select_related("column__assignment", "column__context__platform", "membership__identity__user")
        .order_by("-failures", "id")
    )
    listed = Membership.objects.filter(context__in=contexts, role=Role.STUDENT).values("identity__user")
    students = me.section.enrollments.filter(role=Role.STUDENT, dropped=False).select_related("user")
    return render(
        request,
        "lti/section.html",
        {
            "contexts": contexts,
            "now": timezone.now(),
            "owed": Paginator(owed, PAGE_SIZE).get_page(request.GET.get("page")),
            "activities": _activities(me, contexts),
            "unlisted": Paginator(students.exclude(user__in=listed).order_by("user__name"), PAGE_SIZE).get_page(1),
        },
    )


def _act(request: HttpRequest, contexts: list[Context]) -> None:
    if "retry" in request.POST:
        messages.success(request, f"Scores to be sent again: {sum(retry(context) for context in contexts)}.")
        return
    context = next((each for each in contexts if str(each.pk) == request.POST.get("context")), None)
    if not context:
        raise Http404("That class is not connected to this section.")
    if "disconnect" in request.POST:
        disconnect(context)
        messages.success(request, f"Disconnected {context}. Open a link there to connect it to a section again.")
    else:
        Context.objects.filter(pk=context.pk).update(sync_due_at=timezone.now())
        messages.success(request, f"The roster and columns of {context} are being read. Reload in a moment.")


def _activities(me: Enrollment, contexts: list[Context]) -> list[dict[str, Any]]:
    owed = Q(deliveries__due_at__isnull=False)
    counts = (
        Column.objects.filter(context__in=contexts)
        .values("assignment")
        .annotate(owed=Count("deliveries", filter=owed), delivered=Count("deliveries__delivered_points", filter=~owed))
    )
    columns, now = {count["assignment"]: count for count in counts}, timezone.now()
    return [
        {"assignment": each, "column": columns.get(each.pk), "is_held": holds_marks(each, now)}
        for each in assignments_of(me.section)
        if each.points or each.pk in columns
    ]
