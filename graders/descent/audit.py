"""The check of a path on shuffled batches, which accepts any honest order of the examples."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from graders.descent.model import Descent, allowed_batches, allowed_splits, as_counts, cut, plain, run
from graders.descent.results import row_sizes
from graders.grader import Array


class Audit(NamedTuple):
    # The batch that comes nearest to giving each step.
    batches: Array
    wrong_row: int | None = None
    # "step": no batch gives it. "repeat": its epoch has used one of its examples. "size": no split has its size.
    fault: Literal["start", "step", "repeat", "size", "length"] | None = None


def audit(descent: Descent, path: Array, precision: float) -> Audit:
    m, rows = len(descent.y), path[: descent.epochs * len(descent.splits[0]) + 2]
    slack = precision * row_sizes(rows)[:, 0]
    if not len(path) or not abs(path[0] - descent.theta0).max() <= slack[0]:
        return Audit(as_counts([], m), 0, "start")
    batches, misses = nearest_batches(descent, rows)
    # Each batch, and the examples that its epoch has used so far, is a number with a bit for each example.
    steps = zip((batches @ 2 ** np.arange(m)).tolist(), (misses <= slack[1:]).tolist(), strict=True)
    epochs, used, sizes = 0, 0, []
    for row, (batch, lands) in enumerate(steps, start=1):
        sizes.append(batch.bit_count())
        if not lands or epochs == descent.epochs:
            return Audit(batches, row, "length" if lands else "step")
        if used & batch or not _may_begin(tuple(sizes), m, descent.batch_size):
            return Audit(batches, row, "repeat" if used & batch else "size")
        used |= batch
        if used.bit_count() == m:
            epochs, used, sizes = epochs + 1, 0, []
    return Audit(batches, len(rows), "length") if epochs < descent.epochs else Audit(batches)


@lru_cache(maxsize=4096)
def _may_begin(sizes: tuple[int, ...], m: int, batch_size: int) -> bool:
    return any(Counter(sizes) <= Counter(split) for split in allowed_splits(m, batch_size))


def nearest_batches(descent: Descent, rows: Array) -> tuple[Array, Array]:
    """Returns the allowed batch whose update lands nearest to each step, and by how far it misses."""
    options, rates = allowed_batches(len(descent.y), descent.batch_size), descent.rates(len(rows) - 1)
    directions = options @ descent.example_gradients(rows[:-1])
    used = (rows[:-1] - rows[1:]) / rates
    if descent.optimizer is not plain:  # Its state depends on the batches so far, so each step waits for the last.
        optimizer = descent.bind(descent.optimizer)
        state: list[Array] = []
        for step, gradients in enumerate(directions):
            outcomes = [optimizer(gradient, *state) for gradient in gradients.copy()]
            directions[step] = [direction for direction, *_ in outcomes]
            _, *state = outcomes[((directions[step] - used[step]) ** 2).sum(axis=1).argmin()]
    misses = directions - used[:, None]
    squares = np.einsum("tbn,tbn->tb", misses, misses)
    return (options[squares.argmin(axis=1)] > 0).astype(int), abs(np.ravel(rates)) * np.sqrt(squares.min(axis=1))


def honest_path(descent: Descent, found: Audit) -> Array:
    """Returns a right path that stays with the student's for as long as theirs is right."""
    m, right_steps = len(descent.y), max((found.wrong_row or 0) - 1, 0)
    # A first step that is merely off is shown beside the batch that it comes nearest to.
    nearly = found.wrong_row == 1 and found.batches[:1].sum() == descent.batch_size
    begun = found.batches[: right_steps + nearly]
    done, within = divmod(int(begun.sum()), m)
    rest = cut(np.flatnonzero(begun.sum(axis=0) == done), descent.batch_size) if within else []
    later = descent.but(epochs=descent.epochs - done - bool(within)).dealt().batches
    return run(descent.but(batches=np.vstack([begun, as_counts(rest, m), np.asarray(later)])))


def repeats_first_epoch(runs: Iterable[Descent], in_order: bool = True) -> bool:
    """Returns whether every epoch has its run's first batches, so often that chance does that less than once in 10⁹."""
    chance = 1.0
    for descent in runs:
        first, *later = (epoch if in_order else sorted(epoch) for epoch in epochs_of(descent).tolist())
        if any(epoch != first for epoch in later):
            return False
        sizes = [sum(batch) for batch in first]
        alike = sizes if in_order else [*sizes, *Counter(sizes).values()]
        chance *= (math.prod(map(math.factorial, alike)) / math.factorial(sum(sizes))) ** len(later)
    return chance < 1e-9


def epochs_of(descent: Descent) -> Array:
    """Returns the batches of a descent that has as many in each epoch, by epoch, step and example."""
    return np.reshape(np.asarray(descent.batches), (descent.epochs, -1, len(descent.y)))
