"""Fits the factor between a student's steps and a variant's, and says which mistakes give that factor."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from graders.descent.inference.hypotheses import Hypothesis, shared_mistakes, with_fewest_mistakes
from graders.descent.mistakes.gradient import BIAS_MISSCALED, SIGN_FLIP, WEIGHTS_MISSCALED, GradientFactor, Sizes
from graders.descent.mistakes.update import IGNORES_RATE
from graders.descent.mistakes.variant import Variant, changed
from graders.descent.model import Descent
from graders.feedback.descent import Coordinates, OwnRate, Seen, Sign, WrongFactor
from graders.grader import Array, Mistake

Factor = Callable[[Sizes], float]
# How a factor on the intercept alone, or on the weights alone, can depend on the case.
PATTERNS: tuple[Factor, ...] = (
    UNCHANGED := lambda sizes: 1.0,
    lambda sizes: sizes.used,
    lambda sizes: 1 / sizes.used,
    lambda sizes: sizes.used / sizes.n,
    PER_RATE := lambda sizes: 1 / sizes.eta,
)


class Ratios(NamedTuple):
    """The least and the greatest factors that turn predicted numbers into the actual ones, give or take a slack."""

    low: Array
    high: Array

    @classmethod
    def between(cls, actual: Array, predicted: Array, slack: Array | float) -> "Ratios":
        one, other = (actual - slack) / predicted, (actual + slack) / predicted
        return cls(np.minimum(one, other), np.maximum(one, other))

    def shared(self, axis: int | None = -1) -> "Ratios":
        return Ratios(self.low.max(axis), self.high.min(axis))

    @property
    def exist(self) -> Array:
        return self.high - self.low >= 0  # It is NaN where both are infinite on one side.


class Fit(NamedTuple):
    """The least and the greatest factor on these coordinates, over steps that must share one."""

    case: str
    sizes: Sizes
    bounds: dict[Coordinates, tuple[float, float]]


def fit(case: str, sizes: Sizes, ratios: Ratios) -> Fit | None:
    """Takes the ratios of each coordinate. Returns None where no one factor suits all the weights, or the intercept."""
    low, high = ratios.low.tolist(), ratios.high.tolist()
    # A lone parameter is the weights as well as the intercept.
    weights, intercept = (max(low[:-1] or low), min(high[:-1] or high)), (low[-1], high[-1])
    # The sum is NaN if a bound is, or if a predicted zero has no factor at all.
    if weights[0] > weights[1] or low[-1] > high[-1] or math.isnan(sum(high) - sum(low)):
        return None
    return Fit(case, sizes, {"weights": weights, "intercept": intercept, "all": (max(low), min(high))})


@dataclass(frozen=True)
class StepRule:
    """How a student's code makes its steps."""

    hypotheses: list[Hypothesis]
    factor: Factor = UNCHANGED
    # The factor on the intercept, where it is not that on the weights.
    on_intercept: Factor | None = None
    own_rate: float | None = None
    # False where the steps have a factor that no known mistake gives.
    explained: bool = True
    variants: Sequence[Variant] = ()

    def change(self, descent: Descent) -> Descent:
        """Turns the right descent into the student's."""
        descent = changed(descent, self.variants)
        factor: Any = self.factor(sizes := Sizes.of(descent, len(descent.y)))
        if self.on_intercept:
            factor = np.array([factor] * (sizes.n - 1) + [self.on_intercept(sizes)])
        return descent.but(factor=factor, eta=self.own_rate or descent.eta)

    def with_factors(self, **changes: Any) -> "StepRule":
        """Returns this rule with these changes to the evidence of each wrong factor."""
        found = [Hypothesis(c, replace(e, **changes) if isinstance(e, WrongFactor) else e) for c, e in self.hypotheses]
        return replace(self, hypotheses=found)


def read_factor(fits: Sequence[Fit], factors: Sequence[GradientFactor], by_role: bool = True) -> StepRule | None:
    """Returns None where the weights hardly move. With `by_role`, the intercept may have a factor of its own."""
    if not any(abs(low + high) > 4 * (high - low) for low, high in _bounds(fits, "weights")):
        return None
    if all(low <= high for low, high in _bounds(fits, "all")):
        uphill = [Hypothesis(SIGN_FLIP, Seen("", Sign.UPHILL))] * all(low < 0 for low, _ in _bounds(fits, "all"))
        return _known_factor(fits, "all", factors) or _as_measured(fits, uphill)
    if by_role and _allow(fits, "intercept", UNCHANGED) and (own := _pattern(fits, "weights", UNCHANGED)):
        return StepRule([_blame(WEIGHTS_MISSCALED, fits, own, "weights")], own, UNCHANGED)
    if by_role and (rule := _known_factor(fits, "weights", factors)):
        factor, rate = rule.factor, rule.own_rate
        if own := _pattern(fits, "intercept", lambda sizes: factor(sizes) * (rate / sizes.eta if rate else 1)):
            found = [*rule.hypotheses, _blame(BIAS_MISSCALED, fits, own, "intercept")]
            return StepRule(found, factor, lambda sizes: factor(sizes) * own(sizes), rate)
    return _as_measured(fits, [])


def _bounds(fits: Sequence[Fit], coordinates: Coordinates) -> list[tuple[float, float]]:
    return [each.bounds[coordinates] for each in fits]


def _allow(fits: Sequence[Fit], coordinates: Coordinates, factor: Factor) -> bool:
    return all(each.bounds[coordinates][0] <= factor(each.sizes) <= each.bounds[coordinates][1] for each in fits)


def _constant(fits: Sequence[Fit], coordinates: Coordinates, unit: Factor, pattern: Factor) -> float | None:
    """Returns a number for which every fit allows that multiple of `unit` × `pattern`, if there is one."""
    low, high = -math.inf, math.inf
    for each in fits:
        size = unit(each.sizes) * pattern(each.sizes)
        least, most = sorted(bound / np.float64(size) for bound in each.bounds[coordinates])
        if not (low := max(least, low)) <= (high := min(most, high)):
            return None
    return float(low + high) / 2 if math.isfinite(low + high) else None


def _known_factor(fits: Sequence[Fit], coordinates: Coordinates, factors: Sequence[GradientFactor]) -> StepRule | None:
    """Returns the rule of the simplest factors that fit, with the mistakes that they have in common."""
    rates: dict[GradientFactor, float | None] = {each: None for each in factors if _allow(fits, coordinates, each.of)}
    if not rates and len({each.sizes.eta for each in fits}) >= 3:
        # A rate of the student's own hides any constant but the sign.
        for each in factors:
            if abs(each.constant) == 1 and (rate := _constant(fits, coordinates, each.of, PER_RATE) or 0) > 0:
                rates[each] = rate
    if not rates:
        return None
    best = (simplest := with_fewest_mistakes(rates))[0]
    found = [_blame(each, fits, best.of) for each in shared_mistakes(simplest)]
    found += [Hypothesis(IGNORES_RATE, OwnRate(own_rate))] if (own_rate := rates[best]) else []
    return StepRule(found, best.of, own_rate=own_rate)


def _pattern(fits: Sequence[Fit], coordinates: Coordinates, unit: Factor) -> Factor | None:
    """Returns the factor, in multiples of `unit`, if it follows one of the usual patterns."""
    for pattern in PATTERNS:
        if (constant := _constant(fits, coordinates, unit, pattern)) is not None:
            return lambda sizes: constant * pattern(sizes)
    return None


def _as_measured(fits: Sequence[Fit], found: list[Hypothesis]) -> StepRule:
    """The factors that were measured still predict further steps on the same tables."""

    def measured(coordinates: Coordinates) -> Factor:
        return lambda sizes: next((sum(each.bounds[coordinates]) / 2 for each in fits if each.sizes == sizes), math.nan)

    return StepRule(found, measured("weights"), measured("intercept"), explained=False)


def _blame(mistake: Mistake, fits: Sequence[Fit], factor: Factor, coordinates: Coordinates = "all") -> Hypothesis:
    """The evidence is the first fit whose factor is not 1."""
    case, sizes, _ = next((each for each in fits if round(factor(each.sizes), 6) != 1), fits[0])
    shown = round(factor(sizes), 6) + 0.0
    return Hypothesis(mistake, WrongFactor(case, (sizes.m, sizes.n), sizes.used, shown, coordinates))
