"""What a locked child does: read one job, run it, and send back what happened."""

import contextlib
import gc
import json
import linecache
import os
import pickle
import random
import select
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from graders.sandbox import top_level, wire
from graders.sandbox.arguments import has_changed, unpack
from graders.sandbox.job import Job
from graders.sandbox.tracebacks import DRIVERS_FILENAME, FILENAME, describe, own_lines, running_lines
from graders.sandbox.values import Encoder

# A fork pays for each page of memory that it first writes to, which costs more than most submissions' arithmetic.
# So a child with time to spare first runs this, which touches much the same pages and solves no exercise.
REHEARSAL_CODE = """
import numpy as np

def rehearse(A, v, count):
    rows = [v.copy()]
    for _ in range(count):
        w = 3 / len(v) * A.T @ (A.dot(v) + v) - np.zeros(A.shape[1])
        if np.linalg.norm(w) > np.sqrt(np.sum(w**2)) + np.mean(w):
            break
        rows.append(w)
    return v, np.array(rows), rows, len(rows) - 1
"""
REHEARSAL = pickle.dumps(wire.pack_job(Job(REHEARSAL_CODE, "rehearse", [(np.eye(3), np.ones(3), 2)])))
LINES_SENT = 20

# Set where matplotlib is loaded: sends a cell's open figures, and drops a submission's.
show_figures: Callable[[], None] | None = None
is_cell = False
further_packages: dict[str, str] = {}
_entropy = random.Random()


def prepare() -> None:
    """In the parent, so that no child has to."""
    top_level.prepare()
    signal.signal(signal.SIGVTALRM, _send_running_lines)
    # Where an unseeded default_rng() gets its entropy. The same code must get the same report.
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]
    for _ in range(10):  # Python rewrites code that has run a few times.
        _rehearse()


def serve(run_trials: Callable[[SimpleNamespace], Iterator[bytes]], time_to_spare: bool) -> NoReturn:
    send(wire.LOCKED)
    if time_to_spare and not select.select([wire.CHANNEL], [], [], 0)[0]:
        _rehearse()
    job = receive()
    gc.enable()
    # Code that runs out of time is killed with no warning, so it says where it is as the limit nears.
    signal.setitimer(signal.ITIMER_VIRTUAL, job.cpu_seconds / 4, job.cpu_seconds / 16)
    try:
        for each in run_trials(job) if job.trials else _run(job):
            send(each)
    except MemoryError as error:
        lines = [line for line, _ in own_lines(error)][-LINES_SENT:]
        traceback.clear_frames(error.__traceback__)
        with contextlib.suppress(MemoryError):
            send(frame(wire.SEEN_AT, lines))
        leave(wire.OUT_OF_MEMORY)
    leave(wire.FINISHED)


def frame(kind: bytes, facts: Any = None, raw: bytes = b"") -> bytes:
    text = json.dumps(facts).encode()
    return wire.FRAME.pack(kind, len(text), len(raw)) + text + raw


def send(data: bytes) -> None:
    while data:
        data = data[os.write(wire.CHANNEL, data) :]


def leave(kind: bytes) -> NoReturn:
    send(wire.FRAME.pack(kind, 0, 0))
    os.close(wire.CHANNEL)  # The client need not wait while the kernel takes this process apart.
    os._exit(0)


def receive() -> Any:
    """Reads the client's next message. The client sends one at a time, so reading ahead loses nothing."""
    with open(wire.CHANNEL, "rb", closefd=False) as stream:
        return pickle.load(stream)


def _send_running_lines(number: int, running: FrameType | None) -> None:
    is_sending = running is not None and running.f_code is send.__code__
    if not is_sending and (lines := running_lines(running)):
        send(frame(wire.SEEN_AT, lines[-LINES_SENT:]))


def _rehearse() -> None:
    list(_run(pickle.loads(REHEARSAL)))


def _run(job: SimpleNamespace) -> Iterator[bytes]:
    module = new_module(job)
    errors = run_top_level(job, job.code, module)
    function = called_function(job, module)
    # A driver finds out what is missing, unless the file could not be read at all.
    found = function is not None and not (job.drivers and errors and "__builtins__" not in vars(module))
    yield frame(wire.TOP_LEVEL, [errors, found])
    if function and found:
        encoder = Encoder(job.value_bytes, job.stacks_lists)
        for packed in job.calls:
            yield _call(function, packed, job, encoder)
    elif errors and errors[0][0] == "MemoryError":
        raise MemoryError


def new_module(job: SimpleNamespace) -> ModuleType:
    """Seeds all chance, sets the import path, and returns an empty module for the job's code."""
    global is_cell
    is_cell = job.function is None
    random.seed(job.seed)
    _entropy.seed(job.seed + 1)
    np.random.seed(job.seed % 2**32)
    further_packages.update(job.packages)
    module = ModuleType("__main__" if is_cell else "submission")
    sys.modules[module.__name__] = module
    if job.folder:
        sys.path[:] = [job.folder]
        module.__file__ = f"{job.folder}/submission.py"
    return module


def run_top_level(job: SimpleNamespace, code: str, module: ModuleType) -> list[list[Any]]:
    """Runs `code` in `module`, and describes its errors."""
    if is_cell:
        return list(filter(None, [_run_cell(code, vars(module))]))
    return top_level.run_top_level(code, vars(module), job.graded_names, job.demo_seconds)


def called_function(job: SimpleNamespace, module: ModuleType) -> Callable[..., Any] | None:
    """Returns what takes a case's arguments: the module's own function, or the driver."""
    if job.drivers:
        return partial(_drive, job, module)
    function = vars(module).get(job.function)
    return function if callable(function) else None


def _drive(job: SimpleNamespace, module: ModuleType, *arguments: Any) -> Any:
    # The drivers load within the first call, so that an error of theirs is reported like any other.
    if not hasattr(job, "driver"):
        # A driver may read the code with inspect.getsource, as to see that it has no loop.
        for name in (FILENAME, vars(module).setdefault("__file__", FILENAME)):
            linecache.cache[name] = (len(job.code), None, job.code.splitlines(keepends=True), name)
        drivers = sys.modules["drivers"] = ModuleType("drivers")
        if job.folder:
            drivers.__file__ = f"{job.folder.rpartition('/')[0]}/drivers.py"
        exec(compile(job.drivers, DRIVERS_FILENAME, "exec"), vars(drivers))
        job.driver = getattr(drivers, job.function)
    return job.driver(module, *arguments)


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


def _call(function: Callable[..., Any], packed: list[Any], job: SimpleNamespace, encoder: Encoder) -> bytes:
    arguments = list(map(unpack, packed))
    value, raw, raised = None, b"", None
    try:
        value, raw = encoder.encode(function(*arguments))
    except MemoryError:
        raise
    except BaseException as error:
        raised = describe(error, job.code, job.drivers)
    if show_figures:
        show_figures()
    changed = [place for place, argument in enumerate(arguments) if has_changed(argument, packed[place])]
    return frame(wire.CALL, [value, raised, changed], raw)
