"""One submission, for its author and their section's staff."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from classroom.access import in_section
from classroom.models import Enrollment

from ..history import grading_for
from ..models import Grading
from ..submitting import await_report
from .fragments import state_of


@never_cache
@in_section()
@require_safe
def submission(request: HttpRequest, enrollment: Enrollment, work_id: int) -> HttpResponse:
    grading = _grading(enrollment, work_id)
    work = grading.submission.work
    context = {
        "grading": grading,
        "work": work,
        "assignment": enrollment.section.assignments.get(pk=work.assignment_id),
        "section": enrollment.section,
        "is_own": work.enrollment_id == enrollment.pk,
        "lines": range(1, grading.submission.code.rstrip("\n").count("\n") + 2),
    }
    return render(request, "exercises/submission.html", context)


@never_cache
@in_section()
@require_safe
def report(request: HttpRequest, enrollment: Enrollment, work_id: int) -> HttpResponse:
    return JsonResponse(state_of(await_report(_grading(enrollment, work_id)), enrollment.section))


def _grading(enrollment: Enrollment, work_id: int) -> Grading:
    grading = grading_for(enrollment.user, work_id)
    if grading.submission.work.enrollment.section_id != enrollment.section_id:
        raise Http404("That submission is not in this section.")
    return grading
