"""When a descent stops: the right rules, and the wrong ones that people write."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graders.descent.problem import Problem, lengths
from graders.grader import Array, Mistake

LESSON = "gradient-descent#stopping"

CHECKS_AFTER_UPDATE = Mistake(
    "checks-after-update",
    "You make one more update after it is time to stop",
    "Once the test for stopping holds, no further update may follow.",
    "Look at the order of the test and the update in your loop. Which θ does the test describe?",
    LESSON,
)
STOP_ON_LOSS = Mistake(
    "stop-on-loss",
    "You stop when the loss barely changes",
    "This task stops on a small gradient. With a small rate, the loss changes little even far from the minimum.",
    "Read again what the task compares with tol.",
    LESSON,
)
STOP_ON_STEP = Mistake(
    "stop-on-step",
    "You stop when the step is short",
    "A step's length depends on the rate, so with a small rate you stop far from the minimum.",
    "Read again what the task compares with tol. Should the rate play a part in it?",
    LESSON,
)
STOP_WRONG_NORM = Mistake(
    "stop-wrong-norm",
    "You measure the gradient with another norm",
    "The task stops on the gradient's Euclidean length. Any other measure of its size stops at another step.",
    "How long is the vector (3, −4)? What does your test make of it?",
    LESSON,
)
STOP_ON_OTHER = Mistake(
    "stop-on-other",
    "You compare something else with tol",
    "Your steps end where another quantity than the task's falls below tol.",
    "Read again what the task compares with tol, and print that quantity at each step.",
    LESSON,
)
STOPS_EARLY = Mistake(
    "drops-last-update",
    "You throw away the update that ends the run",
    "The first update that gains too little is still made, recorded and counted.",
    "Look at the order of the test and the update in your loop.",
    LESSON,
)
IGNORES_TOLERANCE = Mistake(
    "ignores-tolerance",
    "You never stop early",
    "Your loop runs until max_steps, even when there is nothing left to gain.",
    "Where does your code use tol, and can that test end the loop over the steps?",
    LESSON,
)
FIXED_TOLERANCE = Mistake(
    "fixed-tolerance",
    "You stop at a tolerance of your own",
    "The caller chooses how close is close enough, and says so with tol.",
    "Follow tol from the function's arguments to your test.",
    LESSON,
)
NO_ITERATION_CAP = Mistake(
    "no-iteration-cap",
    "You do not stop at max_steps",
    "A run that crawls or diverges may never meet the tolerance. The cap is what makes sure that it ends.",
    "Where does your code use max_steps, and can that end the loop by itself?",
    LESSON,
)
CAP_OFF_BY_ONE = Mistake(
    "cap-off-by-one",
    "Your loop's limit is one off",
    "A run that does not stop early makes exactly as many updates as it is allowed.",
    "Count by hand how often your loop runs when the limit is 1.",
    LESSON,
)
RETURNS_IN_LOOP = Mistake(
    "returns-in-loop",
    "You return after the first update",
    "The loop never gets a second turn.",
    "Look at how far your return, or a break, is indented, and for a test that is always true.",
    "gradient-descent#the-update",
)


@dataclass(frozen=True)
class View:
    """What a loop can see before each update. `rows` has one row more than `gradients`: where the last update leads."""

    problem: Problem
    rows: Array
    gradients: Array

    @cached_property
    def moves(self) -> Array:
        return self.rows[1:] - self.rows[:-1]

    @cached_property
    def losses(self) -> Array:
        return self.problem.losses(self.rows)

    @cached_property
    def gains(self) -> Array:
        return self.losses[:-1] - self.losses[1:]


@dataclass(frozen=True)
class Test:
    """Ends the run at the first row whose measure is below tol."""

    what: str
    measure: Callable[[View], Array]
    # For each number of updates that may still follow that row, what is wrong with stopping so.
    lags: dict[int, tuple[Mistake, ...]]

    def steps(self, view: View, lag: int) -> float:
        below = np.flatnonzero(self.measure(view) < view.problem.tol)
        return int(below[0]) + lag if len(below) else math.inf


@dataclass(frozen=True)
class Cap:
    mistakes: tuple[Mistake, ...]
    limit: Callable[[int], float]


CAPS = (
    Cap((), lambda max_steps: max_steps),
    Cap((RETURNS_IN_LOOP,), lambda max_steps: 1),
    Cap((NO_ITERATION_CAP,), lambda max_steps: math.inf),
    Cap((CAP_OFF_BY_ONE,), lambda max_steps: max_steps + 1),
    Cap((CAP_OFF_BY_ONE,), lambda max_steps: max_steps - 1),
)


@dataclass(frozen=True)
class Stopping:
    """An exercise's stopping rule is its first test, at that test's first lag, with its first cap."""

    tests: tuple[Test, ...]
    caps: tuple[Cap, ...] = CAPS

    @property
    def lag(self) -> int:
        return next(iter(self.tests[0].lags))


def on_gradient(what: str, norm: Callable[[Array], Array], *mistakes: Mistake) -> Test:
    return Test(what, lambda view: norm(view.gradients), {0: mistakes, 1: (*mistakes, CHECKS_AFTER_UPDATE)})


def on_update(what: str, measure: Callable[[View], Array], mistake: Mistake) -> Test:
    """Such a test can stand before the update is kept, after it, or in the loop's next turn."""
    return Test(what, measure, dict.fromkeys((1, 0, 2), (mistake,)))


def with_fixed_tolerance(test: Test, tol: float) -> Test:
    lags = {lag: (FIXED_TOLERANCE, *mistakes) for lag, mistakes in test.lags.items()}
    return Test(f"{test.what}, compared with {tol:g},", lambda view: test.measure(view) * view.problem.tol / tol, lags)


def never(*mistakes: Mistake) -> Test:
    return Test("", lambda view: np.full(len(view.gradients), np.inf), {0: mistakes})


def _untested_start(view: View) -> Array:
    return np.concatenate([[np.inf], lengths(view.gradients[1:])])


def _unaveraged(view: View) -> Array:
    return lengths(view.gradients) * len(view.problem.y)


def _beyond_allclose(view: View) -> Array:
    return abs(view.moves) - 1e-5 * abs(view.rows[1:])


GRADIENT_LENGTH = on_gradient("the gradient's length", lengths)
STEP_TESTS = (
    on_update("the step's length", lambda view: lengths(view.moves), STOP_ON_STEP),
    on_update("the step's largest coordinate", lambda view: abs(view.moves).max(1), STOP_ON_STEP),
    on_update("the step's squared length", lambda view: lengths(view.moves) ** 2, STOP_ON_STEP),
    on_update("the step, as allclose sees it,", lambda view: _beyond_allclose(view).max(1), STOP_ON_STEP),
    on_update("the sum of the step's coordinates", lambda view: abs(view.moves).sum(1), STOP_ON_STEP),
)
LOSS_ITSELF = Test("the loss itself", lambda view: view.losses[:-1], dict.fromkeys((0, 1), (STOP_ON_OTHER,)))
USUAL_TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)

SMALL_GRADIENT = Stopping(
    (
        GRADIENT_LENGTH,
        never(IGNORES_TOLERANCE),
        Test("the gradient's length, from the first update on,", _untested_start, {0: (CHECKS_AFTER_UPDATE,)}),
        on_gradient("the gradient's largest coordinate", lambda g: abs(g).max(1), STOP_WRONG_NORM),
        on_gradient("the sum of the coordinates' sizes", lambda g: abs(g).sum(1), STOP_WRONG_NORM),
        on_gradient("the gradient's squared length", lambda g: lengths(g) ** 2, STOP_WRONG_NORM),
        on_gradient("the gradient's smallest coordinate", lambda g: abs(g).min(1), STOP_WRONG_NORM),
        on_gradient("the gradient's first coordinate", lambda g: abs(g[:, 0]), STOP_WRONG_NORM),
        on_gradient("the gradient's second coordinate", lambda g: abs(g[:, 1]), STOP_WRONG_NORM),
        on_gradient("the gradient's last coordinate", lambda g: abs(g[:, -1]), STOP_WRONG_NORM),
        on_gradient("the coordinates' mean size", lambda g: abs(g).mean(1), STOP_WRONG_NORM),
        on_gradient("the coordinates' root mean square", lambda g: np.sqrt((g * g).mean(1)), STOP_WRONG_NORM),
        Test("the gradient before it is averaged", _unaveraged, {0: (STOP_ON_OTHER,)}),
        on_gradient("the largest coordinate, sign and all,", lambda g: g.max(1), STOP_ON_OTHER),
        on_gradient("the size of the coordinates' sum", lambda g: abs(g.sum(1)), STOP_ON_OTHER),
        on_gradient("the length without the intercept", lambda g: lengths(g[:, :-1]), STOP_ON_OTHER),
        on_gradient("half the gradient's length", lambda g: lengths(g) / 2, STOP_ON_OTHER),
        on_gradient("twice the gradient's length", lambda g: lengths(g) * 2, STOP_ON_OTHER),
        Test("the gradient before it is averaged", lambda view: _unaveraged(view) / 2, {0: (STOP_ON_OTHER,)}),
        *STEP_TESTS,
        on_update("the change in the loss", lambda view: abs(view.gains), STOP_ON_LOSS),
        on_update("the fall in the loss", lambda view: view.gains, STOP_ON_LOSS),
        on_update("the change in half the loss", lambda view: abs(view.gains) / 2, STOP_ON_LOSS),
        on_update("the change in the summed loss", lambda view: abs(view.gains) * len(view.problem.y), STOP_ON_LOSS),
        on_update("the relative change in the loss", lambda view: abs(view.gains) / view.losses[:-1], STOP_ON_LOSS),
        on_update("the relative fall in the loss", lambda view: view.gains / view.losses[:-1], STOP_ON_LOSS),
        LOSS_ITSELF,
        *(with_fixed_tolerance(GRADIENT_LENGTH, tol) for tol in USUAL_TOLERANCES),
    )
)
