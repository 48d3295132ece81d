"""A run's batches are an array with a row for each step, which counts how often that step uses each example."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from graders.grader import Array


def as_counts(batches: Sequence[Sequence[int] | Array], m: int) -> Array:
    return np.array([np.bincount(batch, minlength=m) for batch in batches], int).reshape(-1, m)


def cut(order: Array, batch_size: int) -> list[Array]:
    return [order[first : first + batch_size] for first in range(0, len(order), batch_size)]


def shuffle_and_cut(rng: np.random.Generator, m: int, batch_size: int) -> list[Array]:
    """Returns the examples of each batch of one epoch."""
    return cut(rng.permutation(m), batch_size)


@cache
def allowed_splits(m: int, batch_size: int) -> list[list[int]]:
    """Returns the sizes that an epoch's batches may have: slices first, then the two even splits."""
    slices = [min(batch_size, m - first) for first in range(0, m, batch_size)]
    even = [[(m + k) // count for k in reversed(range(count))] for count in (len(slices), m // batch_size)]
    return [slices, *even]


@cache
def allowed_batches(m: int, batch_size: int) -> Array:
    """Returns every batch that an honest step can use, as each example's share in its mean."""
    sizes = sorted({size for split in allowed_splits(m, batch_size) for size in split})
    counts = as_counts([batch for size in sizes for batch in combinations(range(m), size)], m)
    return counts / counts.sum(axis=1, keepdims=True)
