from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from graders.descent.cases import Plan, at_once, capped, solve, stop_at
from graders.descent.data import APARTMENTS, THREE_POINTS, curvature, draw_table
from graders.descent.grader import Descent
from graders.descent.problem import Loss, Problem
from graders.descent.task import Task
from graders.descent.updates import Rewrite
from graders.grader import Mistake

LOG_LOSS = Loss(1, lambda z: 1 / (1 + np.exp(-z)), lambda z, y: np.logaddexp(0, z) - y * z)
NO_SIGMOID = Mistake(
    "no-sigmoid",
    "You compare the labels with the raw scores",
    "That is linear regression. A score can be any number, and must become a probability first.",
    "What lies between Xθ and the residual in this model?",
    "stochastic-descent#beyond-least-squares",
)
EXPENSIVE = replace(APARTMENTS, y=1.0 * (APARTMENTS.y > 10), loss=LOG_LOSS, eta=2.0, tol=0.04)
LESSON_RUN = solve("apartments", EXPENSIVE)


def draw(rng: np.random.Generator, m: int, n: int, rate: float) -> Problem:
    X, y, start = draw_table(rng, m, n)
    # The log loss curves at most an eighth as much as the mean squared error.
    return Problem(X, 1.0 * (y > 0), start / 3, rate * rng.uniform(0.95, 1.05) * 8 / curvature(X), loss=LOG_LOSS)


def plans(rng: np.random.Generator) -> Iterable[Plan]:
    wide, tall, small = draw(rng, 9, 5, 0.6), draw(rng, 40, 3, 0.7), draw(rng, 3, 2, 0.5)
    # Each row once with each label, so the minimum is at zero.
    balanced = replace(tall, X=tall.X[:7].repeat(2, axis=0), y=np.tile([1.0, 0], 7), start=1e-8 * tall.start)
    yield LESSON_RUN
    yield stop_at("ordinary", draw(rng, 13, 4, 0.8), int(rng.integers(4, 8)))
    yield stop_at("ordinary", small, int(rng.integers(3, 6)), barely=False)
    yield stop_at("ordinary", wide, 1, barely=False)
    yield stop_at("ordinary", replace(balanced, eta=4 / curvature(balanced.X)), 2)
    yield stop_at("ordinary", oscillating := draw(rng, 21, 3, 2.2), int(rng.integers(4, 8)), barely=False)
    yield stop_at("ordinary", wide, 0)
    yield at_once("converged", small, 1e5)
    yield capped(tall, 1)
    yield capped(wide, 4)
    yield capped(oscillating, 5, kind="oscillating")


linear = Rewrite(NO_SIGMOID, "Your steps are those of least squares.", lambda p: replace(p, loss=Loss(1)))
example = Problem(THREE_POINTS.X, np.array([0.0, 1, 1]), np.zeros(2), 1.2, 10, 0.2, LOG_LOSS)
grader = Descent(plans, example, Task(rewrites=(linear,)))
