"""Runs a submission's file, so that demo code around the function does no harm."""

import __future__

import ast
import signal
import time
from types import CodeType, FrameType
from typing import Any

from graders.sandbox.tracebacks import FILENAME, describe, own_lines

# CPU seconds for demo code below a function, and for each statement once that has run out. They do not depend on the
# job's limit, so that a first run with a short limit either agrees with the full run or does not finish.
DEMO_SECONDS, LATER_DEMO_SECONDS = 1.0, 0.05

_real_sleep = time.sleep
# While a file's top level runs: its names, and the function that it should define.
_running: tuple[dict[str, Any], str] | None = None


class SlowDemo(BaseException):
    """Not an Exception, so that the code's own handlers let it through."""


def prepare() -> None:
    time.sleep = _sleep  # type: ignore[assignment]
    signal.signal(signal.SIGPROF, _interrupt)


def run_top_level(code: str, names: dict[str, Any], function: str) -> list[Any] | None:
    """Carries on past a statement that raises, as a notebook's user would, and describes the first error."""
    global _running
    try:
        whole = compile(code, FILENAME, "exec")
    except (SyntaxError, ValueError) as error:
        return describe(error, code)
    except (RecursionError, MemoryError):
        return describe(SyntaxError("an expression is too long or too deeply nested"), code)

    _running, first = (names, function), None
    if failure := _attempt(whole, names, DEMO_SECONDS):
        first = describe(failure, code)
        failed_at, _ = next(iter(own_lines(failure)), (0, ""))
        is_over = isinstance(failure, SystemExit) and function in names
        del failure  # Its frames may hold all the memory there is.
        future = whole.co_flags & __future__.annotations.compiler_flag
        for statement in [] if is_over else ast.parse(code).body:
            if statement.lineno > failed_at:
                seconds = max(DEMO_SECONDS - time.process_time(), LATER_DEMO_SECONDS)
                _attempt(compile(ast.Module([statement], []), FILENAME, "exec", future), names, seconds)
    _running = None
    return first


def _attempt(compiled: CodeType, names: dict[str, Any], seconds: float) -> BaseException | None:
    signal.setitimer(signal.ITIMER_PROF, seconds, LATER_DEMO_SECONDS)
    try:
        exec(compiled, names)
    except BaseException as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def _in_demo() -> bool:
    return _running is not None and _running[1] in _running[0]


def _sleep(seconds: float) -> None:
    if not _in_demo():  # Nobody is watching a demo, so it need not pause.
        _real_sleep(seconds)


def _interrupt(number: int, frame: FrameType | None) -> None:
    files = []
    while frame:
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    if _in_demo() and FILENAME in files and not any("importlib" in file for file in files):
        raise SlowDemo("this code outside the function was stopped, because it takes too long")
