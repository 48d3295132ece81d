from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from graders.descent.cases import Plan
from graders.descent.grader import Descent
from graders.descent.gradients import CONSTANTS, RESIDUAL_SLOPES, either_sign
from graders.descent.problem import Loss, Problem
from graders.descent.records import MISSING_LAST_ROW
from graders.descent.stopping import CAP_OFF_BY_ONE, RETURNS_IN_LOOP, Cap, Stopping, never
from graders.descent.task import Task
from graders.descent.updates import Rewrite
from graders.grader import Mistake

IGNORES_MINIMUM = Mistake(
    "ignores-minimum",
    "You descend towards zero",
    "The slope of this parabola is zero at its minimum, which need not be at w = 0.",
    "Differentiate the whole of what is squared.",
    "gradient-descent#one-dimension",
)


def parabola(curvature: float, minimum: float, w0: float, eta: float, steps: int) -> Problem:
    """The loss of one example whose only feature is 1."""
    return Problem(np.ones((1, 1)), np.array([minimum]), np.array([w0]), eta, steps, loss=Loss(curvature))


# Each kind of case, with its rate in units of 1/L, and its number of steps.
REGIMES = [
    ("below 1/L", 0.3, 7),
    ("below 1/L", 0.1, 1),
    ("below 1/L", 0.8, 40),
    ("at 1/L", 1, 4),
    ("between", 1.6, 9),
    ("at 2/L", 2, 5),
    ("above 2/L", 2.4, 6),
    ("above 2/L", 30, 12),
]


def plans(rng: np.random.Generator) -> Iterable[Plan]:
    for number, (kind, rate, steps) in enumerate(REGIMES):
        curvature, minimum = rng.uniform(2.5, 9), rng.uniform(1, 4) * (-1) ** number
        w0 = rng.uniform(5, 9) * (-1) ** (number // 2)
        eta = rate / curvature * (1 if kind.startswith("at") else rng.uniform(0.9, 1.1))
        problem = parabola(curvature, minimum, w0, eta, steps)
        yield Plan(kind, problem, problem.walk(steps))


task = Task(
    arguments=lambda p: (p.loss.constant, p.y.item(), p.start.item(), p.eta, p.max_steps),
    returns=("path",),
    stopping=Stopping(
        (never(),),
        caps=(
            Cap((), lambda steps: steps),
            Cap((RETURNS_IN_LOOP,), lambda steps: 1),
            Cap((MISSING_LAST_ROW,), lambda steps: steps - 1),
            Cap((CAP_OFF_BY_ONE,), lambda steps: steps + 1),
        ),
    ),
    slopes=RESIDUAL_SLOPES,
    scales=either_sign(*CONSTANTS),
    rewrites=(Rewrite(IGNORES_MINIMUM, "Your path is right for a minimum at 0.", lambda p: replace(p, y=0 * p.y)),),
)
grader = Descent(plans, parabola(4.0, 3.0, 1.0, 0.375, 3), task, weights={"trajectory": 1.0})
