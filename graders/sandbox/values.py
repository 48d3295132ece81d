"""Turns whatever a function returned into JSON and raw arrays. `replies.py` reads them back."""

import contextlib
import json
import numbers
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from graders.sandbox import wire

# An endless generator must not use up the time limit.
ITERATOR_ITEMS = 15_000
# The most JSON that a number, and the description of an array, can take.
ITEM_BYTES, ARRAY_BYTES = 26, 100
# A list at the top level holds separate results, unless it is longer than this.
SEPARATE_RESULTS = 100


class TooLarge(Exception):
    pass


class Encoder:
    """Serves all the calls of one job, which share a budget. `Job.stacks_lists` says what that flag does."""

    def __init__(self, value_bytes: int, stacks_lists: bool = True) -> None:
        self._value_bytes, self._stacks_lists = value_bytes, stacks_lists
        # The other half of the JSON is left for errors.
        self._job_raw, self._job_text = 2 * value_bytes, wire.JSON_BYTES // 2

    def encode(self, value: Any) -> tuple[Any, bytes]:
        self._raw = bytearray()
        self._raw_left, self._text_left = min(self._value_bytes, self._job_raw), self._job_text
        plain = self._plain(value, 0)
        if self._text_left < 0:
            return _too_large(value), b""
        self._job_raw, self._job_text = self._job_raw - len(self._raw), self._text_left
        return plain, bytes(self._raw)

    def _plain(self, value: Any, depth: int) -> Any:
        self._text_left -= ITEM_BYTES
        if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
            value = value.item()
        if value is None or isinstance(value, bool | float):
            return value
        if isinstance(value, str):
            self._text_left -= len(json.dumps(value))
            return value
        if isinstance(value, int) and abs(value) < 2**63:
            return int(value)
        try:
            if isinstance(value, numbers.Number):
                return _real(value)
            if hasattr(type(value), "__array__"):  # A pandas table is read as its values.
                return self._array(np.asarray(value), depth)
            if isinstance(value, Mapping):
                keys = [self._key(key, depth + 1) for key in value]
                return {"keys": keys, "values": self._items(list(value.values()), depth)}
            if isinstance(value, Iterator):  # Such as a path that is yielded point by point.
                value = list(islice(value, ITERATOR_ITEMS + 1))
                if len(value) > ITERATOR_ITEMS:
                    return {"opaque": "very long iterator"}
            if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
                return self._sequence(value, depth)
        except TooLarge:
            return _too_large(value)
        return {"opaque": type(value).__name__[:40]}

    def _key(self, key: Any, depth: int) -> Any:
        if isinstance(key, tuple) and depth < wire.DEPTH:
            self._text_left -= ITEM_BYTES
            return {"tuple": [self._key(item, depth + 1) for item in key]}
        is_plain = key is None or isinstance(key, str | numbers.Number | np.generic)
        return self._plain(key if is_plain else object(), depth)

    def _sequence(self, items: Sequence[Any], depth: int) -> Any:
        if len(items) > self._raw_left // 8:
            raise TooLarge
        if self._stacks_lists and (depth or len(items) > SEPARATE_RESULTS):
            with contextlib.suppress(ValueError, TypeError, OverflowError):  # Ragged, or not numbers.
                array = np.array(items)
                if array.dtype.kind == "O" and all(isinstance(each, numbers.Number) for each in array.flat):
                    array = array.astype(float)  # Such as fractions.
                if array.dtype.kind in "biufc":
                    return self._array(array, depth)
        plain = self._items(items, depth)
        return {"tuple": plain} if isinstance(items, tuple) and not self._stacks_lists else plain

    def _items(self, items: Sequence[Any], depth: int) -> list[Any]:
        if depth >= wire.DEPTH or len(items) * ITEM_BYTES > self._text_left:
            raise TooLarge
        plain = []
        for item in items:
            plain.append(self._plain(item, depth + 1))
            if self._text_left < 0:
                raise TooLarge
        return plain

    def _array(self, array: np.ndarray, depth: int) -> Any:
        if array.ndim == 0:
            return {"opaque": "object"}
        if array.nbytes > self._raw_left or array.ndim > wire.AXES or max(array.shape) > self._value_bytes:
            raise TooLarge
        if array.dtype.kind in "OUT":
            if self._stacks_lists:
                return self._sequence(array.tolist(), depth + 1)
            items = self._items(array.ravel().tolist(), depth)
            return {"items": items, "shape": array.shape, "text": array.dtype.kind != "O"}
        if array.dtype.kind == "c" and not array.imag.any():
            array = array.real
        if array.dtype.kind not in "biuf":
            return {"opaque": "array of complex numbers" if array.dtype.kind == "c" else f"array of {array.dtype.name}"}
        if array.dtype.itemsize > 8 or not array.dtype.isnative:
            array = array.astype(float)
        self._raw_left -= array.nbytes
        self._text_left -= ARRAY_BYTES
        start = len(self._raw)
        self._raw += array.tobytes()
        return {"dtype": array.dtype.char, "shape": array.shape, "at": start}


def _too_large(value: Any) -> Any:
    return {"opaque": f"very large {type(value).__name__[:40]}"}


def _real(number: Any) -> Any:
    if number.imag:
        return {"opaque": "complex"}
    try:
        return float(number.real)
    except OverflowError:
        return float("inf") if number > 0 else float("-inf")
