"""Telling workers that there is work. A ring carries nothing, so a lost one loses nothing: upkeep rings again."""

import logging
import os
import select
import time
from contextlib import suppress

from django.conf import settings

log = logging.getLogger(__name__)

QUIET_SECONDS = 3

# The built-in workers are forked from the process that made this pipe, as the web server is.
_listen, _press = os.pipe()
os.set_blocking(_listen, False)
os.set_blocking(_press, False)
_quiet_until = 0.0


def ring() -> None:
    if settings.REDIS_URL:
        _ring_celery()
    else:
        with suppress(BlockingIOError):
            os.write(_press, b".")


def wait_for_ring(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while select.select([_listen], [], [], max(0, deadline - time.monotonic()))[0]:
        with suppress(BlockingIOError):  # Another worker answered first.
            os.read(_listen, 1)
            return


def _ring_celery() -> None:
    from .broker import DRAIN, app

    global _quiet_until
    if time.monotonic() < _quiet_until:
        return
    try:
        app.send_task(DRAIN, retry=False, expires=60)
    except Exception as error:
        # Otherwise every submission would wait out the same time-out.
        _quiet_until = time.monotonic() + QUIET_SECONDS
        log.warning("Redis did not take a ring (%s). Submissions wait in the database.", type(error).__name__)
