"""What `gdcourse check` proves about an exercise, and what it only notes."""

import doctest
import pickle
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from graders import causes
from graders.exercise import Exercise, ExerciseError, ExercisePart, load_exercise
from graders.feedback.differences import place_name
from graders.files import links_out
from graders.grader import Answer, Case, SimulatedMistake
from graders.grading import grade, try_example
from graders.marks import mark
from graders.plain import NotPlain, expected_from, first_opaque
from graders.report import Report
from graders.returns import UNNAMED
from graders.sandbox.job import SandboxFault
from graders.scoring import Runner, credited
from graders.source.trees import definitions, line_that_binds

SESSION = re.compile(r"^```pycon\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Note(str):
    """A remark among the problems, which does not make the check fail."""


def problems_and_notes(folder: Path, sandbox: Runner, seeds: int) -> list[str]:
    """Returns what was found, each with its file. The first seed that shows a problem ends the search."""
    found: list[str] = [*_link_problems(folder)]
    try:
        exercise = load_exercise(folder)
        found += _ungraded(exercise, folder)
        found += _example_problems(exercise, folder, sandbox)
        for seed in range(seeds):
            found += _seed_problems(exercise, folder, sandbox, seed, with_inherited=not any(found))
            if not all(isinstance(each, Note) for each in found):
                break
        else:
            found += _never_drawn(exercise, folder)
    except SandboxFault:
        raise
    except Exception as error:  # The author's cases, solution or driver raised.
        found.append(_author_error(error, folder.absolute()))
    return list(dict.fromkeys(found))


def lesson_links(exercise: Exercise) -> set[str]:
    """Returns where the author's own mistakes send a student, such as "gradient-descent#stopping"."""
    every = [each for part in exercise.parts for each in part.grader.simulated_mistakes(part.reference)]
    own = [each for each in every if not each.inherited]
    return {mistake.lesson for simulated in own for mistake in simulated.mistakes if mistake.lesson}


@np.errstate(all="ignore")
def try_mistake(part: ExercisePart, simulated: SimulatedMistake, cases: Sequence[Case]) -> tuple[float, str | None]:
    """Returns a simulated mistake's score, and what is wrong with its verdict. It is trusted, so needs no sandbox."""

    def ask(cases: Sequence[Case], copying: bool = False) -> list[Answer]:
        answer = simulated.copying if copying and simulated.copying else simulated.answer
        return [Answer(case, answer(case)) for case in cases]

    with part.working_folder.entered():
        answers, wanted = ask(cases), sorted(mistake.id for mistake in simulated.mistakes)
        checks = part.check(answers)
        marks = mark(part.grader, cases, answers, checks)
        if marks.passed:
            return 1.0, f"code with the mistake {' and '.join(wanted)} passes: add a case that shows it"
        findings = part.grader.diagnose(answers, part.reference, ask)
    named = sorted(finding.mistake for finding in findings if finding.mistake)
    problem = None if named == wanted else f"the mistake {' and '.join(wanted)} is named as {named or 'nothing'}"
    return credited(part, answers, checks, marks), problem


def _author_error(error: Exception, folder: Path) -> str:
    message = str(ExerciseError.caused_by(error, folder / "grader.py"))
    if message.startswith(str(folder / "drivers.py")) and not isinstance(error, ExerciseError):
        return f"{message}. The driver raises this on solution.py; make the two agree"
    return message


def _link_problems(folder: Path) -> Iterator[str]:
    for link in links_out(folder / "files"):
        yield f"{link}: this link is left out, since it could open more than files/; put a copy of the data here"


def _ungraded(exercise: Exercise, folder: Path) -> Iterator[Note]:
    graded = {name for part in exercise.parts for name in part.graded_names}
    for name, node in definitions(exercise.starter).items():
        if name not in graded:
            way_out = f'If students write it, add a Part with function="{name}", or use it in a driver'
            yield Note(f"{folder / 'starter.py'}:{node.lineno}: note: no part grades {name}. {way_out}")


def _never_drawn(exercise: Exercise, folder: Path) -> Iterator[Note]:
    for part in exercise.parts:
        draws = (pickle.dumps([case.arguments for case in part.draw(seed)]) for seed in range(4))
        first = next(draws)
        if all(other == first for other in draws):
            risk = "so a student can pass by copying expected values from reports. Draw some of their numbers from rng"
            yield Note(f"{folder / 'grader.py'}: note: the cases{_in(part)} never change, {risk}")


def _seed_problems(exercise: Exercise, folder: Path, sandbox: Runner, seed: int, with_inherited: bool) -> Iterator[str]:
    drawn = [part.draw(seed) for part in exercise.parts]
    for part, cases in zip(exercise.parts, drawn, strict=True):
        if not cases:
            raise ExerciseError(folder / "grader.py", f"gives no cases{_in(part)}")
        _require_sendable(part, cases, folder)
    if (report := grade(exercise, exercise.solution, seed, sandbox, drawn=drawn)).outcome != "passed":
        yield _why_solution_fails(exercise, drawn, report, folder, sandbox, f"with seed {seed}")
        return
    if score := grade(exercise, exercise.starter, seed, sandbox, drawn=drawn).score:
        yield f"{folder / 'starter.py'}: scores {score:g} with seed {seed}, and should score 0"
    for part, cases in zip(exercise.parts, drawn, strict=True):
        for simulated in part.grader.simulated_mistakes(part.reference):
            if (with_inherited or not simulated.inherited) and (problem := try_mistake(part, simulated, cases)[1]):
                said = f"with seed {seed}{_in(part)}, {problem}"
                file = folder / "grader.py"
                yield Note(f"{file}: note: {said}") if simulated.inherited else f"{file}: {said}"


def _in(part: ExercisePart) -> str:
    return f" in the part {part.name}" if part.name else ""


def _require_sendable(part: ExercisePart, cases: Sequence[Case], folder: Path) -> None:
    """Functions and objects of the author's own classes cannot enter the sandbox."""
    for case in cases:
        for position, argument in enumerate(case.arguments, 1):
            try:
                if not isinstance(argument, np.ndarray):
                    expected_from(argument)
            except NotPlain as error:
                if not _can_be_sent(argument, folder):
                    file = folder / "grader.py"
                    raise ExerciseError(
                        file,
                        f"argument {position} of the case “{case.kind}”{_in(part)} is not plain data: it holds a "
                        f"value of type {error.type_name}. Pass numbers or text, and let a driver make that from them",
                        _line_with(case.kind, file),
                    ) from None


def _can_be_sent(argument: object, folder: Path) -> bool:
    try:
        # The modules of an exercise are named by their files.
        return str(folder.absolute()).encode() not in pickle.dumps(argument)
    except Exception:  # pickle raises several kinds.
        return False


def _line_with(text: str, file: Path) -> int | None:
    source = file.read_text(encoding="utf-8-sig")
    found = (number for number, line in enumerate(source.split("\n"), 1) if re.search(f"[\"']{re.escape(text)}", line))
    return next(found, line_that_binds("grader", source))


def _why_solution_fails(
    exercise: Exercise, drawn: Sequence[Sequence[Case]], report: Report, folder: Path, sandbox: Runner, when: str
) -> str:
    solution, drivers = folder / "solution.py", folder / "drivers.py"
    for part, cases in zip(exercise.parts, drawn, strict=True):
        run = sandbox.run(part.job(exercise.solution, cases))
        source = drivers.read_text(encoding="utf-8-sig") if part.driver else exercise.solution
        called = f"{drivers if part.driver else solution}:{line_that_binds(part.driver or part.function or '', source)}"
        if run.ending in ("cpu-limit", "out-of-memory"):
            what, setting = (
                ("time", "cpu_seconds = 10") if run.ending == "cpu-limit" else ("memory", "memory_mb = 2048")
            )
            way_out = f"use smaller cases, or a line such as `{setting}` in grader.py"
            return f"{called}: the solution runs out of {what}{_in(part)}; {way_out}"
        for call in run.calls:
            raised = call.raised and causes.root_cause(call.raised, run, exercise.solution)
            if raised and (library := causes.lacking_library(raised)):
                where = f"{solution}:{raised.line}" if raised.line else f"{drivers}:{raised.driver_line}"
                way_out = f'put it in files/, or add packages = ["{library}"] to course.toml'
                return f"{where}: the sandbox has no {library}; {way_out}"
            if raised and not raised.line and raised.driver_line:
                said = f"{raised.kind}: {raised.message}"
                return (
                    f"{drivers}:{raised.driver_line}: {said}. The driver raises this on solution.py; make the two agree"
                )
            if found := first_opaque(call.value):
                name, kind = place_name(UNNAMED, found[0]), found[1].type_name
                return (
                    f"{called}: {name} is a {kind}, and cannot leave the sandbox. A result is plain data of at most "
                    f"{exercise.limits.value_bytes // 2**20} MB, which grows with memory_mb. Let a driver return a "
                    "slice or a summary of a large one, and take numbers, text, arrays, lists and dicts from an object"
                )
    line = f":{report.error_line}" if report.error_line else ""
    advice = " solution.py and grader.py disagree, or the solution depends on chance." * (report.outcome == "failed")
    return f"{solution}{line}: does not pass {when}.{advice} {report.feedback}"


def _example_problems(exercise: Exercise, folder: Path, sandbox: Runner) -> Iterator[str]:
    """Each `pycon` block of the prompt is run against the solution."""
    with exercise.parts[0].working_folder.entered():
        examples = [[part.grader.worked_example()] for part in exercise.parts]
    for part, cases in zip(exercise.parts, examples, strict=True):
        _require_sendable(part, cases, folder)
    if (report := try_example(exercise, exercise.solution, sandbox)).outcome != "passed":
        yield _why_solution_fails(exercise, examples, report, folder, sandbox, "the worked example")
    prompt = (folder / "prompt.md").read_text(encoding="utf-8-sig")
    names = {"np": np, **vars(exercise.solution_module)}
    runner = doctest.DebugRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    for block in SESSION.finditer(prompt):
        first = prompt.count("\n", 0, block.start()) + 2
        try:
            with exercise.parts[0].working_folder.entered():
                # A later block may use what an earlier one made.
                session = doctest.DocTestParser().get_doctest(block[1], names, "prompt", None, 0)
                runner.run(session, clear_globs=False)
                names = session.globs
        except doctest.DocTestFailure as failure:
            yield f"{folder / 'prompt.md'}:{first + failure.example.lineno}: the solution gives {failure.got.strip()}"
        except doctest.UnexpectedException as failure:
            yield f"{folder / 'prompt.md'}:{first + failure.example.lineno}: raises {failure.exc_info[1]!r}"
