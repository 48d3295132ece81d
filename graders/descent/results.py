"""What a descent returned, and how it compares with the right path."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graders.descent.problem import Problem
from graders.grader import Answer, Array, Case
from graders.report import Difference, Finding
from graders.returns import describe, results, rows_of, shaped, show, side_by_side, signature, wrong_form

WEIGHTS = {"trajectory": 0.5, "parameters": 0.3, "steps": 0.2}


@dataclass(frozen=True)
class DescentCase(Case):
    problem: Problem
    # The right path, or one of them where the order of the examples is free.
    path: Array


@dataclass(frozen=True)
class Result:
    """Each part is None if it was not returned in a form that can be read."""

    case: Any
    parts: dict[str, Any]
    path: Array | None
    # θ, or w followed by b.
    parameters: Array | None
    steps: float | None


def read(answer: Answer, names: Sequence[str]) -> Result:
    n = len(answer.case.problem.start)
    parts = dict(zip(names, results(answer.value, len(names)) or (), strict=False))
    if "w" in parts:
        w, b = shaped(parts["w"], (n - 1,)), shaped(parts["b"], (1,))
        parameters = None if w is None or b is None else np.concatenate([w, b])
    else:
        parameters = shaped(parts.get("theta"), (n,))
    steps = shaped(parts.get("steps"), ())
    return Result(
        answer.case, parts, rows_of(parts.get("path"), n), parameters, None if steps is None else float(steps)
    )


def complaint(answer: Answer, names: Sequence[str]) -> Finding | None:
    """What is wrong with the form of an answer, if anything."""
    result, n = read(answer, names), len(answer.case.problem.start)
    if not result.parts:
        return wrong_form("What you return", f"{len(names)} results, {signature(names)}", answer.value)
    if result.path is None:
        each = f"a row of {n} numbers" if n > 1 else "one number"
        return wrong_form("path", f"{each} for the start and for each update", result.parts["path"])
    for name, shape in {"theta": (n,), "w": (n - 1,), "b": (), "steps": ()}.items():
        if name in result.parts and shaped(result.parts[name], shape) is None:
            return wrong_form(name, describe(np.zeros(shape)), result.parts[name])
    if result.steps is not None and not result.steps.is_integer():
        return Finding("steps has the wrong form", f"It should be a whole number, and yours is {result.steps:g}.")
    return None


def first_wrong_row(path: Array, expected: Array, slack: Array) -> int | None:
    shared = min(len(path), len(expected))
    right = abs(path[:shared] - expected[:shared]) <= slack[:shared]
    if not right.all():
        return int(right.all(axis=1).argmin())
    return None if len(path) == len(expected) else shared


def row_difference(kind: str, path: Array, expected: Array, row: int) -> Difference:
    what = f"Row {row} of path"
    if row >= len(path):
        return Difference(kind, what, show(expected[row].squeeze()), f"no such row: path has {len(path)}")
    if row >= len(expected):
        return Difference(kind, what, f"no such row: path should have {len(expected)}", show(path[row].squeeze()))
    return Difference(kind, what, *side_by_side(expected[row].squeeze(), path[row].squeeze()))


def form_difference(answer: Answer, names: Sequence[str], expected: Array) -> Difference:
    """For an answer whose path cannot be read."""
    parts = read(answer, names).parts
    if not parts:
        return Difference(answer.case.kind, "What is returned", signature(names), describe(answer.value))
    wanted = expected[:, 0] if expected.shape[1] == 1 else expected
    return Difference(answer.case.kind, "path", describe(wanted), describe(parts["path"]))


def parameters_difference(result: Result, expected: Array) -> Difference:
    names = [name for name in result.parts if name not in ("path", "steps")]
    actual = result.parts[names[0]] if result.parameters is None else result.parameters
    return Difference(result.case.kind, ", then ".join(names), *side_by_side(expected, actual))
