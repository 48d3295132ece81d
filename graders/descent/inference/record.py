"""What a descent recorded, counted and returned, beside the points that it visited."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graders.descent.inference.factors import StepRule
from graders.descent.inference.form import has_repeats
from graders.descent.inference.hypotheses import Hypothesis, seen
from graders.descent.inference.paths import HUGE, ReconstructedPath
from graders.descent.mistakes.record import IGNORES_START, MISSING_LAST_ROW, MISSING_START_ROW, STEPS_OFF_BY_ONE
from graders.descent.mistakes.scaling import CONSTANT_COLUMN, NOT_UNSCALED, UNSCALE_FORMULA
from graders.descent.results import Result
from graders.feedback.descent import Sign, WrongCount, WrongParameters, WrongStart
from graders.returns import close


def followed(paths: Sequence[ReconstructedPath], rule: StepRule | None) -> list[ReconstructedPath]:
    """Returns the paths as the student's own descent made them, with any last row that went unrecorded."""
    if rule:
        paths = [replace(path, descent=rule.change(path.descent), predictable=True) for path in paths]
    paths = [_with_last_row(path) for path in paths]
    if not any(path.extended for path in paths):
        return paths
    # Then the count decides where the last step is too short or too long to see.
    return [as_counted(path) if path.predictable and path.returns(path.next_row) else path for path in paths]


def _with_last_row(path: ReconstructedPath) -> ReconstructedPath:
    if path.ends_as_returned:
        return path
    if path.predictable:
        return path.with_row(path.next_row) if abs(path.next_row).max() < HUGE and path.returns(path.next_row) else path
    return with_theta(path) if path.result.steps == len(path.rows) else path


def with_theta(path: ReconstructedPath) -> ReconstructedPath:
    """Returns the path with the returned θ as its last row, if it is not that already."""
    theta = path.result.parameters
    return path if theta is None or path.descent.A is not None or path.ends_as_returned else path.with_row(theta)


def as_counted(path: ReconstructedPath) -> ReconstructedPath:
    """Returns the path with one more row, if the count of steps says that it has one."""
    return path.with_row(path.next_row) if path.result.steps == len(path.rows) and not path.extended else path


def rows_are_updates(path: ReconstructedPath) -> bool:
    """Returns whether a path whose steps follow no known rule still has a row for each update."""
    counted = path.result.steps is None or abs(path.result.steps - path.updates) <= 1
    return counted and path.ends_as_returned and not has_repeats(path.rows[:5])


def read_start(path: ReconstructedPath) -> list[Hypothesis]:
    """The descent may set out from one point, and record another."""
    name, given, row = path.case.name, path.case.descent.theta0, [*path.recorded, *path.rows][0]
    evidence = {IGNORES_START: WrongStart(name, given, path.rows[0], is_row=False)}
    return [Hypothesis(each, evidence.get(each) or WrongStart(name, given, row)) for each in path.start.mistakes]


def read_record(paths: Sequence[ReconstructedPath]) -> list[Hypothesis]:
    short = [seen(MISSING_LAST_ROW, path.case, Sign.THETA_BEYOND_PATH) for path in paths if path.extended]
    empty = [seen(MISSING_START_ROW, path.case, Sign.EMPTY_PATH) for path in paths if not len(path.recorded)]
    reported = [(path, steps) for path in paths if (steps := path.result.steps) is not None]
    counts = [(path, steps) for path, steps in reported if abs(steps - path.updates) <= 1]
    # A count that only follows a short path is that path's fault.
    off = [WrongCount(p.result.case.name, p.updates, n) for p, n in counts if n not in (p.updates, len(p.recorded) - 1)]
    miscounted = [Hypothesis(STEPS_OFF_BY_ONE, off[0])] if off and len(counts) == len(paths) else []
    return (short or empty)[:1] + miscounted


def read_parameters(astray: Sequence[ReconstructedPath]) -> list[Hypothesis]:
    """Returns the mistake behind parameters that are not those of their paths' last rows."""
    if len(astray) < 3 or astray[0].descent.A is None:  # A wrong formula is wrong in most cases.
        return []

    def is_last_row(path: ReconstructedPath) -> bool:
        return any(close(path.result.parameters, end, path.slack_at(end)) for end in (path.rows[-1], path.next_row))

    if all(map(is_last_row, astray)):
        return [seen(NOT_UNSCALED, astray[0].result.case, Sign.SCALED_PARAMETERS)]
    theirs, given, evidence = astray[0].descent, astray[0].result.case.descent, wrong_parameters(astray[0])
    scales_rightly = theirs.X is given.X and theirs.y is given.y
    return [Hypothesis(UNSCALE_FORMULA, evidence)] if scales_rightly and evidence.row is None else []


def wrong_parameters(path: ReconstructedPath) -> WrongParameters:
    theirs, due = np.asarray(path.result.parameters), path.descent.parameters(path.rows[-1])
    wrong = ~(abs(theirs - due) <= path.descent.parameter_slack(path.slack_at(path.rows[-1])))
    rows = (row for row in reversed(range(min(len(path.rows), 400))) if path.returns(path.rows[row]))
    only_intercept = len(due) > 1 and not wrong[:-1].any()
    row = next(rows, None)
    is_best = bool(row == path.descent.losses(path.rows).argmin())
    return WrongParameters(path.case.name, theirs, due, only_intercept, row, path.updates, is_best)


def read_zero_ranges(results: Sequence[Result]) -> list[Hypothesis]:
    """Returns the mistake of dividing by a constant column's range, which gives NaN at once."""
    with_nan = [result for result in results if result.case.descent.A is not None and _has_nan_at_once(result)]
    if len(with_nan) == len(results) > 1:
        return [seen(CONSTANT_COLUMN, with_nan[0].case, Sign.NAN_ALWAYS)]
    if len(with_nan) == 1 and with_nan[0].case.descent.has_constant_column():
        return [seen(CONSTANT_COLUMN, with_nan[0].case, Sign.NAN_RETURNED)]
    return []


def _has_nan_at_once(result: Result) -> bool:
    """NaN that comes later is an overflow."""
    if result.path is None or result.parameters is None:
        return False
    only_in_parameters = np.isfinite(result.path).all() and not np.isfinite(result.parameters).all()
    return bool(only_in_parameters or (np.isnan(result.path[:2]).any() and not np.isinf(result.path[:2]).any()))
