from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from graders.descent import stopping as stop
from graders.descent.cases import Plan, capped, solve, stop_at
from graders.descent.data import APARTMENTS, THREE_POINTS, draw_problem
from graders.descent.grader import Descent
from graders.descent.problem import lengths
from graders.descent.task import Task
from graders.grader import Array, Function


def relative_fall(view: stop.View) -> Array:
    return view.gains / view.losses[:-1]


def other(what: str, measure: Function) -> stop.Test:
    return stop.on_update(what, measure, stop.STOP_ON_OTHER)


LAGS = {1: (), 0: (stop.STOPS_EARLY,), 2: (stop.CHECKS_AFTER_UPDATE,)}
RIGHT = stop.Test("the fall as a share of the loss before", relative_fall, LAGS)
PLATEAU = stop.Stopping(
    (
        RIGHT,
        stop.Test(RIGHT.what, lambda view: abs(relative_fall(view)), LAGS),  # The same while the loss falls.
        stop.never(stop.IGNORES_TOLERANCE),
        other("the fall itself, not its share of the loss,", lambda view: view.gains),
        other("the fall itself, not its share of the loss,", lambda view: abs(view.gains)),
        other("the fall as a share of the loss after it", lambda view: view.gains / view.losses[1:]),
        other("the fall as a share of the first loss", lambda view: view.gains / view.losses[0]),
        other("the whole fall since the start", lambda view: 1 - view.losses[1:] / view.losses[0]),
        other("the fall, from the second update on,", lambda view: np.append(np.inf, relative_fall(view)[1:])),
        other("the gradient's length", lambda view: lengths(view.gradients)),
        stop.on_update(
            "the step as a share of θ", lambda view: lengths(view.moves) / lengths(view.rows[:-1]), stop.STOP_ON_STEP
        ),
        *stop.STEP_TESTS,
        stop.LOSS_ITSELF,
        *(stop.with_fixed_tolerance(RIGHT, tol) for tol in stop.USUAL_TOLERANCES),
    )
)
LESSON_RUN = solve("apartments", replace(APARTMENTS, tol=1e-3), PLATEAU)


def plans(rng: np.random.Generator) -> Iterable[Plan]:
    wide, tall, small = draw_problem(rng, 9, 5, 0.6), draw_problem(rng, 40, 3, 0.7), draw_problem(rng, 4, 2, 0.4)
    nearly_flat = replace(tall, start=tall.least_squares + 1e-4 * tall.start)
    yield LESSON_RUN
    yield stop_at("ordinary", draw_problem(rng, 13, 4, 0.8), int(rng.integers(4, 8)), PLATEAU)
    yield stop_at("ordinary", small, int(rng.integers(3, 6)), PLATEAU, barely=False)
    yield stop_at("ordinary", wide, 2, PLATEAU, barely=False)
    yield stop_at("ordinary", nearly_flat, 3, PLATEAU)
    yield stop_at(
        "ordinary", oscillating := draw_problem(rng, 7, 3, 1.7), int(rng.integers(4, 8)), PLATEAU, barely=False
    )
    yield stop_at("ordinary", wide, 1, PLATEAU)
    yield solve("flat from the start", replace(small, max_steps=4, tol=1e4), PLATEAU)
    yield capped(tall, 1, PLATEAU)
    yield capped(wide, 4, PLATEAU)
    yield capped(oscillating, 5, PLATEAU, kind="oscillating")


grader = Descent(plans, replace(THREE_POINTS, eta=0.15, max_steps=10, tol=0.2), Task(stopping=PLATEAU))
