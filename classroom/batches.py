"""Splitting a long list of ids, since SQLite limits how many values one statement may hold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

BATCH = 10_000


def in_batches(ids: Sequence[int], size: int = BATCH) -> Iterator[Sequence[int]]:
    return (ids[first : first + size] for first in range(0, len(ids), size))


def update_each(rows: QuerySet, fields: Sequence[str], values_by_id: Mapping[int, tuple[Any, ...]]) -> None:
    """Gives each row its values. Where many get the same, this is far quicker than `bulk_update`."""
    ids_by_values = defaultdict(list)
    for pk, values in values_by_id.items():
        ids_by_values[values].append(pk)
    for values, ids in ids_by_values.items():
        for batch in in_batches(ids):
            rows.filter(pk__in=batch).update(**dict(zip(fields, values, strict=True)))
