"""The parts of the exercise page that change, for the page itself and for its script."""

from typing import Any

from django.db.models import QuerySet
from django.template.loader import render_to_string

from classroom.models import Assignment, Enrollment, Section

from ..history import own_gradings
from ..models import Grading
from ..standing import standing_of

PAGE_SIZE = 10


def history_context(enrollment: Enrollment, assignment: Assignment, before: int | None = None) -> dict[str, Any]:
    gradings: QuerySet[Grading] = own_gradings(enrollment).filter(submission__work__assignment=assignment)
    rows = list((gradings.filter(submission__lt=before) if before else gradings)[: PAGE_SIZE + 1])
    return {
        "section": enrollment.section,
        "assignment": assignment,
        "gradings": rows[:PAGE_SIZE],
        "older_than": rows[PAGE_SIZE - 1].submission_id if len(rows) > PAGE_SIZE else None,
    }


def progress(enrollment: Enrollment, assignment: Assignment, before: int | None) -> dict[str, str]:
    context = history_context(enrollment, assignment, before) | {"standing": standing_of(enrollment, assignment)}
    return {part: render_to_string(f"exercises/{part}.html", context) for part in ("standing", "history")}


def state_of(grading: Grading, section: Section) -> dict[str, str]:
    report = render_to_string("exercises/graded.html", {"grading": grading, "section": section})
    return {"report": report, "code": grading.submission.code}
