"""Turns whatever a function returned into JSON and raw arrays. `replies.py` reads them back."""

import contextlib
import numbers
import pickle
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from graders.sandbox import policy, wire

# Few enough that their JSON fits a frame.
PARTS = 15_000


class TooLarge(Exception):
    pass


class Encoder:
    """Serves all the calls of one job, which share a budget."""

    def __init__(self) -> None:
        self._job_bytes = policy.REPLY_BYTES // 2

    def encode(self, value: Any) -> tuple[Any, bytes]:
        self._raw = bytearray()
        self._parts, self._bytes = PARTS, min(policy.VALUE_BYTES, self._job_bytes)
        plain = self._plain(value, 0)
        self._job_bytes -= len(self._raw)
        return plain, bytes(self._raw)

    def _plain(self, value: Any, depth: int) -> Any:
        self._parts -= 1
        if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
            value = value.item()
        if value is None or isinstance(value, bool | float):
            return value
        if isinstance(value, str):
            self._parts -= len(value[:200]) // 5
            return value[:200]
        if isinstance(value, int) and abs(value) < 2**63:
            return int(value)
        try:
            if isinstance(value, np.ndarray):
                return self._array(value, depth)
            if isinstance(value, numbers.Number):
                return _real(value)
            if isinstance(value, Iterator):  # Such as a path that is yielded point by point.
                value = list(islice(value, PARTS + 1))
                if len(value) > PARTS:
                    return {"opaque": "very long iterator"}
            if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
                return self._sequence(value, depth)
        except TooLarge:
            return {"opaque": f"very large {type(value).__name__[:40]}"}
        return {"opaque": type(value).__name__[:40]}

    def _sequence(self, items: Sequence[Any], depth: int) -> Any:
        if len(items) > self._bytes // 8 or depth >= wire.DEPTH:
            raise TooLarge
        if depth:
            with contextlib.suppress(ValueError, TypeError, OverflowError):  # Ragged, or not numbers.
                array = np.array(items)
                if array.dtype.kind == "O" and all(isinstance(each, numbers.Number) for each in array.flat):
                    array = array.astype(float)  # Such as fractions.
                if array.dtype.kind in "biufc":
                    return self._array(array, depth)
        plain = []
        for item in items:
            if self._parts <= 0:
                raise TooLarge
            plain.append(self._plain(item, depth + 1))
        return plain

    def _array(self, array: np.ndarray, depth: int) -> Any:
        if array.nbytes > self._bytes or array.ndim > wire.DEPTH or max(array.shape) > policy.VALUE_BYTES:
            raise TooLarge
        array = np.asarray(array)
        if array.dtype.kind == "O":
            return self._sequence(array.tolist(), depth + 1)
        if array.dtype.kind == "c" and not array.imag.any():
            array = array.real
        if array.dtype.kind not in "biuf":
            return {"opaque": "array of complex numbers" if array.dtype.kind == "c" else "array that is not numbers"}
        if array.dtype.itemsize > 8 or not array.dtype.isnative:
            array = array.astype(float)
        self._bytes -= array.nbytes
        start = len(self._raw)
        self._raw += array.tobytes()
        return {"dtype": array.dtype.char, "shape": array.shape, "at": start}


def _real(number: Any) -> Any:
    if number.imag:
        return {"opaque": "complex"}
    try:
        return float(number.real)
    except OverflowError:
        return float("inf") if number > 0 else float("-inf")


def has_changed(argument: Any, pickled: bytes) -> bool:
    if isinstance(argument, int | float | str):
        return False
    original = pickle.loads(pickled)
    if isinstance(argument, np.ndarray):
        return argument.shape != original.shape or argument.tobytes() != original.tobytes()
    try:
        return pickle.dumps(argument) != pickle.dumps(original)
    except Exception:  # What was put into it cannot be pickled.
        return True
