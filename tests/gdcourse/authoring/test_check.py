import shutil

import pytest
from click.testing import CliRunner

from gdcourse.authoring import checking
from gdcourse.cli import main
from graders.sandbox import SandboxUnavailable

EXERCISE = "exercises/column-means"


@pytest.fixture
def assert_problems(course, sandbox):
    def assert_problems(*expected, folder=course):
        outcome = checking.check(folder, 1, sandbox)
        found = sorted(each.removeprefix(f"{course}/") for each in outcome.problems)
        assert len(found) == len(expected), found
        assert [each[: len(start)] for each, start in zip(found, sorted(expected), strict=True)] == sorted(expected)

    return assert_problems


def test_every_broken_file_is_named_in_one_run_with_its_line_and_cause(edit, assert_problems):
    edit("course.toml", "public", "pubic")
    edit("lessons/averages.md", "(#the-mean)", "(#the-maen)")
    edit("lessons/averages.md", "::quiz averages", "::quiz average")
    edit("quizzes/averages.toml", "averages#the-mean", "means")
    edit("cells/outlier.py", "np.median", "np.middle")
    edit(f"{EXERCISE}/prompt.md", "# The mean", "The mean")
    edit(f"{EXERCISE}/prompt.md", "2., 20.", "2., 21.")
    edit(
        f"{EXERCISE}/starter.py",
        'raise NotImplementedError("replace this line with your code")',
        "return table.mean(0)",
    )
    edit(f"{EXERCISE}/grader.py", "hint=", 'lesson="averages#gone", hint=')
    assert_problems(
        "course.toml:2: `pubic` is not a key; did you mean `public`?",
        "lessons/averages.md:21: there is no quiz named average",
        "lessons/averages.md:25: no heading here has the id #the-maen",
        "quizzes/averages.toml:37: there is no lesson named means",
        "cells/outlier.py:5: AttributeError: module 'numpy' has no attribute 'middle'",
        f"{EXERCISE}/prompt.md:1: a prompt starts with its title",
        f"{EXERCISE}/prompt.md:8: the solution gives array([ 2., 20.])",
        f"{EXERCISE}/starter.py: scores 1",
        f"{EXERCISE}/grader.py:17: a mistake links to averages#gone, but no heading",
    )


def test_what_the_site_would_silently_leave_out_is_reported(course, edit, assert_problems):
    for name in ("lessons/Part 2.md", "lessons/plot.png", "lessons/_draft.md", "quizzes/b.yaml", "Quizes/a.toml"):
        edit(name, None, b"")
    edit("exercises/variance/prompt.md", None, b"# Variance")
    shutil.copytree(course / EXERCISE, course / "exercises/Column Means")
    edit("course.toml", '["averages"]', '["averages", "spread", "averages"]\n[renamed]\nold = "gone"')
    assert_problems(
        "lessons/Part 2.md: this is left out",
        "quizzes/b.yaml: this is left out",
        "Quizes: this folder is never read; did you mean quizzes/?",
        "exercises/variance: this exercise lacks starter.py and solution.py and grader.py",
        "exercises/Column Means: this is left out",
        "course.toml:6: there is no file lessons/spread.md",
        "course.toml:6: lesson averages is listed twice",
        "course.toml:8: nothing in the course is named gone",
    )


def test_two_courses_cannot_share_a_name(course, tmp_path, monkeypatch, assert_problems):
    monkeypatch.setenv("GDCOURSE_COURSES", f"{course}:{tmp_path}/old/statistics")
    assert_problems(f"{course}: the site has another course of this name, in {tmp_path}/old/statistics")


def test_one_exercise_can_be_checked_alone(course, edit, assert_problems):
    edit("lessons/averages.md", None, b"\xff")
    edit(f"{EXERCISE}/solution.py", "axis=0)", "axis=0")
    assert_problems(f"{EXERCISE}/solution.py:2: '(' was never closed", folder=course / EXERCISE)


def test_an_endless_loop_in_a_grader_is_pointed_out(course, edit, monkeypatch, assert_problems):
    monkeypatch.setattr(checking, "CPU_SECONDS_A_SEED", 0.1)
    edit(f"{EXERCISE}/grader.py", None, b"\nwhile True: pass")
    assert_problems(f"{EXERCISE}/grader.py:2: TimeoutError: still running", folder=course / EXERCISE)


def test_without_a_sandbox_the_rest_is_checked_and_the_gap_is_stated(course, edit):
    class NoSandbox:
        def run(self, job):
            raise SandboxUnavailable("it is not Linux")

    edit("lessons/averages.md", "# Averages", "Averages")
    outcome = checking.check(course, 1, NoSandbox())
    assert (len(outcome.problems), outcome.unchecked) == (1, ["it is not Linux"])


def test_the_command_fails_with_paths_from_where_the_author_stands(course, edit, monkeypatch):
    monkeypatch.chdir(course)
    edit("course.toml", "public = false", "public = no")
    result = CliRunner().invoke(main, ["check", ".", "--seeds", "1"])
    assert (result.exit_code, result.output) == (1, "course.toml:2: not TOML: Invalid value\nstatistics: 1 problem.\n")
