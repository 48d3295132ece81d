"""What is wrong with a quiz's file, for `gdcourse check`. Needs no database or settings."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random

from classroom.courses import CourseError
from classroom.toml_tables import BrokenTable

from .asking import DRAWS, Asked, QuestionError, UnfitNumbers, ask, draw
from .files import Question, load_quiz

# With fewer fair draws than this, all of a student's `DRAWS` could be unfit more often than once in 25,000 attempts.
LEAST_FAIR_SHARE = 0.05
# Typesetting is slow, and a formula that works with this many numbers works with all.
TYPESET = 20

TextProblems = Callable[[str], list[str]]


def quiz_problems(file: Path, seeds: int, text_problems: TextProblems) -> list[CourseError]:
    """Each seed stands for as many draws as a student's attempt may need. `text_problems` checks Markdown."""
    try:
        quiz = load_quiz(file)
    except BrokenTable as broken:
        return broken.problems
    except CourseError as error:
        return [error]
    problems = []
    for position, question in enumerate(quiz.question):
        # One for each place, however many numbers show it.
        places: dict[tuple, QuestionError] = {}
        for fault in _errors(question, seeds * DRAWS, cache(text_problems)):
            places.setdefault(fault.keys, fault)
        problems += [each.located(file, position) for each in places.values()]
    return problems


def _errors(question: Question, draws: int, text_problems: TextProblems) -> Iterator[QuestionError]:
    fair: list[Asked] = []
    unfit: list[UnfitNumbers] = []
    try:
        fair.append(ask(question, question.first))
    except QuestionError as error:
        yield error
    rng = Random(0)
    for _ in range(draws if question.draw else 0):
        try:
            fair.append(ask(question, draw(question, rng)))
        except UnfitNumbers as error:
            unfit.append(error)
        except QuestionError as error:
            yield error
    if len(unfit) > draws * (1 - LEAST_FAIR_SHARE):
        yield QuestionError(f"{len(unfit)} of {draws} draws had to be thrown away; in the first, {unfit[0]}", "draw")
    if question.type == "numeric" and not question.tolerance:
        for right in (option for asked in fair for option in asked.options if option.right):
            if right.value != round(right.value, 6):
                yield QuestionError(f"students would have to type all of {right.text}; add a `tolerance`", "answer")
    for asked in fair[:TYPESET]:
        for keys, text in _texts(asked):
            yield from (QuestionError(cause, *keys) for cause in text_problems(text))


def _texts(asked: Asked) -> Iterator[tuple[tuple[str | int, ...], str]]:
    yield ("text",), asked.text
    yield ("solution",), asked.solution
    for option in asked.options:
        table = "wrong" if asked.type == "numeric" else "option"
        yield (table, option.written_at, "text"), option.text
        yield (table, option.written_at, "explanation"), option.explanation
