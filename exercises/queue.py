"""Grading the next submission in the queue, and saving what came of it. Built-in and Celery workers both run this."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import Error, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from classroom.models import Work
from graders.exercise import Exercise
from graders.grading import grade
from graders.report import Report
from graders.sandbox import Job, Run, SandboxBusy, SandboxFault, SandboxUnavailable

from .attempts import free_if_starter, no_better_than_first_version, save_delayed_score
from .claims import HOST, Claim, claim_next, lease_for
from .lanes import limits_in, needs_slow_lane, slow_place
from .leases import Lease, LeaseLost
from .models import Grading, Submission
from .running import exercise_named, sandbox
from .usage import count_stored
from .wakeup import wake_workers

log = logging.getLogger(__name__)

Lane, Status, LocationStatus = Grading.Lane, Grading.Status, Grading.LocationStatus

MAX_TRIES = 3
# Gives whatever broke a try the time to come back, so that one outage does not use all three.
PAUSE_AFTER_FAILURE = timedelta(seconds=3)
PAUSE_ON_A_BUSY_MACHINE = timedelta(seconds=20)


@dataclass
class _LeasedSandbox:
    """Renews the lease before each run, so that it lasts for any number of runs and any exercise's limits."""

    lease: Lease
    ran_out_of_time: bool = False

    def run(self, job: Job) -> Run:
        self.lease.keep(lease_for(job.limits.cpu_seconds))
        run = sandbox().run(job)
        self.ran_out_of_time |= run.ending in ("cpu-limit", "wall-limit")
        return run


def drain(should_stop: Callable[[], bool] = lambda: False) -> None:
    """Grades until nothing waits."""
    while not should_stop() and grade_next():
        pass


def grade_next(regrades: bool = True) -> bool:
    """Says whether there was anything to do."""
    with slow_place() as place:
        claim = claim_next(may_be_slow=place.taken, regrades=regrades)
        if not claim:
            return False
        if claim.lane != Lane.SLOW:
            place.leave()
        _grade(claim)
    return True


def retry(faults: QuerySet[Grading]) -> int:
    """Puts gradings that were set aside back in the queue."""
    count = faults.filter(status=Status.FAULT).update(
        status=Status.QUEUED, tries=0, fault="", finished_at=None, queued_at=timezone.now(), lease_until=None
    )
    if count:
        wake_workers()
    return count


def retry_mended_exercises() -> None:
    """Puts back what an exercise failed on, once the exercise has changed and loads."""
    waiting = Grading.objects.set_aside().filter(awaits_new_version=True)
    course, name = "submission__work__assignment__section__course", "submission__work__assignment__name"
    for exercise in waiting.values(course, name).distinct():
        try:
            fingerprint = exercise_named(exercise[course], exercise[name]).fingerprint
        except Exception:  # It is still broken, or gone.
            continue
        retry(waiting.filter(**exercise).exclude(exercise_hash=fingerprint))


def hand_back_after_restart() -> None:
    """What this machine was grading when it went down is not to blame, and need not wait out its lease."""
    running = Grading.objects.unfinished().filter(status=Status.RUNNING, worker__startswith=f"{HOST}:")
    for worker in set(running.values_list("worker", flat=True)):
        if not Path("/proc", worker.rpartition(":")[2]).exists():
            running.filter(worker=worker).update(status=Status.QUEUED, tries=F("tries") - 1, lease_until=None)


def _grade(claim: Claim) -> None:
    with suppress(LeaseLost):
        _grade_under(Lease(claim.id, claim.lease_until), claim)


def _grade_under(lease: Lease, claim: Claim) -> None:
    if claim.tries > MAX_TRIES:
        return _set_aside(lease, claim, "Its worker died each time.")
    try:
        exercise = exercise_named(claim.course, claim.exercise)
    except Exception as error:
        log.exception("The exercise of grading %d does not load", claim.id)
        return _set_aside(lease, claim, _cause(error), awaits_new_version=True)
    if claim.lane != Lane.SLOW and needs_slow_lane(exercise.limits):
        return _hand_back(lease, claim, lane=Lane.SLOW)
    try:
        report = _report(lease, claim, exercise)
    except (LeaseLost, Error):
        raise
    except Exception as error:
        return _fail(lease, claim, exercise, error)
    if not report:
        return _hand_back(lease, claim, lane=claim.lane + 1)
    return _save(lease, claim, report.as_json(), exercise.fingerprint)


def _report(lease: Lease, claim: Claim, exercise: Exercise) -> Report | None:
    """Returns None when a short lane cut any run off, so that only the full limit gives a verdict of time-out."""
    limits, leased = limits_in(claim.lane, exercise.limits), _LeasedSandbox(lease)
    can_wait = (claim.lane == Lane.SLOW or not claim.is_current) and not claim.was_starved

    def report_on(code: str) -> Report:
        # The solution runs first, outside the sandbox, and may be as slow as the limit allows.
        lease.keep(lease_for(limits.cpu_seconds))
        return grade(exercise, code, claim.seed, leased, limits, low_priority=can_wait)

    report = report_on(claim.code)
    if claim.first_versions_score is not None and report.score > claim.first_versions_score:
        report = no_better_than_first_version(report, claim.submission_id, report_on)
    if leased.ran_out_of_time and limits != exercise.limits:
        return None
    return free_if_starter(report, claim.code_key, exercise.starter)


@transaction.atomic
def _save(lease: Lease, claim: Claim, report: dict[str, Any], exercise_hash: str) -> None:
    first_copy = _first_copy_of(report, claim, exercise_hash)
    lease.release(
        status=Status.GRADED,
        finished_at=timezone.now(),
        exercise_hash=exercise_hash,
        outcome=report["outcome"],
        mistakes=" ".join(report["mistakes"]),
        parts=report.get("parts") or None,
        **({"first_copy": first_copy} if first_copy else {"own_report": report}),
        **_search_fields(claim, report, first_copy),
    )
    if claim.is_current:
        result = {"score": report["score"], "uses_attempt": report["uses_attempt"]}
        if not Work.objects.filter(pk=claim.submission_id, uses_attempt=True).update(**result):
            save_delayed_score(claim.submission_id, **result)
        if not first_copy:
            count_stored(claim.enrollment, report)


def _first_copy_of(report: dict[str, Any], claim: Claim, exercise_hash: str) -> Grading | None:
    """Returns where the same code has had the same report. A regrade shares with no other, as it may be discarded."""
    if not (code := claim.first_copy_of_code):
        return None
    copies = Submission.objects.filter(Q(pk=code) | Q(first_copy=code))
    gradings = Grading.objects.filter(submission__in=copies, regrade=claim.regrade_id, exercise_hash=exercise_hash)
    return gradings.filter(own_report=report).only("location_status", "fix_kind").first()


def _search_fields(claim: Claim, report: dict[str, Any], first_copy: Grading | None) -> dict[str, str]:
    """Puts a wrong submission in the queue of `searching.py`, unless its first copy has been through that."""
    if report["outcome"] == "passed" or not (report["uses_attempt"] and claim.shows_location):
        return {}
    if first_copy and first_copy.location_status in (LocationStatus.FOUND, LocationStatus.NOT_FOUND):
        return {"location_status": first_copy.location_status, "fix_kind": first_copy.fix_kind}
    return {"location_status": LocationStatus.PENDING}


def _hand_back(lease: Lease, claim: Claim, **changes: Any) -> None:
    """Nothing failed, so the try does not count."""
    lease.release(status=Status.QUEUED, tries=claim.tries - 1, **changes)


def _fail(lease: Lease, claim: Claim, exercise: Exercise, error: Exception) -> None:
    is_busy = isinstance(error, SandboxBusy)
    if is_busy and not claim.was_starved:
        return _hand_back(lease, claim, was_starved=True)
    log.exception("Try %d of grading %d failed", claim.tries, claim.id)
    if claim.tries < MAX_TRIES and not isinstance(error, SandboxUnavailable):
        return lease.hold(PAUSE_ON_A_BUSY_MACHINE if is_busy else PAUSE_AFTER_FAILURE, status=Status.QUEUED)
    may_be_the_exercise = not isinstance(error, SandboxFault)
    return _set_aside(lease, claim, _cause(error), may_be_the_exercise, exercise.fingerprint)


@transaction.atomic
def _set_aside(
    lease: Lease, claim: Claim, cause: str, awaits_new_version: bool = False, exercise_hash: str = ""
) -> None:
    lease.release(
        status=Status.FAULT,
        finished_at=timezone.now(),
        fault=cause,
        awaits_new_version=awaits_new_version,
        exercise_hash=exercise_hash,
    )
    if claim.is_current:
        Work.objects.filter(pk=claim.submission_id).update(uses_attempt=False)


def _cause(error: Exception) -> str:
    return ascii(f"{type(error).__name__}: {error}")[1:-1]
