"""One submission, for its author and their section's staff."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from classroom.access import in_section
from classroom.models import Enrollment
from classroom.refusals import NotFound

from ..disclosure import disclose
from ..history import grading_for
from ..models import Grading
from ..presenting import Presentation
from ..waiting import hold_answer, hold_if_ungraded, wait_asked_for
from .fragments import listing_of, state_of


@never_cache
@in_section()
@require_safe
def submission(request: HttpRequest, enrollment: Enrollment, work_id: int) -> HttpResponse:
    grading = _grading(enrollment, work_id)
    work, state = grading.submission.work, state_of(request, enrollment, grading)
    context = {
        "grading": grading,
        "work": work,
        "assignment": work.assignment,
        "section": enrollment.section,
        "is_own": work.enrollment_id == enrollment.pk,
        "report": state.pop("html"),
        "setup": {"state": state, "codeUrl": reverse("submission-code", args=[enrollment.section.slug, work_id])},
    }
    return render(request, "exercises/submission.html", context)


@never_cache
@in_section()
@require_safe
def report(request: HttpRequest, enrollment: Enrollment, work_id: int) -> HttpResponse:
    seconds, until = wait_asked_for(request)
    if hold_if_ungraded(request, work_id, seconds):
        return HttpResponse()
    grading = _grading(enrollment, work_id)
    hold_answer(request, disclose(grading, enrollment.is_staff), seconds, until)
    return JsonResponse(state_of(request, enrollment, grading))


@never_cache
@in_section()
@require_safe
def code(request: HttpRequest, enrollment: Enrollment, work_id: int) -> HttpResponse:
    presented = Presentation(disclose(_grading(enrollment, work_id), enrollment.is_staff))
    return JsonResponse({"code": presented.code, "listing": listing_of(presented.lines)})


def _grading(enrollment: Enrollment, work_id: int) -> Grading:
    grading = grading_for(enrollment.user, work_id)
    work = grading.submission.work
    if work.enrollment.section_id != enrollment.section_id:
        raise NotFound("That submission is not in this section.")
    work.assignment.section = work.enrollment.section = enrollment.section
    return grading
