"""Descent on shuffled batches: the reference, and the check that accepts any honest shuffle."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from graders.descent.gradients import RIGHT_SLOPE, Slope
from graders.descent.problem import Problem, sizes
from graders.descent.task import EXACT
from graders.grader import Array, Case

# The rows of X that one step uses, in order. An example drawn twice appears twice.
Batch = tuple[int, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Epochs(Problem):
    batch_size: int
    epochs: int
    seed: int
    decay: float = 0.0

    def rates(self, steps: int) -> Array:
        """Each update's rate, as a column."""
        return self.eta / (1 + self.decay * np.arange(steps)[:, None])

    @cached_property
    def splits(self) -> list[list[int]]:
        """The sizes that an epoch's batches may have: slices first, then the even splits."""
        m, size = len(self.y), self.batch_size
        slices = [min(size, m - first) for first in range(0, m, size)]
        return [slices, *([(m + k) // count for k in reversed(range(count))] for count in (len(slices), m // size))]

    def cut(self, order: Sequence[int]) -> list[Batch]:
        return [tuple(order[first : first + self.batch_size]) for first in range(0, len(order), self.batch_size)]

    def shuffled(self) -> list[Batch]:
        rng = np.random.default_rng(self.seed)
        return [batch for _ in range(self.epochs) for batch in self.cut(rng.permutation(len(self.y)).tolist())]

    def descend(self, batches: Sequence[Batch]) -> Array:
        path = [self.start]
        for rate, batch in zip(self.rates(len(batches)), batches, strict=True):
            X, y = self.X[list(batch)], self.y[list(batch)]
            path.append(path[-1] - rate * 2 / len(y) * (X @ path[-1] - y) @ X)
        return np.array(path)

    def completed(self, begun: Sequence[Batch]) -> list[Batch]:
        """An honest run that begins with these batches."""
        m, seen = len(self.y), [example for batch in begun for example in batch]
        done, within = divmod(len(seen), m)
        rest = self.cut([example for example in range(m) if example not in seen[-within:]]) if within else []
        return [*begun, *rest, *self.shuffled()[(done + bool(within)) * len(self.splits[0]) :]]


@dataclass(frozen=True)
class EpochsCase(Case):
    problem: Epochs

    @cached_property
    def path(self) -> Array:
        """One of the right paths."""
        return self.problem.descend(self.problem.shuffled())


def all_batches(problem: Epochs) -> tuple[list[Batch], Array]:
    """Each batch of an allowed size, and its examples' weights in a mean."""
    return _batches_of(len(problem.y), frozenset(size for split in problem.splits for size in split))


@cache
def _batches_of(m: int, batch_sizes: frozenset[int]) -> tuple[list[Batch], Array]:
    batches = [batch for size in sorted(batch_sizes) for batch in combinations(range(m), size)]
    return batches, np.array([np.bincount(batch, minlength=m) / len(batch) for batch in batches])


def nearest_batches(
    problem: Epochs, rows: Array, slope: Slope = RIGHT_SLOPE, gain: float = 1.0
) -> tuple[list[Batch], Array]:
    """For each step, the batch whose update lands nearest to it, and by how far it misses."""
    batches, weights = all_batches(problem)
    moves = weights @ (gain * problem.rates(len(rows) - 1)[..., None] * slope.of_each_example(problem, rows[:-1]))
    misses = moves + (rows[1:] - rows[:-1])[:, None]
    squares = np.einsum("tbn,tbn->tb", misses, misses)
    return [batches[best] for best in squares.argmin(axis=1).tolist()], np.sqrt(squares.min(axis=1))


@dataclass(frozen=True)
class Audit:
    """The batches of a path up to its first wrong row, and what is wrong with that row."""

    batches: list[Batch]
    wrong_row: int | None = None
    fault: str = ""
    # The batch that comes nearest to giving the wrong row.
    nearest: Batch = ()


def audit(problem: Epochs, path: Array) -> Audit:
    if not len(path) or not (abs(path[0] - problem.start) <= EXACT * sizes(problem.start[None])).all():
        return Audit([], 0, "start")
    most = problem.epochs * len(problem.splits[0])
    rows = path[: most + 1]
    batches, misses = nearest_batches(problem, rows)
    right = (misses <= EXACT * sizes(rows)[1:, 0]).tolist()
    m, epochs = len(problem.y), 0
    seen: set[int] = set()
    left = [list(split) for split in problem.splits]
    for step, batch in enumerate(batches):
        left = [split for split in left if len(batch) in split]
        fault = "step" if not right[step] else "length" if epochs == problem.epochs else ""
        if fault := fault or ("repeat" if seen.intersection(batch) else "" if left else "size"):
            return Audit(batches[:step], step + 1, fault, batch)
        seen.update(batch)
        for split in left:
            split.remove(len(batch))
        if len(seen) == m:
            epochs, seen, left = epochs + 1, set(), [list(split) for split in problem.splits]
    if epochs < problem.epochs or len(path) > len(rows):
        return Audit(batches, len(rows), "length")
    return Audit(batches)


def by_epoch(batches: Sequence[Batch], epochs: int) -> Iterator[Sequence[Batch]]:
    each = len(batches) // epochs
    return (batches[epoch * each : (epoch + 1) * each] for epoch in range(epochs))


def never_reshuffles(runs: Iterable[tuple[Epochs, Sequence[Batch]]]) -> bool:
    """Whether every epoch repeats its run's first, in so many epochs that chance does that less than once in 10⁹."""
    chance = 1.0
    for problem, batches in runs:
        first, *later = by_epoch(batches, problem.epochs)
        if any(epoch != first for epoch in later):
            return False
        orders = math.factorial(sum(map(len, first))) / math.prod(math.factorial(len(batch)) for batch in first)
        chance /= orders ** len(later)
    return chance < 1e-9
