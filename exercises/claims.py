"""Taking the next grading from the queue, so that no other worker does."""

import os
import socket
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from graders.sandbox.policy import wall_seconds

from .lanes import FAST_SECONDS
from .leases import Lease, not_leased
from .models import QUEUE_ORDER, Grading

Lane = Grading.Lane

# The rush lane pays only when others are waiting. Otherwise it would just delay code that needs a little longer.
BACKED_UP = timedelta(seconds=0.1)
HOST = socket.gethostname()[:80]
# A lease is this much longer than a run may take.
LEASE_MARGIN_SECONDS = 5

# The fields of `Claim` from `code` on. The ORM would take a fifth of a grading's time to write this.
SUBMISSION = """
    SELECT COALESCE(own.code, copy.code), own.code_key, own.seed, own.first_copy_id,
        (SELECT COALESCE(first.score, 0) FROM classroom_work AS first
            WHERE (first.enrollment_id, first.assignment_id) = (work.enrollment_id, work.assignment_id)
            AND first.attempt_key = own.seed AND first.id < work.id ORDER BY first.id LIMIT 1),
        work.enrollment_id, assignment.shows_location, assignment.name, section.course
    FROM exercises_submission AS own
    LEFT JOIN exercises_submission AS copy ON copy.work_id = own.first_copy_id
    JOIN classroom_work AS work ON work.id = own.work_id
    JOIN classroom_assignment AS assignment ON assignment.id = work.assignment_id
    JOIN classroom_section AS section ON section.id = assignment.section_id
    WHERE own.work_id = %s
"""


class Claim(NamedTuple):
    """What a worker needs of a grading. Building its five models would cost as much as the grading does."""

    id: int
    submission_id: int
    regrade_id: int | None
    is_current: bool
    lane: int
    tries: int
    was_starved: bool
    queued_at: datetime
    lease_until: datetime | None
    code: str
    code_key: str
    seed: int
    first_copy_of_code: int | None
    # The score of the first submission that shares this one's attempt, or None if this is the first.
    first_versions_score: float | None
    enrollment: int
    shows_location: bool
    exercise: str
    course: str


OWN_FIELDS = Claim._fields[: Claim._fields.index("code")]


def claim_next(may_be_slow: bool, regrades: bool = True) -> Claim | None:
    waiting = Grading.objects.unfinished().filter(not_leased(), lane__lte=Lane.SLOW if may_be_slow else Lane.FAST)
    first = waiting.select_for_update(skip_locked=True).order_by(*QUEUE_ORDER).values_list(*OWN_FIELDS)[:1]
    with transaction.atomic(), connection.cursor() as cursor:
        if not first:
            return None
        cursor.execute(SUBMISSION, [first[0][OWN_FIELDS.index("submission_id")]])
        found = Claim(*first[0], *cursor.fetchone())
        if not (found.is_current or regrades):
            return None
        lane = max(found.lane, Lane.RUSH if timezone.now() - found.queued_at > BACKED_UP else Lane.FAST)
        lease, worker = Lease(found.id, found.lease_until), f"{HOST}:{os.getpid()}"
        # A second longer than a short lane needs, so that most gradings never renew it.
        duration = lease_for(FAST_SECONDS) + timedelta(seconds=1)
        lease.hold(duration, status=Grading.Status.RUNNING, worker=worker, lane=lane, tries=found.tries + 1)
    return found._replace(lease_until=lease.until, lane=lane, tries=found.tries + 1)


def lease_for(cpu_seconds: float) -> timedelta:
    return timedelta(seconds=wall_seconds(cpu_seconds) + LEASE_MARGIN_SECONDS)
