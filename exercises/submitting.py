"""Accepting a submission. The page, the API and the demo all come through here."""

import hashlib
import math
from datetime import datetime, timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Q

from classroom.catalog import activity_of
from classroom.models import Assignment, Enrollment, Work
from classroom.refusals import Refused
from classroom.work import start_work
from graders.grading import seed_for
from graders.source import check_source, same_code_key

from .models import Grading, Submission
from .usage import make_room
from .wakeup import wake_workers

PER_MINUTE = 30
MAX_WAITING = 10
MINUTE = timedelta(minutes=1)
# In `request.META`: when the web server had the whole request, which may then have waited for its turn.
ARRIVED_AT = "gdcourse.arrived_at"
# The first with this very text, or else the first that is alike. Building it would be a seventh of a request's time.
EARLIER_VERSION = """
    SELECT work_id, seed, code FROM exercises_submission JOIN classroom_work ON id = work_id
    WHERE enrollment_id = %s AND assignment_id = %s AND code_key = %s
    ORDER BY COALESCE(code = %s, FALSE) DESC, work_id LIMIT 1
"""


def submit(
    enrollment: Enrollment,
    assignment: Assignment,
    code: str,
    idempotency_key: str = "",
    arrived_at: datetime | None = None,
) -> Grading:
    """Returns once the row is committed. Raises `Rejected` for what is not code, and `Refused` for the rules."""
    code = check_source(code)
    activity_of(assignment)
    key = _scoped(idempotency_key, enrollment, assignment) if idempotency_key else None
    code_key = same_code_key(code)
    seed, first_copy = _seed_and_first_copy(enrollment, assignment, code, code_key)
    own_code = None if first_copy else code
    try:
        with transaction.atomic():
            work = start_work(enrollment, assignment, attempt_key=seed, arrived_at=arrived_at)
            rank = _waiting_before(work)
            make_room(enrollment.pk, own_code or "")
            submission = Submission.objects.create(
                work=work, own_code=own_code, first_copy=first_copy, code_key=code_key, seed=seed, idempotency_key=key
            )
            grading = Grading.objects.create(submission=submission, rank=rank)
    except (Refused, IntegrityError):
        # A retry gets its first answer, even if the deadline or a limit has been reached since.
        earlier = key and Grading.objects.filter(submission__idempotency_key=key, is_current=True).first()
        if not earlier:
            raise
        if earlier.submission.code != code:
            raise Refused("That idempotency key was used for different code.") from None
        return earlier
    wake_workers()
    return grading


def _seed_and_first_copy(
    enrollment: Enrollment, assignment: Assignment, code: str, code_key: str
) -> tuple[int, Submission | None]:
    """Code that differs from earlier code only in comments and layout keeps its seed, and so shares its attempt."""
    for earlier in Submission.objects.raw(EARLIER_VERSION, [enrollment.pk, assignment.pk, code_key, code]):
        return earlier.seed, earlier if earlier.own_code == code else None
    return seed_for(assignment.name, str(enrollment.user_id), code_key, key=settings.SECRET_KEY.encode()), None


def _scoped(key: str, enrollment: Enrollment, assignment: Assignment) -> str:
    return hashlib.sha256(f"{enrollment.pk} {assignment.pk} {key!a}".encode()).hexdigest()


def _waiting_before(work: Work) -> int:
    """Counts the student's ungraded submissions, and refuses one too many."""
    since = work.created_at - MINUTE
    others = Work.objects.filter(
        Q(created_at__gt=since) | Q(score=None, uses_attempt=True),
        enrollment=work.enrollment_id,
        assignment__kind=Assignment.Kind.EXERCISE,
        pk__lt=work.pk,
    ).values_list("created_at", "score", "uses_attempt")
    waiting = sum(score is None and uses_attempt for _, score, uses_attempt in others)
    if waiting >= MAX_WAITING:
        raise Refused(f"You have {waiting} submissions waiting. Let those finish first.", 429, retry_after=5)
    # Work from before the clock was set back lies in the future, and is not recent.
    recent = [at for at, _, _ in others if since < at < work.created_at + MINUTE]
    if len(recent) >= PER_MINUTE:
        seconds = math.ceil((min(recent) - since).total_seconds())
        raise Refused(f"You may submit {PER_MINUTE} times a minute. Try again in {seconds} s.", 429, seconds)
    return waiting
