"""The two ways of running the queue."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from django.db import Error, connection

from classroom.catalog import courses
from exercises.lanes import WORKERS
from exercises.leases import not_leased
from exercises.models import Grading
from exercises.queue import grade_next, hand_back_after_restart
from exercises.running import sandbox
from exercises.searching import search_next, waiting_searches
from exercises.wakeup import wait_for_wakeups
from graders.exercise import ExerciseError, load_exercise
from graders.sandbox.policy import GRADING_PRIORITY

from .database import commit_without_waiting_for_disk
from .heartbeats import start_heartbeat
from .processes import give_memory_back, is_stopping, supervise

log = logging.getLogger(__name__)

# A task hands over to another after this long, since Celery can stop only between tasks.
TASK_SECONDS = 2
MOST_WAKEUPS = 16
SECONDS_WITHOUT_REDIS = 2


def warm_up() -> None:
    """Before forking, so that all workers share one sandbox and one copy of the graders."""
    sandbox().warm()
    # Commands load these late, to start sooner.
    for name in ("numpy.random", "graders.sandbox.arguments", "graders.sandbox.replies"):
        import_module(name)
    with suppress(Error):  # Then the leases run out instead.
        hand_back_after_restart()
    for course in courses().values():
        for activity in course.all("exercise"):
            with suppress(ExerciseError):  # Its page and its submissions report the cause.
                load_exercise(activity.path)


def built_in_worker(number: int) -> None:
    _become_worker()
    start_heartbeat(number)
    while not is_stopping():
        _drain_until(is_stopping)
        # It also looks by itself, for ended leases and for rows that another program wrote.
        wait_for_wakeups(1)


def celery_worker(name: str) -> None:
    from exercises.broker import DRAIN, app, wake_celery

    @app.task(name=DRAIN, lazy=False)
    def drain_a_while() -> None:
        deadline = time.monotonic() + TASK_SECONDS
        _drain_until(lambda: time.monotonic() > deadline)
        if time.monotonic() > deadline:
            wake_celery()

    warm_up()
    log.info("Grading with %d processes", WORKERS)
    alone = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    arguments = ["--quiet", "worker", f"--hostname={name}", f"--concurrency={WORKERS}", *alone]

    def work() -> None:
        _become_worker()
        app.start(arguments)

    supervise([("celery", work)])


def pass_wakeups_to_celery() -> None:
    """In a rush one wake-up stands for many, since a worker that wakes goes on until nothing waits."""
    from exercises.broker import wake_celery

    if wait_for_wakeups(1, most=2**16) and not wake_celery():
        time.sleep(SECONDS_WITHOUT_REDIS)


def wake_celery_for_waiting_work() -> None:
    """Makes up for wake-ups that Redis lost, and wakes more workers for a long queue."""
    from exercises.broker import wake_celery

    gradings = Grading.objects.unfinished().filter(not_leased())
    wake_celery(gradings[:MOST_WAKEUPS].count() or waiting_searches()[:MOST_WAKEUPS].count())


def _become_worker() -> None:
    os.nice(GRADING_PRIORITY)
    commit_without_waiting_for_disk()


def _search_next() -> bool:
    """A search leaves syntax trees in cycles, which would add up to 40 MB before Python came to collect them."""
    if searched := search_next():
        give_memory_back()
    return searched


def _drain_until(should_stop: Callable[[], bool]) -> None:
    """Does students' gradings, then searches, then regrades. What a lost database cuts short is claimed again."""
    try:
        while not should_stop() and (grade_next(regrades=False) or _search_next() or grade_next()):
            pass
    except Error as error:
        log.warning("Grading is waiting for the database (%s)", type(error).__name__)
        connection.close()
