"""The queue's lanes: what each allows, and keeping at most half of a machine's workers in the slow one."""

import fcntl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from graders.sandbox import CORES, Limits

# By `Grading.Lane`.
LIMITS = RUSH, FAST, SLOW = Limits(cpu_seconds=0.04), Limits(cpu_seconds=0.25), Limits()
WORKERS = 2 * CORES

# A place is a lock on one byte of a file that forked workers share. A worker that dies frees its own.
_places = tempfile.TemporaryFile()  # noqa: SIM115


@dataclass
class Place:
    taken: bool = False

    def leave(self) -> None:
        fcntl.lockf(_places, fcntl.LOCK_UN)


@contextmanager
def slow_place() -> Iterator[Place]:
    place = Place()
    for byte in range(WORKERS // 2):
        with suppress(BlockingIOError, PermissionError):
            fcntl.lockf(_places, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
            place.taken = True
            break
    try:
        yield place
    finally:
        place.leave()
