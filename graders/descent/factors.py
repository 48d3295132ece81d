"""Fitting the constant in front of a gradient, and saying which mistakes give it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from graders.descent.gradients import BIAS_MISSCALED, LAST_SAMPLE_ONLY, LESSON, MISSING_X, SIGN_FLIP, Scale, Slope
from graders.descent.problem import Problem
from graders.descent.updates import IGNORES_RATE
from graders.grader import Array, Mistake
from graders.report import Finding

WEIGHTS_MISSCALED = Mistake(
    "weights-misscaled",
    "The weights' part of the gradient has a wrong factor",
    "The intercept's part is right, and the weights follow the same formula.",
    "Compare what you do for the last coordinate with what you do for the others.",
    LESSON,
)
# How the intercept's factor can depend on a case.
BIAS_PATTERNS: tuple[Callable[[Problem], float], ...] = (
    lambda problem: 1,
    lambda problem: len(problem.y),
    lambda problem: 1 / len(problem.y),
    lambda problem: len(problem.y) / len(problem.start),
    lambda problem: 1 / problem.eta if problem.eta else 1,
)


@dataclass(frozen=True)
class Fit:
    """On one case, the student's gradient over a slope: for the weights and for the intercept, give or take."""

    problem: Problem
    weights: float
    weights_error: float
    bias: float
    bias_error: float


@dataclass(frozen=True)
class Factors:
    findings: list[Finding]
    gain: Callable[[Problem], float | Array]
    fixed_rate: float | None = None
    # False where the factor is none that a known mistake gives.
    explained: bool = True


def fit(problem: Problem, used: Array, slopes: Array, slack: Array | float) -> Fit | None:
    """None unless two constants turn `slopes` into `used` on every row."""
    used, slopes = used / slack, slopes / slack
    products, squares = (used * slopes).sum(axis=0).tolist(), (slopes * slopes).sum(axis=0).tolist()
    weights = _ratio(sum(products[:-1] or products), sum(squares[:-1] or squares), used.size)
    bias = _ratio(products[-1], squares[-1], len(used))
    gains = np.array([weights[0]] * (len(products) - 1) + [bias[0]])
    return Fit(problem, *weights, *bias) if abs(used - gains * slopes).max() <= 1 else None


def _ratio(product: float, square: float, count: int) -> tuple[float, float]:
    return (product / square, (count / square) ** 0.5) if square > 0 else (0.0, np.inf)


def read_factors(fits: Sequence[Fit], slope: Slope, scales: Sequence[Scale]) -> Factors | None:
    """None where the fits do not hang together, so that this slope is not the student's."""
    best = min(fits, key=lambda each: each.weights_error)
    if not abs(best.weights) > 4 * best.weights_error:
        return None
    factors = _read_scale(fits, slope, [*scales, *slope.scales])
    if slope.mistake in (MISSING_X, LAST_SAMPLE_ONLY) and not factors.explained:
        return None  # These always point one way, so a free constant can make much else look like them.
    if all(abs(each.bias - each.weights) <= each.bias_error + each.weights_error for each in fits):
        return factors
    ratios = [(each.problem, each.bias / each.weights, _ratio_error(each)) for each in fits if each.weights]
    for pattern in BIAS_PATTERNS:
        if (constant := _common((ratio / pattern(p), error / pattern(p)) for p, ratio, error in ratios)) is not None:
            break
    else:
        return None

    def gain(problem: Problem) -> Array:
        return factors.gain(problem) * np.append(np.ones(len(problem.start) - 1), constant * pattern(problem))

    if all(abs(each.bias - 1) <= each.bias_error for each in fits):
        return Factors([WEIGHTS_MISSCALED.found(f"It is {best.weights:.3g} times what it should be.")], gain)
    ratio = round(best.bias / best.weights, 4) + 0.0
    evidence = f"Measured against the other coordinates, it is {ratio:.3g} times what it should be."
    findings = [*factors.findings, BIAS_MISSCALED.found(evidence)] if factors.explained else []
    return Factors(findings, gain, factors.fixed_rate, factors.explained)


def _ratio_error(each: Fit) -> float:
    return (each.bias_error + abs(each.bias / each.weights) * each.weights_error) / abs(each.weights)


def _common(estimates: Iterable[tuple[float, float]]) -> float | None:
    """A number within the error of every estimate, if there is one."""
    pairs = list(estimates)
    low, high = max(value - error for value, error in pairs), min(value + error for value, error in pairs)
    return min(pairs, key=lambda pair: pair[1])[0] if low <= high else None


def _read_scale(fits: Sequence[Fit], slope: Slope, scales: Sequence[Scale]) -> Factors:
    best = min(fits, key=lambda each: each.weights_error)
    m, n = best.problem.X.shape
    fitting: list[tuple[Scale, float | None]] = [
        (scale, None)
        for scale in scales
        if all(abs(each.weights - scale.factor(*each.problem.X.shape)) <= each.weights_error for each in fits)
    ]
    if not fitting and len({each.problem.eta for each in fits}) >= 3:
        fitting = [(scale, rate) for scale in scales if (rate := _fixed_rate(fits, scale)) and rate > 0]
    if not fitting:
        known = {(each.problem.X.shape, each.problem.eta): each.weights for each in fits}
        climbs = slope.mistake is None and all(each.weights < each.weights_error for each in fits)
        findings = [SIGN_FLIP.found("Each step goes straight uphill.")] if climbs else []
        return Factors(findings, lambda p: known.get((p.X.shape, p.eta), np.nan), explained=False)

    scale, rate = min(fitting, key=lambda each: len(each[0].mistakes))
    rivals = [other for other, _ in fitting if len(other.mistakes) == len(scale.mistakes)]
    named = [each for each in scale.mistakes if each not in slope.implies and all(each in r.mistakes for r in rivals)]
    where = f"On a table of {m} examples and {n} columns, yours" if m > 1 else "Yours"
    findings = [each.found(f"{where} is {scale.factor(m, n):.3g} times the right gradient.") for each in named]
    if rate:
        findings.append(IGNORES_RATE.found(f"Your steps are those of the rate {rate:.4g} in every case."))
    return Factors(findings, lambda problem: scale.factor(*problem.X.shape), rate)


def _fixed_rate(fits: Sequence[Fit], scale: Scale) -> float | None:
    per_weight = [each.problem.eta / scale.factor(*each.problem.X.shape) for each in fits]
    return _common(
        (each.weights * rate, each.weights_error * abs(rate)) for each, rate in zip(fits, per_weight, strict=True)
    )
