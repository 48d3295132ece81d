"""A descent to be made, and the reference that makes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from graders.grader import Array


@dataclass(frozen=True)
class Loss:
    """A loss whose gradient is constant/m · Xᵀ(predict(Xθ) − y). The defaults give the mean squared error."""

    constant: float = 2.0
    predict: Callable[[Array], Array] | None = None
    # Each example's loss from its score Xθ and its target, for a loss that is no quadratic.
    of_example: Callable[[Array, Array], Array] | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """Methods that take `points` take one θ or any stack of them."""

    X: Array
    y: Array
    start: Array
    eta: float = 0.0
    max_steps: int = 0
    tol: float = 0.0
    loss: Loss = Loss()
    # The share of each move that the next one repeats.
    momentum: float = 0.0

    def predictions(self, points: Array) -> Array:
        scores = points @ self.X.T
        return self.loss.predict(scores) if self.loss.predict else scores

    def gradients(self, points: Array) -> Array:
        return self.loss.constant / len(self.y) * (self.predictions(points) - self.y) @ self.X

    def losses(self, points: Array) -> Array:
        scores = points @ self.X.T
        if self.loss.of_example:
            return self.loss.of_example(scores, self.y).mean(axis=-1)
        return self.loss.constant / 2 / len(self.y) * ((scores - self.y) ** 2).sum(axis=-1)

    def parameters(self, point: Array) -> Array:
        """What is returned for a descent that ends at `point`."""
        return point

    def parameter_slack(self, slack: Array) -> Array:
        """How far off the parameters may be, when the point may be off by `slack`."""
        return slack

    def with_few_digits(self) -> Self:
        """Data that any float holds exactly, and so few examples that dividing by their number is exact too."""
        return replace(self, X=(4 * self.X[:4]).round() / 4, y=self.y[:4].round())

    @cached_property
    def hessian(self) -> Array:
        """Exact for a quadratic loss."""
        return self.loss.constant / len(self.y) * self.X.T @ self.X

    @cached_property
    def least_squares(self) -> Array:
        return np.linalg.lstsq(self.X, self.y)[0]

    @cached_property
    def has_one_minimum(self) -> bool:
        return bool(np.linalg.matrix_rank(self.X) == len(self.start))

    def walk(self, steps: int) -> Array:
        """The path of `steps` updates, with no stopping rule."""
        path = [self.start]
        if self.loss.predict or self.momentum:
            move = np.zeros_like(self.start)
            for _ in range(steps):
                move = self.momentum * move - self.eta * self.gradients(path[-1])
                path.append(path[-1] + move)
        else:
            # On a quadratic the same update is one product, which makes drawing cases several times quicker.
            keep = np.eye(len(self.start)) - self.eta * self.hessian
            pull = self.eta * self.loss.constant / len(self.y) * self.y.dot(self.X)
            for _ in range(steps):
                path.append(keep.dot(path[-1]) + pull)
        return np.array(path)


def lengths(vectors: Array) -> Array:
    return np.sqrt((vectors * vectors).sum(axis=-1))


def sizes(path: Array, floor: float = 1e-3) -> Array:
    """What rounding in each row is measured against: the largest number so far, as a column."""
    return np.maximum.accumulate(abs(path).max(axis=1, keepdims=True, initial=floor))
