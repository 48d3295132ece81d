"""An assignment's times and limit as they stand for one student."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Max

from .models import Adjustment, Assignment

DAY = timedelta(days=1)
# No zone's clocks move by more seconds than this.
CLOCK_CHANGE = 2 * 3600


@dataclass(frozen=True)
class Terms:
    opens_at: datetime | None
    due_at: datetime | None
    # The due time and the grace period: work after this is late.
    late_after: datetime | None
    closes_at: datetime | None
    attempt_limit: int | None
    zone: ZoneInfo

    def has_opened(self, at: datetime) -> bool:
        return not self.opens_at or at >= self.opens_at

    def has_closed(self, at: datetime) -> bool:
        return bool(self.closes_at and at > self.closes_at)

    def days_late(self, at: datetime) -> int:
        """Started days, by the section's clock: a day that the clocks change in is still one day."""
        if not self.late_after or at <= self.late_after:
            return 0
        late_by = at - self.late_after
        if CLOCK_CHANGE < late_by.seconds < 86400 - CLOCK_CHANGE:  # Nearly always, and far quicker.
            return late_by.days + 1
        days = max(1, late_by.days)
        while at > shifted(self.late_after, days * DAY, self.zone):
            days += 1
        return days


def terms_for(assignment: Assignment, adjustment: Adjustment | None = None) -> Terms:
    zone, due, closes = assignment.section.zone, assignment.due_at, assignment.closes_at
    # An extension only ever gives time, even after the class's own deadline has moved past it.
    if extended := adjustment and adjustment.extended_to:
        if due and extended > due:
            closes = closes and max(closes, extended, shifted(closes, _wall(extended, zone) - _wall(due, zone), zone))
            due = extended
        elif closes and not due:
            closes = max(closes, extended)
    late_after = due and due.astimezone(UTC) + timedelta(minutes=assignment.grace_minutes)
    if late_after and assignment.penalty_percent is None:
        closes = late_after
    elif late_after and closes:
        closes = max(closes, late_after)
    limit = assignment.attempt_limit and assignment.attempt_limit + (adjustment.extra_attempts if adjustment else 0)
    return Terms(assignment.opens_at, due, late_after, closes, limit, zone)


def has_closed_for_everyone(assignment: Assignment, now: datetime) -> bool:
    """Whether answers can be shown without reaching somebody who still has time."""
    if assignment.section.archived_at:
        return True
    if not terms_for(assignment).has_closed(now):
        return False
    latest = assignment.adjustments.filter(enrollment__dropped=False).aggregate(at=Max("extended_to"))["at"]
    return terms_for(assignment, Adjustment(extended_to=latest)).has_closed(now)


def holds_marks(assignment: Assignment, now: datetime) -> bool:
    """Whether students must not yet see their marks: on pages, in the API or on another platform."""
    return assignment.is_test and not has_closed_for_everyone(assignment, now)


def shifted(moment: datetime, by: timedelta, zone: ZoneInfo) -> datetime:
    """Moves by the wall clock, so that 23:59 a week later is 23:59 across a clock change."""
    return (moment.astimezone(zone) + by).astimezone(UTC)


def _wall(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None)
