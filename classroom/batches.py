"""Splitting a long list of ids, since SQLite limits how many values one statement may hold."""

from collections.abc import Iterator, Sequence

BATCH = 10_000


def in_batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[first : first + BATCH] for first in range(0, len(ids), BATCH))
