"""Telling from the numbers themselves that they were rounded, or held in a short float."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from graders.grader import Array, Mistake

LOW_PRECISION = Mistake(
    "low-precision",
    "You lose digits on the way",
    "Rounding, float32 and integer arrays all throw digits away, and each later step builds on what is left.",
    "Look for round, astype and dtype. Round only what you print.",
    part="update",
)
MOST_DECIMALS = 9


@dataclass(frozen=True)
class Rounding:
    """How far off a number may be: a share of its size, plus a fixed amount."""

    relative: float = 0.0
    absolute: float = 0.0
    evidence: str = ""


def rounding_of(groups: Iterable[Array]) -> Rounding | None:
    """Returns the rounding of the first group with fewer digits than chance allows, given inputs with all digits."""
    for group in groups:
        sample = [each for each in group.ravel()[:12].tolist() if 0 < abs(each) < 1e5]
        if sample and group.size >= 3 and all(float(each).is_integer() for each in sample):
            return Rounding(absolute=1.0, evidence="Your numbers are all whole.")
        # Repeats are no further evidence.
        if len(sample) >= 3 and (rounding := _rounding(sample)) and len({f"{each:.8g}" for each in sample}) >= 3:
            return rounding
    return None


def _rounding(sample: list[float]) -> Rounding | None:
    decimals, digits = _decimals(sample), _digits(sample)
    if decimals is not None:
        # Numbers that were cut to significant digits keep fewer decimals the larger they are.
        by_digits = 10.0 ** ((digits or 99) - decimals) < max(map(abs, sample))
        relative = 3 * 10.0 ** (1 - digits) if digits and by_digits else 0.0
        return Rounding(relative, 10.0**-decimals, f"Your numbers have at most {decimals} decimal places.")
    if digits:
        return Rounding(3 * 10.0 ** (1 - digits), evidence=f"Your numbers have at most {digits} significant digits.")
    for short, relative in ((np.float16, 5e-3), (np.float32, 1e-5)):
        if all(abs(float(short(each)) - each) <= 1e-12 * abs(each) for each in sample):
            return Rounding(relative, evidence=f"Your numbers have only the digits of a {short.__name__}.")
    return None


def _digits(sample: list[float]) -> int | None:
    """Returns the fewest significant digits that write each number, if eight are enough."""
    enough = takewhile(lambda n: all(float(f"{each:.{n}g}") == each for each in sample), range(8, 0, -1))
    return min(enough, default=None)


def _decimals(sample: list[float]) -> int | None:
    """Allows for the error of having worked the numbers back from a path."""
    enough = list(range(MOST_DECIMALS + 1))
    for each in sample:
        if not (enough := [n for n in enough if abs(math.remainder(each * 10**n, 1)) < 1e-4]):
            return None
    return next((n for n in enough if any(round(each, n) for each in sample)), None)
