"""A quiz as its author wrote it. docs/writing-quizzes.md describes the format."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from classroom.courses import read_text
from classroom.toml_tables import Table, parse_table

from .formulas import PLACEHOLDER, compiled

# What is left of \beta, \frac, \theta, \rho or \nabla once TOML has read their first letter as an escape.
_SWALLOWED_LATEX = re.compile(r"[\0\b\f]|(?<![\n\t])[\t\r][a-z]|\n(abla|eq)\b")


def _formulas_compile(value: Any) -> Any:
    if isinstance(value, str):
        compiled(value)
    return value


def _placeholders_compile(text: str) -> str:
    for formula in PLACEHOLDER.findall(text):
        compiled(formula)
    if "<<" in PLACEHOLDER.sub("", text):
        raise ValueError("a << is not closed by >>")
    if _SWALLOWED_LATEX.search(text):
        raise ValueError(
            """in "double quotes", TOML reads LaTeX's \\t, \\b, \\f and \\r as its own; use 'single quotes'"""
        )
    return text


Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Text = Annotated[str, Field(min_length=1), AfterValidator(_placeholders_compile)]
Formula = Annotated[str, AfterValidator(_formulas_compile)]
Number = Annotated[float | str, AfterValidator(_formulas_compile)]


class OptionTable(Table):
    text: Text
    explanation: Text
    right: Annotated[bool | str, AfterValidator(_formulas_compile)] = False
    misconception: Label = ""
    when: Formula = "True"

    @model_validator(mode="after")
    def _names_its_misconception(self) -> Self:
        if self.right is not True and not self.misconception:
            raise ValueError('an option that can be wrong needs misconception = "…"; a right one needs right = true')
        return self


class WrongNumber(Table):
    value: Number
    explanation: Text
    misconception: Label


class Question(Table):
    topic: Label
    type: Literal["single", "multiple", "numeric", "written"] = "single"
    text: Text
    solution: Text = ""
    first: dict[str, Any] = {}
    draw: dict[str, Annotated[list | str, AfterValidator(_formulas_compile)]] = {}
    compute: dict[str, Formula] = {}
    require: Formula = "True"
    option: list[OptionTable] = []
    answer: Number | None = None
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    wrong: list[WrongNumber] = []

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if lone := sorted(self.first.keys() ^ self.draw.keys()):
            raise ValueError(f"a drawn number belongs in both `first` and `draw`, but only one has {', '.join(lone)}")
        if self.type == "written":
            if self.model_fields_set & {"option", "answer", "tolerance", "wrong"}:
                raise ValueError("a written question is marked by hand, so it has no options and no `answer`")
        elif self.type != "numeric":
            if self.model_fields_set & {"answer", "tolerance", "wrong"}:
                raise ValueError('`answer`, `tolerance` and `wrong` need type = "numeric"')
            if len(self.option) < 2:
                raise ValueError("a question needs at least two [[question.option]] tables")
        elif self.option or self.answer is None or not self.solution:
            raise ValueError("a numeric question needs an `answer` and a `solution`, and has no options")
        return self


class Quiz(Table):
    title: Label
    question: Annotated[list[Question], Field(min_length=1)]

    @model_validator(mode="after")
    def _topics_differ(self) -> Self:
        topics = [each.topic for each in self.question]
        if repeated := next((topic for topic in topics if topics.count(topic) > 1), None):
            raise ValueError(f"two questions have the topic “{repeated}”, so staff could not tell them apart")
        return self


def load_quiz(file: Path) -> Quiz:
    """Raises `CourseError`."""
    return _parsed(file, read_text(file))


@lru_cache(maxsize=128)
def _parsed(file: Path, text: str) -> Quiz:
    return parse_table(Quiz, file, text)
