"""What a locked child does: read one job, run it, and send back what happened."""

import gc
import json
import os
import pickle
import random
import select
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from graders.sandbox import top_level, wire
from graders.sandbox.tracebacks import FILENAME, describe
from graders.sandbox.values import Encoder, has_changed

# A fork pays for each page of memory that it first writes to, which costs more than most submissions' arithmetic.
# So a child with time to spare first runs this, which touches much the same pages and solves no exercise.
REHEARSAL = wire.pack_job(
    """
import numpy as np

def rehearse(A, v, count):
    rows = [v.copy()]
    for _ in range(count):
        w = 3 / len(v) * A.T @ (A.dot(v) + v) - np.zeros(A.shape[1])
        if np.linalg.norm(w) > np.sqrt(np.sum(w**2)) + np.mean(w):
            break
        rows.append(w)
    return v, np.array(rows), rows, len(rows) - 1
""",
    "rehearse",
    [(np.eye(3), np.ones(3), 2)],
    seed=0,
)

# Set where matplotlib is loaded: sends a cell's open figures, and drops a submission's.
show_figures: Callable[[], None] | None = None
is_cell = False
_entropy = random.Random()


def prepare() -> None:
    """In the parent, so that no child has to."""
    top_level.prepare()
    # Where an unseeded default_rng() gets its entropy. The same code must get the same report.
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]
    for _ in range(10):  # Python rewrites code that has run a few times.
        _rehearse()


def serve(time_to_spare: bool) -> NoReturn:
    send(wire.LOCKED)
    if time_to_spare and not select.select([wire.CHANNEL], [], [], 0)[0]:
        _rehearse()
    (length,) = wire.LENGTH.unpack(_receive(wire.LENGTH.size))
    job = _receive(length)
    gc.enable()
    try:
        for each in _run(job):
            send(each)
    except MemoryError:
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
    os._exit(0)


def _receive(length: int) -> bytes:
    parts = []
    while length:
        parts.append(os.read(wire.CHANNEL, length) or os._exit(1))
        length -= len(parts[-1])
    return b"".join(parts)


def _rehearse() -> None:
    list(_run(REHEARSAL))


def _run(job: bytes) -> Iterator[bytes]:
    global is_cell
    code, name, calls, seed = pickle.loads(job)
    is_cell = name is None
    random.seed(seed)
    _entropy.seed(seed + 1)
    np.random.seed(seed % 2**32)

    module = ModuleType("__main__" if is_cell else "submission")
    sys.modules[module.__name__] = module
    names = vars(module)
    raised = _run_cell(code, names) if is_cell else top_level.run_top_level(code, names, name)
    function = names.get(name)
    yield frame(wire.TOP_LEVEL, [raised, callable(function)])
    if callable(function):
        encoder = Encoder()
        for pickled in calls:
            yield _call(function, pickled, code, encoder)
    elif raised and raised[0] == "MemoryError":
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


def _call(function: Callable[..., Any], pickled: list[bytes], code: str, encoder: Encoder) -> bytes:
    arguments = list(map(pickle.loads, pickled))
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
    return frame(wire.CALL, [value, raised, changed], raw)
