"""An assignment's times and limits as they stand for one student."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from django.db.models import Q

from .models import Adjustment, Assignment, Enrollment, Role

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
# Before every deadline.
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
# No zone's clocks move by more seconds than this.
CLOCK_CHANGE = 2 * 3600
ACCOMMODATED = Q(time_factor__gt=1) | Q(extra_days__gt=0)


@dataclass(frozen=True)
class Terms:
    """One student's times and limits. With nothing but a zone, there are none."""

    zone: ZoneInfo
    opens_at: datetime | None = None
    due_at: datetime | None = None
    # The due time and the grace period: work after this is late.
    late_after: datetime | None = None
    # For a timed test that has been started, this is also when the student's minutes run out.
    closes_at: datetime | None = None
    attempt_limit: int | None = None
    penalty_percent: float = 0
    # For a timed test: the student's own minutes, and when they started it.
    minutes: int | None = None
    started_at: datetime | None = None

    @property
    def needs_start(self) -> bool:
        return bool(self.minutes and not self.started_at)

    @property
    def ends_at(self) -> datetime | None:
        """What the clock of a started test counts down to."""
        return self.closes_at if self.started_at else None

    @cached_property
    def punctual_until(self) -> datetime | None:
        """Work after this is late, or is not taken."""
        return min(filter(None, [self.late_after, self.closes_at]), default=None)

    def has_opened(self, at: datetime) -> bool:
        return not self.opens_at or at >= self.opens_at

    def has_closed(self, at: datetime) -> bool:
        return bool(self.closes_at and at > self.closes_at)

    def share_at(self, at: datetime) -> float:
        """The share of its points, from 0 to 1, that work handed in then keeps."""
        return 0.0 if self.has_closed(at) else self.share_after(self.days_late(at))

    def share_after(self, days_late: int) -> float:
        return max(0, 100 - days_late * self.penalty_percent) / 100

    def next_change(self, now: datetime) -> datetime | None:
        """When it next opens, falls due, loses another day's penalty or closes."""
        if self.has_closed(now):
            return None
        next_day = self.late_after and shifted(self.late_after, self.days_late(now) * DAY, self.zone)
        moments = (self.opens_at, self.due_at, self.late_after, next_day, self.closes_at)
        return min((each for each in moments if each and each >= now), default=None)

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


def terms_for(assignment: Assignment, adjustment: Adjustment | None = None, student: Enrollment | None = None) -> Terms:
    """The class's terms, with what the adjustment and the student's standing accommodation add to them."""
    zone, own = assignment.section.zone, adjustment or _NO_ADJUSTMENT
    time_factor, extra_days = (student.time_factor, student.extra_days) if student else (1, 0)
    extended_to, deadline = own.extended_to, assignment.due_at or assignment.closes_at
    if extra_days and deadline:
        extended_to = max(extended_to or deadline, shifted(deadline, extra_days * DAY, zone))
    due, closes = _extended(assignment, extended_to)
    minutes = started_at = None
    if limit := assignment.time_limit_minutes:
        minutes, started_at = math.ceil(round(limit * time_factor, 6)) + own.extra_minutes, own.started_at
        # Otherwise a test that is open for just its own length would cut the extra minutes off.
        due, closes = (each and each + (minutes - limit) * MINUTE for each in (due, closes))
    late_after = due and due.astimezone(UTC) + _grace(assignment)
    if late_after and assignment.penalty_percent is None:
        closes = late_after
    elif late_after and closes:
        closes = max(closes, late_after)
    if closes and own.open_until:
        closes = max(closes, own.open_until)
    if minutes and started_at:
        runs_out = started_at + minutes * MINUTE
        closes = min(closes or runs_out, runs_out)
    attempts = assignment.attempt_limit and assignment.attempt_limit + own.extra_attempts
    penalty = assignment.penalty_percent or 0
    return Terms(zone, assignment.opens_at, due, late_after, closes, attempts, penalty, minutes, started_at)


_NO_ADJUSTMENT = Adjustment()


def _extended(assignment: Assignment, extended_to: datetime | None) -> tuple[datetime | None, datetime | None]:
    """The due and closing times. An extension only ever gives time, even after the class's deadline has passed it."""
    zone, due, closes = assignment.section.zone, assignment.due_at, assignment.closes_at
    if extended_to and due and extended_to > due:
        gained = _wall(extended_to, zone) - _wall(due, zone)
        return extended_to, closes and max(closes, extended_to, shifted(closes, gained, zone))
    if extended_to and closes and not due:
        return None, max(closes, extended_to)
    return due, closes


def _grace(assignment: Assignment) -> timedelta:
    """A closing time of its own ends the grace period. One that only repeats the due time shares it."""
    due, closes, grace = assignment.due_at, assignment.closes_at, assignment.grace_minutes * MINUTE
    return min(grace, closes - due) if due and closes and closes > due else grace


def has_closed_for_everyone(assignment: Assignment, now: datetime) -> bool:
    """Whether answers can be shown without reaching somebody who still has time."""
    if assignment.section.archived_at:
        return True
    if not terms_for(assignment).has_closed(now):
        return False
    adjusted = assignment.adjustments.filter(
        Q(extended_to__isnull=False) | Q(open_until__isnull=False) | Q(extra_minutes__gt=0), enrollment__dropped=False
    ).values_list("enrollment__time_factor", "enrollment__extra_days", "extended_to", "open_until", "extra_minutes")
    accommodated = assignment.section.enrollments.filter(ACCOMMODATED, dropped=False, role=Role.STUDENT)
    allowances = [
        *adjusted.distinct(),
        *((*each, None, None, 0) for each in accommodated.values_list("time_factor", "extra_days").distinct()),
    ]
    return all(
        terms_for(
            assignment,
            Adjustment(extended_to=extended_to, open_until=open_until, extra_minutes=minutes),
            Enrollment(time_factor=factor, extra_days=days),
        ).has_closed(now)
        for factor, days, extended_to, open_until, minutes in allowances
    )


def holds_marks(assignment: Assignment, now: datetime) -> bool:
    """Whether students must not yet see their marks: on pages, in the API or on another platform."""
    return assignment.is_test and not has_closed_for_everyone(assignment, now)


def shows_hand_marks(assignment: Assignment, now: datetime) -> bool:
    """Whether students may see the marks and comments that were given by hand."""
    return bool(assignment.marks_released_at) and not holds_marks(assignment, now)


def shifted(moment: datetime, by: timedelta, zone: ZoneInfo) -> datetime:
    """Moves by the wall clock, so that 23:59 a week later is 23:59 across a clock change."""
    return (moment.astimezone(zone) + by).astimezone(UTC)


def _wall(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None)
