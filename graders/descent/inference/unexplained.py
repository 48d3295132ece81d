"""What a path shows where no known mistake explains it."""

from collections.abc import Sequence

import numpy as np

from graders.descent.inference.factors import Ratios
from graders.descent.inference.paths import ReconstructedPath
from graders.descent.inference.record import wrong_parameters
from graders.descent.mistakes.record import PATH_STARTS
from graders.descent.model import allowed_batches, lengths, replay, walk
from graders.descent.results import Result
from graders.descent.scoring import Comparison, compare
from graders.feedback import descent as seen
from graders.feedback.descent import Evidence
from graders.grader import Array


def describe(results: Sequence[Result]) -> Evidence:
    """Returns the earliest kind of thing that goes wrong: a row, then a path's length, then the other results."""
    failed = [each for each in compare(*results) if not all(each.criteria.values()) and each.result.path is not None]
    failed.sort(key=lambda each: not each.result.case.plan.telling)
    if failed and all(each.result.case.descent.has_constant_column() for each in failed):
        return seen.OnlyConstantColumn()
    found = (look(each) for look in (_wrong_row, _wrong_length, _wrong_ends) for each in failed)
    return next(filter(None, found), Evidence())


def _as_given(result: Result) -> ReconstructedPath:
    return ReconstructedPath(result, np.asarray(result.path), PATH_STARTS[0], None, result.case.descent)


def _wrong_row(comparison: Comparison) -> Evidence | None:
    path, row, audit = _as_given(comparison.result), comparison.wrong_row, comparison.audit
    name, given = path.case.name, path.descent
    if row == 0:
        return seen.WrongStart(name, given.theta0, path.rows[0]) if len(path.rows) else None
    if row and audit and audit.fault in ("repeat", "size", "length"):
        rows = np.flatnonzero(audit.batches[row - 1 : row]).tolist()
        return seen.WrongEpoch(name, audit.fault, row, rows, path.updates, given.epochs, len(given.y))
    return wrong_step(path, row) if row and row < min(len(path.rows), len(comparison.expected)) else None


def wrong_step(path: ReconstructedPath, step: int | None = None) -> seen.WrongStep | None:
    """Returns what can be said of `step`, or of the first step that is not the one due from the row before it."""
    rows = path.rows[:400]
    if len(rows) < 2:
        return None
    moves, slack = path.moves[:399], path.step_slack[:399]
    due = _along_nearest_batches(path, rows) if path.descent.batch_size else replay(path.descent, rows)
    off = ~(abs(moves - due) <= slack)
    if not step and not off.any():
        return None
    at = step - 1 if step else int(off.any(axis=1).argmax())
    ratios = Ratios.between(moves[at:], due[at:], slack[at:]).shared()
    aligned = int(np.append(ratios.exist, False).argmin())
    throughout = aligned == len(path.rows) - 1 - at > 1
    wrong = np.flatnonzero(off[at]).tolist()
    return seen.WrongStep(
        path.case.name,
        at + 1,
        moves[at],
        due[at],
        wrong,
        swapped=len(wrong) == 2 and bool((abs(moves[at, wrong] - due[at, wrong[::-1]]) <= slack[at]).all()),
        ratios=((ratios.low + ratios.high) / 2)[: min(aligned, 4)].tolist(),
        same_ratio=throughout and bool(ratios.shared(axis=None).exist),
        same_length=throughout and bool(np.ptp(lengths(moves[at:])) < 1e-7 * lengths(moves[at])),
        on_batches=bool(path.descent.batch_size),
    )


def _along_nearest_batches(path: ReconstructedPath, rows: Array) -> Array:
    """Returns the right move for each step, on the batch whose gradient points most nearly along that step."""
    descent = path.descent
    options = allowed_batches(len(descent.y), descent.batch_size)
    gradients = options @ descent.example_gradients(rows[:-1])
    cosines = np.nan_to_num(abs(gradients @ np.diff(rows, axis=0)[..., None])[..., 0] / lengths(gradients))
    return replay(descent.but(batches=options[cosines.argmax(axis=1)] > 0), rows)


def _wrong_length(comparison: Comparison) -> Evidence | None:
    path, expected = _as_given(comparison.result), comparison.expected
    given, right, test = path.descent, len(expected) - 1, None
    if path.updates in (right, -1):
        return None
    if given.stop and (row := min(path.updates, right) - given.stop.lag) >= 0:
        test = given.stop.what, float(given.stop.measure(walk(given, row + 1))[row]), given.tol
    before, after = given.losses(last := path.rows[[max(path.updates - 1, 0), -1]])
    ending = float(lengths(last[1] - last[0])), bool(after > before), path.result.steps == right
    return seen.WrongEnd(path.case.name, path.updates, right, given.max_steps, test, *ending)


def _wrong_ends(comparison: Comparison) -> Evidence | None:
    path, name, steps = _as_given(comparison.result), comparison.result.case.name, comparison.result.steps
    if path.updates < 0:
        return seen.Seen(name, seen.Sign.EMPTY_PATH)
    if not path.ends_as_returned:
        return wrong_parameters(path)
    return seen.WrongCount(name, path.updates, steps) if steps is not None and steps != path.updates else None
