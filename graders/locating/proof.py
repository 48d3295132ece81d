"""What a repair has to show before it is called a fix."""

import ast
import math

from graders.grading import seed_for
from graders.locating.edits.edit import Edit
from graders.locating.experiments import Experiments
from graders.locating.kinds import Kind
from graders.locating.repair import Repair
from graders.locating.usage import Definition, Import, Usage
from graders.scoring import run_and_score

# A borrowed formula may make this many of the student's statements needless, and still be a mend of their approach.
MOST_STATEMENTS_REPLACED = 3
CHANGE_WHAT_RUNS = {
    Kind.CONDITION,
    Kind.INCOMPLETE_CONDITION,
    Kind.KEYWORD,
    Kind.DISCARDED,
    Kind.BRANCH,
    Kind.TOO_LATE,
    Kind.RANGE,
}


def is_proved(repair: Repair, experiments: Experiments) -> bool:
    """It has passed the submission's own cases as a trial, and is now scored as a submission is, with another seed."""
    seed = seed_for(str(experiments.seed), repair.code)
    for part in experiments.exercise.parts:
        cases = part.draw(seed)
        if not run_and_score(part, cases, part.job(repair.code, cases, seed=seed), experiments.budget).marks.passed:
            return False
    return True


def bypasses_their_code(repair: Repair, experiments: Experiments) -> bool:
    """Whether, in some part, most of the statements that did the work no longer run or no longer matter."""
    try:
        before, after = experiments.read(repair.original), experiments.read(repair.code)
    except SyntaxError:
        return False
    # A small change within a line leaves the same statements running, or it could not pass.
    may_skip = any(edit.kind in CHANGE_WHAT_RUNS or edit.borrowed for edit in repair.edits)
    for part in experiments.exercise.parts:
        names = frozenset(part.graded_names)
        theirs = {each.lineno for each in _working(before, names)} - set(repair.lines)
        most_lost = min(max(len(theirs) / 2, 1), MOST_STATEMENTS_REPLACED if repair.borrowed else math.inf)
        working = _working(after, names)
        is_edited = any(line in repair.lines for line in _lines_reached(before, names))
        if may_skip and is_edited and len(theirs) > most_lost:
            ((subject, _),) = experiments.traces([repair.code], experiments.tests_of(part), only={*working})
            working = list(filter(subject.trace.ran, working))
        if len(theirs - {repair.origins[each.lineno] for each in working}) > most_lost:
            return True
    return False


def lines_left_idle(code: str, edit: Edit, experiments: Experiments) -> set[int]:
    """Returns the lines whose work the edit makes needless."""
    repair = Repair.of(code).after(edit)
    before, after = experiments.read(code), experiments.read(repair.code)
    still = {repair.origins[each.lineno] for each in _working(after, after.entry_points)}
    return {each.lineno for each in _working(before, before.entry_points)} - still


def _working(usage: Usage, names: frozenset[str]) -> list[ast.stmt]:
    return [each for each in usage.useful_for(names) if not isinstance(each, Definition | Import)]


def _lines_reached(usage: Usage, names: frozenset[str]) -> list[int]:
    return [line for each in usage.top_level_for(names) for line in usage.program.code_lines(each)]
