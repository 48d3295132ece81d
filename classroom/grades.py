"""Grades, which are never stored: they follow from the rules and the work."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from .models import Adjustment, Assignment
from .terms import Terms

State = Literal["not-started", "waiting", "graded", "late", "missing", "excused", "overridden", "held"]
ROUNDING = 1e-9


class WorkSummary(NamedTuple):
    """As much of a `Work` as a grade depends on."""

    id: int
    created_at: datetime
    score: float | None
    uses_attempt: bool
    only_raises: bool = False


class MarkSummary(NamedTuple):
    """As much of a `HandMark` as a grade depends on."""

    points: float
    handed_in_at: datetime


class Grade(NamedTuple):
    state: State
    terms: Terms
    # None where there is nothing to count yet, or the work is excused.
    points: float | None = None
    # The work that earned the automatic points.
    work_id: int | None = None
    days_late: int = 0
    # The part of `points` that was given by hand, after any penalty. None until it is marked and released.
    hand_points: float | None = None
    # Whether there is work to mark, and no released mark for the points that are given by hand.
    awaits_marks: bool = False


def grade_of(
    assignment: Assignment,
    terms: Terms,
    adjustment: Adjustment | None,
    work: Sequence[WorkSummary],
    now: datetime,
    mark: MarkSummary | None = None,
    is_markable: bool = True,
) -> Grade:
    """Returns one student's grade. `work` is theirs, oldest first and without practice.

    `is_markable` is false for a quiz in which they wrote no answer, so that no mark by hand will come.
    """
    if adjustment and adjustment.excused:
        return Grade("excused", terms)
    if adjustment and adjustment.override_points is not None:
        return Grade("overridden", terms, adjustment.override_points)
    grade = _automatic_grade(assignment, terms, work, now)
    if not assignment.rubric_points or grade.state in ("not-started", "missing"):
        return grade
    if not (mark and assignment.marks_released_at):
        return grade._replace(awaits_marks=is_markable)
    by_hand = rounded(min(max(mark.points, 0), assignment.rubric_points) * terms.share_at(mark.handed_in_at))
    points = None if grade.points is None else rounded(grade.points + by_hand)
    return grade._replace(points=points, hand_points=by_hand)


def _automatic_grade(assignment: Assignment, terms: Terms, work: Sequence[WorkSummary], now: datetime) -> Grade:
    chosen = could_not_run = None
    share, days_late, waiting = -1.0, 0, False
    punctual_until, latest_counts = terms.punctual_until, assignment.policy == "latest"
    for work_id, created_at, score, uses_attempt, only_raises in work:
        is_punctual = not punctual_until or created_at <= punctual_until
        if not is_punctual and terms.has_closed(created_at):
            continue
        if score is None:
            waiting = True
        elif not uses_attempt:
            could_not_run = work_id
        else:
            if days := 0 if is_punctual else terms.days_late(created_at):
                score *= terms.share_after(days)
            # Late work never lowers a grade, even where the latest counts.
            if score > share + ROUNDING or (not (days or only_raises) and latest_counts):
                chosen, share, days_late = work_id, score, days

    if chosen:
        points = rounded(assignment.automatic_points * share)
        return Grade("late" if days_late else "graded", terms, points, chosen, days_late)
    if waiting:
        return Grade("waiting", terms)
    if could_not_run:
        return Grade("graded", terms, 0.0, could_not_run)
    # Nobody has missed a deadline that came after the work could no longer be done.
    last_chance = min(now, assignment.section.archived_at or now, assignment.removed_at or now)
    if assignment.published and assignment.points and not assignment.optional and terms.has_closed(last_chance):
        return Grade("missing", terms, 0.0)
    return Grade("not-started", terms)


def rounded(points: float) -> float:
    """To two decimals, with halves going up. Python's `round` would take 0.625 down and 6.375 up."""
    return math.floor(points * 100 + 0.5 + 1e-6) / 100
