"""Answers that hold no descent to read: shortcuts, and results in a wrong form."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graders import returns
from graders.descent.gradients import BROADCAST_RESIDUAL
from graders.descent.problem import lengths
from graders.descent.records import HISTORY_ALIASING, has_repeats, looks_aliased
from graders.descent.results import Result, complaint, read
from graders.grader import Answer, Array, Ask, Mistake
from graders.report import Finding
from graders.sandbox.job import Raised

CLOSED_FORM = Mistake(
    "closed-form",
    "You solve for the minimum, and do not descend to it",
    "That works for least squares. This task is about the method that still works where no formula exists.",
    "Each point should come from the one before it, and from the gradient there.",
    "gradient-descent#intuition",
)

ONE_EXAMPLE_WORKS = "Your code is right with one example at a time, where a column and a flat array are alike."


@dataclass(frozen=True)
class Sorted:
    """Answers made as readable as they can be, and what stood in the way."""

    results: list[Result]
    findings: list[Finding]
    # Reads further answers from the same code in the same way.
    ask: Callable[[Sequence[Any]], list[Result]]

    @property
    def readable(self) -> list[Result]:
        return [result for result in self.results if result.path is not None]

    @property
    def probe(self) -> Result:
        """The case that hides least: a drawn one on which the code moves, with as many columns as possible."""

        def worth(result: Result) -> tuple[bool, int, int]:
            rows = 0 if result.path is None else len(result.path)
            return rows > 1 and result.case.kind != "apartments", min(rows, 3), len(result.case.problem.start)

        return max(self.readable, key=worth)


def sort_out(answers: Sequence[Answer], names: Sequence[str], ask: Ask, copying: bool = False) -> Sorted:
    def tidy(answers: Sequence[Answer]) -> tuple[list[Answer], list[Finding]]:
        given = [answer for answer in answers if answer.value is not None]
        ordered, findings = returns.put_in_order(given, names, lambda answer: not complaint(answer, names))
        complaints = [(answer, found) for answer in ordered if (found := complaint(answer, names))]
        if tables := [answer for answer, _ in complaints if _is_table(answer, names)]:
            evidence = f"In the case “{tables[0].case.kind}” it spreads to θ, which gets a column for each example."
            return [_averaged(answer, names) for answer in ordered], [BROADCAST_RESIDUAL.found(evidence)]
        return ordered, findings + [found for _, found in complaints[:1]]

    def ask_again(cases: Sequence[Any]) -> list[Result]:
        return [read(answer, names) for answer in tidy(ask(cases, copying))[0]]

    ordered, findings = tidy(answers)
    found = Sorted([read(answer, names) for answer in ordered], findings, ask_again)
    if copying or not found.readable or not looks_aliased(probe := found.probe):
        return found
    again = sort_out(ask([answer.case for answer in answers], copying=True), names, ask, copying=True)
    if not any(each.case is probe.case and not looks_aliased(each) for each in again.readable):
        return found
    evidence = f"In the case “{probe.case.kind}” rows repeat. They no longer do when each is copied as it is recorded."
    return Sorted(again.results, [*again.findings, HISTORY_ALIASING.found(evidence)], again.ask)


def _is_table(answer: Answer, names: Sequence[str]) -> bool:
    """Whether θ, or w, has a column for each example in the table or in a batch."""
    m, n = answer.case.problem.X.shape
    first = returns.numbers(read(answer, names).parts.get(names[0]))
    widths = (m, getattr(answer.case.problem, "batch_size", m))
    return (
        names[0] != "path"
        and first is not None
        and first.shape in [(n - (names[0] == "w"), w) for w in widths if w > 1]
    )


def _averaged(answer: Answer, names: Sequence[str]) -> Answer:
    """The mean of those columns descends as if every target were the mean one, so other mistakes still show."""
    n, parts = len(answer.case.problem.start), read(answer, names).parts

    def mean(value: Any) -> Array | None:
        array = returns.numbers(value)
        return array.reshape(n, -1).mean(axis=1) if array is not None and array.size and not array.size % n else None

    path: Any = parts.get("path")
    rows = [mean(row) for row in path] if isinstance(path, list) or np.ndim(path) > 1 else None
    return Answer(answer.case, [{"theta": mean(part), "path": rows}.get(name, part) for name, part in parts.items()])


def closed_form(answers: Sequence[Answer], results: Sequence[Result]) -> list[Finding]:
    """Whether what comes back is the least-squares solution wherever a descent should have moved."""
    by_case, matches = {id(result.case): result for result in results}, 0
    for answer in answers:
        problem, result = answer.case.problem, by_case.get(id(answer.case))
        if len(answer.case.path) == 1 or result is None:
            continue
        best = problem.parameters(problem.least_squares)
        ends = [result.parameters, returns.shaped(answer.value, best.shape)]
        if result.path is not None and len(result.path) and len(result.parts) == 1:
            ends.append(result.path[-1])
        if any(returns.close(end, best, 1e-6 * abs(best).max()) for end in ends):
            matches += 1
        elif problem.has_one_minimum:
            return []
    evidence = "You return the exact minimum, even where the steps allowed could not have reached it."
    return [CLOSED_FORM.found(evidence)] if matches >= 2 else []


def may_be_broadcast(raised: Raised, n: int, m: int) -> bool:
    """Whether an error's message shows the shapes that an (m, m) residual leads to."""
    shapes = rf"\(({n}|{n - 1}|{m}), ?{m}\)|shape was \(\d+, {n}\) \+ inhomogeneous|size {n * m}\b"
    return raised.kind == "ValueError" and bool(re.search(shapes, raised.message))


def descends(result: Result) -> bool:
    """Whether an answer that follows no known rule still looks like an attempt at descent."""
    case, path = result.case, result.path
    if len(case.path) < 3:
        return False
    if returns.close(result.parameters, case.problem.parameters(case.path[-1]), 1e-6 * abs(case.path[-1]).max()):
        return case.kind != "converged"
    if path is None or len(path) < 3 or has_repeats(path[:3]):
        return False
    moves, gradients = path[1:3] - path[:2], case.problem.gradients(path[:2])
    return bool(((moves * gradients).sum(axis=1) < -0.7 * lengths(moves) * lengths(gradients)).all())
