"""What a locked child does: read one job, run it, and send back what happened. Nothing here is trusted afterwards."""

import __future__

import ast
import gc
import json
import os
import pickle
import random
import signal
import sys
import time
from collections.abc import Callable
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

import numpy as np

from graders.sandbox import wire
from graders.sandbox.tracebacks import FILENAME, describe, own_lines
from graders.sandbox.values import Encoder, has_changed

# CPU seconds for demo code under a function, and for each statement once that has run out. They do not depend on the
# job's limit, so that a first run with a short limit either agrees with the full run or does not finish.
DEMO_SECONDS, LATER_DEMO_SECONDS = 1.0, 0.05

# Set by whoever loads matplotlib: sends the figures that are open.
show_figures: Callable[[], None] | None = None
is_cell = False
_in_demo: Callable[[], bool] = bool
_sleep = time.sleep


class SlowDemo(BaseException):
    """Not an Exception, so that the code's own handlers let it through."""


def send(kind: bytes, facts: Any = None, raw: bytes = b"") -> None:
    text = json.dumps(facts).encode()
    frame = memoryview(wire.FRAME.pack(kind, len(text), len(raw)) + text + raw)
    while frame:
        frame = frame[os.write(wire.CHANNEL, frame) :]


def leave(kind: bytes) -> NoReturn:
    os.write(wire.CHANNEL, wire.FRAME.pack(kind, 0, 0))
    os._exit(0)


def sleep(seconds: float) -> None:
    """Stands in for time.sleep: nobody is watching a demo, so it need not pause."""
    if not _in_demo():
        _sleep(seconds)


def serve() -> NoReturn:
    os.write(wire.CHANNEL, wire.LOCKED)
    (length,) = wire.LENGTH.unpack(_receive(wire.LENGTH.size))
    code, name, calls, seed = pickle.loads(_receive(length))
    gc.enable()
    try:
        _run(code, name, calls, seed)
    except MemoryError:
        leave(wire.OUT_OF_MEMORY)
    leave(wire.FINISHED)


def _receive(length: int) -> bytearray:
    received = bytearray()
    while len(received) < length:
        received += os.read(wire.CHANNEL, length - len(received)) or os._exit(1)
    return received


def _run(code: str, name: str | None, calls: list[list[bytes]], seed: int) -> None:
    global is_cell
    is_cell = name is None
    random.seed(seed)
    np.random.seed(seed % 2**32)
    # Where default_rng() gets its entropy. The same code must get the same report.
    np.random.bit_generator.randbits = random.Random(f"entropy {seed}").getrandbits  # type: ignore[attr-defined]

    module = ModuleType("__main__" if is_cell else "submission")
    sys.modules[module.__name__] = module
    names = vars(module)
    raised = _run_cell(code, names) if name is None else _run_top_level(code, names, name)
    function = names.get(name) if name else None
    send(wire.TOP_LEVEL, [raised, callable(function)])
    if callable(function):
        encoder = Encoder()
        for pickled in calls:
            send(wire.CALL, *_call(function, pickled, code, encoder))
    elif raised and raised[0] == "MemoryError" and raised[2]:
        raise MemoryError


def _run_cell(code: str, names: dict[str, Any]) -> list[Any] | None:
    try:
        try:
            exec(compile(code, FILENAME, "exec"), names)
        finally:
            if show_figures:
                show_figures()
    except BaseException as error:
        return None if isinstance(error, SystemExit) and not error.code else describe(error, code)
    return None


def _run_top_level(code: str, names: dict[str, Any], name: str) -> list[Any] | None:
    """Carries on past a statement that raises, as a notebook's user would, and returns the first error."""
    global _in_demo

    def interrupt(number: int, frame: FrameType | None) -> None:
        stack = []
        while frame:
            stack.append(frame.f_code.co_filename)
            frame = frame.f_back
        if _in_demo() and FILENAME in stack and not any("importlib" in filename for filename in stack):
            raise SlowDemo("this code outside the function was stopped, because it takes too long")

    def attempt(compiled: CodeType, seconds: float) -> BaseException | None:
        signal.setitimer(signal.ITIMER_PROF, seconds, LATER_DEMO_SECONDS)
        try:
            exec(compiled, names)
        except BaseException as error:
            return error
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        return None

    try:
        whole = compile(code, FILENAME, "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return describe(error, code)

    _in_demo = lambda: name in names  # noqa: E731
    signal.signal(signal.SIGPROF, interrupt)
    first = None
    if failure := attempt(whole, DEMO_SECONDS):
        first = describe(failure, code)
        failed_at = next(iter(own_lines(failure)), (0, ""))[0]
        del failure  # Its frames may hold all the memory there is.
        future = whole.co_flags & __future__.annotations.compiler_flag
        for statement in ast.parse(code).body if first[0] != "SystemExit" or name not in names else []:
            if statement.lineno > failed_at:
                seconds = max(DEMO_SECONDS - time.process_time(), LATER_DEMO_SECONDS)
                attempt(compile(ast.Module([statement], []), FILENAME, "exec", future), seconds)
    _in_demo = bool
    return first


def _call(function: Callable[..., Any], pickled: list[bytes], code: str, encoder: Encoder) -> tuple[list[Any], bytes]:
    arguments = [pickle.loads(each) for each in pickled]
    value, raw, raised = None, b"", None
    try:
        value, raw = encoder.encode(function(*arguments))
    except MemoryError:
        raise
    except BaseException as error:
        raised = describe(error, code)
    if show_figures:
        show_figures()
    changed = [place for place, argument in enumerate(arguments) if has_changed(argument, pickled[place])]
    return [value, raised, changed], raw
