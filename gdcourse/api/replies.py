"""What every route's answers have in common: pages and refusals."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from pydantic import BaseModel, Field

T = TypeVar("T")


class Refusal(BaseModel):
    detail: str = Field(description="What was wrong, and what to do.")


def or_refusal(reply: Any, status: int = 200, also: Sequence[int] = ()) -> dict[int, Any]:
    return {status: reply} | dict.fromkeys(sorted([400, 401, 403, 404, 422, 503, *also]), Refusal)


class Page(BaseModel, Generic[T]):
    items: list[T]
    count: int = Field(description="How many there are on all pages together.")


class Paging(BaseModel):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)

    def cut(self, rows: QuerySet | list) -> tuple[list, int]:
        """This page's rows, and how many there are in all."""
        return list(rows[self.offset : self.offset + self.limit]), len(rows) if isinstance(rows, list) else rows.count()

    def page(self, rows: QuerySet, describe: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        shown, count = self.cut(rows)
        return {"items": [describe(row) for row in shown], "count": count}


def picked(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
