"""Where the fault is when no small fix was found. Each sentence says only what the evidence shows."""

import ast
from itertools import zip_longest
from typing import Any

from graders.locating.edits.shuffles import calls_of
from graders.locating.evidence import ALWAYS_RIGHT, Evidence
from graders.locating.kinds import CERTAIN
from graders.locating.leads import Lead
from graders.locating.location import Location, location_of_edits
from graders.locating.program import Function
from graders.locating.repair import MOST_LINES
from graders.locating.roles import parts_played
from graders.locating.search import Search
from graders.locating.usage import only_displays

# An edit that mends this share of what is wrong is mostly on a faulty line, though it is not the whole fix.
CONVINCING_GAIN, HELPFUL_GAIN = 0.5, 0.25
# The parts that a few statements of a plain form play. A formula can be spread over any number of lines and helpers.
PART_NAMES = {"stop": "decides when the loop ends", "batches": "chooses the examples", "record": "records the path"}


def location_without_fix(code: str, report: dict[str, Any], search: Search | None) -> Location | None:
    if not search:
        return _of_error(report)
    if search.long_repair:
        return location_of_edits(search.long_repair.edits, code)
    if not (evidence := next((each.evidence for each in search.leads if not each.repair.edits), None)):
        return _of_lead(search.leads, code) or _of_error(report)
    return (
        _of_blank(evidence)
        or _of_lead(search.leads, code)
        or _of_error(report, evidence)
        or _of_named_mistake(evidence)
    )


def _of_blank(evidence: Evidence) -> Location | None:
    subject = evidence.subject
    for function in subject.statements:
        if (
            isinstance(function, Function)
            and subject.trace.ran(function.body[0])
            and function.name in subject.usage.entry_points
        ):
            body = [each for each in function.body if not only_displays(each)]
            if all(
                isinstance(each, ast.Pass | ast.Raise) or (isinstance(each, ast.Return) and not each.value)
                for each in body
            ):
                return Location([function.lineno], f"`{function.name}` has no code yet that works out its result.")
    return None


def _of_lead(leads: list[Lead], code: str) -> Location | None:
    first_edits = [(each.repair.edits[0], each) for each in leads if each.repair.edits]
    if certain := [edit for edit, _ in first_edits if edit.kind in CERTAIN and edit.cost < 1]:
        return location_of_edits(certain[:1], code)
    likeliest = sorted((lead for _, lead in first_edits), key=lambda each: each.doubt)
    if convincing := [each for each in likeliest if each.first_gain >= CONVINCING_GAIN]:
        # Such an edit may only make up for a fault on another line, so other lines that help are marked too.
        helpful = [*convincing, *(each for each in likeliest if each.first_gain >= HELPFUL_GAIN)]
        lines = list(dict.fromkeys(line for each in helpful for line in each.repair.edits[0].lines))[:MOST_LINES]
        return Location(sorted(lines), "Look here first: a change here mends some of your results, though not all.")
    return None


def _of_error(report: dict[str, Any], evidence: Evidence | None = None) -> Location | None:
    if not (line := report.get("error_line")):
        return None
    endings = {"timeout": "was still running here when its time ran out", "out-of-memory": "ran out of memory here"}
    if report["outcome"] in endings:
        return Location([line], f"Your code {endings[report['outcome']]}.")
    if evidence and evidence.failed and evidence.failed.lineno == line and (sources := _sources(evidence)):
        where = f"line {sources[0]} sets" if len(sources) == 1 else f"lines {sources[0]} and {sources[1]} set"
        return Location(
            sorted([line, *sources]), f"Your code stops with an error on line {line}, which uses what {where}."
        )
    return Location([line], "Your code stops with an error on this line.")


def _sources(evidence: Evidence) -> list[int]:
    """Returns the lines that set the failing statement's variables, and are not known to be right."""
    subject, failed = evidence.subject, evidence.failed
    if not failed or not evidence.is_about_values:
        return []
    usage = subject.usage
    assignments = [each for each in subject.trace.counts if isinstance(each, ast.Assign | ast.AugAssign | ast.For)]

    def setters_for(user: ast.stmt) -> dict[str, ast.stmt]:
        own = [each for each in assignments if each is not user and usage.function_of[each] is usage.function_of[user]]
        return {name: each for each in own for name in usage.binds[each] & usage.reads[user]}

    latest = setters_for(failed)
    if not latest and (helper := usage.function_of[failed]):  # It uses only what its caller has given it.
        unfinished = [each for each in calls_of(subject.program, {helper.name}) if each not in subject.trace.values]
        for caller in filter(subject.trace.ran, map(subject.program.statement_of.__getitem__, unfinished)):
            latest |= setters_for(caller)
    doubted = sorted(set(latest.values()), key=lambda each: (evidence.rightness(each), -each.lineno))
    return sorted(each.lineno for each in doubted[: MOST_LINES - 1] if evidence.rightness(each) < ALWAYS_RIGHT)


def _of_named_mistake(evidence: Evidence) -> Location | None:
    """The report says which part of the method is wrong, so the few statements that play that part hold the fault."""
    subject = evidence.subject
    working = [each for each in subject.statements if each in subject.usage.useful and each in subject.trace.counts]
    roles = {each: parts_played(subject, each) for each in working}
    players = {}
    for part in [each for each in evidence.parts if each in PART_NAMES]:
        # Rows can be recorded wrongly though every value is right.
        own = [each for each in working if part in roles[each]]
        own = [each for each in own if part == "record" or evidence.rightness(each) < ALWAYS_RIGHT]
        # Those that can play few other parts are the surest, and of those the innermost.
        own.sort(key=lambda each: (len(roles[each]), -len(subject.program.loops_around(each))))
        if own and (len(own) <= MOST_LINES or len(roles[own[0]]) == 1):
            players[part] = own
    in_turn = [each.lineno for rank in zip_longest(*players.values()) for each in rank if each]
    if not (lines := sorted(list(dict.fromkeys(in_turn))[:MOST_LINES])):
        return None
    jobs = " and ".join(PART_NAMES[part] for part in players)
    return Location(lines, f"Look here first: what the report names is in the code that {jobs}.")
