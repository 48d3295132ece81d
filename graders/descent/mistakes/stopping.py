"""Wrong ways to end a run: another measure, another moment, another tolerance, or another cap."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from graders.descent.mistakes.record import MISSING_LAST_ROW
from graders.descent.model import SMALL_GRADIENT, Progress, StoppingRule, lengths
from graders.grader import Array, Mistake

_mistake = partial(Mistake, lesson="gradient-descent#stopping", part="stop")

CHECKS_AFTER_UPDATE = _mistake(
    "checks-after-update",
    "You make one more update after it is time to stop",
    "Once the test for stopping holds, no further update may follow.",
    "Look at the order of the test and the update in your loop. Which θ does the test describe?",
)
STOP_ON_LOSS = _mistake(
    "stop-on-loss",
    "You stop when the loss barely changes",
    "This task stops on a small gradient. With a small rate, the loss changes little even far from the minimum.",
    "Read again what the task compares with tol.",
)
STOP_ON_STEP = _mistake(
    "stop-on-step",
    "You stop when the step is short",
    "A step's length depends on the rate, so with a small rate you stop far from the minimum.",
    "Read again what the task compares with tol. Should the rate play a part in it?",
)
STOP_WRONG_NORM = _mistake(
    "stop-wrong-norm",
    "You measure the gradient with another norm",
    "The task stops on the gradient's Euclidean length. Any other measure of its size stops at another step.",
    "How long is the vector (3, −4)? What does your test make of it?",
)
STOP_ON_OTHER = _mistake(
    "stop-on-other",
    "You compare something else with tol",
    "Your steps end where another quantity than the task's falls below tol.",
    "Read again what the task compares with tol, and print that quantity at each step.",
)
DROPS_LAST_UPDATE = _mistake(
    "drops-last-update",
    "You throw away the update that ends the run",
    "The first update that gains too little is still made, recorded and counted.",
    "Look at the order of the test and the update in your loop.",
)
IGNORES_TOLERANCE = _mistake(
    "ignores-tolerance",
    "You never stop early",
    "Your loop runs until max_steps, even when there is nothing left to gain.",
    "Where does your code use tol, and can that test end the loop over the steps?",
)
FIXED_TOLERANCE = _mistake(
    "fixed-tolerance",
    "You stop at a tolerance of your own",
    "The caller chooses how close is close enough, and says so with tol.",
    "Follow tol from the function's arguments to your test.",
)
NO_ITERATION_CAP = _mistake(
    "no-iteration-cap",
    "You do not stop at max_steps",
    "A run that crawls or diverges may never meet the tolerance. The cap is what makes sure that it ends.",
    "Can max_steps end your loop by itself, and does the count that you compare with it grow?",
)
CAP_OFF_BY_ONE = _mistake(
    "cap-off-by-one",
    "Your loop's limit is one off",
    "A run that does not stop early makes exactly as many updates as it is allowed.",
    "Count by hand how often your loop runs when the limit is 1.",
)
RETURNS_IN_LOOP = _mistake(
    "returns-in-loop",
    "You never make more than one update",
    "Either the loop gets no second turn, or the update is not inside it.",
    "Look at how far your update, your return and any break are indented, and for a test that is always true.",
    lesson="gradient-descent#the-update",
)
WRONG_MEASURES = {STOP_ON_LOSS, STOP_ON_STEP, STOP_WRONG_NORM, STOP_ON_OTHER}


@dataclass(frozen=True, eq=False)
class StopVariant:
    """A test for stopping."""

    rule: StoppingRule
    # For each number of updates that may follow the row where the test holds, what is wrong with stopping so.
    lags: dict[int, tuple[Mistake, ...]]
    # The tolerance, if it is not the one given.
    tol: float | None = None
    # False for a test of the rows or losses, which is the same whichever gradient the code has at hand.
    reads_gradient: bool = True


@dataclass(frozen=True)
class CapVariant:
    mistakes: tuple[Mistake, ...]
    # Returns the most updates that the loop makes, from `max_steps`.
    limit: Callable[[int], float]


NO_CAP = CapVariant((NO_ITERATION_CAP,), lambda max_steps: math.inf)
USUAL_TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)

Measure = tuple[Mistake, str, Callable[[Progress], Array]]
ON_THE_GRADIENT: tuple[Measure, ...] = (
    (STOP_WRONG_NORM, "the gradient's largest coordinate", lambda p: abs(p.gradients).max(1)),
    (STOP_WRONG_NORM, "the sum of the coordinates' sizes", lambda p: abs(p.gradients).sum(1)),
    (STOP_WRONG_NORM, "the gradient's squared length", lambda p: lengths(p.gradients) ** 2),
    (STOP_WRONG_NORM, "the gradient's smallest coordinate", lambda p: abs(p.gradients).min(1)),
    (STOP_WRONG_NORM, "the gradient's first coordinate", lambda p: abs(p.gradients[:, 0])),
    (STOP_WRONG_NORM, "the gradient's second coordinate", lambda p: abs(p.gradients[:, :2][:, -1])),
    (STOP_WRONG_NORM, "the gradient's last coordinate", lambda p: abs(p.gradients[:, -1])),
    (STOP_WRONG_NORM, "the coordinates' mean size", lambda p: abs(p.gradients).mean(1)),
    (STOP_WRONG_NORM, "the coordinates' root mean square", lambda p: np.sqrt((p.gradients**2).mean(1))),
    (STOP_ON_OTHER, "the gradient before it is averaged", lambda p: lengths(p.gradients) * len(p.problem.y)),
    (STOP_ON_OTHER, "the gradient before it is averaged", lambda p: lengths(p.gradients) * len(p.problem.y) / 2),
    (STOP_ON_OTHER, "the largest coordinate, sign and all,", lambda p: p.gradients.max(1)),
    (STOP_ON_OTHER, "the size of the coordinates' sum", lambda p: abs(p.gradients.sum(1))),
    (STOP_ON_OTHER, "the length without the intercept", lambda p: lengths(p.gradients[:, :-1])),
    (STOP_ON_OTHER, "half the gradient's length", lambda p: lengths(p.gradients) / 2),
    (STOP_ON_OTHER, "twice the gradient's length", lambda p: lengths(p.gradients) * 2),
)
ON_THE_UPDATE: tuple[Measure, ...] = (
    (STOP_ON_STEP, "the step's length", lambda p: lengths(p.moves)),
    (STOP_ON_STEP, "the step's largest coordinate", lambda p: abs(p.moves).max(1)),
    (STOP_ON_STEP, "the step's squared length", lambda p: lengths(p.moves) ** 2),
    (STOP_ON_STEP, "the step, as allclose sees it,", lambda p: (abs(p.moves) - 1e-5 * abs(p.rows[1:])).max(1)),
    (STOP_ON_STEP, "the sum of the step's coordinates", lambda p: abs(p.moves).sum(1)),
    (STOP_ON_STEP, "the step as a share of θ", lambda p: lengths(p.moves) / lengths(p.rows[:-1])),
    (STOP_ON_LOSS, "the change in the loss itself", lambda p: abs(p.falls)),
    (STOP_ON_LOSS, "the fall in the loss itself", lambda p: p.falls),
    (STOP_ON_LOSS, "the change in half the loss", lambda p: abs(p.falls) / 2),
    (STOP_ON_LOSS, "the change in the summed loss", lambda p: abs(p.falls) * len(p.problem.y)),
    (STOP_ON_LOSS, "the change as a share of the loss before", lambda p: abs(p.falls) / p.losses[:-1]),
    (STOP_ON_LOSS, "the fall as a share of the loss before", lambda p: p.falls / p.losses[:-1]),
    (STOP_ON_LOSS, "the fall as a share of the loss after it", lambda p: p.falls / p.losses[1:]),
    (STOP_ON_LOSS, "the fall as a share of the first loss", lambda p: p.falls / p.losses[0]),
    (STOP_ON_OTHER, "the whole fall since the start", lambda p: 1 - p.losses[1:] / p.losses[0]),
    (STOP_ON_OTHER, "the loss", lambda p: p.losses[:-1]),
    (STOP_ON_OTHER, "the length of what the rate multiplies", lambda p: lengths(p.moves) / p.eta),
)


def cap_variants(has_tol: bool, returns_steps: bool) -> Iterator[CapVariant]:
    """Yields the right cap, and then its rivals."""
    yield CapVariant((), lambda max_steps: max_steps)
    yield CapVariant((RETURNS_IN_LOOP,), lambda max_steps: 1)
    yield from [NO_CAP] if has_tol else []
    yield CapVariant((CAP_OFF_BY_ONE,), lambda max_steps: max_steps + 1)
    # With no count to go by, one update too few looks just like one row too few.
    yield CapVariant((CAP_OFF_BY_ONE if returns_steps else MISSING_LAST_ROW,), lambda max_steps: max_steps - 1)


def stop_variants(right: StoppingRule, sample: Progress) -> Iterator[StopVariant]:
    """Yields the right test, and then its rivals. `sample` is the progress of a right run."""
    lags: dict[int, tuple[Mistake, ...]] = {right.lag: (), right.lag + 1: (CHECKS_AFTER_UPDATE,)}
    if right.lag:
        lags[right.lag - 1] = (DROPS_LAST_UPDATE,)
    yield StopVariant(right, lags)
    yield StopVariant(right, {0: (IGNORES_TOLERANCE,)}, tol=-math.inf)
    late = StoppingRule(f"{right.what}, from the second step on,", lambda p: np.append(np.inf, right.measure(p)[1:]))
    yield StopVariant(late, {right.lag: (STOP_ON_OTHER if right.lag else CHECKS_AFTER_UPDATE,)})

    on_gradient = right is SMALL_GRADIENT
    for mistake, what, measure in ON_THE_GRADIENT if on_gradient else ():
        yield StopVariant(StoppingRule(what, measure), {lag: (mistake, *lags[lag]) for lag in lags})
    for mistake, what, measure in (*ON_THE_UPDATE, (STOP_ON_OTHER, SMALL_GRADIENT.what, SMALL_GRADIENT.measure)):
        if np.allclose(measure(sample), right.measure(sample), rtol=1e-9, atol=0):
            yield StopVariant(StoppingRule(right.what, measure), lags)  # It is another way to write the right test.
        else:
            # Such a test can stand before the update is kept, after it, or in the loop's next turn.
            named = STOP_ON_OTHER if mistake is STOP_ON_LOSS and not on_gradient else mistake
            rule = StoppingRule(what, measure)
            yield StopVariant(rule, dict.fromkeys((1, 0, 2), (named,)), reads_gradient=rule == SMALL_GRADIENT)
    for tol in USUAL_TOLERANCES:
        yield StopVariant(right, {lag: (FIXED_TOLERANCE, *lags[lag]) for lag in lags}, tol)
