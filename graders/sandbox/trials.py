"""How a locked child runs trials. It sends back values alone, and is never told which are right."""

import __future__

import contextlib
import signal
import time
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FrameType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from graders.sandbox import child, wire
from graders.sandbox.arguments import unpack
from graders.sandbox.job import OBSERVE, OUT_OF_TIME
from graders.sandbox.observed import summary
from graders.sandbox.tracebacks import FILENAME, own_lines
from graders.sandbox.values import Encoder

VALUES_KEPT = 3
TOP_LEVEL_SECONDS = 0.1
# The first version pays for the memory that a new process touches, and for what libraries set up on first use.
FIRST_USE_SECONDS = 0.005
IMPORT_SECONDS = 0.02
# What cannot be interrupted, such as NumPy reading a list that holds itself, ends the process this much too late.
OVERDUE_SECONDS = 0.03
SHORTEST_PAUSE = 0.0002
BYTES_IN_ALL = 2**22


class OutOfTime(BaseException):
    """Not an Exception, so that the code's own handlers let it through."""


class Stopwatch:
    """Interrupts code that has used its CPU time. The kernel's own CPU timers are too coarse for a millisecond."""

    def __init__(self) -> None:
        self.deadline = 0.0
        signal.signal(signal.SIGALRM, self._interrupt)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)

    def start(self, seconds: float) -> None:
        self._allow(seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds, max(seconds / 4, SHORTEST_PAUSE))

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _allow(self, seconds: float) -> None:
        self.deadline = time.thread_time() + seconds
        signal.setitimer(signal.ITIMER_VIRTUAL, 1.5 * seconds + OVERDUE_SECONDS)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if time.thread_time() < self.deadline:
            return
        files = []
        while frame:
            files.append(frame.f_code.co_filename)
            frame = frame.f_back
        if any("importlib" in file for file in files):  # Half an import would spoil the versions that follow.
            self._allow(IMPORT_SECONDS)
        elif FILENAME in files:
            raise OutOfTime


class Observer:
    """Counts how often each numbered expression is reached, and keeps its first values."""

    def __init__(self) -> None:
        self.seen: dict[int, list[Any]] = {}

    def __call__(self, number: int, value: Any) -> Any:
        entry = self.seen.get(number) or self.seen.setdefault(number, [number, 0, []])
        entry[1] += 1
        if entry[1] <= VALUES_KEPT:
            entry[2].append(summary(value))
        return value


def run_trials(job: SimpleNamespace) -> Iterator[bytes]:
    """Sends each different result once, as a call, and for each version which of those it gave."""
    np.seterr(all="ignore")
    time.sleep = _do_nothing
    # `from numpy import *` would otherwise load its test and build tools, which takes as long as 200 trials.
    np.__all__[:] = [name for name in np.__all__ if name in vars(np)]
    stopwatch, ends_at = Stopwatch(), time.thread_time() + job.trials["total_seconds"]
    numbers: dict[bytes, int] = {}
    yield child.frame(wire.TOP_LEVEL, [[], True])
    bytes_sent = 0
    for count, version in enumerate(job.trials["versions"]):
        observer = Observer()
        function = _load(job, version, observer, stopwatch)
        unsent, results, times = [], [], []
        for packed, seconds in zip(job.calls, job.trials["seconds"], strict=True):
            started = time.thread_time()
            result, goes_on = _call(function, packed, job, stopwatch, seconds + FIRST_USE_SECONDS * (count == 0))
            times.append(int((time.thread_time() - started) * 1e6))
            if result not in numbers:
                numbers[result] = len(numbers)
                unsent.append(result)
            results.append(numbers[result])
            if not goes_on:
                break
        unsent.append(child.frame(wire.TRIAL, [results, times, list(observer.seen.values())]))
        bytes_sent += sum(map(len, unsent))
        yield b"".join(unsent)
        if time.thread_time() > ends_at or bytes_sent > BYTES_IN_ALL:
            break


def _do_nothing(*arguments: Any, **keywords: Any) -> None:
    pass


@cache
def _compiled(source: str) -> CodeType:
    # Each statement is compiled apart from the file's `from __future__` line.
    return compile(source, FILENAME, "exec", __future__.annotations.compiler_flag)


def _load(
    job: SimpleNamespace, version: tuple[str, ...], observer: Observer, stopwatch: Stopwatch
) -> Callable[..., Any] | None:
    stopwatch.start(TOP_LEVEL_SECONDS)
    module: ModuleType = child.new_module(job)
    names = vars(module)
    names.update({"print": _do_nothing, OBSERVE: observer})
    for statement in version:
        with contextlib.suppress(BaseException):
            exec(_compiled(statement), names)
    stopwatch.stop()
    return child.called_function(job, module)


def _call(
    function: Any, packed: list[Any], job: SimpleNamespace, stopwatch: Stopwatch, seconds: float
) -> tuple[bytes, bool]:
    """Returns the call's frame, and whether further calls are worth their time."""
    arguments = list(map(unpack, packed))
    try:
        stopwatch.start(seconds)
        value = function(*arguments)
        stopwatch.stop()
        plain, raw = Encoder(job.value_bytes, job.stacks_lists).encode(value)
    except BaseException as error:
        stopwatch.stop()
        is_spent = isinstance(error, OutOfTime | MemoryError | RecursionError)
        lines = [] if is_spent else own_lines(error)
        raised = [OUT_OF_TIME if is_spent else type(error).__name__, "", lines[-1][0] if lines else None, "", "", None]
        return child.frame(wire.CALL, [None, raised, []]), not is_spent
    return child.frame(wire.CALL, [plain, None, []], raw), True
