"""A new exercise is only a new folder."""

import subprocess
import sys

import pytest

from gdcourse.folders import BUNDLED_COURSE
from graders.exercise import ExerciseError, load_exercise
from graders.grading import grade
from graders.proof import lesson_links
from tests.graders.homework import prove

FILES = {
    "prompt.md": "# Spread\n\n```pycon\n>>> spread([1.0, 3.0])\n(2.0, 1.0)\n```\n",
    "starter.py": "def spread(values):\n    raise NotImplementedError\n",
    "solution.py": "import numpy as np\n\ndef spread(v):\n    return float(np.mean(v)), float(np.std(v))\n",
    "grader.py": """import numpy as np
from graders.grader import Case, Mistake
from graders.values import Values

def cases(rng):
    for size in (3, 10, 30):
        yield Case(f"{size} values", (rng.normal(size=size),))

VARIANCE = Mistake("variance", "You return the variance", "It is the square.", "Mind the units.", "moments#spread")
grader = Values(cases, ([1.0, 3.0],), ("mean", "spread"), [(VARIANCE, lambda v: (np.mean(v), np.var(v)))])
""",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_an_author_can_prove_an_exercise_that_is_no_descent(folder, sandbox):
    assert prove(folder, sandbox, seeds=2) == []
    assert lesson_links(load_exercise(folder)) == {"moments#spread"}


@pytest.mark.parametrize(
    ("returned", "mistakes", "words"),
    [
        ("[v.mean(), v.std()]", [], "Passed"),
        ("v.mean(), v.var()", ["variance"], "Mind the units"),
        ("v.var(), v.mean()", ["swapped-return", "variance"], "You return (spread, mean)"),
        ("round(v.mean(), 3), round(v.std(), 3)", ["low-precision"], "3 decimal places"),
        ("2.0, 1.0", ["hard-coded"], "same numbers"),
        ("None", ["no-return"], "None"),
        ("v.mean(), 3 * v.std()", [], "3 times what it should be"),
        ("v.mean(), v", [], "an array of shape (3,)"),
        ("v.mean()", [], "2 results"),
    ],
)
def test_its_students_get_feedback_for_free(folder, sandbox, returned, mistakes, words):
    report = grade(load_exercise(folder), f"def spread(v):\n    return {returned}\n", 0, sandbox)
    assert report.mistakes == mistakes
    assert words in report.feedback


def test_a_changed_file_is_noticed_and_only_a_change_to_grading_moves_the_fingerprint(folder):
    first = load_exercise(folder)
    assert load_exercise(folder) is first
    edit(folder / "starter.py", "raise NotImplementedError", "pass")
    assert "pass" in load_exercise(folder).starter
    assert load_exercise(folder).fingerprint == first.fingerprint
    edit(folder / "grader.py", "30", "31")
    assert load_exercise(folder).fingerprint != first.fingerprint


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("grader.py", "def cases(rng):", "def cases(rng)", "grader.py:5: expected ':'"),
        ("grader.py", "size=size", "size=sise", "grader.py:7: NameError"),
        ("grader.py", "(rng.normal(size=size),)", "rng.normal(size=size)", "grader.py:7: TypeError: a Case's"),
        ("grader.py", "grader =", "graded =", "grader.py: needs a line"),
        ("grader.py", "(3, 10, 30)", "()", "grader.py: gives no cases"),
        ("grader.py", "np.var(v)", "np.std(v)", "the mistake variance passes"),
        ("solution.py", "def spread", "def spreads", "solution.py: defines no spread"),
        ("solution.py", "np.std", "np.deviation", "solution.py:4"),
        ("starter.py", "raise NotImplementedError", "return values.mean(), values.std()", "starter.py: scores 1"),
        ("starter.py", "def spread(values):", "if True:", "starter.py: defines no function"),
        ("prompt.md", "(2.0, 1.0)", "(2.0, 1.5)", "prompt.md:4: the solution gives (2.0, 1.0)"),
    ],
)
def test_an_author_is_told_the_file_line_and_cause(folder, sandbox, file, old, new, problem):
    edit(folder / file, old, new)
    assert problem in "\n".join(prove(folder, sandbox, seeds=1))


def test_a_missing_file_is_named(folder):
    (folder / "solution.py").unlink()
    with pytest.raises(ExerciseError, match=r"solution\.py: No such file"):
        load_exercise(folder)


def test_the_bundled_exercises_keep_the_heavy_libraries_out_of_the_sites_memory():
    program = """import sys, pathlib, graders.exercise
for folder in sys.argv[1:]: graders.exercise.load_exercise(pathlib.Path(folder))
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", program, *BUNDLED_COURSE.glob("exercises/*/")], text=True)
    assert {"numpy", "scipy", "sklearn", "matplotlib"} & set(loaded.split()) == {"numpy"}
