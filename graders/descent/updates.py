"""How one row of a path leads to the next, rightly or wrongly."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graders.descent.gradients import RIGHT_SLOPE, Slope
from graders.descent.problem import Problem
from graders.grader import Array, Mistake

LESSON = "gradient-descent#the-update"

SEQUENTIAL_UPDATE = Mistake(
    "sequential-update",
    "You update some coordinates before the gradient is complete",
    "All of a step's gradient is taken at one point. In your code, later coordinates see earlier ones that have "
    "already moved.",
    "When does θ first change, and when do you last read it for this step's gradient?",
    LESSON,
)
STALE_GRADIENT = Mistake(
    "stale-gradient",
    "You keep using the gradient from the start",
    "The slope changes as θ moves, so it has to be felt again before each step.",
    "Which θ do your predictions use, and are they worked out inside the loop?",
    LESSON,
)
ACCUMULATOR_NOT_RESET = Mistake(
    "accumulator-not-reset",
    "Each gradient is added to the one before",
    "The sum in which you collect the gradient still holds the last one when you begin on the next.",
    "Where is that sum set to zero, and how often does that line run?",
    LESSON,
)
IGNORES_RATE = Mistake(
    "ignores-rate",
    "You do not use the rate that you are given",
    "The caller chooses the rate, because no single rate suits every table.",
    "Follow the rate from the function's arguments to the update. Is it replaced, or left out, on the way?",
    LESSON,
)


@dataclass(frozen=True)
class Timing:
    """When the gradient is taken."""

    mistake: Mistake | None = None
    evidence: str = ""
    stale: bool = False
    # The share of the last gradient that is still in the sum, for m examples.
    carry: Callable[[int], float] | None = None
    # Whether coordinate j of n sees coordinate i already updated.
    sees: Callable[[Array, Array, int], Array] | None = None

    def points(self, rows: Array, following: Array) -> Array:
        """For each row, and each coordinate if they differ, where the gradient is taken."""
        if self.sees:
            order = np.arange(rows.shape[1], dtype=float)
            return np.where(self.sees(order[:, None], order, len(order)), following[:, None], rows[:, None])
        return rows[:1].repeat(len(rows), axis=0) if self.stale else rows

    def slopes(self, slope: Slope, problem: Problem, rows: Array, following: Array) -> Array:
        slopes = slope.at(problem, self.points(rows, following))
        return slopes.diagonal(axis1=1, axis2=2) if self.sees else slopes

    def fresh(self, gradients: Array, m: int) -> Array:
        """What each step added to the gradients that were used."""
        return gradients - self.carry(m) * shifted(gradients) if self.carry else gradients


ON_TIME = Timing()
_CARRIED = "Your first step shows no trace of it; each later one includes the one before."
WHOLE_TIMINGS = (
    ON_TIME,
    Timing(STALE_GRADIENT, "Every step follows the gradient at the first row.", stale=True),
    Timing(ACCUMULATOR_NOT_RESET, _CARRIED, carry=lambda m: 1),
    Timing(ACCUMULATOR_NOT_RESET, _CARRIED, carry=lambda m: 1 / m),
    Timing(ACCUMULATOR_NOT_RESET, _CARRIED, carry=lambda m: 2 / m),
    Timing(ACCUMULATOR_NOT_RESET, _CARRIED, carry=lambda m: -2 / m),
)
SEQUENTIAL_TIMINGS = (
    Timing(SEQUENTIAL_UPDATE, "Each coordinate sees the new values of those before it.", sees=lambda j, i, n: i < j),
    Timing(SEQUENTIAL_UPDATE, "Each coordinate sees the new values of those after it.", sees=lambda j, i, n: i > j),
    Timing(SEQUENTIAL_UPDATE, "The intercept sees the new weights.", sees=lambda j, i, n: (i < j) & (j == n - 1)),
    Timing(SEQUENTIAL_UPDATE, "The weights see the new intercept.", sees=lambda j, i, n: (i > j) & (i == n - 1)),
)
TIMINGS = WHOLE_TIMINGS + SEQUENTIAL_TIMINGS


@dataclass(frozen=True)
class Rewrite:
    """A mistake that amounts to solving another problem rightly."""

    mistake: Mistake | None = None
    evidence: str = ""
    apply: Callable[..., Problem] = lambda problem: problem


AS_GIVEN = Rewrite()


@dataclass(frozen=True)
class StepRule:
    slope: Slope = RIGHT_SLOPE
    timing: Timing = ON_TIME
    # What multiplies the slope, for all coordinates or for each.
    gain: Callable[[Problem], float | Array] = lambda problem: 1.0
    fixed_rate: float | None = None

    def rate(self, problem: Problem) -> float:
        return self.fixed_rate or problem.eta

    def next_row(self, problem: Problem, rows: Array) -> Array:
        here, rate = rows[-1], self.rate(problem)
        base = here
        if len(rows) > 1 and problem.momentum:
            base = base + problem.momentum * (here - rows[-2])
        if len(rows) > 1 and self.timing.carry:
            base = base - rate * self.timing.carry(len(problem.y)) * gradients_used(problem, rows[-3:], rate)[-1]
        stride, point = rate * self.gain(problem), rows[:1] if self.timing.stale else rows[-1:]
        following = here
        for _ in range(len(here) if self.timing.sees else 1):  # Each pass settles one more coordinate.
            following = base - stride * self.timing.slopes(self.slope, problem, point, following[None])[0]
        return following


def shifted(rows: Array) -> Array:
    """Each row's predecessor, with zeros for the first."""
    return np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])


def gradients_used(problem: Problem, rows: Array, rate: float | Array) -> Array:
    """The update read backwards: the gradient that each step of a path must have followed."""
    moves = rows[:-1] - rows[1:]
    return (moves - problem.momentum * shifted(moves) if problem.momentum else moves) / rate
