"""The search for a wrong submission's faulty line. It is a second queue, served when no student's grading waits."""

import logging
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import Error, transaction
from django.db.models import Case, QuerySet, When
from django.utils import timezone

from graders.exercise import Exercise
from graders.locating import Interrupted, Location, locate
from graders.sandbox import SandboxFault
from graders.sandbox.policy import LOW_PRIORITY

from .lanes import slow_place
from .leases import Lease, LeaseLost, not_leased
from .models import AWAITS_SEARCH, Grading, Submission
from .running import exercise_named, sandbox
from .usage import count_search, count_stored, wait_before_search
from .waiting import OPEN_FOR

log = logging.getLogger(__name__)

Status = Grading.LocationStatus

MAX_TRIES = 3
LEASE = timedelta(seconds=10)
PAUSE_AFTER_FAILURE = timedelta(seconds=3)
# A search gives way to a grading that no other worker has taken in this time.
GRADING_MAY_WAIT = timedelta(seconds=0.1)


def waiting_searches() -> QuerySet[Grading]:
    return Grading.objects.filter(AWAITS_SEARCH, not_leased())


def search_next() -> bool:
    """Says whether there was anything to do. It takes a slow-lane place, so half of the workers stay free."""
    with slow_place() as place:
        grading = _next_up() if place.taken else None
        if grading:
            with suppress(LeaseLost):
                _search(grading, Lease(grading.pk, grading.lease_until))
    return bool(grading)


def _next_up() -> Grading | None:
    if not Grading.objects.filter(AWAITS_SEARCH).exists():  # Idle workers ask each second, so this is kept cheap.
        return None
    open_first = Case(When(opened_at__gt=timezone.now() - OPEN_FOR, then=0), default=1)
    first = waiting_searches().order_by(open_first, "pk").values("pk")[:1]
    return waiting_searches().select_related("submission__work__assignment__section").filter(pk__in=first).first()


def _search(grading: Grading, lease: Lease) -> None:
    student = grading.submission.work.enrollment_id
    if not _is_still_wanted(grading):
        return lease.release(location_status=Status.NOT_SOUGHT)
    if pause := wait_before_search(student):
        return lease.hold(pause)
    lease.hold(LEASE, search_tries=grading.search_tries + 1)
    started = time.monotonic()
    try:
        assignment = grading.submission.work.assignment
        exercise = exercise_named(assignment.section.course, assignment.name)
        if exercise.fingerprint != grading.exercise_hash:  # Its report no longer says what the code would get.
            return lease.release(location_status=Status.NOT_SOUGHT)
        location = _locate_until_needed_elsewhere(grading, exercise, lease)
    except Interrupted:
        return lease.release(search_tries=grading.search_tries)
    except (LeaseLost, Error):
        raise
    except Exception as error:
        log.exception("The search of grading %d failed", grading.pk)
        if isinstance(error, SandboxFault):
            return lease.hold(PAUSE_AFTER_FAILURE)
        location = None
    return _save(
        grading, lease, location.as_json() if location else None, timedelta(seconds=time.monotonic() - started)
    )


def _is_still_wanted(grading: Grading) -> bool:
    work = grading.submission.work
    later = Submission.objects.filter(
        work__enrollment=work.enrollment_id, work__assignment=work.assignment_id, pk__gt=work.pk
    )
    return grading.search_tries < MAX_TRIES and work.assignment.shows_location and not later.exists()


def _locate_until_needed_elsewhere(grading: Grading, exercise: Exercise, lease: Lease) -> Location | None:
    """The search has a thread of its own, since a lowered priority cannot be raised again. This one keeps watch."""
    stop, submission = threading.Event(), grading.submission
    with ThreadPoolExecutor(1, initializer=os.nice, initargs=(LOW_PRIORITY,)) as thread:
        searched = exercise, submission.code, submission.seed, sandbox(), grading.report
        search = thread.submit(locate, *searched, should_stop=stop.is_set, low_priority=True)
        try:
            while wait([search], GRADING_MAY_WAIT.total_seconds()).not_done and not _a_grading_waits():
                lease.keep(LEASE / 2)
        finally:
            stop.set()
        return search.result()


def _a_grading_waits() -> bool:
    waiting = Grading.objects.unfinished().filter(not_leased(), is_current=True)
    return waiting.filter(queued_at__lt=timezone.now() - GRADING_MAY_WAIT).exists()


@transaction.atomic
def _save(grading: Grading, lease: Lease, location: dict[str, Any] | None, took: timedelta) -> None:
    summary = {
        "location_status": Status.FOUND if location else Status.NOT_FOUND,
        "fix_kind": location["kind"] if location else "",
    }
    lease.release(**summary)
    stored = {"own_location": location} if location else {}
    Grading.objects.filter(pk=grading.first_copy_id or grading.pk).update(**summary, **stored)
    student = grading.submission.work.enrollment_id
    count_search(student, took)
    if location:
        count_stored(student, location)
