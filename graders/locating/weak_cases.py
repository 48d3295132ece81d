"""Finds small changes to a solution that alter its behaviour and still pass, which shows that the cases are weak."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from graders.exercise import Exercise
from graders.grader import Case
from graders.locating.budget import Budget, OutOfBudget
from graders.locating.edits.arithmetic import arithmetic_edits
from graders.locating.edits.contents import content_edits
from graders.locating.edits.edit import Edit, Proposal, Subject, worked_out
from graders.locating.edits.moves import removal_edits
from graders.locating.edits.names import name_edits
from graders.locating.edits.operators import operator_edits
from graders.locating.edits.statements import statement_edits
from graders.locating.experiments import PATIENCE, Experiments, Test, passes
from graders.locating.program import Program, spliced
from graders.locating.usage import only_displays
from graders.locating.varied_inputs import varied
from graders.plain import NotPlain, expected_from, mismatches
from graders.sandbox.job import Call
from graders.scoring import Runner

CPU_SECONDS = 2.5
# Only the slips that students really make are worth an author's time.
MOST_COST, MOST_EDITS, MOST_SURVIVORS = 3.5, 250, 30
CASES_VARIED, PRECISION = 3, 1e-6


@dataclass(frozen=True)
class Weakness:
    line: int
    # The line after the change. It is empty where the change removes it.
    changed: str


@np.errstate(all="ignore")
def weaknesses(exercise: Exercise, sandbox: Runner) -> list[Weakness]:
    """Returns the likeliest one for each line. It gives up, with none, on an exercise that is too slow to try."""
    with contextlib.suppress(OutOfBudget):
        budget = Budget(sandbox, CPU_SECONDS)
        first, second = Experiments(exercise, 0, budget), Experiments(exercise, 1, budget)
        subjects = [first.traces([exercise.solution], first.tests_of(part))[0][0] for part in exercise.parts]
        slips = [edit for subject in subjects for edit in _slips(subject)]
        distinct = {each.splices: each for each in sorted(slips, key=lambda each: -each.cost)}
        edits = sorted(distinct.values(), key=lambda each: each.cost)[:MOST_EDITS]
        middling = sorted(first.tests, key=lambda each: each.size)[len(first.tests) // 2]
        for experiments, tests in [(first, [middling]), (first, first.tests), (second, second.tests)]:
            results = experiments.outcomes(exercise.solution, [each.splices for each in edits], tests, {}, PATIENCE)
            edits = list(compress(edits, map(passes, results)))
        altering = _altering(first, edits[:MOST_SURVIVORS])
        by_line = {each.lines[0]: each for each in sorted(altering, key=lambda each: -each.cost)}
        return [Weakness(line, _changed_line(first.solution.program, by_line[line])) for line in sorted(by_line)]
    return []


def _slips(subject: Subject) -> Iterator[Edit]:
    for statement in subject.statements:
        if subject.usage.function_of[statement] and not only_displays(statement):
            found: list[Proposal] = [*statement_edits(subject, statement), *removal_edits(subject, statement)]
            for node in subject.program.nodes_of[statement]:
                for editor in (name_edits, operator_edits, content_edits, arithmetic_edits):
                    found += editor(subject, node)
            yield from (each for each in worked_out(found) if each.cost <= MOST_COST)


def _altering(experiments: Experiments, edits: Sequence[Edit]) -> set[Edit]:
    """Returns those that give another result than the solution on some input that the solution can take."""
    found, rng = set(), np.random.default_rng(0)
    versions = experiments.versions_of(experiments.exercise.solution)
    for part in experiments.exercise.parts if edits else []:
        own = sorted(experiments.tests_of(part), key=lambda each: each.size)
        chosen = own[len(own) // 3 :][:CASES_VARIED]
        near = [
            Test(part, Case("varied", other), seconds=PATIENCE * each.seconds)
            for each in chosen
            for other in varied(each.case.arguments, rng)
        ]
        (reference,) = experiments.trials([versions.edited(part.graded_names)], [*own, *near])
        takes = [(test, call) for test, call in zip([*own, *near], reference.calls, strict=False) if not call.raised]
        edited = [versions.edited(part.graded_names, each.splices) for each in edits]
        trials = experiments.trials(edited, [test for test, _ in takes]) if takes else []
        for edit, trial in zip(edits, trials, strict=False):
            differing = [
                test for (test, wanted), call in zip(takes, trial.calls, strict=False) if _differs(wanted.value, call)
            ]
            # Where the grader takes many answers, another one on its own cases is no weakness.
            if differing and (differing[0] not in own or getattr(part.grader, "judge", True) is None):
                found.add(edit)
    return found


def _differs(wanted: Any, call: Call) -> bool:
    try:
        return bool(call.raised) or any(True for _ in mismatches(expected_from(wanted), call.value, PRECISION))
    except NotPlain:
        return False


def _changed_line(program: Program, edit: Edit) -> str:
    old, new = program.lines, spliced(program.code, edit.splices).split("\n")
    is_removed = len(new) < len(old) or new[edit.lines[0] - 1].strip() == "pass"
    return "" if is_removed else new[edit.lines[0] - 1].strip()
