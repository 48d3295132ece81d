"""Plain data: what a solution may return, and where a student's result differs from it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from graders import returns
from graders.grader import Array
from graders.sandbox.job import Opaque

# The keys and positions that lead to a value inside a result.
Place = tuple[Any, ...]
# It lets a result that is zero differ by rounding.
SMALLEST_SIZE = 1e-3


class NotPlain(Exception):
    def __init__(self, place: Place, value: Any) -> None:
        self.place = place
        self.type_name = f"array of {value.dtype.name}" if isinstance(value, np.ndarray) else type(value).__name__


@dataclass(frozen=True)
class Numbers:
    """A number or a regular nest of them. `sizes` is what the precision is a share of, for each or for all."""

    values: Array
    sizes: Array | float
    # Whether it holds a NumPy array, which keeps its own size inside a list.
    has_array: bool = False
    is_boolean: bool = False
    is_finite: bool = True

    def slack(self, precision: float) -> float:
        """Returns how far off the largest of its arrays may be."""
        return precision * (self.sizes if isinstance(self.sizes, float) else float(self.sizes.max(initial=0)))

    def right_entries(self, actual: Array, precision: float) -> Array:
        right = abs(actual - self.values) <= precision * self.sizes
        # An infinity or a NaN is right only where the solution has the same.
        return right if self.is_finite else right | (actual == self.values) | (np.isnan(actual) & np.isnan(self.values))

    def matches(self, actual: Any, precision: float) -> bool:
        if type(actual) is float and self.is_finite and not self.values.ndim:  # NumPy is slow on one number.
            return bool(abs(actual - float(self.values)) <= precision * self.sizes)
        numbers = returns.shaped(actual, self.values.shape)
        return numbers is not None and bool(self.right_entries(numbers, precision).all())


Expected = Numbers | str | list["Expected"] | dict[Any, "Expected"] | None


@dataclass(frozen=True)
class Mismatch:
    """The innermost value that is wrong as a whole: an array, a text, or a list or dict of the wrong size or keys."""

    place: Place
    expected: Expected
    actual: Any


def expected_from(value: Any, place: Place = ()) -> Expected:
    """Returns a solution's result, ready for comparing. Raises `NotPlain`."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return Numbers(np.asarray(value), max(abs(float(value)), SMALLEST_SIZE))
    if type(value) is np.ndarray and value.dtype == float:
        return _numbers(value.copy(), has_array=value.ndim > 0)
    if isinstance(value, np.ndarray | np.generic | Real | complex):
        array = np.asarray(value)
        if (numbers := returns.numbers(array)) is not None:
            return _numbers(numbers.copy(), has_array=array.ndim > 0, is_boolean=array.dtype.kind == "b")
        if isinstance(value, Real):  # Such as a fraction.
            return _numbers(np.asarray(float(value)))
        if array.dtype.kind in "OUT":
            return expected_from(array.tolist(), place)
    elif isinstance(value, Mapping):
        for key in value:
            if not (isinstance(key, tuple | str | Real | np.bool_) or key is None):
                raise NotPlain(place, key)
        return {key: expected_from(item, (*place, key)) for key, item in value.items()}
    elif isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return _sequence(value, place)
    raise NotPlain(place, value)


def _numbers(values: Array, has_array: bool = False, is_boolean: bool = False) -> Numbers:
    size = abs(values).max(initial=SMALLEST_SIZE)
    if not (is_finite := math.isfinite(size)):
        size = abs(values[np.isfinite(values)]).max(initial=SMALLEST_SIZE)
    return Numbers(values, 0.0 if is_boolean else float(size), has_array, is_boolean, is_finite)


def _sequence(value: Sequence[Any], place: Place) -> Expected:
    types = set(map(type, value))
    if all(issubclass(each, float | int | np.floating | np.integer) and each is not bool for each in types):
        return _numbers(np.array(value, dtype=float))
    if types == {list} and len(set(map(len, value))) == 1 and {type(item) for row in value for item in row} == {float}:
        return _numbers(np.array(value))  # A table, which would be slow to take row by row.
    if types == {np.ndarray} and len({(item.shape, item.dtype.kind) for item in value}) == 1:
        rows = np.array(value)
        if rows.dtype.kind == "f" and np.isfinite(rows).all():  # A path, likewise.
            sizes = abs(rows).max(axis=tuple(range(1, rows.ndim)), keepdims=True, initial=SMALLEST_SIZE)
            return Numbers(rows.astype(float), sizes.astype(float), has_array=True)

    items = [expected_from(item, (*place, position)) for position, item in enumerate(value)]
    parts = [item for item in items if isinstance(item, Numbers)]
    if len(parts) < len(items) or len({part.values.shape for part in parts}) > 1:
        return items
    if len({part.is_boolean for part in parts}) > 1:  # Booleans are exact, and the numbers beside them are one array.
        size = max(part.slack(1) for part in parts)
        return [part if part.is_boolean or part.has_array else replace(part, sizes=size) for part in parts]
    values = np.array([part.values for part in parts])
    if not any(part.has_array for part in parts):
        return _numbers(values, is_boolean=parts[0].is_boolean)
    sizes = np.array([np.broadcast_to(part.sizes, part.values.shape) for part in parts])
    return Numbers(values, sizes, True, parts[0].is_boolean, all(part.is_finite for part in parts))


def mismatches(expected: Expected, actual: Any, precision: float, place: Place = ()) -> Iterator[Mismatch]:
    if isinstance(expected, Numbers):
        if expected.matches(actual, precision):
            return
    elif isinstance(expected, dict):
        if isinstance(actual, dict) and actual.keys() == expected.keys():
            for key, item in expected.items():
                yield from mismatches(item, actual[key], precision, (*place, key))
            return
    elif isinstance(expected, list):
        if is_sequence(actual) and len(actual) == len(expected):
            for position, item in enumerate(expected):
                yield from mismatches(item, actual[position], precision, (*place, position))
            return
    elif (actual is None or isinstance(actual, str)) and actual == expected:
        return
    yield Mismatch(place, expected, actual)


def matches(expected: Expected, actual: Any, precision: float) -> bool:
    return next(mismatches(expected, actual, precision), None) is None


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Yields each value inside `value` that is no list, tuple, dict or array of objects, with its place."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*place, key))
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.ndim):
        for position, item in enumerate(value):
            yield from leaves(item, (*place, position))
    else:
        yield place, value


def has_nan(value: Any) -> bool:
    numbers = (np.asarray(leaf) for _, leaf in leaves(value))
    return any(each.dtype.kind == "f" and np.isnan(each).any() for each in numbers)


def first_opaque(value: Any) -> tuple[Place, Opaque] | None:
    """Returns the first thing in a student's result that was not plain data, with its place."""
    found = ((place, each) for place, leaf in leaves(value) for each in (leaf, *place) if isinstance(each, Opaque))
    return next(found, None)
