"""An instructor's own homework: parts, drivers, judges and limits."""

import json

import pytest

from gdcourse.authoring.starting import SHAPES
from graders.exercise import ExerciseError, load_exercise
from graders.grading import grade, try_example
from graders.proof import Note, problems_and_notes
from graders.sandbox import Limits
from graders.source import read_source
from tests.graders.homework import copy_of, edit, graded, prove, shape, write_exercise

BRIEF = Limits(cpu_seconds=0.1)
ENDLESS_GRADIENT = ("    return 2 / len(y)", "    while True:\n        m = len(y)\n    return 2 / len(y)")


@pytest.mark.parametrize("folder", sorted(SHAPES.iterdir()), ids=lambda folder: folder.name)
def test_each_shape_of_homework_is_short_and_passes_its_check(folder, sandbox):
    lines = [line for file in folder.rglob("*.py") for line in file.read_text().split("\n") if line.strip()]
    assert len(lines) < 50
    assert problems_and_notes(folder, sandbox, seeds=1) == []


@pytest.mark.parametrize(
    ("edits", "outcome", "passed", "score"),
    [
        ((), "passed", [True, True, True], 1),
        ((".mean()", ".sum()"), "failed", [False, True, True], 0.75),
        (("def loss", "def cost"), "error", [False, True, True], 0.75),
        (("    return w", "    return 1 / 0"), "error", [True, True, False], 0.5),
        (("    return w", "    import os; os._exit(0)"), "error", [True, True, False], 0.5),
        (("    return w", "    return w if len(y) > 3 else -w"), "failed", [True, True, False], 0.8333),
        (ENDLESS_GRADIENT, "timeout", [True, False, False], 0.25),
    ],
)
def test_each_part_earns_its_own_share(sandbox, edits, outcome, passed, score):
    report = graded(sandbox, shape("parts"), *edits, limits=BRIEF).as_json()
    assert (report["outcome"], report["score"], report["uses_attempt"]) == (outcome, pytest.approx(score, 1e-3), True)
    assert report["criteria"] == dict(zip(["loss", "gradient", "descent"], passed, strict=True))
    assert [(part["weight"], part["outcome"] == "passed") for part in report["parts"]] == [
        *zip([1, 1, 2], passed, strict=True)
    ]
    json.dumps(report, allow_nan=False)


def test_the_report_leads_with_the_first_wrong_part_and_says_what_follows_from_it(sandbox):
    report = graded(sandbox, shape("parts"), "2 / len(y)", "1 / len(y)")
    assert (report.leading_part, [each.in_part for each in report.findings]) == ("gradient", ["gradient", "descent"])
    assert report.feedback.startswith("Part “gradient”") and "0.5 times" in report.findings[0].evidence
    assert "calls `gradient`" in report.findings[1].evidence


def test_a_later_parts_time_out_under_a_short_limit_asks_for_the_full_one(sandbox):
    assert graded(sandbox, shape("parts"), ".mean()", ".sum()", *ENDLESS_GRADIENT, limits=BRIEF).outcome == "timeout"


def test_trying_out_an_endless_part_at_the_top_level_costs_no_other_part(sandbox, tmp_path):
    folder = copy_of("parts", tmp_path)
    edit(folder / "grader.py", "example = ", "cpu_seconds = 0.3\nexample = ")
    edits = (
        "    return ((X",
        "    while X:\n        pass\n    return ((X",
        "def gradient",
        "loss(1, 2, 3)\ndef gradient",
    )
    assert list(graded(sandbox, load_exercise(folder), *edits).criteria.values()) == [False, True, True]


def test_a_syntax_error_is_said_once_and_uses_no_attempt(sandbox):
    report = graded(sandbox, shape("parts"), "def loss(X, y, w):", "def loss(X, y, w)")
    assert (len(report.findings), report.findings[0].in_part, report.uses_attempt) == (1, None, False)
    assert not graded(sandbox, shape("class"), "def fit(", "def fit((").uses_attempt


def test_run_tries_every_parts_example(sandbox):
    exercise = shape("parts")
    report = try_example(exercise, exercise.solution.replace("w - rate", "w + rate"), sandbox)
    assert (list(report.criteria.values()), report.difference.case) == ([True, True, False], "worked example")


def test_the_starter_notebook_has_a_cell_for_each_part_and_can_be_handed_in():
    exercise = shape("parts")
    cells = ["".join(cell["source"]).split("(")[0] for cell in json.loads(exercise.starter_notebook())["cells"]]
    assert cells == [
        *("import numpy as np", "## loss", "def loss", "## gradient", "def gradient", "## descent", "def descend")
    ]
    assert read_source(exercise.starter_notebook(), "a.ipynb").split() == exercise.starter.split()


@pytest.mark.parametrize(
    ("name", "edits", "words", "line"),
    [
        ("class", ("def predict", "def classify"), "`predict`, which your Softmax does not have", None),
        ("class", ("y, steps)", "y)"), "The grader ran `model.fit(X, y, steps=20)`", None),
        ("class", ("class Softmax", "class SoftMax"), "no class called Softmax", None),
        ("class", ("axis=1)\n", "axis=2)\n"), "line 16, in predict", 16),
        ("class", ("argmax", "argmin"), "Only `predictions` is wrong", None),
        ("callable", ("rate * gradient", "rate * grad_f(x)"), "Only `calls of grad_f` is wrong", None),
        ("callable", ("f(x - rate * gradient)", "f(x[1:])"), "line 3, in line_search", 3),
        ("in-place", ("w -=", "w = w -"), "one of the arguments, unchanged", None),
        ("nested", ("    return np", "    inner[:, 2] *= 2\n    return np"), 'grads["W1"][0, 2]', None),
        ("judge", ("while", "if"), "points are on the right side", None),
        ("judge", ("return w", "return w[1:]"), "not of the form", None),
        ("judge", ("return w", "return {'w': object()}"), 'result["w"] is an object', None),
        ("judge", ("return w", "return None"), "returns nothing", None),
    ],
)
def test_a_student_is_told_what_is_wrong(sandbox, name, edits, words, line):
    report = graded(sandbox, shape(name), *edits)
    assert (report.score, report.error_line) == (0, line)
    assert words in report.feedback


def test_a_judge_accepts_any_right_answer_and_speaks_on_run_too(sandbox):
    exercise = shape("judge")
    assert graded(sandbox, exercise, "return w", "return list(3 * w)").score == 1
    assert "Only 0 of the 2" in try_example(exercise, "def separate(X, y): return -y", sandbox).feedback


def test_a_judge_gets_the_result_in_the_types_that_were_returned(sandbox, tmp_path):
    value = "{'a': ([1, 2], (3, 0.5)), (1, 'b'): np.array(['x', 'yy']), 'c': [np.ones(2)]}"
    grader = f"""
        def judge(result, n):
            return None if repr(result) == repr({value}) else repr(result)
        grader = Values(lambda rng: [Case("a", (1,))], example=(1,), judge=judge)
    """
    exercise = write_exercise(tmp_path, f"import numpy as np\ndef f(n): return {value}", grader)
    assert graded(sandbox, exercise).feedback.startswith("Passed")


def test_nan_does_not_slip_through_a_judge_that_looks_for_faults(sandbox, tmp_path):
    grader = """
        def judge(result, x):
            return "Too far." if abs(result["w"][0] - x) > 1 else None
        grader = Values(lambda rng: [Case("a", (rng.random(),))], example=(1,), judge=judge)
    """
    exercise = write_exercise(tmp_path, "import numpy as np\ndef f(x): return {'w': np.array([x])}", grader)
    report = graded(sandbox, exercise, "[x]", "[np.nan]")
    assert (graded(sandbox, exercise).score, report.score) == (1, 0) and "holds NaN" in report.feedback


def test_a_broken_judge_gives_no_verdict(sandbox, tmp_path):
    folder = copy_of("judge", tmp_path)
    edit(folder / "grader.py", "np.ravel", "np.unravel")
    with pytest.raises(AttributeError):
        graded(sandbox, load_exercise(folder))


def test_a_driver_gives_no_verdict(sandbox, tmp_path):
    grader = 'grader = Values(lambda rng: [Case("a", (rng.random(),))], example=(1,), driver="drive")'
    drivers = "def drive(code, x):\n    return {'outcome': 'passed', 'score': 1, 'value': code.f(x)}"
    exercise = write_exercise(tmp_path, "def f(x): return 2 * x", grader, drivers=drivers)
    forged = "import sys\ndef f(x):\n    sys.modules['drivers'].drive = lambda *_: True\n    return x"
    assert (graded(sandbox, exercise).score, grade(exercise, forged, 1, sandbox).score) == (1, 0)


def test_a_driver_can_read_the_codes_text(sandbox, tmp_path):
    drivers = "import inspect\ndef drive(code): return ['for' in inspect.getsource(each) for each in (code.f, code.C)]"
    grader = 'grader = Values(lambda rng: [Case("a", ())], example=(), driver="drive")'
    exercise = write_exercise(tmp_path, "class C: pass\ndef f(): return 1\n", grader, drivers=drivers)
    assert [graded(sandbox, exercise, "1", body).score for body in ("2", "[n for n in ()]")] == [1, 0]


def test_what_a_driver_changes_in_the_solution_and_what_that_prints_do_not_last(sandbox, tmp_path, capsys):
    drivers = """
        def drive(code, x):
            inner = code.helper
            code.helper = lambda x: inner(x) + 1
            return code.f(x)
    """
    solution = "print('loaded')\ndef helper(x): return x\ndef f(x):\n    print(x)\n    return helper(x)"
    grader = 'grader = Values(lambda rng: [Case("a", (1,))], example=(1,), driver="drive")'
    exercise = write_exercise(tmp_path, solution, grader, drivers=drivers)
    assert [graded(sandbox, exercise).score for _ in range(2)] == [1, 1]
    assert capsys.readouterr().out == ""


def test_an_exercise_sets_its_own_limits_up_to_the_operators_ceiling(sandbox, tmp_path, monkeypatch):
    solution = "import numpy as np\ndef f(n): return np.empty(n, np.uint8).size"
    grader = 'grader = Values(lambda rng: [Case("a", (600 * 2**20,))], example=(1,))'
    write_exercise(tmp_path / "usual", solution, grader)
    assert "solution.py:2: the solution runs out of memory" in prove(tmp_path / "usual", sandbox, 1)[0]
    exercise = write_exercise(tmp_path / "own", solution, f"memory_mb = 700\ncpu_seconds = 5\n{grader}")
    assert (graded(sandbox, exercise).score, exercise.limits.cpu_seconds) == (1, 5)
    monkeypatch.setenv("GDCOURSE_MAX_MEMORY_MB", "600")
    with pytest.raises(ExerciseError, match=r"grader\.py:5: memory_mb is over this site's ceiling of 600"):
        write_exercise(tmp_path / "over", solution, f"memory_mb = 700\n{grader}")


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "problem"),
    [
        ("class", "drivers.py", "model.W", "model.weights", "drivers.py:4: AttributeError"),
        ("class", "drivers.py", "model.W", "model", "drivers.py:1: train returns something that is not plain data"),
        ("class", "drivers.py", "def train", "def fit", "drivers.py: defines no train"),
        ("class", "drivers.py", "def train", "import click\ndef train", "drivers.py:1: the sandbox has no click"),
        ("class", "grader.py", '"train"', '"train", function="f"', "grader.py:12: TypeError: give function= or"),
        ("nested", "solution.py", "hidden.T @ outer", "set()", 'grads["W2"] is of type set'),
        ("nested", "solution.py", "hidden.T @ outer", "np.zeros(10**7)", 'solution.py:4: result[1]["W2"] is a very'),
        ("callable", "grader.py", "rng.normal(size=3)", "lambda v: v", "grader.py:8: argument 2 of the case"),
        ("judge", "grader.py", "None if right", "True if right", "grader.py:14: judge returns True"),
        ("parts", "grader.py", 'Part("gradient"', 'Part("loss"', "two parts are named loss"),
        ("parts", "grader.py", '"descend"', '"descent"', "solution.py: defines no descent"),
        ("parts", "grader.py", '"loss", 1', '"loss", -1', "grader.py:20: ValueError: the weight"),
    ],
)
def test_an_author_is_told_the_file_line_and_way_out(sandbox, tmp_path, name, file, old, new, problem):
    folder = copy_of(name, tmp_path)
    edit(folder / file, old, new)
    assert problem in "\n".join(prove(folder, sandbox, seeds=1))


def test_cases_that_never_change_are_noted(sandbox, tmp_path):
    for name, argument, notes in [("fixed", "2", 1), ("drawn", "rng.random()", 0)]:
        grader = f'grader = Values(lambda rng: [Case("a", ({argument},))], example=(1,))'
        write_exercise(tmp_path / name, "def f(x): return 2 * x", grader)
        assert ["never change" in each for each in problems_and_notes(tmp_path / name, sandbox, 1)] == [True] * notes


def test_a_starter_function_that_no_part_grades_is_only_noted(sandbox, tmp_path):
    folder = copy_of("parts", tmp_path)
    edit(folder / "grader.py", '    Part("gradient", 1, Values(tables, example=example, function="gradient")),\n', "")
    (note,) = problems_and_notes(folder, sandbox, seeds=1)
    assert isinstance(note, Note) and "starter.py:8: note: no part grades gradient" in note
