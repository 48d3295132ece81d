"""`gdcourse grade`: the real grader, with no database, server or set-up."""

import contextlib
import gc
import signal
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graders.sandbox import CORES, Job, Sandbox, SandboxBusy, SandboxFault

if TYPE_CHECKING:
    from graders.exercise import Exercise

# A report's JSON and its code, or why there is none.
Result = tuple[dict[str, Any], str] | str

# What forked workers inherit, since neither can be pickled.
_shared: tuple["Exercise", Sandbox, bool]


class CannotGrade(click.ClickException):
    exit_code = 2


@click.command()
@click.argument("exercise")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--locate", is_flag=True, help="Also look for the faulty line, and for a fix that proves it.")
def command(exercise: str, files: tuple[str, ...], as_json: bool, locate: bool) -> None:
    """Grade .py and .ipynb files.

    EXERCISE is an exercise's name, such as batch-gd, or its folder. Exits 0 when all pass, 1 when any does not, and 2
    when something could not be graded.
    """
    global _shared
    with Sandbox() as sandbox:
        sandbox.warm()  # It starts on another core while this process imports the grader, hence the late imports.
        from gdcourse.client.terminal import exit_code, harmless, show

        _shared = _load(exercise), sandbox, locate
        try:
            sandbox.run(Job(""))
        except SandboxFault as fault:
            raise CannotGrade(str(fault)) from fault

        status = 0
        for file, result in zip(files, _grade_all(files), strict=True):
            if isinstance(result, str):
                click.echo(harmless(f"{file}: not graded. {result}"), err=True)
                status = CannotGrade.exit_code
            else:
                report, code = result
                show(file, report, as_json, code)
                status = max(status, exit_code([report]))
    raise SystemExit(status)


def _load(name: str) -> "Exercise":
    from classroom.courses import CourseError, load_course
    from gdcourse.folders import course_folders
    from graders.exercise import ExerciseError, load_exercise

    try:
        if (Path(name) / "grader.py").is_file():
            return load_exercise(Path(name).resolve())
        # A course that somebody has listed comes before the bundled one, which it may have been copied from.
        bundled, *listed = course_folders()
        known = [each for folder in [*listed, bundled] for each in load_course(folder).all("exercise")]
        if found := next((each for each in known if each.name == name), None):
            return load_exercise(found.path)
    except (CourseError, ExerciseError, OSError) as error:
        raise CannotGrade(str(error)) from error
    names = ", ".join(dict.fromkeys(each.name for each in known))
    raise CannotGrade(f"There is no exercise called {name!r}. Give an exercise's folder, or one of: {names}.")


def _grade_all(files: Sequence[str]) -> Iterator[Result]:
    import graders.grading

    if _shared[2]:
        import graders.locating  # noqa: F401
    if len(files) == 1:
        yield _grade(files[0])
        return
    import multiprocessing

    # Two for each core, because a worker waits while the sandbox runs.
    workers = min(len(files), 2 * CORES)
    gc.freeze()  # Otherwise each worker's collections would copy the pages that they share.
    with multiprocessing.get_context("fork").Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(_grade, files, min(1 + len(files) // 100, 8))


def _grade(file: str) -> Result:
    from graders.grading import grade, rejection, seed_for
    from graders.source import NOTEBOOK_BYTES, Rejected, read_source

    exercise, sandbox, locates = _shared
    try:
        with Path(file).open("rb") as opened:
            code = read_source(opened.read(NOTEBOOK_BYTES + 1), file)
        seed = seed_for(exercise.name, code)
        report = grade(exercise, code, seed, sandbox).as_json()
        if locates and report["outcome"] != "passed":
            from graders.locating import locate

            report["location"] = None
            with contextlib.suppress(SandboxBusy):  # The verdict stands without a line.
                location = locate(exercise, code, seed, sandbox, report)
                report["location"] = location and location.as_json()
        return report, code
    except Rejected as refusal:
        return rejection(exercise, refusal).as_json() | ({"location": None} if locates else {}), ""
    except (SandboxFault, OSError) as fault:
        return str(fault)
    except Exception as error:  # One file that breaks a grader must not cost the others their reports.
        return f"The exercise's grader failed: {error!r}"
