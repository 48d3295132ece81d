"""Times grading, sandbox and diagnosis included: `python -m benchmarks.grading [EXERCISE...]`."""

import os
import pickle
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import click
import psutil

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the gdcourse command does.

import numpy as np

from benchmarks.submissions import submissions, varied
from benchmarks.unit import measure_c, new_interpreter
from exercises.lanes import FAST_SECONDS
from gdcourse.folders import BUNDLED_COURSE
from graders.exercise import Exercise, load_exercise
from graders.grading import grade
from graders.sandbox import Limits, Sandbox

FAST = Limits(cpu_seconds=FAST_SECONDS)
REPEATS = 30
CALL_ALL = "\nimport pickle, sys\nfor arguments in pickle.load(sys.stdin.buffer): {}(*arguments)"


@dataclass(frozen=True)
class Row:
    exercise: str
    what: str
    # The mean, back to back, with a new seed each time.
    seconds: float
    # Of every process that took part, for one submission.
    cpu_seconds: float
    # C, measured just before this exercise's rows.
    c: float
    verdict: str = ""


def rows(names: Sequence[str] = ()) -> Iterator[Row]:
    folders = sorted(file.parent for file in BUNDLED_COURSE.glob("exercises/*/grader.py"))
    with Sandbox() as sandbox:
        for folder in folders:
            if folder.name in names or not names:
                yield from _exercise_rows(load_exercise(folder), sandbox)


def _exercise_rows(exercise: Exercise, sandbox: Sandbox) -> Iterator[Row]:
    c = measure_c(5)
    for what, code in submissions(exercise).items():
        limits, repeats = (FAST, 2) if what == "endless" else (Limits(), REPEATS)
        report = grade(exercise, code, 0, sandbox, limits)
        if (report.outcome == "passed") != what.startswith("right"):
            raise RuntimeError(f"{exercise.name}: the {what} submission's outcome is {report.outcome}")
        times = _time(lambda seed, code=code, limits=limits: grade(exercise, code, seed, sandbox, limits), repeats)
        yield Row(exercise.name, what, *times, c, " ".join([report.outcome, *report.mistakes]))
    for passes, what in ((True, "right"), (False, "wrong")):
        codes = [each.code for each in varied() if (each.exercise, each.passes) == (exercise.name, passes)]
        # An endless loop costs whatever its limit is.
        codes = [code for code in codes if grade(exercise, code, 0, sandbox, FAST).outcome != "timeout"]
        if codes:
            times = _time(lambda n, codes=codes: grade(exercise, codes[n], 0, sandbox), len(codes))
            yield Row(exercise.name, f"varied, {what} ({len(codes)})", *times, c)

    if exercise.has_parts or not hasattr(exercise.solution_module, exercise.function):
        return
    # Only the course's own solution, which is trusted, runs outside the sandbox. Neither row checks an answer.
    calls = pickle.dumps([case.arguments for case in exercise.grader.draw(np.random.default_rng(0))])
    program = exercise.solution + CALL_ALL.format(exercise.function)
    exercise.reference(*pickle.loads(calls)[0])  # A first call may import.
    in_process = _time(lambda _: [exercise.reference(*arguments) for arguments in pickle.loads(calls)], REPEATS)
    yield Row(exercise.name, "cases alone, in this process", *in_process, c)
    yield Row(exercise.name, "cases alone, new interpreter", *_time(lambda _: new_interpreter(program, calls), 3), c)


def _time(action: Callable[[int], object], repeats: int) -> tuple[float, float]:
    cpu, start = _cpu_so_far(), time.perf_counter()
    for seed in range(repeats):
        action(seed)
    seconds = time.perf_counter() - start
    return seconds / repeats, (_cpu_so_far() - cpu) / repeats


def _cpu_so_far() -> float:
    time.sleep(0.02)  # A child's time is counted once its parent has buried it.
    own = os.times()
    parents = sum(sum(parent.cpu_times()[:4]) for parent in psutil.Process().children())
    return time.process_time() + own.children_user + own.children_system + parents


def main(names: Sequence[str]) -> None:
    print(f"{'exercise':17}{'submission':29}{'ms':>7}{'CPU ms':>8}{'in C':>8}  verdict")
    measured = []
    for row in rows(names):
        measured.append(row)
        in_c = f"C/{row.c / row.seconds:.1f}" if row.seconds < row.c else f"{row.seconds / row.c:.1f} C"
        times = f"{row.seconds * 1e3:7.1f}{row.cpu_seconds * 1e3:8.1f}{in_c:>8}"
        print(f"{row.exercise:17}{row.what:29}{times}  {row.verdict}")
    right = {row.exercise: row.seconds for row in measured if row.what == "right"}
    wrong = statistics.mean(row.seconds / right[row.exercise] for row in measured if row.what.startswith("wrong"))
    print(f"\nC = {statistics.median(row.c for row in measured) * 1e3:.0f} ms.", end=" ")
    print(f"On average a wrong submission costs {wrong:.2f} times a right one.")


if __name__ == "__main__":
    click.command()(click.argument("names", nargs=-1)(main))()
