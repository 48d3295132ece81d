"""Where one student stands with one exercise: their grade, times and attempts."""

from dataclasses import dataclass

from django.utils import timezone

from classroom.gradebook import Cell, own_cell
from classroom.models import Assignment, Enrollment
from classroom.terms import has_closed_for_everyone
from classroom.work import attempts_used, why_not


@dataclass(frozen=True)
class Standing:
    cell: Cell
    # None where there is no limit.
    attempts_left: int | None
    is_late: bool
    # Why nothing new can be submitted, or "".
    obstacle: str


def standing_of(enrollment: Enrollment, assignment: Assignment) -> Standing:
    now = timezone.now()
    cell = own_cell(enrollment, assignment)
    terms = cell.grade.terms
    left = None
    if terms.attempt_limit and not enrollment.is_staff:
        left = max(0, terms.attempt_limit - len(attempts_used(enrollment, assignment)))
    obstacle = why_not(enrollment, assignment, now)
    return Standing(cell, left, bool(terms.days_late(now)) and not obstacle and not enrollment.is_staff, obstacle)


def shows_solution(assignment: Assignment) -> bool:
    return assignment.section.shows_solutions and has_closed_for_everyone(assignment, timezone.now())
