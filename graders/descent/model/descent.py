"""One descent: what it is given, and the parts that it is made of."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from operator import attrgetter, is_
from typing import Any, Self

import numpy as np

from graders.descent.model.batches import allowed_splits, as_counts, shuffle_and_cut
from graders.descent.model.optimizers import plain
from graders.descent.model.problem import Problem
from graders.descent.model.stopping import SMALL_GRADIENT, StoppingRule
from graders.grader import Array, Function

# Returns every field of a descent, but for the loss, that changes the formula of its gradient.
_gradient_parts = attrgetter("penalty", "residual", "features", "divisor", "factor", "batches")


def with_ones(features: Array) -> Array:
    return np.concatenate([features, np.ones((len(features), 1))], axis=1)


def min_max(A: Array) -> tuple[Array, Array]:
    """Returns what to subtract from each column, and what to divide it by. A constant column becomes zeros."""
    low, high = A.min(axis=0), A.max(axis=0)
    return low, np.where(high > low, high - low, 1)


@dataclass(frozen=True)
class Timing:
    """Says which gradient each step uses, where that is not simply the one at the row before it."""

    # Takes the descent and a path, and returns a gradient for each step of that path.
    gradients: Function
    # True where some coordinates see others already updated, so that a step depends on the row that it leads to.
    sequential: bool = False


@dataclass(frozen=True, eq=False)
class Descent(Problem):
    """The defaults give batch descent on the mean squared error, which stops at a small gradient."""

    theta0: Array
    eta: float = 0.0
    max_steps: int = 0
    tol: float = 0.0
    _: KW_ONLY
    optimizer: Function = plain
    # Returns the rates of the updates t = 0, 1, …, as shares of `eta`.
    schedule: Function | None = None
    stop: StoppingRule | None = SMALL_GRADIENT
    timing: Timing | None = None
    # With a batch size, the descent makes `epochs` passes over shuffled batches, and never stops early.
    batch_size: int = 0
    epochs: int = 1
    seed: int = 0
    deal: Function = shuffle_and_cut
    # The batches of the whole run, where they are known and need not be dealt.
    batches: Array | None = None
    # The raw features, and how `scaled` made X of them.
    A: Array | None = None
    low: Array | float = 0.0
    span: Array | float = 1.0
    # Only a mistake changes these two: a factor on the gradient, and what is done to each new row.
    factor: Array | float | None = None
    keep: Function = np.asarray

    def scaled(self, A: Array, scaler: Callable[[Array], tuple[Any, Any]] = min_max) -> Self:
        """Returns this descent on the scaled columns of `A`, from zeros."""
        low, span = scaler(A)
        return self.but(X=with_ones((A - low) / span), theta0=np.zeros(A.shape[1] + 1), A=A, low=low, span=span)

    def dealt(self) -> Self:
        """Returns this descent with its batches chosen, if it needs any."""
        if not self.batch_size or self.batches is not None:
            return self
        rng, m = np.random.default_rng(self.seed), len(self.y)
        batches = [batch for _ in range(self.epochs) for batch in self.deal(rng, m, self.batch_size)]
        return self.but(batches=as_counts(batches[: self.max_steps or None], m))

    @property
    def splits(self) -> list[list[int]]:
        return allowed_splits(len(self.y), self.batch_size)

    @property
    def passes(self) -> range:
        """An update is worked out in one pass, but a sequential one settles only one more coordinate in each."""
        return range(len(self.theta0) if self.timing and self.timing.sequential else 1)

    def rates(self, steps: int) -> Array | float:
        """Returns the rate, or with a schedule a column of each update's."""
        return self.eta * self.bind(self.schedule)(np.arange(steps)[:, None]) if self.schedule else self.eta

    def step_gradients(self, points: Array, steps: int | slice | None = None) -> Array:
        """Returns the gradient at each of `points` over the batch of its own step, by default from the first on."""
        batches = None if self.batches is None else self.batches[slice(points.shape[-2]) if steps is None else steps]
        gradients = self.gradients(points, batches)
        return gradients if self.factor is None else self.factor * gradients

    def gradient_function(self) -> Callable[[Array, int], Array]:
        """Returns `step_gradients` for one point, with all that is the same for every point worked out once."""
        if not all(map(is_, _gradient_parts(self), _gradient_parts(Descent))):
            return self.step_gradients
        X, y, slope, predict = self.X, self.y, self.bind(self.loss.slope), self.loss.predict or np.asarray
        if self.loss is not Descent.loss:
            shares = X / len(y)
            return lambda theta, step: slope(predict(X.dot(theta)) - y).dot(shares)
        weighted = 2 / len(y) * X.T
        hessian, pull = weighted.dot(X), weighted.dot(y)
        return lambda theta, step: hessian.dot(theta) - pull

    def gradients_along(self, path: Array) -> Array:
        """Returns the gradient that each step of `path` uses."""
        return self.bind(self.timing.gradients)(self, path) if self.timing else self.step_gradients(path[:-1])

    def parameters(self, point: Array) -> Array:
        """Returns the parameters for the raw features, for a descent that ends at `point`."""
        if self.A is None:
            return point
        w = point[:-1] / self.span
        return np.append(w, point[-1] - (w * self.low).sum())

    def parameter_slack(self, slack: Array | float) -> Array | float:
        """Returns how far off the parameters may be, when the point may be off by `slack`."""
        if self.A is None:
            return slack
        stretch = np.ones(self.A.shape[1]) / np.abs(self.span)
        return slack * np.append(stretch, 1 + abs(self.low * stretch).sum())

    def has_constant_column(self) -> bool:
        return self.A is not None and not np.ptp(self.A, axis=0).all()
