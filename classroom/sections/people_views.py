"""A section's People pages. Assistants read the list; instructors change it."""

from defusedcsv import csv
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from ..access import in_section
from ..accounts.mail import invite_by_mail, on_its_way, waiting_mail
from ..accounts.passwords import sign_in_options
from ..accounts.throttle import MAIL_REQUESTS
from ..links import address_of
from ..models import Enrollment, OutgoingEmail, Role, User
from ..refusals import Refused
from ..search import matches
from . import members
from .forms import AddPersonForm, PersonForm
from .lifecycle import require_unarchived

PAGE_LENGTH = 100


@in_section(Role.ASSISTANT)
def people(request: HttpRequest, me: Enrollment) -> HttpResponse:
    section, form = me.section, AddPersonForm(request.POST or None)
    if request.method == "POST" and not me.is_instructor:
        raise PermissionDenied("Only a section's instructors may do that.")
    if form.is_valid():
        try:
            added = members.add_person(section, by=me.user, **form.cleaned_data)
        except Refused as refusal:
            form.add_error("email", str(refusal))
        else:
            messages.success(request, f"Added. {members.send_invitation(added)}")
            return redirect("person", section.slug, added.pk)
    everybody = members.people_in(section)
    current = [each for each in everybody if each.on_hold or not each.dropped]
    dropped = [each for each in everybody if each.dropped and not each.on_hold]
    waiting = [each for each in current if members.awaits_invitation(each)]
    groups = {"": ("Everybody", current), "waiting": ("Yet to come", waiting), "dropped": ("Dropped", dropped)}
    unreached = set(section.outgoing_mail.filter(send_after=None).values_list("email", flat=True))
    if not_sent := [each for each in current if each.user.email in unreached]:
        groups["not-sent"] = ("Mail not sent", not_sent)
    unsent = waiting_mail().filter(section=section)
    show, search = request.GET.get("show", ""), request.GET.get("q", "").strip()
    found = [each for each in groups.get(show, groups[""])[1] if _matches(each, search)]
    context = {
        "section": section,
        "form": form,
        "join_link": address_of("join", section.join_code),
        "groups": groups,
        "show": show,
        "search": search,
        "page": Paginator(found, PAGE_LENGTH).get_page(request.GET.get("page")),
        "waiting": len(waiting),
        "unreached": unreached,
        "not_sent": len(not_sent),
        "unsent": unsent.count(),
        "failing": unsent.exclude(problem="").first(),
    }
    return render(request, "sections/people.html", context | sign_in_options())


def _matches(enrollment: Enrollment, search: str) -> bool:
    return matches(
        search, enrollment.user.name, enrollment.user.email or enrollment.login, enrollment.student_id, enrollment.group
    )


@in_section(Role.INSTRUCTOR)
@never_cache
def person(request: HttpRequest, me: Enrollment, pk: int) -> HttpResponse:
    enrollment = get_object_or_404(me.section.enrollments.select_related("user"), pk=pk)
    action = request.POST.get("action") if request.method == "POST" else None
    form = PersonForm(request.POST if action == "save" else None, instance=me.section.enrollments.get(pk=pk))
    if action and enrollment.pk == me.pk and "sure" not in request.POST and _steps_down(action, form):
        return _ask_before_stepping_down(request, me, action)
    if action == "free":
        owner = members.free_address(enrollment, me.user)
        messages.success(request, f"The address has a new account, with no work. {members.send_invitation(owner)}")
        return redirect("person", me.section.slug, owner.pk)
    link = members.link_for(enrollment, me.user) if action == "link" else ""
    if request.method == "POST" and not link and not form.errors:
        messages.success(request, _act(action, form, me.user))
        me.refresh_from_db()
        return redirect("person", me.section.slug, pk) if me.is_instructor and not me.dropped else redirect("sections")
    context = {
        "section": me.section,
        "enrollment": enrollment,
        "form": form,
        "link": link,
        "no_link": members.why_no_link(enrollment, me.user),
        "may_free_address": members.may_free_address(enrollment, me.user),
        "cannot_leave": enrollment.pk == me.pk and members.is_last_instructor(me),
        "is_awaited": members.awaits_invitation(enrollment),
        "unsent": me.section.outgoing_mail.filter(email=enrollment.user.email).exclude(problem="").last(),
        "changes": enrollment.changes.filter(assignment=None).select_related("made_by"),
    }
    return render(request, "sections/person.html", context | sign_in_options())


def _steps_down(action: str, form: PersonForm) -> bool:
    return action == "drop" or (form.is_valid() and "role" in form.changes())


def _ask_before_stepping_down(request: HttpRequest, me: Enrollment, action: str) -> HttpResponse:
    """Asks an instructor to confirm leaving or changing role, and names those who could undo it."""
    if not (others := [each for each in members.working_instructors(me.section) if each != me.user]):
        raise Refused(members.NEEDS_INSTRUCTOR)
    context = {"section": me.section, "others": others, "is_leaving": action == "drop"}
    return render(request, "sections/step_down.html", context)


def _act(action: str | None, form: PersonForm, by: User) -> str:
    enrollment = form.instance
    match action:
        case "save":
            members.update_person(enrollment, form.changes(), by)
            return "Saved."
        case "drop":
            members.drop(enrollment, by)
            return f"{enrollment} is out of the section. Their work is kept."
        case "restore":
            members.restore(enrollment, by)
            if enrollment.on_hold:
                return f"{enrollment} must still accept an invitation. {members.send_invitation(enrollment)}"
            return f"{enrollment} is back."
        case "mail" if settings.HAS_MAIL and enrollment.user.email:
            return _mail_link(enrollment, enrollment.user.email)
    raise BadRequest


def _mail_link(enrollment: Enrollment, email: str) -> str:
    require_unarchived(enrollment.section)
    if enrollment.dropped and not enrollment.on_hold:
        raise Refused("Nothing was sent, since they were dropped. Restore them first.")
    if not enrollment.user.is_active:
        raise Refused("Nothing was sent, since the site's operator has switched their account off.")
    MAIL_REQUESTS.count(email)
    if members.awaits_invitation(enrollment) or not settings.HAS_PASSWORDS:
        return members.send_invitation(enrollment)
    OutgoingEmail.objects.create(kind=OutgoingEmail.Kind.RESET, email=email, section=enrollment.section)
    return on_its_way("A link", email)


@in_section(Role.INSTRUCTOR)
@require_POST
def invite_everybody(request: HttpRequest, me: Enrollment) -> HttpResponse:
    """Invites all who have yet to come: by mail or, without a mail server, as a file for a mail merge."""
    require_unarchived(me.section)
    if settings.HAS_MAIL:
        waiting = filter(members.awaits_invitation, members.people_in(me.section))
        addresses = [each.user.email for each in waiting if each.user.email]
        invite_by_mail(me.section, addresses)
        messages.success(request, f"Queued {len(addresses)} invitation{pluralize(len(addresses))}.")
        return redirect("people", me.section.slug)
    headers = {"Content-Disposition": f'attachment; filename="{me.section.slug}-invitations.csv"'}
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8", headers=headers)
    table = csv.writer(response)
    table.writerow(["Name", "Email", "Link", "Note"])
    for enrollment, link, reason in members.invitations(me.section, me.user):
        table.writerow([enrollment.user.name, enrollment.user.email, link, reason])
    return response
