"""The cases of a descent. The stopping step is chosen first, and `tol` is then set just beside it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graders.descent.model import Descent, lengths, run, walk, with_ones
from graders.grader import Array, Case

AREAS = np.array([[25.0], [30], [36], [42], [48], [55], [60], [68], [75], [85]])
RENTS = np.array([6.7, 6.5, 8.8, 8.8, 9.4, 12.2, 12.0, 14.1, 13.9, 16.8])
# The lesson's run: min-max scaled, from zeros.
APARTMENTS = Descent(with_ones((AREAS - 25) / 60), RENTS, np.zeros(2), eta=0.3, max_steps=300, tol=1e-6)
_BEST_FIT = np.array([10.16859, 6.27634])
# It is small enough to work by hand.
THREE_POINTS = Descent(np.array([[0.0, 1], [1, 1], [2, 1]]), np.array([1.0, 2, 6]), np.array([1.0, -1]))

# The ratio of tol to the measures on either side of it: far more than rounding, far less than between two norms.
MARGIN = 1.001
LOOSEST_TOLERANCE = 0.011


@dataclass(eq=False)
class Plan:
    """A descent to ask for, and the kind of case that it counts as."""

    kind: str
    descent: Descent
    known_path: Array | None = field(default=None, repr=False)
    # False for a case that counts in the score, but is too odd to tell mistakes apart by.
    telling: bool = True
    # False for a table that everyone gets, whose numbers have few digits.
    drawn: bool = True

    @property
    def path(self) -> Array:
        """Returns the right path, or one of them where the order of the examples is free."""
        if self.known_path is None:
            self.known_path = run(self.descent)
        return self.known_path


@dataclass(frozen=True)
class Task:
    """How the student's function is called, and what it must give back."""

    arguments: Callable[[Descent], tuple[Any, ...]]
    returns: tuple[str, ...]
    # Rows are compared to this share of their size.
    precision: float
    # The criteria, each with its share of the score.
    weights: Mapping[str, float]

    def case(self, plan: Plan, name: str = "") -> "DescentCase":
        return DescentCase(plan.kind, self.arguments(plan.descent), name or plan.kind, self, plan, plan.descent)


@dataclass(frozen=True, eq=False)
class DescentCase(Case):
    # The kind, with a number where several cases share it.
    name: str
    task: Task
    plan: Plan
    descent: Descent


def stopping_at(kind: str, descent: Descent, steps: int, *, barely: bool = True) -> Plan:
    """Returns a run that meets tol after `steps` updates, or before that if the measure does not fall steadily.

    It stops `barely`, or else has barely failed to stop one step earlier. The cap leaves room for slower descents.
    """
    if not descent.stop:
        return capped(kind, descent, max(steps, 1))
    lag, row = descent.stop.lag, max(int(steps) - descent.stop.lag, 0)
    progress = walk(descent, row + max(lag, 1))
    measures = descent.stop.measure(progress).tolist()
    while row and measures[row] * MARGIN**2 >= min(measures[:row]):
        row -= 1
    tol = measures[row] * MARGIN if barely or not row else min(measures[:row]) / MARGIN
    return Plan(kind, descent.but(tol=tol, max_steps=3 * int(steps) + 4), progress.rows[: row + lag + 1])


def capped(kind: str, descent: Descent, cap: int, *, telling: bool = True) -> Plan:
    """Returns a run that is so far from tol at its cap that wrong rules go on too, yet a loop without a cap ends."""
    progress, tol = walk(descent, cap + 1), 0.0
    if descent.stop:
        measures = descent.stop.measure(progress).tolist()
        # The cap comes before a tolerance of the student's own could end the run, so that luck plays no part.
        risky = (row + descent.stop.lag for row, measure in enumerate(measures) if measure < LOOSEST_TOLERANCE)
        cap = max(min(cap, next(risky, cap)), 1)
        rivals = [*lengths(progress.moves[:cap]).tolist(), *abs(progress.falls[:cap]).tolist()]
        tol = min(min(measures[: cap + 1]) / 200, min(rivals) / 2)
    return Plan(kind, descent.but(tol=tol, max_steps=cap), progress.rows[: cap + 1], telling)


def draw_table(rng: np.random.Generator, m: int, n: int) -> tuple[Array, Array, Array]:
    """Returns X with correlated, uncentred features, y of both signs, and a θ whose residuals have both signs."""
    noise = rng.standard_normal((m + 1, n + 1))
    X = noise[:m, :n] + (0.6 * noise[:m, n - 1 : n] + 0.7)
    X[:, -1] = 1
    theta = noise[m, :n] + np.copysign(0.5, noise[m, :n])
    y = 3 * noise[:m, n] + 2 * X[:, 0]
    first, second = abs(X[:2].dot(theta)).tolist()
    y[0], y[1] = abs(y[0]) + first + 1, -abs(y[1]) - second - 1
    return X, y, theta


@dataclass(frozen=True)
class Draw:
    """Draws descents that have the parts of `example`, on fresh tables."""

    rng: np.random.Generator
    example: Descent
    # Returns a drawn descent with its settings drawn too.
    vary: Callable[[np.random.Generator, Descent], Descent]

    def descent(self, m: int, n: int, rate: float) -> Descent:
        """Returns one of m examples and n columns. `rate` is in units of 1/L: above 1 it overshoots."""
        X, y, theta0 = draw_table(self.rng, m, n)
        descent = self.vary(self.rng, self.example.but(X=X, y=y, theta0=theta0))
        return descent.but(eta=rate * self.rng.uniform(0.95, 1.05) / descent.curvature())

    def wide(self, m: int, **changes: Any) -> Descent:
        """Returns one whose batches can be read off its path: rows are independent, and residuals far from zero."""
        X, _, theta0 = draw_table(self.rng, m, m + 4)
        y = X @ theta0 - self.rng.uniform(4, 8, m) * (-1) ** np.arange(m)
        eta, seed = self.rng.uniform(0.0004, 0.0008), int(self.rng.integers(1, 10**6))
        return self.vary(self.rng, self.example.but(X=X, y=y, theta0=theta0, eta=eta, seed=seed)).but(**changes)

    def apartments(self, **changes: Any) -> Iterator[Plan]:
        """Yields shuffled runs on the lesson's table. Two have one seed and a third another, to see if it is used."""
        theta0, seed = self.rng.uniform(0.5, 2, 2), int(self.rng.integers(1, 10**6))
        descent = self.example.but(X=APARTMENTS.X, y=RENTS, theta0=theta0, eta=0.2, epochs=2, seed=seed, **changes)
        for each in (descent, descent, descent.but(seed=seed + 1000)):
            yield Plan("apartments", each, telling=False)
        # From the minimum, each step on a batch raises the loss, so the last row is not the best one.
        yield Plan("apartments", descent.but(theta0=_BEST_FIT, epochs=1), telling=False)

    def standard_cases(self) -> Iterator[Plan]:
        return self._on_batches() if self.example.batch_size else self._on_the_whole_table()

    def _on_batches(self) -> Iterator[Plan]:
        yield from self.apartments(batch_size=4)
        yield Plan("even batches", self.wide(6, batch_size=2, epochs=6))
        yield Plan("a short batch", self.wide(8, batch_size=3, epochs=4))
        yield Plan("a short batch", self.wide(7, batch_size=3, epochs=2))
        yield Plan("batches of one", self.wide(4, batch_size=1, epochs=3))
        yield Plan("one batch", self.wide(5, batch_size=5, epochs=3))

    def _on_the_whole_table(self) -> Iterator[Plan]:
        wide, tall, small = self.descent(9, 5, 0.6), self.descent(40, 3, 0.7), self.descent(3, 2, 0.5)
        oscillating = self.descent(7, 3, 1.7)
        # All that end at tol are of one kind, so a wrong rule earns nothing when one of them happens to end rightly.
        yield stopping_at("ordinary", self.descent(13, 4, 0.8), int(self.rng.integers(4, 8)))
        yield stopping_at("ordinary", small, int(self.rng.integers(3, 6)), barely=False)
        yield stopping_at("ordinary", wide, 1, barely=False)
        # Its numbers are so small that a tolerance of the student's own, or allclose, ends the run too soon.
        yield stopping_at("ordinary", _near_minimum(tall, 1e-8 if tall.loss.predict else 1e-10, rate=0.5), 2)
        yield stopping_at("ordinary", oscillating, int(self.rng.integers(4, 8)), barely=False)
        if small.stop:
            yield stopping_at("ordinary", wide, 0)
            yield Plan("converged", small.but(tol=1e5, max_steps=4))
        # Last come the runs that a loop without a cap is slowest to leave.
        yield capped("capped", tall, 1)
        yield capped("capped", wide, 4)
        # In the last case the loss rises, so that the last row is not the best one.
        if small.loss.predict:
            yield capped("oscillating", oscillating, 5)
            yield capped("oscillating", _near_minimum(tall, 0.5, rate=3.5), 6)
            return
        # Plain descent grows past any bound that code might use as a guard, and stays finite. Adam's steps are bounded.
        fastest = small.but(eta=150 * small.eta, max_steps=9, tol=1e-3)
        diverges = abs((path := run(fastest))[-1]).max() > 1e6
        yield capped("oscillating" if diverges else "high rate", oscillating, 5)
        yield Plan("diverging" if diverges else "very high rate", fastest, path)


def _near_minimum(descent: Descent, distance: float, rate: float) -> Descent:
    """Returns a descent on a table whose minimum is at zero, from `distance` times its own start."""
    if not descent.loss.predict:
        return descent.but(y=distance * descent.y, theta0=distance * descent.theta0)
    # Each row comes once with each label.
    balanced = descent.but(X=descent.X[:7].repeat(2, axis=0), y=np.tile([1.0, 0], 7), theta0=distance * descent.theta0)
    return balanced.but(eta=rate / balanced.curvature())
