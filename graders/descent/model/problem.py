"""What is minimised: a table, a loss, and perhaps a penalty."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np

from graders.grader import Array, Function


@dataclass(frozen=True)
class Loss:
    """One example's loss. The defaults give the squared error."""

    # The loss, from the score x·θ and the target.
    value: Function = lambda score, y: (score - y) ** 2
    # Its derivative with respect to the score, from the residual: the prediction minus the target.
    slope: Function = lambda residual: 2 * residual
    # What turns a score into a prediction, if the two differ.
    predict: Function | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """A function of θ to minimise. Methods that take `points` take one θ or any stack of them."""

    X: Array
    y: Array
    loss: Loss = field(default=Loss(), kw_only=True)
    # Returns what one θ adds to the loss, and the gradient of that.
    penalty: Function | None = field(default=None, kw_only=True)
    # Further numbers, such as `alpha`. A part receives those that it names as keyword-only parameters.
    settings: dict[str, Any] = field(default_factory=dict, kw_only=True)
    # Only a mistake changes these: how the residual is formed, what it multiplies, and what the sum is divided by.
    residual: Function = field(default=np.subtract, kw_only=True)
    features: Function = field(default=np.asarray, kw_only=True)
    divisor: Function = field(default=lambda problem, used: used, kw_only=True)

    def but(self, **changes: Any) -> Self:
        """Returns a copy with these changes. A name that is no field is a setting."""
        # Diagnosis makes hundreds of copies, and `dataclasses.replace` would take most of its time.
        copy, fields = object.__new__(type(self)), vars(self)
        if not changes.keys() <= fields.keys():
            changes["settings"] = self.settings | {name: changes.pop(name) for name in changes.keys() - fields.keys()}
        object.__setattr__(copy, "__dict__", fields | changes)
        return copy

    def bind(self, part: Function) -> Function:
        """Returns `part` with the settings that it asks for filled in."""
        wanted = self.settings and settings_of(part)
        return partial(part, **{key: self.settings[key] for key in wanted if key in self.settings}) if wanted else part

    def slopes(self, points: Array) -> Array:
        """Returns the derivative of each example's loss with respect to its score."""
        scores, loss = points.dot(self.X.T), self.loss
        return self.bind(loss.slope)(self.residual(loss.predict(scores) if loss.predict else scores, self.y))

    def losses(self, points: Array) -> Array:
        losses = self.bind(self.loss.value)(points @ self.X.T, self.y).sum(axis=-1) / len(self.y)
        return losses + self._penalties(points, 0) if self.penalty else losses

    def gradients(self, points: Array, batches: Array | None = None) -> Array:
        """Returns the gradient over all examples, or over `batches`, which count how often each example is used."""
        slopes = self.slopes(points) if batches is None else self.slopes(points) * batches
        used = len(self.y) if batches is None else np.maximum(batches.sum(axis=-1, keepdims=True), 1)
        gradients = slopes.dot(self.features(self.X)) / self.divisor(self, used)
        return gradients + self._penalties(points, 1) if self.penalty else gradients

    def example_gradients(self, points: Array) -> Array:
        """Returns a row for each example. Their mean is the gradient."""
        gradients = self.slopes(points)[..., None] * self.features(self.X) / self.divisor(self, 1)
        return gradients + self._penalties(points, 1)[..., None, :] if self.penalty else gradients

    def _penalties(self, points: Array, result: int) -> Array:
        penalty = self.bind(self.penalty or np.zeros_like)
        each = np.array([penalty(theta)[result] for theta in points.reshape(-1, points.shape[-1])])
        return each.reshape(points.shape if result else points.shape[:-1])

    def curvature(self) -> float:
        """Returns L, the most that the loss curves in any direction where the scores are near zero."""
        nudge = self.loss.predict(1e-4) - self.loss.predict(0.0) if self.loss.predict else 1e-4
        return float(self.bind(self.loss.slope)(nudge) / 1e-4 * np.linalg.eigvalsh(self.X.T @ self.X)[-1] / len(self.y))

    def quadratic(self) -> tuple[Array, Array] | None:
        """Returns the Hessian and the minimum, if the loss is a quadratic with one minimum."""
        n = self.X.shape[1]
        elsewhere = np.arange(n) * -3.0 - 2
        gradients = self.gradients(np.vstack([np.zeros(n), np.eye(n), elsewhere]))
        at_zero, hessian = gradients[0], gradients[1:-1] - gradients[0]
        if not abs(at_zero + elsewhere @ hessian - gradients[-1]).max() < 1e-9 * abs(gradients).max():
            return None
        minimum, _, rank, _ = np.linalg.lstsq(hessian, -at_zero, rcond=1e-11)
        return (hessian, minimum) if rank == n else None


def settings_of(part: Function | None) -> tuple[str, ...]:
    """Returns the names of a function's keyword-only parameters."""
    code = getattr(part, "__code__", None)
    return code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount] if code and code.co_kwonlyargcount else ()


def lengths(vectors: Array) -> Array:
    return np.sqrt(np.vecdot(vectors, vectors))
