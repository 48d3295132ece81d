"""Reads a child's reply. The submitted code may have written any byte of it, so nothing is taken on trust."""

import json
import math
import re
from dataclasses import replace
from typing import IO, Any

import numpy as np

from graders.sandbox import policy, wire
from graders.sandbox.job import Call, Limits, Opaque, Raised, Run, Trial
from graders.sandbox.observed import NUMBERS_KEPT, TEXT_KEPT, Observed

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
DTYPES = {char: np.dtype(char) for char in "?bhilqBHILQefd"}
PNG = b"\x89PNG\r\n\x1a\n"
NONSENSE = b"?"


def safe_text(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


def read_reply(
    stream: IO[bytes], calls_asked: int, value_bytes: int = Limits().value_bytes, versions: int = 0
) -> tuple[Run, bytes | None]:
    """The run so far, and the kind of the last frame: None if the stream just ended, as when the child is killed."""
    run, last = Run("crashed"), None
    text_left, raw_left = wire.JSON_BYTES, 2 * value_bytes + policy.PLOTS * policy.PLOT_BYTES
    last_seen: list[tuple[int, ...]] = []
    calls: list[Call] = []
    plots: list[bytes] = []
    trials: list[Trial] = []
    started, most_calls = False, calls_asked * max(versions, 1)
    try:
        while len(head := stream.read(wire.FRAME.size)) == wire.FRAME.size:
            kind, text_length, raw_length = wire.FRAME.unpack(head)
            text_left, raw_left = text_left - text_length, raw_left - raw_length
            _require(text_left >= 0 and raw_left >= 0)
            if kind in (wire.FINISHED, wire.OUT_OF_MEMORY, wire.NEEDS_HEAVY, wire.CANNOT_LOAD):
                last = kind
                break
            text, raw = stream.read(text_length), stream.read(raw_length)
            if len(text) + len(raw) < text_length + raw_length:
                break
            match kind, json.loads(text):
                case wire.TOP_LEVEL, [list(errors), bool(found)] if not started:
                    _require(len(errors) <= wire.TOP_LEVEL_ERRORS)
                    read = list(filter(None, map(_raised, errors)))
                    run, started = Run("crashed", next(iter(read), None), found, later_errors=read[1:]), True
                    last_seen.clear()
                case wire.CALL, [value, raised, list(changed)] if run.function_found and len(calls) < most_calls:
                    _require(len(changed) < 100 and all(type(place) is int and 0 <= place < 100 for place in changed))
                    calls.append(Call(_Values(raw, value_bytes).read(value), _raised(raised), tuple(changed)))
                    last_seen.clear()
                case wire.SEEN_AT, list(lines) if len(lines) < 100:
                    if own := tuple(filter(None, map(_line, lines))):
                        last_seen = [*last_seen[-7:], own]
                case wire.TRIAL, [list(results), list(times), list(observed)] if len(trials) < versions:
                    _require(len(results) == len(times) <= calls_asked)
                    seconds = [each / 1e6 for each in times]
                    trials.append(Trial([calls[each] for each in results], seconds, dict(map(_observed, observed))))
                case wire.PLOT, None if raw.startswith(PNG) and len(plots) < policy.PLOTS:
                    plots.append(raw)
                case _:
                    raise ValueError
    except (ValueError, TypeError, IndexError, OverflowError, RecursionError):
        last = NONSENSE
    except ConnectionResetError:
        pass  # It died with bytes unread.

    ending = run.ending
    if last == wire.OUT_OF_MEMORY:
        ending = "out-of-memory"
    elif last == wire.FINISHED and started and (versions or len(calls) == calls_asked * run.function_found):
        ending = "finished"
    return replace(run, ending=ending, calls=calls, plots=plots, last_seen=last_seen, trials=trials), last


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _text(text: str) -> str:
    return safe_text(text[: wire.TEXT_LENGTH])


def _raised(fields: Any) -> Raised | None:
    match fields:
        case None:
            return None
        case [str(kind), str(message), line, str(traceback), str(statement), driver_line, *own]:
            lines = _line(driver_line), tuple(filter(None, map(_line, own[:100])))
            return Raised(_text(kind[:80]), _text(message), _line(line), _text(traceback), _text(statement), *lines)
    raise ValueError


def _observed(entry: Any) -> tuple[int, tuple[int, list[Observed]]]:
    number, count, values = entry
    found = []
    for type_name, shape, numbers, text in values[:3]:
        _require(isinstance(type_name, str) and isinstance(text, str) and len(shape) <= wire.AXES)
        _require(type_name not in ("int", "float") or len(numbers) == 1)
        sizes, numbers = tuple(min(abs(int(each)), 2**40) for each in shape), tuple(map(float, numbers[:NUMBERS_KEPT]))
        found.append(Observed(_text(type_name[:TEXT_KEPT]), sizes, numbers, _text(text[:TEXT_KEPT])))
    return int(number), (int(count), found)


def _line(number: Any) -> int | None:
    return number if type(number) is int and 0 < number < 2**20 else None


class _Values:
    """Arrays come out of `raw` in order, so that a few bytes cannot be claimed as many arrays."""

    def __init__(self, raw: bytes, value_bytes: int) -> None:
        self.raw, self.used, self.value_bytes = raw, 0, value_bytes

    def read(self, value: Any, depth: int = 0) -> Any:
        match value:
            case None | float():
                return value
            case int() if abs(value) < 2**63:
                return value
            case str():
                return safe_text(value)
            case list() if depth <= wire.DEPTH:
                return [self.read(item, depth + 1) for item in value]
            case {"tuple": list(items)}:
                return tuple(self.read(items, depth))
            case {"keys": list(keys), "values": list(values)}:
                return dict(zip(self.read(keys, depth), self.read(values, depth), strict=True))
            case {"items": list(items), "shape": list(shape), "text": bool(is_text)}:
                self._check_shape(shape)
                array = np.fromiter(self.read(items, depth), object).reshape(shape)
                # Each entry of an array of text takes the room of the longest.
                is_text = is_text and all(isinstance(item, str) for item in items)
                fits = is_text and len(items) * max(map(len, items), default=0) <= self.value_bytes // 4
                return array.astype(str) if fits else array
            case {"dtype": str(char), "shape": list(shape), "at": int(at)} if char in DTYPES and at >= self.used:
                self._check_shape(shape)
                _require(at <= len(self.raw))
                array = np.frombuffer(self.raw, DTYPES[char], math.prod(shape), at)
                self.used = at + array.nbytes
                return array.reshape(shape).copy()
            case {"opaque": str(name)}:
                return Opaque(_text(name[:80]))
        raise ValueError

    def _check_shape(self, shape: list[Any]) -> None:
        _require(0 < len(shape) <= wire.AXES and all(type(size) is int and size >= 0 for size in shape))
        _require(math.prod(size or 1 for size in shape) <= self.value_bytes)
