"""Where one student stands with one assignment at this moment: grade, times, attempts and what work is worth."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from .gradebook import Cell, own_cell
from .grades import rounded
from .models import Assignment, Enrollment
from .terms import MINUTE, Terms
from .work import attempts_used, why_not


@dataclass(frozen=True)
class Standing:
    cell: Cell
    now: datetime
    # Staff see the rules, and are held to none.
    is_preview: bool
    # None where there is no limit.
    attempts_left: int | None
    # Why nothing new can be handed in, or "".
    obstacle: str

    @property
    def terms(self) -> Terms:
        return self.cell.grade.terms

    @property
    def has_closed(self) -> bool:
        return self.terms.has_closed(self.now)

    @property
    def takes_work(self) -> bool:
        """Whether the deadlines still bear on the reader."""
        return not (self.is_preview or self.has_closed or self.cell.assignment.section.archived_at)

    @property
    def is_in_grace(self) -> bool:
        return bool(self.terms.due_at and self.terms.due_at < self.now and not self.days_late)

    @property
    def grace_minutes(self) -> int:
        terms = self.terms
        return (terms.late_after - terms.due_at) // MINUTE if terms.late_after and terms.due_at else 0

    @property
    def days_late(self) -> int:
        return self.terms.days_late(self.now)

    @property
    def worth_now(self) -> float:
        """The points that faultless work would earn if it were handed in now."""
        return rounded(self.cell.assignment.points * self.terms.share_at(self.now))

    @property
    def seconds_left(self) -> float | None:
        """What the clock of a timed test shows, or None if none is running."""
        ends_at = self.terms.ends_at
        return (ends_at - self.now).total_seconds() if ends_at and self.takes_work else None

    @property
    def seconds_until_change(self) -> float | None:
        """When an open page should ask again."""
        if moment := self.terms.next_change(self.now):
            return (moment - self.now).total_seconds()
        # The end of the hold would tell how much extra time a classmate has.
        return MINUTE.total_seconds() if self.cell.held else None


def standing_of(enrollment: Enrollment, assignment: Assignment) -> Standing:
    now = timezone.now()
    cell = own_cell(enrollment, assignment)
    left = None
    if (limit := cell.grade.terms.attempt_limit) and not enrollment.is_staff:
        left = max(0, limit - len(attempts_used(enrollment, assignment)))
    return Standing(cell, now, enrollment.is_staff, left, why_not(enrollment, assignment, now, terms=cell.grade.terms))
