"""otter-grader and nbgrader beside gdcourse, on the same code and cases: `python -m benchmarks peers`.

Neither has a sandbox here, so only the course's own solution runs, as it is and with 1/m for 2/m.
The `gdcourse grade` command draws the same kinds of case from a seed of its own; every other row uses seed 0.
"""

import json
import os
import pickle
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from nbformat import v4

from benchmarks.figures import Figure, timed
from benchmarks.submissions import submissions
from benchmarks.unit import measure_c
from gdcourse.folders import BUNDLED_COURSE
from graders.exercise import Exercise, load_exercise
from graders.grading import grade
from graders.sandbox import Sandbox

OTTER, NBGRADER = "7.0.0", "0.9.6"
PEERS = Path(__file__).parents[1] / ".venv/peers"
REPEATS = 5
# Each student, and whether they deserve full marks.
BATCH = {f"batch{number}": number % 2 == 0 for number in range(5)}
STUDENTS = {"right": True, "wrong": False} | BATCH

CHECK = """
def check(gradient_descent, number):
    import pickle, numpy
    with open({cases!r}, "rb") as file:
        arguments, expected = pickle.load(file)[number]
    for got, wanted in zip(gradient_descent(*arguments), expected, strict=True):
        assert numpy.shape(got) == numpy.shape(wanted) and numpy.allclose(got, wanted)
"""
OTTER_HEAD = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'descent'\n"
OTTER_CASE = "@test_case(points=1)\ndef test_{0}(gradient_descent):\n    check(gradient_descent, {0})\n"
# Otter's own batch command needs Docker. Without it, a batch is a loop over its API.
OTTER_LOOP = """
import sys
from otter.api import grade_submission
for student in sys.argv[1:]:
    results = grade_submission(student + ".py", quiet=True)
    print(results.total / results.possible)
"""
LOWEST_MARKS = """SELECT student_id, min(auto_score) FROM grade JOIN submitted_notebook n ON n.id = grade.notebook_id
JOIN submitted_assignment a ON a.id = n.assignment_id GROUP BY student_id"""


def install_peers() -> None:
    pins = [f"otter-grader=={OTTER}", f"nbgrader=={NBGRADER}", f"numpy=={np.__version__}"]
    installed = PEERS / "+".join(pins)
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin/python", "-m", "pip", "install", "--quiet", *pins], check=True)
        installed.touch()


def notebook(code: str, check: str, cases: int) -> str:
    def cell(name: str, source: str, **role: int) -> object:
        marking = {"schema_version": 3, "grade_id": name, "grade": False, "solution": False, "locked": False}
        return v4.new_code_cell(source, id=name, metadata={"nbgrader": marking | role})

    tests = [cell(f"case{n}", f"check(gradient_descent, {n})", grade=True, locked=True, points=1) for n in range(cases)]
    cells = [cell("answer", code, solution=True), cell("check", check, locked=True), *tests]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def write_course(folder: Path, exercise: Exercise, codes: dict[str, str]) -> None:
    calls = [case.arguments for case in exercise.grader.draw(np.random.default_rng(0))]
    (folder / "cases.pickle").write_bytes(pickle.dumps([(call, exercise.reference(*call)) for call in calls]))
    check = CHECK.format(cases=str(folder / "cases.pickle"))
    files = {
        "tests/descent.py": OTTER_HEAD + check + "".join(map(OTTER_CASE.format, range(len(calls)))),
        "source/gd/gd.ipynb": notebook(exercise.solution, check, len(calls)),
    }
    for student, code in codes.items():
        files |= {f"{student}.py": code, f"submitted/{student}/gd/gd.ipynb": notebook(code, check, len(calls))}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def compare(folder: Path, sandbox: Sandbox) -> None:
    exercise = load_exercise(BUNDLED_COURSE / "exercises/batch-gd")
    edits = submissions(exercise)
    codes = {student: edits["right" if right else "wrong, named"] for student, right in STUDENTS.items()}
    write_course(folder, exercise, codes)
    # A home of their own keeps the user's Jupyter kernels and settings out of it.
    environment = os.environ | {"HOME": str(folder), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    environment["PATH"] = os.pathsep.join([str(PEERS / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(program: str, *arguments: str) -> str:
        done = subprocess.run([program, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode and not (program == "gdcourse" and done.returncode == 1 and done.stdout):
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def ours(students: Sequence[str]) -> list[bool]:
        reports = run("gdcourse", "grade", "--json", exercise.name, *(f"{student}.py" for student in students))
        return [json.loads(line)["score"] == 1 for line in reports.splitlines()]

    def otter_loop(students: Sequence[str]) -> list[bool]:
        return [float(share) == 1 for share in run("python", "-c", OTTER_LOOP, *students).split()]

    def autograde(students: Sequence[str]) -> list[bool]:
        run("nbgrader", "autograde", "gd", "--force", "--student", students[0] if len(students) == 1 else "batch*")
        with closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
            lowest = dict(gradebook.execute(LOWEST_MARKS))
        return [lowest[student] == 1 for student in students]

    def row(what: str, full_marks: Callable[[Sequence[str]], list[bool]], students: Sequence[str] = ("right",)) -> None:
        def verify(group: Sequence[str]) -> None:
            if (given := full_marks(group)) != [STUDENTS[student] for student in group]:
                raise RuntimeError(f"{what}: full marks for {group} came out as {given}")

        verify(["wrong"])  # Which also warms the disk cache.
        seconds = statistics.median(timed(lambda _: verify(students), REPEATS)) / len(students)
        print(Figure(what, seconds, measure_c(5)), flush=True)

    run("otter", "generate")
    run("nbgrader", "generate_assignment", "gd")
    otter, nbgrader = f"otter-grader {OTTER}", f"nbgrader {NBGRADER}"
    row("gdcourse, warm, as on the site", lambda one: [grade(exercise, codes[one[0]], 0, sandbox).score == 1])
    row("gdcourse, `grade`", ours)
    row("gdcourse, `grade`, each of five", ours, list(BATCH))
    row(f"{otter}, `check`", lambda one: ["All tests passed!" in run("otter", "check", f"{one[0]}.py")])
    row(f"{otter}, `grade_submission`, each of five", otter_loop, list(BATCH))
    validate = "submitted/{}/gd/gd.ipynb".format
    row(f"{nbgrader}, `validate`", lambda one: ["Success!" in run("nbgrader", "validate", validate(*one))])
    row(f"{nbgrader}, `autograde`", autograde)
    row(f"{nbgrader}, `autograde`, each of five", autograde, list(BATCH))


def main() -> None:
    install_peers()
    with tempfile.TemporaryDirectory() as folder, Sandbox() as sandbox:
        compare(Path(folder), sandbox)
