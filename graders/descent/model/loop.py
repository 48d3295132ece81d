"""The one loop. It makes the reference paths, and the paths of simulated mistakes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graders.descent.model.descent import Descent
from graders.descent.model.optimizers import plain
from graders.descent.model.stopping import Progress, StoppingRule
from graders.grader import Array


def walk(descent: Descent, steps: int, stop: StoppingRule | None = None) -> Progress:
    """Makes `steps` updates. With `stop`, it leaves off at some time after that rule has ended the run."""
    optimizer, timing, gradient_at = descent.bind(descent.optimizer), descent.timing, descent.gradient_function()
    rates = np.ravel(descent.rates(steps)).tolist() if descent.schedule else [descent.eta] * steps
    path, gradients, state, passes = [descent.theta0], list[Array](), list[Any](), descent.passes

    def so_far() -> Progress:
        return Progress(descent, np.array(path), np.array(gradients).reshape(-1, len(path[0])), descent.eta)

    for t, rate in enumerate(rates):
        # Testing many rows at once is far quicker than testing after each update.
        if stop and t > 8 and t.bit_count() == 1 and stop.steps(so_far(), descent.tol) <= t:
            break
        theta = following = path[t]
        for _ in passes:
            gradient = descent.gradients_along(np.array([*path, following]))[-1] if timing else gradient_at(theta, t)
            direction, *next_state = optimizer(gradient, *state)
            following = descent.keep(theta - rate * direction)
        path.append(following)
        gradients.append(gradient)
        state = next_state
    return so_far()


def run(descent: Descent) -> Array:
    """Returns the whole path, up to where the descent stops."""
    descent = descent.dealt()
    if descent.batches is not None:
        return walk(descent, len(descent.batches)).rows
    progress = walk(descent, descent.max_steps, descent.stop)
    return progress.rows[: descent.stop.steps(progress, descent.tol) + 1] if descent.stop else progress.rows


def replay(descent: Descent, path: Array) -> Array:
    """Returns the move that `descent` would make from each row of `path`, all at once, so errors do not add up."""
    directions = descent.gradients_along(path)
    if descent.optimizer is not plain:
        optimizer, state, gradients = descent.bind(descent.optimizer), list[Any](), directions
        directions = np.empty_like(gradients)
        for step, gradient in enumerate(gradients):
            directions[step], *state = optimizer(gradient, *state)
    return -descent.rates(len(path) - 1) * directions


def with_next_row(descent: Descent, path: Array) -> Array:
    """Returns `path` with the row that one more update leads to."""
    longer = np.concatenate([path, path[-1:]])
    for _ in descent.passes:
        longer[-1] = path[-1] + replay(descent, longer)[-1]
    return longer


def record_of(names: Sequence[str], descent: Descent, rows: Array, **wrong: Any) -> Any:
    """Returns what a function with results of these names gives back. `wrong` replaces some of them."""
    theta = descent.parameters(rows[-1])
    results = {"theta": theta, "w": theta[:-1], "b": theta[-1], "path": rows, "steps": len(rows) - 1} | wrong
    return [results[name] for name in names] if len(names) > 1 else results[names[0]]
