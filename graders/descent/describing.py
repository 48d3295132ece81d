"""What a path shows when no known mistake explains it."""

from collections.abc import Sequence

import numpy as np

from graders.descent.problem import lengths, sizes
from graders.descent.results import Result, first_wrong_row
from graders.descent.updates import gradients_used
from graders.grader import Array
from graders.report import Finding
from graders.returns import BY_HAND, close, show


def describe(results: Sequence[Result], precision: float) -> list[Finding]:
    """The earliest thing that goes wrong: a row, then the path's length, then the other results."""
    paths = [(result, result.path) for result in results if result.path is not None]
    for result, path in paths:
        expected = result.case.path
        row = first_wrong_row(path, expected, precision * sizes(expected))
        if row is not None and row < min(len(path), len(expected)):
            return [_wrong_row(result, path, row)]
    for result, path in paths:
        if len(path) != len(result.case.path):
            return [
                Finding(
                    f"Your path ends too {'soon' if len(path) < len(result.case.path) else 'late'}",
                    "Its rows are right as far as they can be compared.",
                    f"In the case “{result.case.kind}” it has {len(path)} rows, not {len(result.case.path)}.",
                    "List every way in which your loop can end, and compare that with the task.",
                    lesson="gradient-descent#stopping",
                )
            ]
    return describe_ends([(result, path) for result, path in paths if len(path)], precision)


def describe_ends(paths: Sequence[tuple[Result, Array]], precision: float) -> list[Finding]:
    """For paths that are right."""
    findings = {}
    for result, path in reversed(paths):
        problem, where = result.case.problem, f"In the case “{result.case.kind}”"
        slack = problem.parameter_slack(precision * sizes(path)[-1])
        if result.parameters is not None and not close(result.parameters, problem.parameters(path[-1]), slack):
            rows = [row for row, point in enumerate(path) if close(result.parameters, problem.parameters(point), slack)]
            findings["parameters"] = Finding(
                "Your path is right, but the parameters that you return are not where it ends",
                evidence=f"{where} they are those of row {rows[-1]}, not of row {len(path) - 1}." if rows else "",
                hint="Which variable do you return, and when was it last changed?",
            )
        if result.steps is not None and result.steps != len(path) - 1:
            findings["steps"] = Finding(
                "Your path is right, but steps is not the number of updates",
                evidence=f"{where} you make {len(path) - 1} and report {result.steps:g}.",
                hint="What does the number that you return really count?",
                lesson="gradient-descent#recording-the-path",
            )
    return list(findings.values())


def wrong_start(result: Result) -> Finding:
    evidence = f"In the case “{result.case.kind}” it should be {show(result.case.problem.start.squeeze())}."
    return Finding("Row 0 of your path is not the starting point", evidence=evidence, hint=BY_HAND)


def _wrong_row(result: Result, path: Array, row: int) -> Finding:
    kind, problem = result.case.kind, result.case.problem
    if row == 0:
        return wrong_start(result)
    title = "Your first step is wrong" if row == 1 else f"Your path is right up to row {row - 1}, and then goes wrong"
    rows = path[: row + 4]
    used, right = gradients_used(problem, rows, problem.eta)[row - 1 :], problem.gradients(rows[:-1])[row - 1 :]
    evidence = f"In the case “{kind}”, {compare_steps(used, right, row)}"
    return Finding(title, evidence=evidence, hint=BY_HAND, lesson="gradient-descent#the-update")


def compare_steps(used: Array, right: Array, row: int) -> str:
    """The gradients that the steps from `row` on followed, against those that they should have."""
    if not np.isfinite(used[0]).all():
        return f"row {row} holds NaN or infinity. Look for a division by zero."
    if not used[0].any():
        return f"row {row} only repeats the row before it."
    if (miss := lengths(used - right)[0] / lengths(right[0])) < 1e-3:
        return f"step {row} is off by only {miss:.1g} of its length. Look for rounding, or for a small extra term."
    ratios = lengths(used) / lengths(right)
    cosines = (used * right).sum(axis=1) / lengths(used) / lengths(right)
    if not cosines[0] > 1 - 1e-9:
        angle = np.degrees(np.arccos(np.clip(cosines[0], -1, 1)))
        return f"step {row} points {angle:.3g}° away from where it should, and is {ratios[0]:.4g} times as long."
    ratios = ratios[cosines > 1 - 1e-9]
    if np.ptp(ratios) < 1e-7 * ratios[0]:
        return f"each step points the right way, but is {ratios[0]:.4g} times as long as it should be."
    if np.ptp(lengths(used)) < 1e-7 * lengths(used[0]):
        return "the steps point the right way, but all have the same length. They should shrink with the gradient."
    listed = ", ".join(f"{ratio:.4g}" for ratio in ratios)
    return f"the steps from step {row} on point the right way, but are {listed} times as long as they should be."
