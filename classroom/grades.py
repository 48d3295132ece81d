"""Grades, which are never stored: they follow from the rules and the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from .models import Adjustment, Assignment
from .terms import Terms, terms_for

State = Literal["not-started", "waiting", "graded", "late", "missing", "excused", "overridden", "held"]


class Piece(NamedTuple):
    """As much of a `Work` as a grade depends on."""

    id: int
    created_at: datetime
    score: float | None
    uses_attempt: bool


@dataclass(frozen=True)
class Grade:
    state: State
    terms: Terms
    # None where there is nothing to count yet, or the work is excused.
    points: float | None = None
    # The work that earned the points.
    work_id: int | None = None
    days_late: int = 0


def grade_of(assignment: Assignment, adjustment: Adjustment | None, work: Sequence[Piece], now: datetime) -> Grade:
    """`work` is one student's, oldest first."""
    terms = terms_for(assignment, adjustment)
    if adjustment and adjustment.excused:
        return Grade("excused", terms)
    if adjustment and adjustment.override_points is not None:
        return Grade("overridden", terms, adjustment.override_points)

    in_time = [piece for piece in work if not terms.has_closed(piece.created_at)]
    scored = [piece for piece in in_time if piece.score is not None]
    chosen: Grade | None = None
    # Code that could not run is a zero only where nothing else was handed in.
    for piece in [piece for piece in scored if piece.uses_attempt] or scored:
        days = terms.days_late(piece.created_at)
        kept = max(0.0, 1 - days * (assignment.penalty_percent or 0) / 100)
        points = round(assignment.points * (piece.score or 0) * kept, 2)
        replaces = assignment.policy == Assignment.Policy.LATEST and not days
        if chosen is None or replaces or points > (chosen.points or 0):
            chosen = Grade("late" if days else "graded", terms, points, piece.id, days)

    if len(scored) < len(in_time) and not chosen:
        return Grade("waiting", terms)
    if chosen:
        return chosen
    if terms.has_closed(min(now, assignment.section.archived_at or now)):
        return Grade("missing", terms, 0.0)
    return Grade("not-started", terms)
