"""The exercise page, and submitting from it."""

import secrets
from itertools import pairwise
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from classroom.catalog import activity_of, course_for, courses
from classroom.grades import rounded
from classroom.models import Assignment, Enrollment
from classroom.refusals import Refused
from classroom.standing import standing_of
from graders.exercise import Exercise
from graders.sandbox.job import Limits
from graders.source import NOTEBOOK_BYTES, Rejected

from ..disclosure import disclose, shows_solution
from ..drafts import draft_of, hand_in_drafts, opening_code
from ..presenting import shared_out
from ..prompts import files_of, prompt_html, solution_of, starter_of, working_exercise_of
from ..submitting import ARRIVED_AT, submit
from ..waiting import hold_answer
from .fragments import draft_state, history_context, latest_of, report_address, state_of
from .opening import in_exercise


@in_exercise
@require_http_methods(["GET", "HEAD", "POST"])
def exercise(request: HttpRequest, enrollment: Enrollment, assignment: Assignment) -> HttpResponse:
    if request.method != "POST":
        return render(request, "exercises/exercise.html", _page(request, enrollment, assignment))
    code = request.POST.get("code", "")
    by_script = request.headers.get("Accept") == "application/json"
    try:
        grading = submit(enrollment, assignment, code, request.POST.get("key", ""), request.META.get(ARRIVED_AT))
    except (Refused, Rejected) as error:
        if by_script:
            raise
        context = _page(request, enrollment, assignment) | {"code": code, "refusal": str(error)}
        return render(request, "exercises/exercise.html", context, status=getattr(error, "status", 422))
    shown = disclose(grading, enrollment.is_staff)
    if by_script:
        state = state_of(request, enrollment, grading)
        hold_answer(request, shown, ask_at=state["url"])
        return JsonResponse(state, status=201)
    hold_answer(request, shown)
    return redirect(assignment.get_absolute_url() + "#report")


@in_exercise
@require_safe
def history(request: HttpRequest, enrollment: Enrollment, assignment: Assignment) -> HttpResponse:
    """With `before`, gives more rows. Otherwise gives all that a submission or a changed rule can alter on the page."""
    if assignment.time_limit_minutes:  # The page asks as its clock runs out, which may be before upkeep has looked.
        hand_in_drafts(enrollment=enrollment, assignment=assignment)
    before, standing = request.GET.get("before", "")[:18], standing_of(enrollment, assignment)
    context = history_context(enrollment, standing, int(before) if before.isdecimal() else None)
    if before:
        return JsonResponse({"rows": render_to_string("exercises/history_rows.html", context)})
    return JsonResponse(
        {
            "standing": render_to_string("standing.html", context),
            "history": render_to_string("exercises/history.html", context),
            "latest": next((report_address(row.work.pk, enrollment.section) for row in context["rows"]), None),
        }
    )


def _page(request: HttpRequest, enrollment: Enrollment, assignment: Assignment) -> dict[str, Any]:
    exercise, activity, starter = working_exercise_of(assignment), activity_of(assignment), starter_of(assignment)
    course = course_for(courses()[assignment.section.course], enrollment)
    standing = standing_of(enrollment, assignment)
    context = history_context(enrollment, standing)
    latest, draft = latest_of(context["rows"]), draft_of(enrollment, assignment)
    state = latest and state_of(request, enrollment, latest, standing.cell)
    return context | {
        "lesson": activity.lesson if course.find("lesson", activity.lesson or "") else None,
        "next_up": dict(pairwise(course.activities)).get(activity),
        "prompt": prompt_html(assignment),
        "parts": _parts(exercise, assignment) if exercise else [],
        "is_broken": not exercise,
        "files": (exercise.files if exercise else files_of(assignment)).names,
        "own_limits": exercise.limits if exercise and exercise.limits != Limits() else None,
        "solution": solution_of(assignment) if shows_solution(assignment) else "",
        "code": opening_code(draft, latest.submission if latest else None, starter),
        "report": state and state.pop("html"),
        "key": secrets.token_hex(16),
        "setup": {
            "url": assignment.get_absolute_url(),
            "owner": enrollment.pk,
            "timeZone": timezone.get_current_timezone_name(),
            "starter": starter,
            "latest": state,
            "draft": draft_state(draft),
            "largestFile": NOTEBOOK_BYTES,
        },
    }


def _parts(exercise: Exercise, assignment: Assignment) -> list[tuple[str, float]]:
    """Each part's name and points."""
    parts = exercise.parts if exercise.has_parts else ()
    shares = shared_out(assignment.automatic_points, [part.weight for part in parts])
    return [(part.name, rounded(share)) for part, share in zip(parts, shares, strict=True)]
