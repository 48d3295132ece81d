"""`gdcourse check`: every file of a course or an exercise, on every core."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from classroom.courses import Course, CourseError
from gdcourse.folders import BUNDLED_COURSE
from gdcourse.lessons.checking import lesson_problems, text_problems
from graders.exercise import ExerciseError
from graders.proof import prove
from graders.sandbox import CORES, Sandbox, SandboxFault
from quizzes.checking import quiz_problems

from .activities import cell_problems, hint_problems, prompt_problems
from .layout import EXERCISE_FILES, course_in, exercise_folder_problems, layout_problems

# An author's code runs outside the sandbox, where nothing else would end an endless loop.
CPU_SECONDS_A_SEED = 3


@dataclass(frozen=True)
class Part:
    """One piece of the work. `file` takes the blame for an error that names no other."""

    file: Path
    problems: Callable[[], Iterable[object]]


@dataclass(frozen=True)
class Outcome:
    problems: list[str]
    # Why some code could not be run here, which is no fault of the course.
    unchecked: list[str]


def is_exercise(folder: Path) -> bool:
    return not (folder / "course.toml").exists() and any((folder / name).exists() for name in EXERCISE_FILES)


def course_around(exercise: Path) -> Course:
    """An exercise that is in no course yet is read beside the bundled one."""
    folder = exercise.parent.parent
    return course_in(folder if (folder / "course.toml").exists() else BUNDLED_COURSE)


def check(folder: Path, seeds: int, sandbox: Sandbox) -> Outcome:
    if is_exercise(folder):
        parts = [Part(folder, partial(exercise_folder_problems, folder))]
        parts += _exercise_parts(course_around(folder), folder, seeds, sandbox)
    else:
        parts = list(_course_parts(course_in(folder), seeds, sandbox))
    outcomes = _run_all(parts, CPU_SECONDS_A_SEED * (seeds + 2))
    return Outcome(
        list(dict.fromkeys(problem for outcome in outcomes for problem in outcome.problems)),
        list(dict.fromkeys(reason for outcome in outcomes for reason in outcome.unchecked)),
    )


def _course_parts(course: Course, seeds: int, sandbox: Sandbox) -> Iterator[Part]:
    yield Part(course.folder, partial(layout_problems, course))
    for cell in sorted(course.folder.glob("cells/[a-z0-9]*.py")):
        yield Part(cell, partial(cell_problems, cell, sandbox))
    for lesson in course.all("lesson"):
        yield Part(lesson.path, partial(lesson_problems, course, lesson))
    for quiz in course.all("quiz"):
        yield Part(quiz.path, partial(quiz_problems, quiz.path, seeds, partial(text_problems, course)))
    for exercise in course.all("exercise"):
        yield from _exercise_parts(course, exercise.path, seeds, sandbox)


def _exercise_parts(course: Course, folder: Path, seeds: int, sandbox: Sandbox) -> Iterator[Part]:
    if all((folder / name).is_file() for name in EXERCISE_FILES):
        yield Part(folder / "prompt.md", partial(prompt_problems, course, folder))
        yield Part(folder / "grader.py", partial(hint_problems, course, folder))
        yield Part(folder / "grader.py", partial(prove, folder, sandbox, seeds))


# What forked workers inherit, since a sandbox cannot be pickled.
_parts: list[Part] = []


def _run_all(parts: list[Part], cpu_seconds: float) -> list[Outcome]:
    if sys.platform != "linux":  # There is no sandbox either, and what is left takes a moment.
        return [_run(part) for part in parts]
    _parts[:] = parts
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("fork")) as pool:
        return list(pool.map(partial(_run_in_worker, cpu_seconds), range(len(parts))))


def _run_in_worker(cpu_seconds: float, index: int) -> Outcome:
    def give_up(*_: object) -> None:
        raise TimeoutError(f"still running after {cpu_seconds:g} s; is this an endless loop?")

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds, 0.01)
    try:
        return _run(_parts[index])
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _run(part: Part) -> Outcome:
    try:
        return Outcome([str(problem) for problem in part.problems()], [])
    except SandboxFault as fault:
        return Outcome([], [str(fault)])
    except CourseError as error:
        return Outcome([str(error)], [])
    except (Exception, SystemExit) as error:
        return Outcome([str(ExerciseError.caused_by(error, part.file))], [])
