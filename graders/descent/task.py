"""What sets one descent exercise apart from another. The defaults describe plain batch descent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from graders.descent.cases import Plan
from graders.descent.gradients import SCALES, SLOPES, Scale, Slope
from graders.descent.problem import Problem
from graders.descent.results import DescentCase
from graders.descent.stopping import SMALL_GRADIENT, Stopping
from graders.descent.updates import Rewrite
from graders.report import Finding

EXACT = 1e-9


def batch_arguments(problem: Problem) -> tuple[Any, ...]:
    return problem.X, problem.y, problem.start, problem.eta, problem.max_steps, problem.tol


@dataclass(frozen=True)
class Task:
    arguments: Callable[[Any], tuple[Any, ...]] = batch_arguments
    returns: tuple[str, ...] = ("theta", "path", "steps")
    stopping: Stopping = SMALL_GRADIENT
    # Rows are compared to this share of their size.
    precision: float = EXACT
    # The mistakes in a step that can occur here.
    slopes: tuple[Slope, ...] = SLOPES
    scales: tuple[Scale, ...] = SCALES
    rewrites: tuple[Rewrite, ...] = ()
    # Names what is wrong with parameters that are not where the path ends.
    blame_parameters: Callable[[Sequence[Any], Rewrite], list[Finding]] = lambda trails, rewrite: []

    def case(self, plan: Plan) -> DescentCase:
        return DescentCase(plan.kind, self.arguments(plan.problem), plan.problem, plan.path)
