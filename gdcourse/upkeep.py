"""What the site does by itself, again and again."""

import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from classroom.accounts.mail import send_waiting_mail
from classroom.accounts.throttle import forget_old_tries
from classroom.catalog import follow_courses
from exercises.drafts import hand_in_drafts
from exercises.queue import retry_mended_exercises
from gdcourse.hosting.processes import is_stopping
from gdcourse.hosting.workers import pass_wakeups_to_celery, wake_celery_for_waiting_work
from gdcourse.lti.comparing import notice_changes
from gdcourse.lti.handshake import forget_old_launches
from gdcourse.lti.sending import send_scores
from gdcourse.lti.syncing import sync_classes
from gdcourse.similar.fingerprints import fingerprint_new_submissions

log = logging.getLogger(__name__)


def upkeep() -> None:
    # Each with the seconds between its runs.
    tasks: list[tuple[Callable[[], object], float]] = [
        (send_waiting_mail, 2),
        (notice_changes, 2),
        (send_scores, 1),
        (sync_classes, 3),
        (follow_courses, 1),
        (hand_in_drafts, 2),
        (retry_mended_exercises, 5),
        (fingerprint_new_submissions, 10),
        (forget_old_tries, 3600),
        (forget_old_launches, 3600),
        (lambda: call_command("clearsessions"), 24 * 3600),
    ]
    if settings.REDIS_URL:
        tasks += [(pass_wakeups_to_celery, 0.02), (wake_celery_for_waiting_work, 2)]
    # A thread each, so that a slow platform cannot hold up the queue.
    for task in tasks:
        threading.Thread(target=_repeat, args=task, daemon=True).start()
    while not is_stopping():
        time.sleep(0.2)


def _repeat(task: Callable[[], object], seconds: float) -> None:
    while True:
        try:
            task()
        except Exception:
            log.exception("Upkeep failed, and will try again")
            connection.close()
        if seconds > 60:
            connection.close()
        time.sleep(seconds)
