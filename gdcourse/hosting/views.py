from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Max, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from classroom.access import signed_in
from classroom.models import Role, User
from exercises.lanes import WORKERS
from exercises.models import Grading
from exercises.queue import retry

from .health import celery_workers, grading_has_stalled

RECENT = timedelta(minutes=10)
FAULTS_SHOWN = 100


@never_cache
def can_serve(request: HttpRequest) -> HttpResponse:
    User.objects.exists()  # A database that is away makes this a 503.
    return HttpResponse("ok\n", "text/plain")


@never_cache
def can_grade(request: HttpRequest) -> HttpResponse:
    if grading_has_stalled():
        return HttpResponse("grading has stalled\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")


@login_required
def status(request: HttpRequest) -> HttpResponse:
    """The counts are the whole site's. Names show only from sections where the reader is staff."""
    user = signed_in(request)
    staffed = user.enrollments.filter(role__gte=Role.ASSISTANT, dropped=False).values("section")
    if not (user.is_superuser or staffed):
        raise PermissionDenied("Only staff may see the queue.")
    faults = Grading.objects.set_aside()
    own_faults = faults.filter(submission__work__assignment__section__in=staffed)
    retryable = faults if user.is_superuser else own_faults
    if request.method == "POST":
        messages.success(request, f"Put back in the queue: {retry(retryable)}.")
        return redirect("status")

    recent = Grading.objects.filter(finished_at__gt=timezone.now() - RECENT, status=Grading.Status.GRADED)
    shown = own_faults.select_related("submission__work__enrollment__user", "submission__work__assignment__section")
    context = {
        "queue": Grading.objects.unfinished().aggregate(
            waiting=Count("pk", filter=Q(status=Grading.Status.QUEUED)),
            running=Count("pk", filter=Q(status=Grading.Status.RUNNING)),
            in_slow_lane=Count("pk", filter=Q(lane=Grading.Lane.SLOW)),
            regrading=Count("regrade"),
            oldest=Min("queued_at"),
        ),
        "recent": recent.values("worker").annotate(count=Count("pk"), last=Max("finished_at")).order_by("worker"),
        "built_in": not settings.REDIS_URL and WORKERS,
        "celery": celery_workers() if settings.REDIS_URL else None,
        "fault_count": retryable.count(),
        "faults": shown.order_by("-finished_at")[:FAULTS_SHOWN],
    }
    return render(request, "hosting/status.html", context)
