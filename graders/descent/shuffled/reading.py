"""Reading off a path which examples each step used, and with what weights.

On a table with more columns than examples, the examples' gradients are independent, so one linear solve for each
step gives its weights. Under the right guess at how those gradients were taken, the weights are tidy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from graders.descent import gradients
from graders.descent.gradients import RIGHT_SLOPE, Slope
from graders.descent.problem import lengths, sizes
from graders.descent.shuffled.batches import Batch, Epochs, nearest_batches
from graders.descent.shuffled.mistakes import AVERAGES, CONSTANTS, DIVISORS, PACES, WRONG_DECAY, XY_MISALIGNED
from graders.descent.step_reading import Slack
from graders.descent.updates import IGNORES_RATE, ON_TIME, SEQUENTIAL_TIMINGS, WHOLE_TIMINGS, Timing, gradients_used
from graders.grader import Array
from graders.report import Finding

Path = tuple[Epochs, Array]


@dataclass(frozen=True)
class Weights:
    """One case's weights, by step and example, and how far off each may be."""

    problem: Epochs
    values: Array
    errors: Array
    # For each step, the intercept's part of the gradient over what these weights give.
    bias: Array
    bias_errors: Array

    def batches(self) -> list[Batch] | None:
        """None unless each step's weights are whole multiples of one number."""
        m = self.values.shape[1]
        shares = (self.values / self.values.sum(axis=1, keepdims=True))[:, None]
        errors = (self.errors.sum(axis=1) / abs(self.values.sum(axis=1)))[:, None, None]
        counts = np.arange(1, m + 1)[:, None]
        whole = (shares * counts).round()
        tidy = ((abs(shares - whole / counts) <= 2 * errors) & (whole >= 0)).all(axis=2) & (errors[:, 0] < 0.1)
        empty: Any = (abs(self.values) <= self.errors).all(axis=1)
        if not (tidy.any(axis=1) | empty).all():
            return None
        chosen = np.where(empty[:, None], 0, whole[np.arange(len(whole)), tidy.argmax(axis=1)]).astype(int).tolist()
        return [tuple(example for example, count in enumerate(row) for _ in range(count)) for row in chosen]


# How the examples' gradients were taken, and whether what is kept from step to step is renewed with each epoch.
Guess = tuple[Slope, Timing, bool]
Solved = list[tuple[Weights, list[Batch] | None]]


@dataclass(frozen=True)
class BatchReading:
    findings: list[Finding]
    # None where they cannot be told.
    batches: list[list[Batch]] | None
    explained: bool = True


def read_batches(paths: Sequence[Path], slack: Slack) -> BatchReading | None:
    if slack.grain and (honest := _by_nearest(paths, RIGHT_SLOPE, slack)):
        return honest
    plain = _solve_all(paths, (RIGHT_SLOPE, ON_TIME, False), slack, tidy_only=False)
    fallback = _interpret(plain, RIGHT_SLOPE, ON_TIME) if plain else None
    if fallback and fallback.explained:
        return fallback
    if plain and (misaligned := _misaligned([weights for weights, _ in plain], paths)):
        return misaligned
    for guess in [] if slack.grain else _guesses(plain):  # With few digits, a rare guess can fit by chance.
        solved = _solve_all(paths, guess, slack, tidy_only=True)
        if solved and (reading := _interpret(solved, *guess[:2])) and reading.explained:
            return reading
    return _squared_at_first(paths, slack) or fallback or _by_nearest(paths, gradients.WITHOUT_X, slack)


def _squared_at_first(paths: Sequence[Path], slack: Slack) -> BatchReading | None:
    """Squares can drive a residual to zero, where its weight no longer shows. The first steps still do."""
    first = [(problem, rows[:5]) for problem, rows in paths]
    solved = _solve_all(first, (gradients.SQUARES, ON_TIME, False), slack, tidy_only=True)
    reading = _interpret(solved, gradients.SQUARES, ON_TIME) if solved else None
    return BatchReading(reading.findings, None) if reading and reading.explained else None


def _guesses(plain: Solved) -> Iterator[Guess]:
    """The guesses that the plain one leaves open. Only a sequential update is no sum of the examples' rows."""
    tidy = bool(plain) and all(batches is not None for _, batches in plain)
    if tidy and any(len(set(batch)) > 1 for _, batches in plain for batch in batches or []):
        return
    for slope, timing in product(gradients.RESIDUAL_SLOPES, WHOLE_TIMINGS if plain else SEQUENTIAL_TIMINGS):
        if (slope, timing) != (RIGHT_SLOPE, ON_TIME) and not (tidy and timing.carry):
            yield slope, timing, False
            if timing.stale or timing.carry:
                yield slope, timing, True


def _solve_all(paths: Sequence[Path], guess: Guess, slack: Slack, tidy_only: bool) -> Solved:
    solved: Solved = []
    for problem, rows in paths:
        if not (weights := _solve(problem, rows, *guess, slack)):
            return []
        if (batches := weights.batches()) is None and tidy_only:
            return []
        solved.append((weights, batches))
    return solved


def _solve(
    problem: Epochs, rows: Array, slope: Slope, timing: Timing, each_epoch: bool, slack: Slack
) -> Weights | None:
    steps = len(rows) - 1
    rates, period = problem.rates(steps), max(steps // problem.epochs if each_epoch else steps, 1)
    used, before, after = gradients_used(problem, rows, rates), rows[:-1], rows[1:]
    parts = [slice(first, first + period) for first in range(0, steps, period)]
    used = np.concatenate([timing.fresh(used[part], problem.batch_size) for part in parts])
    points = np.concatenate([timing.points(before[part], after[part]) for part in parts])
    each = slope.of_each_example(problem, points)
    if timing.sees:
        each = each.diagonal(axis1=1, axis2=3)
    features, noise = each[..., :-1], slack.of(problem, sizes(rows)[1:]) / rates
    try:
        inverse = np.linalg.inv(features @ features.transpose(0, 2, 1))
    except np.linalg.LinAlgError:
        return None
    values = (inverse @ (features @ used[:, :-1, None]))[..., 0]
    rebuilt = (values[:, None] @ each)[:, 0]
    if not (abs(rebuilt - used)[:, :-1] <= noise).all():
        return None
    errors = noise * np.sqrt(abs(inverse.diagonal(axis1=1, axis2=2)))
    bias = used[:, -1] / rebuilt[:, -1]
    bias_errors = (noise[:, 0] + (errors * abs(each[..., -1])).sum(axis=1)) / abs(rebuilt[:, -1]) * (1 + abs(bias))
    return Weights(problem, values, errors, bias, bias_errors)


def _interpret(solved: Solved, slope: Slope, timing: Timing) -> BatchReading | None:
    batches = [each for _, each in solved if each is not None]
    if len(batches) < len(solved):
        return None
    cases = [
        (weights, np.array([len(batch) for batch in each], dtype=float))
        for (weights, _), each in zip(solved, batches, strict=True)
    ]
    bias = _blame_bias(cases)
    if bias is None:
        return None
    averaging = _blame_average(cases, slope)
    findings = [part.mistake.found(part.evidence) for part in (slope, timing) if part.mistake]
    if averaging is None:
        return BatchReading([], batches, explained=False)
    if bias and all(abs(w.bias[0] * w.values[0].sum() - 1) < 1e-6 for w, _ in cases) and averaging:
        return BatchReading([], batches, explained=False)  # The intercept is right, and the weights are not.
    return BatchReading(findings + averaging + bias, batches)


def _blame_bias(cases: Sequence[tuple[Weights, Array]]) -> list[Finding] | None:
    used = np.concatenate([counts for _, counts in cases]) > 0
    ratios, errors, counts = (
        np.concatenate(column)[used] for column in zip(*[(w.bias, w.bias_errors, c) for w, c in cases], strict=True)
    )
    if (abs(ratios - 1) <= errors).all():
        return []
    for pattern in (1, counts, 1 / counts):
        if ((ratios - errors) / pattern).max() <= ((ratios + errors) / pattern).min():
            ratio = round(float(ratios[0]), 4) + 0.0
            return [
                gradients.BIAS_MISSCALED.found(
                    f"Measured against the other coordinates, it is {ratio:.3g} times what it should be."
                )
            ]
    return None


def _blame_average(cases: Sequence[tuple[Weights, Array]], slope: Slope) -> list[Finding] | None:
    """Looks for the divisor, constant and schedule that give each step's total weight."""
    totals = np.concatenate([weights.values.sum(axis=1) for weights, _ in cases])
    errors = np.concatenate([weights.errors.sum(axis=1) for weights, _ in cases]) + 1e-9 * abs(totals)
    etas = np.concatenate([np.full(len(counts), weights.problem.eta) for weights, counts in cases])
    laws = _laws(cases)
    for pace in PACES if any(weights.problem.decay for weights, _ in cases) else PACES[:1]:
        shares = []
        for weights, counts in cases:
            at = (weights.problem.decay, np.arange(len(counts)), len(weights.problem.y))
            shares.append(pace.share(*at) / PACES[0].share(*at))
        expected = laws * np.concatenate(shares)
        rates = (totals * etas / expected)[:, :1]
        for fixed, guess in ((False, expected), (True, expected * rates / etas)):
            margin = errors + fixed * abs(totals) * errors[0] / abs(totals[0])
            fitting = (abs(totals - guess) <= margin).all(axis=1) & (rates[:, 0] > 0)
            if fitting.any() and (not fixed or len(cases) >= 3):
                which = int(fitting.argmax())
                worst = int(abs(laws[which] - 1).argmax())
                evidence = f"It makes a step {laws[which, worst]:.3g} times what it should be."
                findings = [each.found(evidence) for each in AVERAGES[which].mistakes if each not in slope.implies]
                if fixed:
                    findings.append(IGNORES_RATE.found(f"You begin with the rate {rates[which, 0]:.4g} in every case."))
                return findings + ([WRONG_DECAY.found(pace.evidence)] if pace.evidence else [])
    return None


def _laws(cases: Sequence[tuple[Weights, Array]]) -> Array:
    divisors = np.array([np.concatenate([each.total(w.problem, counts) for w, counts in cases]) for each in DIVISORS])
    return (divisors[:, None] * np.array([scale.factor(1, 1) for scale in CONSTANTS])[:, None]).reshape(
        len(AVERAGES), -1
    )


def _misaligned(solved: Sequence[Weights], paths: Sequence[Path]) -> BatchReading | None:
    for scale in CONSTANTS:
        if all(
            _uses_targets(weights, rows, scale.factor(1, 1)) for weights, (_, rows) in zip(solved, paths, strict=True)
        ):
            evidence = "Your steps are exactly what comes of pairing rows of X with other rows' targets."
            return BatchReading([XY_MISALIGNED.found(evidence), *_named(scale, RIGHT_SLOPE)], None)
    return None


def _uses_targets(weights: Weights, rows: Array, total: float) -> bool:
    """Whether each example's pull is that of some target in the table, its own or another's."""
    problem = weights.problem
    predictions, used = problem.predictions(rows[:-1]), abs(weights.values) > weights.errors
    to_pull = (predictions - problem.y) * used.sum(axis=1, keepdims=True) / total
    gaps = abs((predictions - weights.values * to_pull)[used][:, None] - problem.y).min(axis=1)
    slack = 1e-6 + 2 * abs(weights.errors * to_pull)[used]
    return bool(used.any() and (gaps <= slack).all() and np.median(slack) < 0.1)


def _named(scale: gradients.Scale, slope: Slope) -> list[Finding]:
    evidence = f"Yours is {scale.factor(1, 1):g} times the right gradient."
    return [mistake.found(evidence) for mistake in scale.mistakes if mistake not in slope.implies]


def _by_nearest(paths: Sequence[Path], slope: Slope, slack: Slack) -> BatchReading | None:
    """Tries every batch of an allowed size, where a solve cannot be trusted."""
    for scale in gradients.either_sign(*gradients.CONSTANTS[:2]):
        found, clear = [], True
        for problem, rows in paths:
            batches, misses = nearest_batches(problem, rows, slope, scale.factor(1, 1))
            noise = slack.of(problem, sizes(rows)[1:, 0])
            if not (misses <= 2 * noise).all():
                break
            clear &= bool(np.median(lengths(np.diff(rows, axis=0)) / noise) > 20)
            found.append(batches)
        else:
            findings = [slope.mistake.found(slope.evidence)] if slope.mistake else []
            return BatchReading(findings + _named(scale, slope), found if clear else None)
    return None
