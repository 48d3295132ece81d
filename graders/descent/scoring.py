"""Which criteria each result meets, and which shortcuts earn nothing. No known mistake plays a part in either."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from graders.descent.audit import Audit, audit, honest_path, repeats_first_epoch
from graders.descent.model import Descent, Loss
from graders.descent.results import Result, row_sizes
from graders.grader import Array
from graders.returns import close, hard_coded, shaped

EXACT, TO_THE_LAST_DIGITS = 1e-9, 1e-13


@dataclass(frozen=True)
class Comparison:
    result: Result
    criteria: dict[str, bool]
    wrong_row: int | None = None
    # Only a path on shuffled batches has one.
    audit: Audit | None = None

    @cached_property
    def expected(self) -> Array:
        """Returns the right path that is most like the student's."""
        case, path = self.result.case, self.result.path
        if not self.audit or path is None:
            return case.plan.path
        return honest_path(case.descent, self.audit) if self.audit.fault else path


@lru_cache(maxsize=1)  # The picture and diagnosis ask again for what scoring has just compared.
def compare(*results: Result) -> list[Comparison]:
    if not results:
        return []
    # Rounded numbers would meet the task's precision by luck, in some cases and not in others.
    drawn = next((r.path[1:4] for r in results if r.case.plan.drawn and r.path is not None and len(r.path) > 3), None)
    is_rounded = drawn is not None and drawn.tolist() in (drawn.round(9).tolist(), drawn.astype(np.float32).tolist())
    precision = TO_THE_LAST_DIGITS if is_rounded else results[0].case.task.precision
    if not results[0].case.descent.batch_size:
        return [_compare_with_reference(result, precision) for result in results]
    audits = [None if each.path is None else audit(each.case.descent, each.path, precision) for each in results]
    honest = [
        result.case.descent.but(batches=found.batches)
        for result, found in zip(results, audits, strict=True)
        if found and not found.fault and result.case.plan.telling
    ]
    # Batches of this size or more should have changed from epoch to epoch, and have not.
    stuck = 1 if repeats_first_epoch(honest) else 2 if repeats_first_epoch(honest, in_order=False) else math.inf
    return [_compare_with_any_order(*each, stuck, precision) for each in zip(results, audits, strict=True)]


def _compare_with_reference(result: Result, precision: float) -> Comparison:
    descent, expected = result.case.descent, result.case.plan.path
    slack = precision * row_sizes(expected)
    row = None if result.path is None else _first_wrong_row(result.path, expected, slack)
    criteria = {
        "trajectory": result.path is not None and row is None,
        "parameters": close(result.parameters, descent.parameters(expected[-1]), descent.parameter_slack(slack[-1])),
        "steps": result.steps == len(expected) - 1,
    }
    return Comparison(result, {name: criteria[name] for name in result.case.task.weights}, row)


def _first_wrong_row(path: Array, expected: Array, slack: Array) -> int | None:
    shared = min(len(path), len(expected))
    right = (abs(path[:shared] - expected[:shared]) <= slack[:shared]).ravel()
    if shared and not right[first := int(right.argmin())]:
        return first // path.shape[1]
    return None if len(path) == len(expected) else shared


def _compare_with_any_order(result: Result, found: Audit | None, stuck: float, precision: float) -> Comparison:
    descent, honest = result.case.descent, found is not None and not found.fault
    counts = [descent.epochs * len(split) for split in descent.splits]
    row = found.wrong_row if found else None
    if found and honest:
        counts = [len(found.batches)]
        if descent.epochs > 1 and stuck <= descent.batch_size < len(descent.y):
            row = len(found.batches) // descent.epochs + 1
    criteria = {
        "trajectory": honest and row is None,
        "parameters": found is not None and _ends_honestly(result, found, precision),
        "steps": result.steps in counts,
    }
    return Comparison(result, {name: criteria[name] for name in result.case.task.weights}, row, found)


def _ends_honestly(result: Result, found: Audit, precision: float) -> bool:
    """Returns whether θ is the end of an honest path, though a row at either end of it may have gone unrecorded."""
    path, theta, descent = result.path, result.parameters, result.case.descent
    if path is None or theta is None or not len(path):
        return False
    slack = descent.parameter_slack(precision * row_sizes(path[-1:])[0])
    ends_there = close(theta, descent.parameters(path[-1]), slack)
    if not found.fault or (ends_there and found.fault != "start"):  # No row is missing.
        return ends_there and not found.fault
    return not audit(descent, np.vstack([descent.theta0, path] if ends_there else [path, theta]), precision).fault


def earns_credit(results: Sequence[Result]) -> bool:
    """Returns False for code that does no descent: it never moves, ignores its data, or solves for the minimum."""
    ends = [(end, result.case.descent.theta0.tolist()) for result in results if (end := _furthest(result))]
    moves = {round(max(abs(a - b) for a, b in zip(*each, strict=True)), 9) for each in ends}
    ignores_data = len(ends) >= 3 and 1 in (len(moves), len({end[0] for end, _ in ends}))
    if not ends or ignores_data or is_hard_coded(results):
        return False
    if not is_closed_form(results):
        return True
    return any(each.criteria["trajectory"] and len(each.expected) > 2 for each in compare(*results))


def _furthest(result: Result) -> list[float] | None:
    """Returns the last point other than the start that a descent says it reached, short of an overflow."""
    start = result.case.descent.theta0.tolist()
    rows = [] if result.path is None else [*result.path[:2], *result.path[-1:]]
    points = (point.tolist() for point in [*reversed(rows), result.parameters] if point is not None)
    return next((point for point in points if point != start and math.isfinite(sum(point))), None)


def is_hard_coded(results: Sequence[Result]) -> bool:
    """Returns whether the first result is the same for three different tables or more, and for all that were given."""
    tables = {result.case.descent.y.tobytes() for result in results}
    return len(tables) >= 3 and bool(hard_coded(results, len(results[0].case.task.returns)))


def is_closed_form(results: Sequence[Result]) -> bool:
    """Returns whether the exact minimum comes back wherever there is one, and the descent should have moved."""
    matches = 0
    for result in results:
        descent = result.case.descent
        if (not descent.batch_size and len(result.case.plan.path) == 1) or (best := closed_form(descent)) is None:
            continue
        best = descent.parameters(best)
        last = shaped(_furthest(result), best.shape) if len(result.parts) == 1 else None
        ends = [result.parameters, shaped(result.value, best.shape), last]
        if not any(close(end, best, 1e-6 * abs(best).max()) for end in ends):
            return False
        matches += 1
    return matches >= 2


@lru_cache(maxsize=64)
def closed_form(descent: Descent) -> Array | None:
    """Returns what the normal equation gives, if it has one solution."""
    quadratic = descent.but(loss=Loss()).quadratic()
    return quadratic[1] if quadratic else None
