"""Reads a child's reply. The submitted code may have written any byte of it, so nothing is taken on trust."""

import json
import math
import re
from dataclasses import replace
from typing import IO, Any

import numpy as np

from graders.sandbox import policy, wire
from graders.sandbox.job import Call, Opaque, Raised, Run

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
DTYPES = {char: np.dtype(char) for char in "?bhilqBHILQefd"}
PNG = b"\x89PNG\r\n\x1a\n"
NONSENSE = b"?"


def safe_text(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


def read_reply(stream: IO[bytes], calls_asked: int) -> tuple[Run, bytes | None]:
    """The run so far, and the kind of the last frame: None if the stream just ended, as when the child is killed."""
    run, last, budget = Run("crashed"), None, policy.REPLY_BYTES
    calls: list[Call] = []
    plots: list[bytes] = []
    started = False
    try:
        while len(head := stream.read(wire.FRAME.size)) == wire.FRAME.size:
            kind, text_length, raw_length = wire.FRAME.unpack(head)
            budget -= text_length + raw_length
            _require(budget >= 0 and text_length <= wire.JSON_BYTES)
            if kind in (wire.FINISHED, wire.OUT_OF_MEMORY, wire.NEEDS_HEAVY, wire.CANNOT_LOAD):
                last = kind
                break
            text, raw = stream.read(text_length), stream.read(raw_length)
            if len(text) + len(raw) < text_length + raw_length:
                break
            match kind, json.loads(text):
                case wire.TOP_LEVEL, [raised, bool(found)] if not started:
                    run, started = Run("crashed", _raised(raised), found), True
                case wire.CALL, [value, raised, list(changed)] if run.function_found and len(calls) < calls_asked:
                    _require(len(changed) < 100 and all(type(place) is int and 0 <= place < 100 for place in changed))
                    calls.append(Call(_Values(raw).read(value), _raised(raised), tuple(changed)))
                case wire.PLOT, None if raw.startswith(PNG) and len(plots) < policy.PLOTS:
                    plots.append(raw)
                case _:
                    raise ValueError
    except (ValueError, RecursionError):
        last = NONSENSE
    except ConnectionResetError:
        pass  # It died with bytes unread.

    if last == wire.OUT_OF_MEMORY:
        run = replace(run, ending="out-of-memory")
    elif last == wire.FINISHED and started and len(calls) == calls_asked * run.function_found:
        run = replace(run, ending="finished")
    return replace(run, calls=calls, plots=plots), last


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _text(text: str) -> str:
    return safe_text(text[: wire.TEXT_LENGTH])


def _raised(fields: Any) -> Raised | None:
    match fields:
        case None:
            return None
        case [str(kind), str(message), None | int() as line, str(traceback)]:
            return Raised(
                _text(kind[:80]), _text(message), int(line) if line and 0 < line < 2**20 else None, _text(traceback)
            )
    raise ValueError


class _Values:
    """Arrays come out of `raw` in order, so that a few bytes cannot be claimed as many arrays."""

    def __init__(self, raw: bytes) -> None:
        self.raw, self.used = raw, 0

    def read(self, value: Any, depth: int = 0) -> Any:
        match value:
            case None | float():
                return value
            case int() if abs(value) < 2**63:
                return value
            case str():
                return _text(value)
            case list() if depth < wire.DEPTH:
                return [self.read(item, depth + 1) for item in value]
            case {"dtype": str(char), "shape": list(shape), "at": int(at)} if char in DTYPES and at >= self.used:
                _require(0 < len(shape) <= wire.DEPTH and all(type(size) is int and size >= 0 for size in shape))
                _require(math.prod(size or 1 for size in shape) <= policy.VALUE_BYTES and at <= len(self.raw))
                array = np.frombuffer(self.raw, DTYPES[char], math.prod(shape), at)
                self.used = at + array.nbytes
                return array.reshape(shape).copy()
            case {"opaque": str(name)}:
                return Opaque(_text(name[:80]))
        raise ValueError
