"""From a student's code to a report: draw cases, run them in the sandbox, check, diagnose and score."""

import hashlib
import hmac
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from graders.copying import keeping_copies
from graders.errors import explain_ending, explain_error, explain_missing_function
from graders.exercise import Exercise
from graders.grader import Answer, Ask, Case, Check, Diagnosis, Mistake, first_wrong
from graders.report import Finding, Outcome, Report
from graders.sandbox.job import Job, Limits, Run
from graders.source import Rejected, check_source

DEFAULT_LIMITS = Limits()
ENDINGS: dict[str, Outcome] = {"cpu-limit": "timeout", "wall-limit": "timeout", "out-of-memory": "out-of-memory"}
KEEPS_STATE = Mistake(
    "keeps-state",
    "Your function keeps state between calls",
    "It is right on its first call only. Something that one call leaves behind changes the next.",
    "Look for a list or counter that is made outside the function, or as a default argument.",
)


class Runner(Protocol):
    def run(self, job: Job) -> Run: ...


def seed_for(*parts: str, key: bytes = b"") -> int:
    """The same parts always get the same cases, and without `key` nobody can tell which."""
    return int.from_bytes(hmac.digest(key, ascii(parts).encode(), hashlib.sha256)[:8]) >> 1


def grade(
    exercise: Exercise,
    code: str,
    seed: int,
    sandbox: Runner,
    limits: Limits = DEFAULT_LIMITS,
    low_priority: bool = False,
) -> Report:
    cases = exercise.grader.draw(np.random.default_rng(seed))
    job = Job(code, exercise.function, seed=seed, limits=limits, low_priority=low_priority)
    return _report(exercise, cases, job, sandbox, diagnose=True)


def try_example(exercise: Exercise, code: str, sandbox: Runner) -> Report:
    """Runs the prompt's worked example. One case cannot tell mistakes apart, so none is named."""
    job = Job(code, exercise.function, low_priority=True)
    return replace(
        _report(exercise, [exercise.grader.worked_example()], job, sandbox, diagnose=False), uses_attempt=False
    )


def rejection(exercise: Exercise, refusal: Rejected) -> Report:
    nothing = dict.fromkeys(exercise.grader.weights, False)
    return Report("rejected", 0.0, nothing, [Finding("This cannot be graded", str(refusal))], uses_attempt=False)


@np.errstate(all="ignore")  # Wrong answers overflow.
def _report(exercise: Exercise, cases: Sequence[Case], job: Job, sandbox: Runner, diagnose: bool) -> Report:
    grader = exercise.grader
    nothing = dict.fromkeys(grader.weights, False)
    try:
        job = replace(job, code=check_source(job.code))
    except Rejected as refusal:
        return rejection(exercise, refusal)

    def ask(cases: Sequence[Case], copying: bool = False) -> list[Answer]:
        code = keeping_copies(job.code) if copying else job.code
        return _answers(cases, sandbox.run(replace(job, code=code, calls=[case.arguments for case in cases])))

    run = sandbox.run(replace(job, calls=[case.arguments for case in cases]))
    answers = _answers(cases, run)
    checks = grader.check(answers, exercise.reference)
    check_of = {id(answer.case): check for answer, check in zip(answers, checks, strict=True)}
    marks = [check_of.get(id(case), Check(nothing)) for case in cases]
    held = _held_by_kind(cases, marks)
    criteria = {name: all(kind[name] for kind in held.values()) for name in nothing}
    report = Report(
        "passed",
        1.0,
        criteria,
        notes=_notes(exercise, run),
        cases={kind: all(criteria.values()) for kind, criteria in held.items()},
        output=run.output + "\n[The rest of the output was cut.]" * run.output_cut,
        picture=grader.picture(answers, checks),
    )
    if all(criteria.values()):
        return replace(report, notes=report.notes + grader.notes(answers))

    diagnosis = Diagnosis()
    if diagnose and answers and not all(check.passed for check in checks):
        diagnosis = grader.diagnose(answers, exercise.reference, ask)
    if diagnose and (
        errors := [(case, call.raised) for case, call in zip(cases, run.calls, strict=False) if call.raised]
    ):
        known = {finding.mistake for finding in diagnosis.findings}
        causes = [
            each for each in grader.diagnose_error(*errors[0], exercise.reference, ask) if each.mistake not in known
        ]
        diagnosis = replace(diagnosis, findings=causes + diagnosis.findings)
    if diagnose and not any(finding.mistake for finding in diagnosis.findings):
        diagnosis = _state_kept(exercise, cases[: len(run.calls)], marks, ask) or diagnosis
    earned = sum(weight * kind[name] for name, weight in grader.weights.items() for kind in held.values())
    score = min(round(earned / sum(grader.weights.values()) / len(held), 4), 0.99) * diagnosis.earns_credit
    report = replace(report, outcome="failed", score=score, findings=diagnosis.findings)
    if (shown := first_wrong(checks)) is not None:
        wrong = checks[shown]
        difference = wrong.difference() if wrong.difference else None
        report = replace(report, difference=difference, first_wrong_step=wrong.wrong_step)
    return _with_trouble(report, exercise, job, run, finished=len(run.calls) == len(cases))


def _answers(cases: Sequence[Case], run: Run) -> list[Answer]:
    return [Answer(case, call.value) for case, call in zip(cases, run.calls, strict=False) if not call.raised]


def _held_by_kind(cases: Sequence[Case], marks: Sequence[Check]) -> dict[str, dict[str, bool]]:
    held: dict[str, dict[str, bool]] = {}
    for case, mark in zip(cases, marks, strict=True):
        so_far = held.get(case.kind, mark.criteria)
        held[case.kind] = {name: so_far[name] and right for name, right in mark.criteria.items()}
    return held


def _state_kept(exercise: Exercise, called: Sequence[Case], marks: Sequence[Check], ask: Ask) -> Diagnosis | None:
    """Tries the first wrong case again as the first call of a new process."""
    wrong = next((case for case, mark in zip(called, marks, strict=False) if not mark.passed), None)
    if wrong is None or not marks[0].passed or not exercise.grader.repeatable:
        return None
    if not any(check.passed for check in exercise.grader.check(ask([wrong]), exercise.reference)):
        return None
    return Diagnosis([KEEPS_STATE.found(f"The case “{wrong.kind}” is right alone, and wrong after other calls.")])


def _with_trouble(report: Report, exercise: Exercise, job: Job, run: Run, finished: bool) -> Report:
    """Adds what kept the code from answering: an exception, a limit or a missing function."""
    raised = next((call.raised for call in run.calls if call.raised), None if run.function_found else run.top_level)
    if raised and raised.kind == "NameError" and run.top_level and run.top_level.kind != "SlowDemo":
        raised = run.top_level  # Such as the import that should have given the name.
    if raised:
        finding = explain_error(raised, job.code, exercise.function, exercise.parameters)
        # Kept state is the cause of the error; any other finding can wait until the code runs.
        findings = sorted([finding, *report.findings], key=lambda each: each.mistake != KEEPS_STATE.id)
        report = replace(report, outcome="error", findings=findings, error_line=raised.line, traceback=raised.traceback)
    if not finished and run.ending != "finished":
        named = [finding for finding in report.findings if finding.mistake or raised]
        findings = [*named, explain_ending(run, job.limits)]
        return replace(report, outcome=ENDINGS.get(run.ending, "error"), findings=findings)
    if not run.function_found:
        findings = report.findings or [explain_missing_function(job.code, exercise.function)]
        return replace(report, outcome="error", findings=findings, uses_attempt=False)
    return report


def _notes(exercise: Exercise, run: Run) -> list[str]:
    notes = []
    if run.top_level and run.function_found:
        where = f" on line {run.top_level.line}" if run.top_level.line else ""
        notes.append(f"The code outside your function stopped with {run.top_level.kind}{where}. That costs nothing.")
    changed = {position for call in run.calls for position in call.changed_arguments}
    if names := [name for position, name in enumerate(exercise.parameters) if position in changed]:
        notes.append(
            f"Your function changes {' and '.join(names)} in place, which may surprise its caller. That costs nothing."
        )
    return notes
