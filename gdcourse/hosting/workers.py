"""The built-in way of running the queue."""

import logging

from django.db import Error, connection

from exercises.doorbell import wait_for_ring
from exercises.queue import drain

from .processes import is_stopping

log = logging.getLogger(__name__)


def drain_or_wait() -> None:
    """A database that is away costs nothing here: the lease runs out, and the row is claimed again."""
    try:
        drain(is_stopping)
    except Error as error:
        log.warning("Grading is waiting for the database (%s)", type(error).__name__)
        connection.close()


def built_in_worker() -> None:
    while not is_stopping():
        drain_or_wait()
        # Also wakes unrung, for ended leases and for rows that another program wrote.
        wait_for_ring(1)
