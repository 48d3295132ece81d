"""Turns a question of the file into one that is asked: its numbers drawn, its answer computed, its options shuffled."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any

from classroom.courses import CourseError, read_text
from classroom.toml_tables import Keys, line_of

from .files import Question, load_quiz
from .formulas import evaluate, fill, show, tidy

DRAWS = 200


@dataclass(frozen=True)
class Option:
    """One that is offered or, in a numeric question, a `value` that is recognised."""

    # Its position in the file, which no page may show.
    written_at: int
    text: str
    right: bool
    explanation: str = ""
    misconception: str = ""
    value: float = 0


@dataclass(frozen=True)
class Asked:
    topic: str
    type: str
    text: str
    solution: str
    options: tuple[Option, ...]
    tolerance: float
    # What somebody would carry over from this attempt: which options were right, or else what the answer was.
    gist: str
    # The numbers that it was given, as Python writes them, so that it can be asked again under a corrected key.
    given: str = ""

    @property
    def is_written(self) -> bool:
        return self.type == "written"

    @property
    def fingerprint(self) -> str:
        """Of what the reader sees and nothing else, so that it can go in the page."""
        offered = [] if self.type == "numeric" else [option.text for option in self.options]
        return hashlib.sha256(repr((self.type, self.text, offered, self.tolerance)).encode()).hexdigest()[:16]

    def margin(self, value: float) -> float:
        return self.tolerance + 1e-9 * abs(value)


class QuestionError(Exception):
    """The author's fault. `keys` lead from the question to its place in the file."""

    def __init__(self, cause: str, *keys: str | int) -> None:
        super().__init__(cause)
        self.keys = keys

    def located(self, file: Path, position: int) -> CourseError:
        return CourseError(file, str(self), line_of(read_text(file), ("question", position, *self.keys)))


class UnfitNumbers(QuestionError):
    """These numbers make no fair question, though others may."""


def ask_quiz(file: Path, seed: str, *, drawn: bool, previous: Sequence[Asked] = ()) -> list[Asked]:
    """The same seed gives the same questions. Raises `CourseError`."""
    before = {each.topic: each for each in previous}
    questions = []
    for position, question in enumerate(load_quiz(file).question):
        rng = generator_for(question, seed)
        try:
            asked = ask_anew(question, rng, before.get(question.topic)) if drawn else ask(question, question.first)
        except QuestionError as error:
            raise error.located(file, position) from error
        questions.append(replace(asked, options=tuple(rng.sample(asked.options, len(asked.options)))))
    return questions


def generator_for(question: Question, seed: str) -> Random:
    return Random(f"{seed} {question.topic}")


def ask_anew(question: Question, rng: Random, previous: Asked | None = None) -> Asked:
    """Where the question allows it, with neither its first numbers nor the last ones, and with another answer."""
    first = ask(question, question.first)

    def novelty(asked: Asked) -> tuple[bool, bool]:
        last = previous or first
        return asked.text not in (first.text, last.text), not previous or asked.gist != previous.gist

    fair = []
    for asked in fair_draws(question, rng):
        if all(novelty(asked)):
            return asked
        fair.append(asked)
    return max([*fair, first], key=novelty)


def fair_draws(question: Question, rng: Random) -> Iterator[Asked]:
    for _ in range(DRAWS if question.draw else 0):
        # A faulty draw is for `gdcourse check` to report. A student simply gets the next one.
        with suppress(QuestionError):
            yield ask(question, draw(question, rng))


def draw(question: Question, rng: Random) -> dict[str, Any]:
    def choose(choices: list | str, known: dict[str, Any]) -> Any:
        return tidy(rng.choice(evaluate(choices, known) if isinstance(choices, str) else choices))

    numbers: dict[str, Any] = {}
    for name, choices in question.draw.items():
        numbers[name] = _run(choose, choices, numbers, ("draw", name))
    return numbers


def ask(question: Question, given: dict[str, Any]) -> Asked:
    """The options are in the author's order."""
    numbers = dict(given)
    for name, formula in question.compute.items():
        numbers[name] = _run(evaluate, formula, numbers, ("compute", name))
    if not _run(_holds, question.require, numbers, ("require",)):
        raise UnfitNumbers(f"`require` is false{_with(given)}", "require")
    options = tuple(_numbers(question, numbers) if question.type == "numeric" else _options(question, numbers))
    right = {option.written_at: option.text for option in options if option.right}
    if question.type != "written" and (not right or (len(right) > 1 and question.type == "single")):
        needed = "exactly one" if question.type == "single" else "at least one"
        raise QuestionError(f"{len(right)} options are right{_with(given)}, but {needed} must be")
    varies = any(isinstance(option.right, str) for option in question.option)
    asked = Asked(
        question.topic,
        question.type,
        _run(fill, question.text, numbers, ("text",)),
        _run(fill, question.solution, numbers, ("solution",)),
        options,
        question.tolerance,
        gist=str(list(right if varies else right.values())),
        given=repr(given),
    )
    for one, other in combinations(asked.options, 2):
        near = abs(one.value - other.value) <= asked.margin(one.value) + asked.margin(other.value)
        if near if question.type == "numeric" else one.text.split() == other.text.split():
            raise UnfitNumbers(f"“{one.text}” and “{other.text}” cannot be told apart{_with(given)}")
    return asked


def _options(question: Question, numbers: dict[str, Any]) -> Iterator[Option]:
    for index, option in enumerate(question.option):
        if _run(_holds, option.when, numbers, ("option", index, "when")):
            right = _run(_holds, option.right, numbers, ("option", index, "right"))
            text = _run(fill, option.text, numbers, ("option", index, "text"))
            explanation = _run(fill, option.explanation, numbers, ("option", index, "explanation"))
            yield Option(index, text, right, explanation, "" if right else option.misconception)


def _numbers(question: Question, numbers: dict[str, Any]) -> Iterator[Option]:
    text, value = _run(_number, question.answer, numbers, ("answer",))
    yield Option(-1, text, True, value=value)
    for index, wrong in enumerate(question.wrong):
        text, value = _run(_number, wrong.value, numbers, ("wrong", index, "value"))
        explanation = _run(fill, wrong.explanation, numbers, ("wrong", index, "explanation"))
        yield Option(index, text, False, explanation, wrong.misconception, value)


def _holds(condition: bool | str, numbers: dict[str, Any]) -> bool:
    return bool(evaluate(str(condition), numbers))


def _number(formula: float | str, numbers: dict[str, Any]) -> tuple[str, float]:
    value = float(evaluate(str(formula), numbers))
    return show(value), value


def _run(step: Callable[[Any, dict[str, Any]], Any], source: Any, numbers: dict[str, Any], keys: Keys) -> Any:
    try:
        return step(source, numbers)
    except Exception as error:
        raise QuestionError(f"{type(error).__name__}: {error}{_with(numbers)}", *keys) from error


def _with(numbers: dict[str, Any]) -> str:
    return " with " + ", ".join(f"{name} = {value!r}" for name, value in numbers.items()) if numbers else ""
