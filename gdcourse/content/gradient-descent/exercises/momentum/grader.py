from dataclasses import replace

import numpy as np

from graders.descent.cases import solve, standard_plans
from graders.descent.data import APARTMENTS, THREE_POINTS, draw_problem
from graders.descent.grader import Descent
from graders.descent.problem import Problem, lengths
from graders.descent.stopping import SMALL_GRADIENT, STOP_ON_OTHER, Stopping, on_update
from graders.descent.task import Task
from graders.descent.updates import Rewrite
from graders.grader import Mistake

IGNORES_BETA = Mistake(
    "ignores-beta",
    "Your velocity does not keep the share beta of itself",
    "Momentum is a memory that fades: each step keeps a part of the last one, and the caller says how large a part.",
    "Where is your velocity first set, and what happens to it in each turn of the loop?",
    "stochastic-descent#momentum",
)
LESSON_RUN = solve("apartments", replace(APARTMENTS, momentum=0.5, tol=1e-3))


def keeping(share: float) -> Rewrite:
    return Rewrite(IGNORES_BETA, f"It keeps the share {share:g} in every case.", lambda p: replace(p, momentum=share))


def draw(rng: np.random.Generator, m: int, n: int, rate: float) -> Problem:
    return replace(draw_problem(rng, m, n, rate), momentum=rng.uniform(0.15, 0.45))


ON_VELOCITY = on_update("the velocity's length", lambda view: lengths(view.moves) / view.problem.eta, STOP_ON_OTHER)
task = Task(
    arguments=lambda p: (p.X, p.y, p.start, p.eta, p.momentum, p.max_steps, p.tol),
    stopping=Stopping((*SMALL_GRADIENT.tests, ON_VELOCITY)),
    rewrites=(keeping(1), keeping(0), keeping(0.9)),
)
example = replace(THREE_POINTS, eta=0.1, momentum=0.4, max_steps=10, tol=1.0)
grader = Descent(lambda rng: [LESSON_RUN, *standard_plans(rng, draw)], example, task)
