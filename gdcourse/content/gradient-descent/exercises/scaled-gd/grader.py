from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from graders.descent.cases import Plan, apartments, capped, standard_plans
from graders.descent.data import AREAS, RENTS, curvature, draw_table
from graders.descent.scaling import CONSTANT, MANY_DIGITS, ScaledDescent, ScaledProblem, min_max

LESSON_RUN = apartments()
APARTMENTS = replace(LESSON_RUN, problem=min_max(AREAS[:, None], RENTS, 0.3, 300, LESSON_RUN.problem.tol))


def draw(rng: np.random.Generator, m: int, n: int, rate: float, constant: bool = False) -> ScaledProblem:
    X, y, _ = draw_table(rng, m, n)
    features = X[:, :-1] - X[:, :-1].min(axis=0)
    span, low = rng.uniform(20, 200, n - 1), rng.uniform(5, 90, n - 1) * (-1) ** np.arange(n - 1)
    A = features / features.max(axis=0) * span + low
    if constant:
        A[:, 1] = rng.integers(2, 9)
    problem = min_max(A, y + 1)
    return replace(problem, eta=rate * rng.uniform(0.95, 1.05) / curvature(problem.X))


def with_many_digits(rng: np.random.Generator, problem: ScaledProblem) -> ScaledProblem:
    """A feature like a date, and targets that nearly cancel in the gradient. In float32 both go visibly wrong."""
    noise = rng.standard_normal(len(problem.y))
    noise -= problem.X @ np.linalg.lstsq(problem.X, noise)[0]
    return min_max(problem.raw + np.array([1e4, 0]), problem.y + 1e4 * noise, problem.eta)


def plans(rng: np.random.Generator) -> Iterable[Plan]:
    *drawn, diverging = standard_plans(rng, draw)
    digits = capped(with_many_digits(rng, draw(rng, 8, 3, 0.7)), 2, kind=MANY_DIGITS)
    return [APARTMENTS, *drawn, digits, capped(draw(rng, 8, 4, 0.9, constant=True), 4, kind=CONSTANT), diverging]


example = min_max(np.array([[10.0, 7], [20, 7], [30, 7]]), np.array([1.0, 2, 6]), 0.3, 2, 0.01)
grader = ScaledDescent(plans, example)
