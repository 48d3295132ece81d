"""An exercise's files/ folder, and the further packages of its course."""

import contextlib
import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gdcourse.authoring.activities import package_problems
from graders.exercise import ExerciseError, load_exercise
from graders.grading import grade
from graders.sandbox import Job, Sandbox, SandboxFault
from graders.sandbox.promises import check_promises
from tests.graders.homework import copy_of, edit, graded, prove, write_exercise

ONE_CASE = 'grader = Values(lambda rng: [Case("a", (rng.random(),))], example=(1,))'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "course.toml").write_text('title = "A course"\n')
    return copy_of("files", tmp_path)


def attempt(sandbox, exercise, expression):
    code = f"import os, numpy as np\ndef fit(): return {expression}"
    job = exercise.parts[0].job(code)
    (call,) = sandbox.run(Job(code, "fit", [()], files=job.files, packages=job.packages)).calls
    return call.raised.kind if call.raised else call.value


def test_code_reads_the_files_by_any_usual_means(sandbox, folder):
    pandas = ('np.loadtxt("exams.csv", delimiter=",", skiprows=1)', 'pd.read_csv("./exams.csv").to_numpy()')
    assert (
        graded(sandbox, load_exercise(folder), *pandas, "import numpy as np", "import numpy as np, pandas as pd").score
        == 1
    )
    assert attempt(sandbox, load_exercise(folder), "sorted(os.listdir())") == ["exams.csv", "helpers.py"]


@pytest.mark.parametrize(
    "loads",
    [
        "np.load('t.npy')",
        "np.load('t.npy', mmap_mode='r')",
        "np.load('t.npz')['t']",
        "np.fromfile('t.bin')",
        "np.genfromtxt('t.txt.gz')",
        "__import__('pickle').loads(__import__('pathlib').Path('t.pickle').read_bytes())",
        "__import__('scipy.io').io.loadmat('t.mat')['t'][0]",
        "__import__('pandas').read_csv('t.txt.gz', header=None)[0]",
        "__import__('matplotlib.image').image.imread('t.png')[0, :, 3] * [1, 2]",
        "[1, 2] if os.access('t.npy', os.R_OK) and __import__('glob').glob('*.npz') else None",
    ],
)
def test_code_loads_data_of_any_usual_format(sandbox, tables, loads):
    assert list(attempt(sandbox, tables, loads)) == [1, 2]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    import scipy.io
    from PIL import Image

    folder, table = copy_of("files", tmp_path_factory.mktemp("tables")), np.array([1.0, 2.0])
    with contextlib.chdir(folder / "files"):
        np.save("t.npy", table)
        np.savez("t.npz", t=table)
        np.savetxt("t.txt.gz", table)
        table.tofile("t.bin")
        table.dump("t.pickle")
        scipy.io.savemat("t.mat", {"t": table})
        Image.new("RGBA", (2, 1), "red").save("t.png")
    return load_exercise(folder)


def test_two_exercises_each_have_their_own_helpers(sandbox, tmp_path):
    before, exercises = (Path.cwd(), sys.path[:]), []
    for factor in (2, 3):
        (files := tmp_path / f"times-{factor}" / "files").mkdir(parents=True)
        (files / "helpers.py").write_text(f"FACTOR = {factor}")
        solution = "def f(x):\n    import helpers\n    return helpers.FACTOR * x"
        exercises.append(write_exercise(files.parent, solution, f"import helpers\n{ONE_CASE}"))
    assert [each.reference(1) for each in exercises * 2] == [2, 3, 2, 3]
    assert [graded(sandbox, each).score for each in exercises] == [1, 1]
    assert (Path.cwd(), sys.path) == before and "helpers" not in sys.modules
    assert not list(tmp_path.rglob("__pycache__"))


def test_editing_a_file_or_a_driver_makes_a_new_version(sandbox, folder):
    versions = [load_exercise(folder).fingerprint]
    for file, text in [
        ("files/exams.csv", "1,1,1\n"),
        ("files/helpers.py", "sigmoid = np.tanh\n"),
        ("drivers.py", "#"),
    ]:
        with (folder / file).open("a") as opened:
            opened.write(text)
        versions.append(load_exercise(folder).fingerprint)
    (folder / "files" / "exams.csv").touch()
    assert len(set(versions)) == 4 and load_exercise(folder).fingerprint == versions[-1]
    assert graded(sandbox, load_exercise(folder)).score == 1


def test_the_files_open_nothing_else_and_cannot_be_changed(sandbox, folder):
    files, other = folder / "files", copy_of("parts", folder.parent.parent)
    (files / "link.py").symlink_to("../solution.py")
    (files / "up").symlink_to("..")
    (files / "same.csv").symlink_to("exams.csv")
    os.link(other / "solution.py", files / "hard.py")
    (files / ".hidden").write_text("an editor's copy")
    exercise = load_exercise(folder)
    assert exercise.files.names == ("exams.csv", "helpers.py", "same.csv")
    assert attempt(sandbox, exercise, "open('same.csv').read(5)") == "study"
    paths = ["link.py", "hard.py", ".hidden", "up/grader.py", "../solution.py", "../../../course.toml"]
    refused = [f"open({path!r})" for path in paths] + ["os.listdir('..')", "os.listdir('up')", "__import__('link')"]
    refused += ["open('exams.csv', 'a')", "open('new', 'w')", "os.remove('exams.csv')"]
    assert {attempt(sandbox, exercise, each) for each in refused} == {"PermissionError"}
    assert [problem.split(":")[0] for problem in prove(folder, sandbox, 1)] == [
        str(files / name) for name in ("hard.py", "link.py", "up")
    ]


def test_a_folder_that_is_a_link_gives_nothing(sandbox, folder):
    exercise = write_exercise(folder.parent / "linked", "def f(x): return x", ONE_CASE)
    (exercise.files.folder).symlink_to(".")
    assert load_exercise(folder.parent / "linked").files.names == ()
    assert "files: this link is left out" in prove(folder.parent / "linked", sandbox, 1)[0]


def test_a_driver_with_files_is_held_to_every_promise(sandbox, folder):
    class WithFiles:
        def run(self, job):
            driven = {"drivers": "def drive(code): return code.f()", "function": "drive"} if job.function else {}
            return sandbox.run(job if job.files else replace(job, files=load_exercise(folder).files, **driven))

    assert [each for each in check_promises(WithFiles()) if not each.held] == []


def test_another_job_cannot_read_them(sandbox, folder):
    assert graded(sandbox, load_exercise(folder)).score == 1
    assert sandbox.run(Job(f"open({str(folder / 'files' / 'exams.csv')!r})")).top_level.kind == "PermissionError"


def test_without_landlock_files_are_a_fault_of_the_site_and_drivers_work(folder, tmp_path):
    with Sandbox(landlock=False) as sandbox:
        with pytest.raises(SandboxFault, match="Landlock"):
            graded(sandbox, load_exercise(folder))
        driven = load_exercise(copy_of("class", tmp_path))
        assert graded(sandbox, driven).score == 1
        reads = ("        for _", f"        open({str(driven.files.folder.parent / 'solution.py')!r})\n        for _")
        assert "PermissionError" in graded(sandbox, driven, *reads).traceback


def test_a_file_that_is_too_large_is_named(folder):
    with (folder / "files" / "huge.npy").open("wb") as file:
        file.truncate(201 * 2**20)
    with pytest.raises(ExerciseError, match=r"huge\.npy: this file is too large: it has 201 MB"):
        load_exercise(folder)


def test_a_course_names_further_packages(sandbox, folder):
    course, edits = folder.parent.parent, ("    w = np", "    import markdown_it; markdown_it.MarkdownIt()\n    w = np")
    assert "needs `markdown_it`" in graded(sandbox, load_exercise(folder), *edits).feedback
    edit(course / "course.toml", "\n", '\npackages = ["markdown_it", "graders", "nowhere"]\n')
    exercise = load_exercise(folder)
    assert graded(sandbox, exercise, *edits).score == 1
    assert not grade(exercise, "def fit(*_): import graders", 1, sandbox).uses_attempt
    own, missing = map(str, package_problems(course, sandbox))
    assert "course.toml:2: graders holds" in own and "nowhere is not installed" in missing


def test_check_says_when_a_package_cannot_work_in_the_sandbox(sandbox, tmp_path, monkeypatch):
    (tmp_path / "needs_threads.py").write_text("import threading\nthreading.Thread().start()")
    (tmp_path / "course.toml").write_text('title = "A course"\npackages = ["needs_threads"]')
    monkeypatch.syspath_prepend(tmp_path)
    (problem,) = map(str, package_problems(tmp_path, sandbox))
    assert "needs_threads cannot work in the sandbox" in problem and "can't start new thread" in problem
