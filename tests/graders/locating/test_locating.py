import re

import pytest

from graders import locating
from graders.grading import grade
from graders.locating.edits.edit import Edit
from graders.locating.kinds import Kind
from graders.locating.program import Splice
from graders.locating.repair import Repair
from graders.reference import Reference
from tests.graders.course import exercise
from tests.graders.homework import edited, shape, write_exercise
from tests.graders.locating.test_secrecy import Watcher

DESCENT = """\
import numpy as np

def gradient_descent(X, y, theta0, eta, max_steps, tol):
    w = np.array(theta0)
    rows = [w]
    for k in range(max_steps):
        miss = X.dot(w) - y
        g = 2 * X.T.dot(miss) / len(y)
        if np.linalg.norm(g) < tol:
            break
        w = w - eta * g
        rows.append(w)
    return w, rows, len(rows) - 1
"""
TEST = "        if np.linalg.norm(g) < tol:\n            break\n"
PLACE = """\
def f(x, items):
    for place, item in enumerate(items):
        if x <= item:
            return place
    return len(items)
"""
PLACE_CASES = """
    calls = [(4, [1, 4, 9]), (0, [1, 4]), (12, [1, 4, 9]), (5, [1, 4, 9, 11]), (3, [])]
    grader = Values(lambda rng: [Case(f"call {n}", each) for n, each in enumerate(calls)], example=calls[0])
"""


@pytest.fixture
def place(tmp_path):
    return write_exercise(tmp_path, PLACE, PLACE_CASES)


@pytest.mark.parametrize(
    ("edits", "lines", "kind", "words"),
    [
        (["w = w - eta", "w =- eta"], [11], "equals-minus", "`=-` assigns a negative"),
        (["w = w - eta", "w = w + eta"], [11], "sign", "wrong way round"),
        (["w = w - eta", "w -= eta"], [11], "in-place", "changes `w` in place"),
        (["2 * X.T", "X.T"], [8], "factor", "off by a factor"),
        (["X.dot(w)", "X.dot(theta0)"], [7], "stale", "`theta0` keeps the same value"),
        (["        rows.append", "    rows.append"], [12], "outside-loop", "outside a loop"),
        (["    return w", "        return w"], [13], "inside-loop", "inside a loop"),
        (["range(max_steps)", "range(1, max_steps)"], [6], "number", "`1` is not the right value"),
        (["np.linalg.norm(g)", "sum(g ^ 2) ** 0.5"], [9], "caret", "`^` does not raise to a power"),
        (["dot(miss)", "dot(mis)"], [8], "undefined", "`mis` has no value"),
        ([TEST, ""], [9], "missing-test", "test is missing"),
        (["rows.append(w)", "rows.append(w.copy)"], [12], "not-called", "without calling it"),
        (["rows.append(w)", "rows.append[w]"], [12], "wrong-brackets", "`rows.append` is followed by the wrong kind"),
        (["return w,", "return rows(-1),"], [13], "wrong-brackets", "`rows` is followed by the wrong kind"),
        (["tol):", "tol, rows=[]):", "rows = [w]", "rows.append(w)"], [3, 4], "shared-default", "made only once"),
        (["for k in", "for eta in"], [6], "overwrites", "replaces `eta`"),
        (["(g) < tol:", "(g) < tol"], [9], "colon", "opens a block"),
        (["dot(miss) /", "dot(miss /"], [8], "unbalanced", "do not pair up"),
        (["for k in range(max_steps)", "while True"], [6], "incomplete-condition", "does not cover"),
    ],
)
def test_one_fault_is_marked_described_and_proved(locate, sandbox, edits, lines, kind, words):
    found = locate(exercise("batch-gd"), *edits, code=DESCENT)
    assert (found.lines, found.kind) == (lines, kind)
    assert words.lower() in found.what.lower()
    assert grade(exercise("batch-gd"), found.fix, 99, sandbox).outcome == "passed"


def test_annotations_from_the_future_do_not_hide_a_fault(locate):
    code = "from __future__ import annotations\n" + edited(DESCENT, "tol):", "tol: Later):")
    assert locate(exercise("batch-gd"), "2 * X.T", "X.T", code=code).kind == "factor"


@pytest.fixture
def no_edits(monkeypatch):
    monkeypatch.setattr(locating.search.Search, "_try_next", lambda search, lead: setattr(lead, "tried", float("inf")))


def test_without_a_fix_an_error_is_marked_with_the_lines_that_feed_it(locate, place, no_edits):
    found = locate(
        place, code="def f(x, items):\n    far = len(items) + x * x\n    unused = 1\n    return items[far]\n"
    )
    assert (found.lines, found.fix) == ([2, 4], None)
    assert found.what == "Your code stops with an error on line 4, which uses what line 2 sets."


def test_without_a_fix_an_error_in_a_helper_is_traced_to_its_arguments(locate, place, no_edits):
    code = "def at(a, n):\n    return a[n]\ndef f(x, items):\n    far = len(items) + x * x\n    return at(items, far)\n"
    assert locate(place, code=code).lines == [2, 4]


def test_without_a_fix_a_named_mistake_marks_the_lines_that_play_its_part(locate, no_edits):
    found = locate(exercise("batch-gd"), "w = w - eta", "w -= eta", code=DESCENT)
    assert (found.lines, found.fix) == ([5, 11, 12], None)
    assert "records the path" in found.what


def test_a_test_that_reads_past_the_end_is_given_its_guard(locate, place):
    code = "def f(v, a):\n    for i in range(len(a) + 1):\n        if v <= a[i]:\n            break\n    return i\n"
    found = locate(place, code=code)
    assert (found.lines, found.kind) == ([3], "incomplete-condition")


def test_parts_that_are_right_run_only_in_the_proof(locate, sandbox, tmp_path):
    solution = "".join(f"def f{n}(x):\n    return x + {n}.5\n" for n in range(4))
    parts = "Part(f'p{n}', 1, Values(lambda rng: [Case('one', (3.25,))], example=(1,), function=f'f{n}'))"
    homework = write_exercise(tmp_path, solution, f"grader = Parts(*({parts} for n in range(4)))")
    watcher = Watcher(sandbox)
    assert locate(homework, "x + 2.5", "x - 2.5", runner=watcher).lines == [6]
    assert {job.function for job in watcher.jobs if job.trials} == {"f2"}
    assert [job.function for job in watcher.jobs if not job.trials] == ["f0", "f1", "f2", "f3"]


def test_a_trial_holds_the_tables_and_helpers_that_it_needs_and_no_others(locate, place, sandbox):
    code = "STEP = {}\nSTEP['by'] = 1\ndef spare():\n    return 'unused'\n" + edited(PLACE, "x <=", "x * STEP['by'] <")
    watcher = Watcher(sandbox)
    assert locate(place, code=code, runner=watcher).kind == "boundary"
    assert not any("unused" in repr(job.trials) for job in watcher.jobs)


def test_two_faults_are_both_marked(locate):
    found = locate(exercise("batch-gd"), "2 * X.T", "X.T", "len(rows) - 1", "len(rows)", code=DESCENT)
    assert found.lines == [8, 13]
    assert found.what.startswith("Line 8: ") and "; line 13: " in found.what


def test_a_step_that_is_added_and_then_moved_away_is_no_fix_of_the_line_where_it_was_added():
    added = Repair.of("a\nb\nc\nd\n").after(Edit(Kind.MISSING_BEFORE, 1, (Splice(6, 6, "e\n"),), (4,)))
    moved = added.after(Edit(Kind.TOO_LATE, 1, (Splice(6, 8, ""), Splice(0, 0, "e\n")), (4,)))
    assert added.lines == moved.lines == (4,)
    assert added.is_near_its_lines and not moved.is_near_its_lines


def test_an_exception_is_traced_to_the_line_that_caused_it(locate):
    found = locate(exercise("batch-gd"), "rows = [w]", "rows = (w,)", code=DESCENT)
    assert (found.lines, found.kind) == ([5], "type")


def test_a_value_of_their_own_stands_beside_the_worked_example(locate):
    found = locate(exercise("batch-gd"), "2 * X.T", "X.T", code=DESCENT)
    assert (
        found.observed
        == "On the worked example, `g` is [-4, -3] the first time that line 8 runs, and should be [-8, -6]."
    )


def test_the_fix_keeps_comments_layout_and_the_demo(locate):
    code = edited(DESCENT, "w = w - eta * g", "w=w+eta*g   # θ moves downhill") + "\nprint(gradient_descent(1))\n"
    assert locate(exercise("batch-gd"), code=code).fix == edited(code, "w=w+eta", "w=w-eta")


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("for i in range(len(a)):\n        if v < a[i]:\n            return i\n    return len(a)", [3]),
        ("for i in range(len(a)):\n        if v <= a[i]:\n            return i", [4]),
        (
            "for i, b in enumerate(a):\n        if v <= b:\n            return i\n"
            "        else:\n            return len(a)",
            [5, 6],
        ),
        ("i = 0\n    while i < len(a) and a[i] < v:\n        pass\n    return i", [4]),
    ],
)
def test_an_exercise_that_lists_no_mistakes_needs_only_its_solution(locate, place, body, lines):
    found = locate(place, code=f"def f(v, a):\n    {body}\n")
    assert found.fix and found.lines == lines


@pytest.mark.parametrize("name", ["parts", "class", "callable", "nested", "in-place", "files"])
def test_every_shape_of_homework_is_searched(locate, name):
    homework = shape(name)
    lines = homework.solution.split("\n")
    line = next(n for n, text in enumerate(lines, 1) if re.match(r"[^#]*(=|return|while) .* [-+] ", text))
    found = locate(
        homework,
        lines[line - 1],
        re.sub(r" [-+] ", lambda sign: " + " if "-" in sign[0] else " - ", lines[line - 1], count=1),
    )
    assert found.fix and found.lines == [line]


def test_code_that_takes_another_way_is_not_replaced_by_the_solution(locate, monkeypatch):
    monkeypatch.setattr(locating, "CPU_SECONDS", 1.5)
    code = "def mse_gradient(X, y, t):\n    a = X.sum()\n    b = a + y.sum()\n    c = b * b\n    return c * t\n"
    found = locate(exercise("mse-gradient"), code=code)
    assert not (found and found.fix)


def test_a_function_with_no_code_gets_no_fix(locate, place):
    found = locate(place, code="def f(x, items):\n    pass\n")
    assert (found.lines, found.fix, found.what) == ([1], None, "`f` has no code yet that works out its result.")


def test_code_that_was_not_graded_is_not_searched(locate):
    assert locate(exercise("batch-gd"), "    w = np", "    import torch\n    w = np", code=DESCENT) is None


def test_a_search_can_be_told_to_give_way(locate):
    with pytest.raises(locating.Interrupted):
        locate(exercise("batch-gd"), "2 * X.T", "X.T", code=DESCENT, should_stop=lambda: True)


@pytest.mark.parametrize(
    "line",
    ["x = " + " + ".join(["x"] * 900), "x = " + "[" * 90 + "]" * 90, "\n    ".join(["x = x * 2 - x"] * 3000)],
    ids=["long", "deep", "many"],
)
def test_outsized_code_ends_the_search_and_no_more(locate, place, monkeypatch, line):
    monkeypatch.setattr(locating, "CPU_SECONDS", 0.3)
    found = locate(place, code=f"def f(x, items):\n    {line}\n    return -7\n")
    assert not (found and found.fix)


def test_a_solution_that_uses_scikit_learn_is_not_called_in_the_searching_process(locate, monkeypatch):
    """A worker that imported it would grow by 100 MB."""
    calls = []
    monkeypatch.setattr(Reference, "__call__", lambda *arguments: calls.append(arguments))
    found = locate(exercise("sgd-regressor"), "coef_ / scaler", "coef_ * scaler")
    assert found.fix and not calls
