from functools import partial

import numpy as np

from graders.descent import APARTMENTS, THREE_POINTS, Descent, DescentGrader, Timing, Variant
from graders.grader import Array, Mistake

mistake = partial(Mistake, lesson="stochastic-descent#momentum", part="update")
IGNORES_BETA = mistake(
    "ignores-beta",
    "Your steps do not keep the share beta of the step before",
    "Momentum is a memory that fades: each step keeps a part of the last one, and the caller says how large a part.",
    "Where is your velocity first set, what happens to it in each turn, and is it what θ moves by?",
)
AVERAGED = mistake(
    "averaged-momentum",
    "You weight the gradient by 1 − β",
    "Some courses do, which makes the velocity a running mean. Here it is a running sum, with longer steps.",
    "Compare what multiplies the gradient in your velocity with the task's formula.",
)
NESTEROV = mistake(
    "nesterov",
    "You use Nesterov's momentum",
    "That method looks ahead along the velocity. It is a good one, but this task asks for the classical form.",
    "At which point does the task take the gradient, and what alone does θ then move by?",
)


def momentum(g: Array, v: Array = 0, *, beta: float, averaged: bool = False, nesterov: bool = False) -> tuple:
    v = beta * v + ((1 - beta) * g if averaged else g)
    return g + beta * v if nesterov else v, v


def looking_ahead(descent: Descent, path: Array, *, beta: float) -> Array:
    return descent.gradients(path[:-1] + beta * np.diff(path[:-1], axis=0, prepend=path[:1]))


grader = DescentGrader(
    THREE_POINTS.but(optimizer=momentum, beta=0.4, eta=0.1, max_steps=10, tol=1.0),
    arguments="X, y, theta0, eta, beta, max_steps, tol",
    vary=lambda rng, descent: descent.but(beta=rng.uniform(0.15, 0.45)),
    fixed_cases={"apartments": APARTMENTS.but(optimizer=momentum, beta=0.5, tol=1e-3)},
    mistakes=[
        *(Variant(IGNORES_BETA, f"They keep the share {share} in every case.", beta=share) for share in (1, 0, 0.9)),
        Variant(AVERAGED, "Your steps are exactly what that gives.", averaged=True),
        Variant(
            NESTEROV, "You take each gradient where the velocity is about to carry θ.", timing=Timing(looking_ahead)
        ),
        Variant(NESTEROV, "Each step follows the gradient plus β times the new velocity.", nesterov=True),
    ],
)
