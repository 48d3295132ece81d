"""Mistakes in what is recorded and counted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from graders.descent.results import Result
from graders.grader import Array, Mistake
from graders.report import Finding
from graders.returns import close

LESSON = "gradient-descent#recording-the-path"

HISTORY_ALIASING = Mistake(
    "history-aliasing",
    "Rows of your path change after you have recorded them",
    "A list holds the array itself, not a snapshot of it. When you then change that array in place, as -= does, the "
    "rows that you have already recorded change with it.",
    "Print path after each of the first steps, and watch its earlier rows.",
    LESSON,
)
MISSING_START_ROW = Mistake(
    "missing-start-row",
    "Your path lacks the starting point",
    "The path begins where the descent begins, so it has one row more than there are updates.",
    "What should path hold when no update is made at all?",
    LESSON,
)
MISSING_LAST_ROW = Mistake(
    "missing-last-row",
    "Your path lacks its last row",
    "Every update gets a row, the last one too, so the path ends where the descent ends.",
    "Follow your loop's last turn, for each way in which it can end. Is that update recorded?",
    LESSON,
)
STEPS_OFF_BY_ONE = Mistake(
    "steps-off-by-one",
    "Your count of steps is one off",
    "steps counts updates. The number of rows is one more, and a loop's index can be one less.",
    "Count by hand for a run that makes no update, one that stops early, and one that reaches its limit.",
    LESSON,
)
IGNORES_START = Mistake(
    "ignores-start",
    "You do not start where you are told to",
    "The caller chooses the starting point, and it is not always zero.",
    "Where does your first θ come from?",
    "gradient-descent#the-update",
)


@dataclass(frozen=True)
class Head:
    """An account of how a path begins."""

    mistakes: tuple[Mistake, ...]
    origin: Literal["start", "zeros", "elsewhere"]
    first_row: Literal["right", "missing", "wrong"] = "right"

    def rows(self, result: Result, slack: float) -> Array | None:
        """The points that the descent really visited, or None if the path does not begin this way."""
        path, start = result.path, result.case.problem.start
        if path is None:
            return None
        if self.origin == "elsewhere":
            return path if len(path) and result.steps in (None, len(path) - 1) else None
        origin = start if self.origin == "start" else np.zeros_like(start)
        if not len(path):
            return origin[None]
        if self.first_row == "wrong":
            other = np.zeros_like(start) if self.origin == "start" else start
            return np.concatenate([origin[None], path[1:]]) if close(path[0], other, slack) else None
        begins_there = close(path[0], origin, slack)
        if self.first_row == "missing" and (not begins_there or len(path) == result.steps):
            return np.concatenate([origin[None], path])
        return path if begins_there else None

    def findings(self) -> list[Finding]:
        evidence = {
            IGNORES_START: f"Your descent sets out from {self.origin.replace('elsewhere', 'another point')}.",
            MISSING_START_ROW: "Your row 0 is "
            + ("all zeros." if self.first_row == "wrong" else "already a step away."),
        }
        return [mistake.found(evidence[mistake]) for mistake in self.mistakes]


HEADS = (
    Head((), "start"),
    Head((IGNORES_START,), "zeros"),
    Head((MISSING_START_ROW,), "start", "missing"),
    Head((IGNORES_START, MISSING_START_ROW), "zeros", "missing"),
    Head((IGNORES_START,), "zeros", "wrong"),
    Head((MISSING_START_ROW,), "start", "wrong"),
    Head((IGNORES_START,), "elsewhere"),
)


def heads_for(probe: Result, slack: float) -> list[Head]:
    """The accounts worth trying. A path that begins at its start, or at zeros, has not lost its first row."""
    heads = [head for head in HEADS if head.rows(probe, slack) is not None]
    if any(head.first_row == "right" and head.origin != "elsewhere" for head in heads):
        heads = [head for head in heads if head.first_row != "missing" and head.origin != "elsewhere"]
    return [head for head in heads if probe.case.problem.start.any() or head.origin != "zeros"]


def plain_head(results: Sequence[Result], probe: Result, slack: Callable[[Result], float]) -> Head | None:
    """How the paths begin, where the rule for a step is unknown and so cannot confirm it."""
    head = next(iter(heads_for(probe, slack(probe))), None)
    if head is None or head.first_row == "wrong" or head.origin == "elsewhere":
        return None
    every = [(result, head.rows(result, slack(result))) for result in results]
    if any(rows is None or (head.mistakes and result.steps != len(rows) - 1) for result, rows in every):
        return None
    return head


def has_repeats(path: Array) -> bool:
    return bool((path[1:] == path[:-1]).all(axis=1).any())


def looks_aliased(result: Result) -> bool:
    path = result.path
    return path is not None and len(path) > 1 and (has_repeats(path) or bool((path[0] == path[-1]).all()))


def miscounted(counts: Sequence[tuple[Result, int]]) -> list[Finding]:
    """`counts` has the true number of updates. A count that only follows a short path is that path's fault."""
    if any(result.steps is None or not abs(result.steps - updates) <= 1 for result, updates in counts):
        return []
    for result, updates in counts:
        if result.path is not None and result.steps not in (updates, len(result.path) - 1):
            evidence = f"In the case “{result.case.kind}” you make {updates} updates and report {result.steps:g}."
            return [STEPS_OFF_BY_ONE.found(evidence)]
    return []
