"""Handing out work so that no two markers get the same."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from classroom.changes import lock_for_change
from classroom.models import Assignment, Enrollment, Role, User

from .models import Claim
from .progress import State, progress_of

# An open marking page renews its claim well within this.
CLAIM_LASTS = timedelta(minutes=15)


def live_claims(assignment: Assignment) -> QuerySet[Claim]:
    return assignment.marking_claims.filter(until__gt=timezone.now())


def other_marker(assignment: Assignment, student: Enrollment, me: Enrollment) -> User | None:
    """Returns the colleague who has this student's work open, if one has."""
    claims = live_claims(assignment).filter(enrollment=student).exclude(marker=me.user_id)
    return next((each.marker for each in claims.select_related("marker")), None)


@transaction.atomic
def claim(me: Enrollment, assignment: Assignment, student: Enrollment) -> User | None:
    """Takes or renews the claim on a student's work. Returns the colleague who holds it instead, if one does."""
    lock_for_change(me, Role.ASSISTANT)
    if not (colleague := other_marker(assignment, student, me)):
        _hold(me, assignment, student.pk)
    return colleague


@transaction.atomic
def claim_next(me: Enrollment, assignment: Assignment, after: int | None = None) -> int | None:
    """Lets go of the student `after`, and returns the id of the next whom no colleague has open.

    Unmarked work comes before work that was handed in again. With no `after`, the marker's own claim is resumed.
    """
    lock_for_change(me, Role.ASSISTANT)
    assignment.marking_claims.filter(marker=me.user_id, enrollment=after).delete()
    holders = dict(live_claims(assignment).values_list("enrollment", "marker"))
    progress = progress_of(assignment)
    waiting = progress.students(State.UNMARKED, State.NEWER_WORK)
    free = [each for each in waiting if each != after and holders.get(each, me.user_id) == me.user_id]

    def place_in_line(student: int) -> tuple[bool, ...]:
        is_resumed = after is None and student in holders
        return not is_resumed, progress.states[student] != State.UNMARKED, student < (after or 0)

    if student := min(free, key=place_in_line, default=None):
        _hold(me, assignment, student)
    return student


def _hold(me: Enrollment, assignment: Assignment, student: int) -> None:
    held = {"marker_id": me.user_id, "until": timezone.now() + CLAIM_LASTS}
    Claim.objects.update_or_create(held, assignment=assignment, enrollment_id=student)
