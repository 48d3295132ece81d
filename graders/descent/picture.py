"""The student's path beside the right one, thinned for drawing."""

import math

import numpy as np

from graders.descent.problem import Problem
from graders.grader import Array
from graders.report import Bowl, Picture, Trace

FIRST_STEPS, LATER_STEPS = 20, 40


def draw(kind: str, problem: Problem, expected: Array, actual: Array, wrong_step: int | None) -> Picture:
    n = len(problem.start)
    axes = list(range(n))
    if n > 2:  # The weight that went most wrong, and the intercept.
        row = min(wrong_step or 0, len(actual) - 1, len(expected) - 1)
        axes = [int(np.nan_to_num(abs(actual[row] - expected[row])[:-1]).argmax()), n - 1]
    names = ["w", "b"][:n] if n <= 2 else [f"w{axes[0] + 1}", "b"]
    right, theirs = (_trace(problem, path, axes, wrong_step) for path in (expected, actual))
    return Picture(kind, names, _bowl(problem, axes), right, theirs, wrong_step)


def _trace(problem: Problem, path: Array, axes: list[int], wrong_step: int | None) -> Trace:
    last = len(path) - 1
    later = range(last, FIRST_STEPS, -max(1, math.ceil((last - FIRST_STEPS) / LATER_STEPS)))
    steps = sorted({*range(min(last, FIRST_STEPS) + 1), *later, min(wrong_step or 0, last)})
    rows = path[steps]
    return Trace(steps, [_short(row) for row in rows[:, axes].tolist()], _short(problem.losses(rows).tolist()))


def _short(numbers: list[float]) -> list[float | None]:
    """More digits could not be seen, and would be half of every stored report."""
    return [float(f"{each:.7g}") if math.isfinite(each) else None for each in numbers]


def _bowl(problem: Problem, axes: list[int]) -> Bowl | None:
    """With more than two coordinates, the bowl's shadow: the least loss that the others allow."""
    if problem.loss.predict or not problem.has_one_minimum:
        return None
    hessian = problem.hessian
    if len(axes) < len(hessian):
        hessian = np.linalg.inv(np.linalg.inv(hessian)[np.ix_(axes, axes)])
    best = problem.least_squares
    return Bowl(hessian.tolist(), best[axes].tolist(), float(problem.losses(best)))
