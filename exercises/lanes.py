"""The queue's lanes: what each allows, and keeping at most half of a machine's workers in the slow one."""

import fcntl
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from graders.sandbox import CORES, Limits

FAST_SECONDS = 0.25
# The CPU seconds of a run in each `Grading.Lane`. The slow lane gives an exercise all that it asks for.
CPU_SECONDS = 0.04, FAST_SECONDS, math.inf
WORKERS = 2 * CORES

# A place is a lock on one byte of a file that forked workers share. A worker that dies frees its own.
_places = tempfile.TemporaryFile()  # noqa: SIM115


def limits_in(lane: int, full: Limits) -> Limits:
    return replace(full, cpu_seconds=min(CPU_SECONDS[lane], full.cpu_seconds))


def needs_slow_lane(full: Limits) -> bool:
    """An exercise that asks for more time or memory than usual must leave half of the workers to the others."""
    usual = Limits()
    return full.cpu_seconds > usual.cpu_seconds or full.memory_bytes > usual.memory_bytes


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
