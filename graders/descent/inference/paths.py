"""The points that a descent really visited, once what it recorded wrongly at either end has been put right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from graders.descent.cases import DescentCase
from graders.descent.mistakes.record import PATH_STARTS, PathStart
from graders.descent.model import Descent, with_next_row
from graders.descent.results import Result, row_sizes
from graders.grader import Array
from graders.precision import Rounding, rounding_of
from graders.returns import close

# Past this size, products overflow.
HUGE = 1e100
_curvature = lru_cache(maxsize=64)(Descent.curvature)


@dataclass
class ReconstructedPath:
    result: Result
    rows: Array
    start: PathStart
    # How the student's numbers were rounded, if they were.
    rounding: Rounding | None
    # The descent that the student's code makes, as far as that is known.
    descent: Descent
    # Whether `descent` gives every step, and so the next one too.
    predictable: bool = False
    # Whether the last row is one that the recorded path lacks.
    extended: bool = False

    @property
    def case(self) -> DescentCase:
        return self.result.case

    @property
    def recorded(self) -> Array:
        return np.asarray(self.result.path)

    @property
    def updates(self) -> int:
        return len(self.rows) - 1

    @cached_property
    def moves(self) -> Array:
        return self.rows[1:] - self.rows[:-1]

    @cached_property
    def with_next(self) -> Array:
        """Returns the rows and then where one more update would lead, which is NaN if that is unknown."""
        rows = self.rows
        return with_next_row(self.descent, rows) if self.predictable else np.concatenate([rows, rows[-1:] * np.nan])

    @property
    def next_row(self) -> Array:
        return self.with_next[-1]

    def slack(self, size: Array | float) -> Array:
        """Returns by how much a row of this size may miss the rule that it follows."""
        given = self.case.descent
        slack = self.case.task.precision * size + (1e-14 * abs(given.y.item(0)) + 1e-300)
        if not self.rounding:
            return slack
        # A step passes on the error in the row before it, magnified by up to η L.
        return slack + self.rounding.relative * size + self.rounding.absolute * (2 + given.eta * _curvature(given))

    @cached_property
    def sizes(self) -> Array:
        return row_sizes(self.rows, floor=0)

    @cached_property
    def step_slack(self) -> Array:
        return self.slack(self.sizes[1:])

    def slack_at(self, point: Array) -> Array:
        return self.slack(max(abs(point).max(), abs(self.rows[0]).max()))

    def returns(self, point: Array) -> bool:
        """Returns whether the returned parameters are those of `point`. After an overflow nothing can be told."""
        parameters = self.result.parameters
        if not abs(point).max() < HUGE:
            return parameters is not None and not abs(parameters).max() < HUGE / 1e10
        slack = self.descent.parameter_slack(self.slack_at(point)) + (self.rounding.absolute if self.rounding else 0)
        return close(parameters, self.descent.parameters(point), slack)

    @cached_property
    def ends_as_returned(self) -> bool:
        returned, end = self.result.parameters, self.rows[-1]
        is_last_row = returned is None or (self.descent.A is None and returned.tolist() == end.tolist())
        return self.extended or is_last_row or self.returns(end)

    def with_row(self, row: Array) -> "ReconstructedPath":
        return replace(self, rows=np.concatenate([self.rows, row[None]]), extended=True)

    def below(self, bound: float) -> "ReconstructedPath":
        """Returns the first rows, up to where they outgrow `bound`, or go well past the end of the right run."""
        most = 400 if self.descent.batch_size else min(400, len(self.case.plan.path) + 8)
        if len(self.rows) <= most and self.sizes.item(-1) < bound:
            return self
        return replace(self, rows=self.rows[: np.count_nonzero(row_sizes(self.rows[:most]) < bound)])


def reconstructions(results: Sequence[Result]) -> Iterator[list[ReconstructedPath]]:
    """Yields the paths for each way in which they may all have begun. The first result is the most telling one."""
    if not results:
        return
    rounding, from_zeros = _rounding(results[0]), not results[0].case.descent.theta0.any()
    has_first_row = False
    for start in PATH_STARTS:
        # A path that begins at the given start, or at zeros, has not lost its first row.
        is_ruled_out = has_first_row and (start.first_row == "missing" or start.origin == "elsewhere")
        if is_ruled_out or (from_zeros and start.origin == "zeros") or not reconstruct(results[:1], start, rounding):
            continue
        has_first_row |= start.first_row == "right"
        if len(paths := reconstruct(results, start, rounding)) == len(results):
            yield paths


def reconstruct(results: Sequence[Result], start: PathStart, rounding: Rounding | None) -> list[ReconstructedPath]:
    """Returns the paths of those results that begin in this way."""
    every = [(result, _visited(result, start, rounding)) for result in results if result.path is not None]
    return [ReconstructedPath(r, rows, start, rounding, r.case.descent) for r, rows in every if rows is not None]


def _visited(result: Result, start: PathStart, rounding: Rounding | None) -> Array | None:
    """Returns the points that the descent visited, or None if its path does not begin in this way."""
    path, given = np.asarray(result.path), result.case.descent.theta0
    if start.origin == "elsewhere":
        return path if len(path) and result.steps in (None, len(path) - 1) else None
    origin = given if start.origin == "given" else 0 * given
    if not len(path):
        return origin[None]
    # A wrong first row shows the other of these two points.
    shown = given - origin if start.first_row == "wrong" else origin
    size = max(map(abs, given.tolist()))
    slack = max(result.case.task.precision, rounding.relative) * size + rounding.absolute if rounding else 1e-12 * size
    begins_there = path[0].tolist() == shown.tolist() or close(path[0], shown, slack)
    if start.first_row == "missing" and (not begins_there or len(path) == result.steps):
        return np.concatenate([origin[None], path])
    if start.first_row == "wrong":
        path = np.concatenate([origin[None], path[1:]])
    return path if begins_there else None


def _rounding(result: Result) -> Rounding | None:
    """Returns the rounding of the rows, the moves, the gradients, the start or the parameters, if any has one."""
    path, descent = np.asarray(result.path), result.case.descent
    if not result.case.plan.drawn:  # Its first rows have few digits anyway.
        return None
    moves = path[1:4] - path[:-1][:3]
    groups = [path[1:5], moves, moves / descent.eta]
    if close(path[:1], descent.theta0[None], 0.01):  # A start of the student's own may well be a round number.
        groups.append(path[:1])
    return rounding_of(groups if result.parameters is None else [*groups, result.parameters])
