"""Taking the next submission from the database and grading it. Built-in and Celery workers both run this."""

import logging
import os
import socket
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from classroom.catalog import activity_of
from classroom.models import Work
from graders.exercise import load_exercise
from graders.grading import grade
from graders.sandbox import Limits, SandboxUnavailable
from graders.sandbox.policy import wall_seconds

from .doorbell import ring
from .lanes import slow_place
from .models import QUEUE_ORDER, Grading
from .running import sandbox

log = logging.getLogger(__name__)

Lane = Grading.Lane

MAX_TRIES = 3
# A lease is this much longer than its run may take. A dead worker's submission is then graded within a minute.
LEASE_MARGIN_SECONDS = 5
# Gives whatever broke a try the time to come back, so that one outage does not use all three.
PAUSE_AFTER_FAILURE = timedelta(seconds=3)
LIMITS: dict[int, Limits] = {
    Lane.RUSH: Limits(cpu_seconds=0.04),
    Lane.FAST: Limits(cpu_seconds=0.25),
    Lane.SLOW: Limits(),
}
# The rush lane pays only when others are waiting. Otherwise it would just delay code that needs a little longer.
BACKED_UP = timedelta(seconds=0.5)


def drain(should_stop: Callable[[], bool] = lambda: False) -> None:
    while not should_stop() and grade_next():
        pass


def grade_next() -> bool:
    """Says whether there was anything to do."""
    with slow_place() as place:
        grading = _claim(may_be_slow=place.taken)
        if not grading:
            return False
        if not grading.slow:
            place.leave()
        _grade(grading)
    return True


def claimable() -> QuerySet[Grading]:
    return Grading.objects.unfinished().filter(lease_until__lte=timezone.now())


def retry(faults: QuerySet[Grading]) -> int:
    """Puts gradings that were set aside back in the queue."""
    now = timezone.now()
    count = faults.filter(status=Grading.Status.FAULT).update(
        status=Grading.Status.QUEUED, tries=0, fault="", finished_at=None, queued_at=now, lease_until=now
    )
    ring()
    return count


def post_score(submission_id: int, report: dict[str, Any]) -> None:
    Work.objects.filter(pk=submission_id).update(score=report["score"], uses_attempt=report["uses_attempt"])


def _claim(may_be_slow: bool) -> Grading | None:
    waiting = claimable() if may_be_slow else claimable().exclude(lane=Lane.SLOW)
    with transaction.atomic():
        grading = (
            waiting.select_for_update(skip_locked=True, of=["self"])
            .select_related("submission__work__assignment__section")
            .order_by(*QUEUE_ORDER)
            .first()
        )
        if grading:
            if grading.lane == Lane.RUSH and timezone.now() - grading.queued_at < BACKED_UP:
                grading.lane = Lane.FAST
            lease = wall_seconds(LIMITS[grading.lane].cpu_seconds) + LEASE_MARGIN_SECONDS
            grading.status, grading.tries = Grading.Status.RUNNING, grading.tries + 1
            grading.lease_until = timezone.now() + timedelta(seconds=lease)
            grading.worker = f"{socket.gethostname()[:80]}:{os.getpid()}"
            grading.save(update_fields=["status", "lane", "tries", "lease_until", "worker"])
    return grading


def _grade(grading: Grading) -> None:
    if grading.tries > MAX_TRIES:
        _set_aside(grading, "Its worker died each time.")
        return
    submission = grading.submission
    try:
        exercise = load_exercise(activity_of(submission.work.assignment).path)
        limits, can_wait = LIMITS[grading.lane], grading.slow or not grading.is_current
        report = grade(exercise, submission.code, submission.seed, sandbox(), limits, low_priority=can_wait)
    except Exception as error:
        log.exception("Try %d of grading %d failed", grading.tries, grading.pk)
        if grading.tries == MAX_TRIES or isinstance(error, SandboxUnavailable):
            _set_aside(grading, f"{type(error).__name__}: {error}")
        else:
            _update(grading, status=Grading.Status.QUEUED, lease_until=timezone.now() + PAUSE_AFTER_FAILURE)
        return
    if report.outcome == "timeout" and not grading.slow:
        _hand_back(grading, grading.lane + 1)
        return
    stored = report.as_json()
    with transaction.atomic():
        saved = _update(
            grading,
            status=Grading.Status.GRADED,
            finished_at=timezone.now(),
            exercise_hash=exercise.fingerprint,
            outcome=report.outcome,
            mistakes=" ".join(report.mistakes),
            report=stored,
        )
        if saved and grading.is_current:
            post_score(submission.pk, stored)


def _hand_back(grading: Grading, lane: int) -> None:
    """Nothing failed, so the try does not count."""
    _update(grading, status=Grading.Status.QUEUED, lane=lane, tries=grading.tries - 1, lease_until=timezone.now())


def _set_aside(grading: Grading, cause: str) -> None:
    with transaction.atomic():
        saved = _update(grading, status=Grading.Status.FAULT, finished_at=timezone.now(), fault=ascii(cause)[1:-1])
        if saved and grading.is_current:
            Work.objects.filter(pk=grading.submission_id).update(uses_attempt=False)


def _update(grading: Grading, **changes: Any) -> bool:
    """Saves only while the claim is still ours: whoever claimed it since has changed the lease."""
    return bool(Grading.objects.filter(pk=grading.pk, lease_until=grading.lease_until).update(**changes))
