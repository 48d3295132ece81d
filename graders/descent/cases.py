"""Cases for a descent. The stopping step is chosen first, and `tol` is then set just beside it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from graders.descent.data import APARTMENTS, draw_problem
from graders.descent.problem import Problem
from graders.descent.stopping import SMALL_GRADIENT, Stopping, View
from graders.grader import Array

# Between tol and the measures on either side of it: far more than rounding, far less than between two norms.
MARGIN = 1.001
# Draws a problem of m examples and n columns, at a rate in units of 1/L.
Draw = Callable[[np.random.Generator, int, int, float], Problem]


@dataclass(frozen=True)
class Plan:
    """A problem, and the right path for it."""

    kind: str
    problem: Problem
    path: Array


def solve(kind: str, problem: Problem, stopping: Stopping = SMALL_GRADIENT) -> Plan:
    """The reference descent."""
    view = _view(problem, problem.max_steps)
    steps = min(stopping.tests[0].steps(view, stopping.lag), problem.max_steps)
    return Plan(kind, problem, view.rows[: int(steps) + 1])


def stop_at(
    kind: str, problem: Problem, steps: int, stopping: Stopping = SMALL_GRADIENT, *, barely: bool = True
) -> Plan:
    """A run that meets tol after `steps` updates, or before if the measure does not fall steadily.

    It stops `barely`, or else has barely failed to stop one step earlier. The cap leaves room for slower descents.
    """
    view = _view(problem, steps)
    measures = stopping.tests[0].measure(view).tolist()
    row = steps - stopping.lag
    while row and measures[row] * MARGIN**2 >= min(measures[:row]):
        row -= 1
    tol = measures[row] * MARGIN if barely or not row else min(measures[:row]) / MARGIN
    problem = replace(problem, tol=tol, max_steps=3 * steps + 4)
    return Plan(kind, problem, view.rows[: row + stopping.lag + 1])


def capped(problem: Problem, cap: int, stopping: Stopping = SMALL_GRADIENT, kind: str = "capped") -> Plan:
    """A run that reaches its cap so long before tol that wrong rules do too, yet a loop without a cap still ends."""
    view = _view(problem, cap)
    tol = float(stopping.tests[0].measure(view).min()) / 200
    return Plan(kind, replace(problem, tol=tol, max_steps=cap), view.rows[: cap + 1])


def _view(problem: Problem, steps: int) -> View:
    rows = problem.walk(steps + 1)
    return View(problem, rows, problem.gradients(rows[:-1]))


def at_once(kind: str, problem: Problem, tol: float) -> Plan:
    """A run whose gradient is below `tol` at the start."""
    return Plan(kind, replace(problem, tol=tol, max_steps=4), problem.start[None])


def diverging(problem: Problem, rate: float) -> Plan:
    """Grows past any bound that code might use as a guard, and stays finite. `rate` multiplies the problem's own."""
    problem = replace(problem, eta=problem.eta * rate, max_steps=9, tol=1e-3)
    return Plan("diverging", problem, problem.walk(problem.max_steps))


@cache
def apartments() -> Plan:
    """The lesson's run, ended after 108 of its 282 steps by a looser tolerance."""
    return solve("apartments", replace(APARTMENTS, tol=5e-3))


def standard_plans(rng: np.random.Generator, draw_one: Draw = draw_problem) -> Iterator[Plan]:
    """The drawn cases of a least-squares descent that stops on a small gradient.

    All that end at tol are of one kind, so a wrong rule earns nothing when one of them happens to end rightly.
    """
    draw = partial(draw_one, rng)
    wide, tall, small = draw(9, 5, 0.6), draw(40, 3, 0.7), draw(3, 2, 0.5)
    oscillating = draw(7, 3, 1.7)
    yield stop_at("ordinary", draw(13, 4, 0.8), int(rng.integers(4, 8)))
    yield stop_at("ordinary", small, int(rng.integers(3, 6)), barely=False)
    yield stop_at("ordinary", wide, 1, barely=False)
    # So small that a tolerance of the student's own, or a second test with allclose, ends the run too soon.
    yield stop_at("ordinary", replace(tall, y=1e-10 * tall.y, start=1e-10 * tall.start), 2)
    yield stop_at("ordinary", oscillating, int(rng.integers(4, 8)), barely=False)
    yield stop_at("ordinary", wide, 0)
    yield at_once("converged", small, 1e5)
    # Last come the runs that a loop without a cap is slowest to leave.
    yield capped(tall, 1)
    yield capped(wide, 4)
    yield capped(oscillating, 5, kind="oscillating")
    yield diverging(small, 150)
