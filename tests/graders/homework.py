"""Exercises for the tests of parts, drivers and files: the shapes that `gdcourse new` starts, and ones made here."""

import shutil
import textwrap

from gdcourse.authoring.starting import SHAPES
from graders.exercise import load_exercise
from graders.grading import grade
from graders.proof import Note, problems_and_notes

IMPORTS = """import numpy as np
from graders.grader import Case, Mistake
from graders.parts import Part, Parts
from graders.values import Values
"""


def shape(name):
    return load_exercise(SHAPES / name)


def copy_of(name, folder):
    return shutil.copytree(SHAPES / name, folder / "exercises" / name)


def edited(text, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def edit(file, *edits):
    file.write_text(edited(file.read_text(), *edits))


def graded(sandbox, exercise, *edits, limits=None):
    """Grades the solution with each pair of `edits` replaced."""
    return grade(exercise, edited(exercise.solution, *edits), 1, sandbox, limits)


def write_exercise(folder, solution, grader, **others):
    folder.mkdir(parents=True, exist_ok=True)
    texts = {"prompt.md": "# Task\n", "starter.py": "def f(*arguments):\n    pass\n", "solution.py": solution}
    texts |= {"grader.py": IMPORTS + textwrap.dedent(grader)} | {f"{name}.py": text for name, text in others.items()}
    for name, text in texts.items():
        (folder / name).write_text(textwrap.dedent(text))
    return load_exercise(folder)


def prove(folder, sandbox, seeds):
    """Returns the problems that `gdcourse check` finds, without its notes."""
    return [each for each in problems_and_notes(folder, sandbox, seeds) if not isinstance(each, Note)]
