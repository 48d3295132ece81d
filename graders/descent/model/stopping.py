"""A stopping rule measures a run's progress at each row, and compares that with the tolerance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from graders.descent.model.problem import Problem, lengths
from graders.grader import Array


@dataclass
class Progress:
    """What a loop can see at each update. `rows` and `losses` have one entry more: where the last update leads."""

    problem: Problem
    rows: Array
    gradients: Array
    eta: float

    @cached_property
    def moves(self) -> Array:
        return self.rows[1:] - self.rows[:-1]

    @cached_property
    def losses(self) -> Array:
        return self.problem.losses(self.rows)

    @cached_property
    def falls(self) -> Array:
        """Returns by how much each update lowers the loss."""
        return self.losses[:-1] - self.losses[1:]


@dataclass(frozen=True)
class StoppingRule:
    """Ends a run at the first row whose measure is below the tolerance, or `lag` updates after that row."""

    # What is measured, in words that fit "Your runs end when … is below the tolerance".
    what: str
    measure: Callable[[Progress], Array]
    lag: int = 0

    def steps(self, progress: Progress, tol: float) -> int:
        """Returns after how many updates the run ends. That is more than were made if it has not ended yet."""
        return [*(self.measure(progress) < tol).tolist(), False, True].index(True) + self.lag


SMALL_GRADIENT = StoppingRule("the gradient's length", lambda progress: lengths(progress.gradients))
