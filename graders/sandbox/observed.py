"""Short descriptions of the values that a trial reports on its way."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

NUMBERS_KEPT, TEXT_KEPT = 8, 80
SEQUENCES = ("list", "tuple", "range")


@dataclass(frozen=True)
class Observed:
    """A short description of a value: its first numbers if it is made of numbers, or else its text."""

    type_name: str
    shape: tuple[int, ...] = ()
    numbers: tuple[float, ...] = ()
    text: str = ""

    @classmethod
    def of(cls, value: Any) -> "Observed":
        return cls(*summary(value))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_array(self) -> bool:
        return self.type_name == "array"

    @property
    def is_number(self) -> bool:
        return self.type_name in ("int", "float")

    @property
    def has_length(self) -> bool:
        return bool(self.shape)

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """Equal for values that are the same but for rounding and shape. A list of rows never equals one row."""
        if not self.numbers:
            return self.type_name, self.text
        return self.size, not self.is_array and len(self.shape) > 1, *(float(f"{each:.6e}") for each in self.numbers)

    @cached_property
    def unsigned_key(self) -> tuple[Any, ...]:
        return tuple(map(abs, self.key)) if self.numbers else self.key

    @cached_property
    def direction(self) -> tuple[int, str] | None:
        """Equal for arrays that are multiples of each other, as far as their first two numbers tell."""
        if len(self.numbers) < 2 or not all(self.numbers[:2]):
            return None
        return self.size, f"{self.numbers[1] / self.numbers[0]:.5e}"

    @cached_property
    def magnitudes(self) -> tuple[float, ...]:
        return self.unsigned_key[2:]

    @cached_property
    def is_distinctive(self) -> bool:
        """Whether another value is unlikely to equal it by chance."""
        return len(set(self.numbers)) > 2 or any(each % 0.25 for each in self.numbers)


def summary(value: Any) -> tuple[str, tuple[int, ...], tuple[float, ...], str]:
    """The fields of an `Observed`."""
    if isinstance(value, bool | np.bool_):
        return "bool", (), (), str(value)
    if isinstance(value, float | np.floating):
        return "float", (), (float(value),), ""
    if isinstance(value, int | np.integer):
        return "int", (), (float(max(min(value, 2**62), -(2**62))),), ""
    name = "array" if isinstance(value, np.ndarray) else type(value).__name__[:TEXT_KEPT]
    if name == "array" or name in SEQUENCES:
        try:
            array = np.asarray(value if name == "array" or len(value) < 1000 else None)
            if array.dtype.kind in "biuf":
                return name, array.shape, tuple(array.flat[:NUMBERS_KEPT].astype(float).tolist()), ""
        except ValueError:  # Its rows differ in length.
            pass
        return (
            name,
            value.shape if name == "array" else (len(value),),
            (),
            "" if name == "array" else repr(value[:NUMBERS_KEPT])[:TEXT_KEPT],
        )
    if isinstance(value, dict | set):
        return name, (len(value),), (), ""
    return name, (), (), value[:TEXT_KEPT] if isinstance(value, str) else ""
