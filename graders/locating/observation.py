"""A value that the faulty line gives on the worked example, beside the one that it should give."""

import ast
import math

from graders.locating.experiments import Experiments, Test
from graders.locating.leads import Lead
from graders.locating.program import Program
from graders.locating.reading import syntax_error
from graders.locating.repair import Repair
from graders.locating.tracing import variable_name
from graders.sandbox.observed import NUMBERS_KEPT, Observed

PASSES = ["the first time that line {} runs", "the second time that line {} runs", "the third time that line {} runs"]

_seen_on_examples: dict[tuple[str, str], dict[tuple[object, ...], Observed]] = {}


def observation(fix: Repair, experiments: Experiments, leads: list[Lead]) -> str:
    """Returns "" where no single value shows the fault.

    Their value is from their own unedited code, and the other is from the solution. The fix only says which of the
    solution's values is meant, so nothing that it returned is shown.
    """
    if len(fix.lines) > 1 or syntax_error(fix.original):
        return ""
    program, failing = experiments.read(fix.original).program, leads[0].telling_test()
    part, line = failing.part, fix.edits[0].lines[0]
    if not (target := _target_at(program, [line])):
        return ""
    new_lines = [new for new, old in fix.origins.items() if old == line]
    new_target, name = _target_at(experiments.read(fix.code).program, new_lines), variable_name(target)
    if not new_target or not name or variable_name(new_target) != name:
        return ""
    with part.working_folder.entered():
        example = Test(part, part.grader.worked_example(), seconds=failing.seconds)
    # A value that is shown must not come from a process that holds any of the solution, or could read the fix.
    may_share = leads[0].borrower and not fix.borrowed
    processes = [[fix.original, fix.code]] if may_share else [[fix.original], [fix.code]]
    runs = [each for codes in processes for each, _ in experiments.traces(codes, [example], {target, new_target})]
    theirs, wanted = runs[0].trace.values.get(target, []), runs[1].trace.values.get(new_target, [])
    for when, actual, meant in zip(PASSES, theirs, wanted, strict=False):
        if actual.key != meant.key:
            if not any(meant.numbers) or not _fits_a_line(actual):
                break
            expected = _values_of_solution(experiments, example).get(meant.key)
            if not expected or _shown(actual) == _shown(expected):
                break
            moment = when.format(line) if len(theirs) > 1 else f"after line {line}"
            return f"On the worked example, `{name}` is {_shown(actual)} {moment}, and should be {_shown(expected)}."
    return ""


def _values_of_solution(experiments: Experiments, example: Test) -> dict[tuple[object, ...], Observed]:
    """They are the same for every student, so each process works them out once for a part."""
    if (key := (experiments.exercise.fingerprint, example.part.name)) not in _seen_on_examples:
        seen = [each for values in experiments.solution_on(example).trace.values.values() for each in values]
        if not seen:  # The run was cut short, and the next one may not be.
            return {}
        _seen_on_examples[key] = {each.key: each for each in seen if _fits_a_line(each)}
    return _seen_on_examples[key]


def _target_at(program: Program, lines: list[int]) -> ast.expr | None:
    for statement in map(program.statement_at, lines):
        match statement:
            case ast.Assign(targets=[target]) | ast.AugAssign(target=target):
                return target
    return None


def _fits_a_line(value: Observed) -> bool:
    return 0 < len(value.numbers) == value.size <= NUMBERS_KEPT and sum(size > 1 for size in value.shape) <= 1


def _shown(value: Observed) -> str:
    largest = max(map(abs, value.numbers))
    numbers = ", ".join(
        f"{each if abs(each) > 1e-12 * largest else 0:.4g}" if math.isfinite(largest) else f"{each:.4g}"
        for each in value.numbers
    )
    return f"[{numbers}]" if value.shape else numbers
