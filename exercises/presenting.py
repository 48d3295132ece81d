"""A grading as a page presents it: its verdict, its marked lines, its parts, and what it earned."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize

from classroom.gradebook import Cell, grade_rows
from classroom.grades import rounded
from classroom.models import Assignment, Work
from classroom.results import WorkResult, result_of

from .disclosure import Disclosure
from .listings import Line, Mark, diff_hunks, numbered_lines
from .verdicts import VERDICTS, Verdict, verdict_of

WHY_NOTHING_COUNTS = {"overridden": ": staff set the grade", "excused": ": excused"}


class PartRow(NamedTuple):
    name: str
    verdict: Verdict
    # Before any late penalty.
    earned: float
    possible: float


@dataclass
class Presentation:
    shown: Disclosure
    # The author's, where the caller has it already.
    known_cell: Cell | None = None

    @cached_property
    def work(self) -> Work:
        return self.shown.grading.submission.work

    @property
    def code(self) -> str:
        return self.shown.grading.submission.code

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.shown)

    @property
    def score(self) -> float | None:
        """Code that could not be tried, such as for a library that the site lacks, shows no score."""
        return self.shown.score if self.work.uses_attempt else None

    @cached_property
    def cell(self) -> Cell:
        if self.known_cell:
            return self.known_cell
        [row] = grade_rows([self.work.enrollment], [self.work.assignment], for_students=not self.shown.for_staff)
        return row.cells[0]

    @cached_property
    def result(self) -> WorkResult:
        return result_of(self.work, self.work.enrollment, self.cell)

    @property
    def counts(self) -> bool:
        return self.result.counts and self.result.points is not None and not self.result.after_closing

    @property
    def result_words(self) -> str:
        """Says whether the submission was late, what it earned, and if it does not count."""
        result = self.result
        if result.is_practice:
            return "Practice, from before this was a test · does not count"
        if result.after_closing:
            return "After closing · does not count"
        when = f"{result.days_late} day{pluralize(result.days_late)} late" if result.days_late else "On time"
        if self.work.was_replaced:
            return f"{when} · does not count: other work took its attempt"
        # One that awaits a mended exercise uses its attempt when it is graded.
        if not (self.work.uses_attempt or self.verdict.state == "fault"):
            return f"{when} · used no attempt"
        if result.points is None:
            return when
        possible = self.work.assignment.automatic_points
        earned = f"{when} · {result.points:g} of {possible:g} point{pluralize(possible)}"
        return earned if result.counts else f"{earned} · does not count{self._why_another_counts}"

    @property
    def _why_another_counts(self) -> str:
        grade, is_latest = self.cell.grade, self.work.assignment.policy == Assignment.Policy.LATEST
        if is_latest and self.work.only_raises and self.work.pk > (grade.work_id or self.work.pk):
            return ": it could only raise the grade"
        return WHY_NOTHING_COUNTS.get(grade.state, "")

    @property
    def parts(self) -> list[PartRow]:
        report = self.shown.report
        return part_rows(report, self.work.assignment.automatic_points) if report and self.work.uses_attempt else []

    @property
    def marks(self) -> list[Mark]:
        marks = error_marks(self.shown.report or {})
        if location := self.shown.location:
            marks.insert(0, Mark(kind="cause", lines=location["lines"], text=location["what"].replace("`", "")))
        return marks

    @cached_property
    def lines(self) -> list[Line]:
        return numbered_lines(self.code, self.marks)

    @property
    def located_lines(self) -> list[Line]:
        location = self.shown.location
        return [line._replace(kind="cause") for line in self.lines if location and line.number in location["lines"]]

    @property
    def fix(self) -> list[list[Line]]:
        fix = (self.shown.location or {}).get("fix")
        return diff_hunks(self.code, fix) if fix else []


def part_rows(report: dict[str, Any], points: float) -> list[PartRow]:
    parts = report.get("parts") or []
    shares = shared_out(points, [part["weight"] for part in parts])
    return [
        PartRow(part["name"], VERDICTS[part["outcome"]], rounded(share * part["score"]), rounded(share))
        for part, share in zip(parts, shares, strict=True)
    ]


def shared_out(points: float, weights: list[float]) -> list[float]:
    return [points * weight / sum(weights) for weight in weights]


def error_marks(report: dict[str, Any]) -> list[Mark]:
    if not (line := report.get("error_line")):
        return []
    last_words = report["traceback"].strip().rpartition("\n")[2][:200]
    return [Mark(kind="error", lines=[line], text=last_words or report["findings"][0]["title"].replace("`", ""))]
