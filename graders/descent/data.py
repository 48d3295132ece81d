"""The lesson's apartments, and freshly drawn tables that hide no mistake."""

import numpy as np

from graders.descent.problem import Problem
from graders.grader import Array

AREAS = np.array([25.0, 30, 36, 42, 48, 55, 60, 68, 75, 85])
RENTS = np.array([6.7, 6.5, 8.8, 8.8, 9.4, 12.2, 12.0, 14.1, 13.9, 16.8])


def with_ones(features: Array) -> Array:
    return np.concatenate([features, np.ones((len(features), 1))], axis=1)


# Min-max scaled, from zeros, at the lesson's rate and tolerance.
APARTMENTS = Problem(with_ones((AREAS[:, None] - 25) / 60), RENTS, np.zeros(2), eta=0.3, max_steps=300, tol=1e-6)

# Small enough to work by hand.
THREE_POINTS = Problem(np.array([[0.0, 1], [1, 1], [2, 1]]), np.array([1.0, 2, 6]), np.array([1.0, -1]))


def draw_table(rng: np.random.Generator, m: int, n: int) -> tuple[Array, Array, Array]:
    """X with correlated, uncentred features; y of both signs; and a θ whose residuals have both signs."""
    noise = rng.standard_normal((m + 1, n + 1))
    X = noise[:m, :n] + (0.6 * noise[:m, n - 1 : n] + 0.7)
    X[:, -1] = 1
    theta = noise[m, :n] + np.copysign(0.5, noise[m, :n])
    y = 3 * noise[:m, n] + 2 * X[:, 0]
    first, second = abs(X[:2] @ theta)
    y[0], y[1] = abs(y[0]) + first + 1, -abs(y[1]) - second - 1
    return X, y, theta


def curvature(X: Array) -> float:
    """L of the mean squared error."""
    return 2 / len(X) * float(np.linalg.eigvalsh(X.T @ X)[-1])


def draw_problem(rng: np.random.Generator, m: int, n: int, rate: float) -> Problem:
    """`rate` is in units of 1/L, so a run oscillates above 1 and diverges above 2."""
    X, y, start = draw_table(rng, m, n)
    return Problem(X, y, start, eta=rate * (0.95 + 0.1 * rng.random()) / curvature(X))
