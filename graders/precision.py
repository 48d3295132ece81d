"""Telling from the numbers themselves that they were rounded, or held in a short float."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from graders.grader import Array, Mistake

LOW_PRECISION = Mistake(
    "low-precision",
    "You lose digits on the way",
    "Rounding, float32 and integer arrays all throw digits away, and each later step builds on what is left.",
    "Look for round, astype and dtype. Round only what you print.",
)
MOST_DECIMALS = 9


@dataclass(frozen=True)
class Grain:
    """How far off a number may be: a share of its size, plus a fixed amount."""

    relative: float = 0.0
    absolute: float = 0.0
    evidence: str = ""


def grain_of(groups: Iterable[Array]) -> Grain | None:
    """The first group with fewer digits than chance allows. They must come from inputs that use all their digits."""
    for group in groups:
        sample = [each for each in group.ravel()[:12].tolist() if 0 < abs(each) < 1e5]
        if len(set(sample)) < 3:
            continue
        if _has_decimals(sample, MOST_DECIMALS):
            decimals = next(each for each in range(MOST_DECIMALS + 1) if _has_decimals(sample, each))
            return Grain(absolute=10.0**-decimals, evidence=f"Your numbers are cut to {decimals} decimal places.")
        for short, relative in ((np.float16, 5e-3), (np.float32, 1e-5)):
            if all(abs(float(short(each)) - each) <= 1e-12 * abs(each) for each in sample):
                return Grain(relative, evidence=f"Your numbers have only the digits of a {short.__name__}.")
    return None


def _has_decimals(sample: list[float], decimals: int) -> bool:
    return all(abs(each - round(each, decimals)) < 1e-4 * 10.0**-decimals for each in sample)
