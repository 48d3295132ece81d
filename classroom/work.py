"""The one way in which any work starts."""

from datetime import datetime

from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone

from .models import Adjustment, Assignment, Enrollment, Work
from .refusals import NotFound, Refused
from .terms import Terms, terms_for

ARCHIVED = "This section is archived, so it takes no more work."
NOT_STARTED = "This is a timed test, and you have not started it."


class NotOpenYet(Refused):
    """An activity whose opening time has not come."""


class NotStarted(Refused):
    """A timed test that its reader has not started. A POST to `start_url` starts it, unless there is an `obstacle`."""

    def __init__(self, assignment: Assignment, terms: Terms, obstacle: str) -> None:
        super().__init__(f"{NOT_STARTED} {obstacle}".strip(), 403)
        self.assignment, self.terms, self.obstacle = assignment, terms, obstacle
        self.start_url = reverse("start-test", args=[assignment.section.slug, assignment.pk])


def start_work(
    enrollment: Enrollment,
    assignment: Assignment,
    attempt_key: int = 0,
    score: float | None = None,
    arrived_at: datetime | None = None,
) -> Work:
    """Records a piece of work, or raises `Refused`. In a caller's transaction, the student stays locked to its end."""
    now = arrived_at or timezone.now()  # Before the lock: waiting for it makes nobody late.
    with transaction.atomic(savepoint=False):
        lock_student(enrollment.pk)
        if not (reason := why_not(enrollment, assignment, now, attempt_key)):
            return Work.objects.create(
                enrollment=enrollment, assignment=assignment, created_at=now, attempt_key=attempt_key, score=score
            )
    raise Refused(reason)


def lock_student(enrollment_id: int) -> None:
    """SQLite has no row locks and needs none, since a transaction there shuts out all other writers."""
    if connection.features.has_select_for_update:
        list(Enrollment.objects.select_for_update(no_key=True).filter(pk=enrollment_id).values_list("pk"))


def why_not(
    enrollment: Enrollment,
    assignment: Assignment,
    now: datetime,
    attempt_key: int | None = None,
    terms: Terms | None = None,
) -> str:
    """Why work cannot start now, or "" if it can. Staff, who only preview, are held to no time or limit.

    `terms` are the student's own, if the caller has them.
    """
    if assignment.section.archived_at:
        return ARCHIVED
    if enrollment.is_staff:
        return ""
    if not assignment.published:
        return "This has not been published."
    if not any([assignment.opens_at, assignment.due_at, assignment.closes_at, assignment.attempt_limit]):
        return ""
    terms = terms or own_terms(enrollment, assignment)
    if reason := _why_not_open(enrollment, terms, now):
        return reason
    if terms.needs_start:
        return NOT_STARTED
    if terms.attempt_limit and not _has_attempt(enrollment, assignment, terms.attempt_limit, attempt_key):
        return f"You have used all your attempts ({terms.attempt_limit}). Your instructor can give you more."
    return ""


def require_opened(enrollment: Enrollment, assignment: Assignment) -> None:
    """Keeps an activity's text from a student until it is published and open and, if it is timed, they have started."""
    if enrollment.is_staff:
        return
    if not assignment.published:
        raise NotFound(f"This section has no such {assignment.kind}.")
    if assignment.opens_at and timezone.now() < assignment.opens_at:
        raise NotOpenYet(f"This opens on {_local(assignment.opens_at, enrollment)}.", 403)
    if assignment.time_limit_minutes and (terms := own_terms(enrollment, assignment)).needs_start:
        obstacle = why_not_start(enrollment, assignment, terms)
        # Work from before the test was timed stays readable once no more can be done.
        if not (obstacle and attempts_used(enrollment, assignment)):
            raise NotStarted(assignment, terms, obstacle)


def why_not_start(enrollment: Enrollment, assignment: Assignment, terms: Terms) -> str:
    return ARCHIVED if assignment.section.archived_at else _why_not_open(enrollment, terms, timezone.now())


def start_test(enrollment: Enrollment, assignment: Assignment) -> Terms:
    """Starts the student's clock, unless it has been started already. Staff have no clock."""
    if not assignment.time_limit_minutes:
        raise Refused("This is not a timed test, so it needs no starting.")
    terms = own_terms(enrollment, assignment)
    if enrollment.is_staff or not terms.needs_start:
        return terms
    if reason := why_not_start(enrollment, assignment, terms):
        raise Refused(reason)
    adjustment, _ = Adjustment.objects.get_or_create(enrollment=enrollment, assignment=assignment)
    Adjustment.objects.filter(pk=adjustment.pk, started_at=None).update(started_at=timezone.now())
    return own_terms(enrollment, assignment)


def own_terms(enrollment: Enrollment, assignment: Assignment) -> Terms:
    adjustments = Adjustment.objects.filter(enrollment=enrollment.pk, assignment=assignment.pk)
    return terms_for(assignment, next(iter(adjustments), None), enrollment)


def attempts_used(enrollment: Enrollment, assignment: Assignment) -> set[int]:
    return set(_attempt_keys(enrollment, assignment))


def _attempt_keys(enrollment: Enrollment, assignment: Assignment) -> list[int]:
    work = Work.objects.filter(enrollment=enrollment, assignment=assignment, uses_attempt=True, is_practice=False)
    return list(work.order_by("id").values_list("attempt_key", flat=True))


def _has_attempt(enrollment: Enrollment, assignment: Assignment, limit: int, attempt_key: int | None) -> bool:
    """Whether an attempt is left, or the work repeats one. Where the latest counts, only the last may be repeated."""
    keys = _attempt_keys(enrollment, assignment)
    repeatable = keys[-1:] if assignment.policy == Assignment.Policy.LATEST else keys
    return len(set(keys)) < limit or attempt_key in repeatable


def _why_not_open(enrollment: Enrollment, terms: Terms, now: datetime) -> str:
    if terms.opens_at and not terms.has_opened(now):
        return f"This opens on {_local(terms.opens_at, enrollment)}."
    if terms.ends_at and terms.has_closed(now):
        return f"Your time ran out on {_local(terms.ends_at, enrollment)}. Your instructor can give you more."
    if terms.closes_at and terms.has_closed(now):
        return f"This closed on {_local(terms.closes_at, enrollment)}. Your instructor can give you an extension."
    return ""


def _local(moment: datetime, enrollment: Enrollment) -> str:
    with timezone.override(enrollment.user.time_zone or enrollment.section.time_zone):
        return f"{timezone.localtime(moment):%a %d %b %Y at %H:%M %Z}"
