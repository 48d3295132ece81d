"""Names a descent's mistakes by reading its answers in stages: their form, the step, the record, and the stop."""

from collections.abc import Sequence

from graders import returns
from graders.descent.cases import Plan
from graders.descent.describing import describe
from graders.descent.gradients import BROADCAST_RESIDUAL
from graders.descent.problem import Problem
from graders.descent.records import MISSING_LAST_ROW, MISSING_START_ROW, Head, has_repeats, miscounted, plain_head
from graders.descent.results import Result
from graders.descent.shortcuts import Sorted, closed_form, descends, sort_out
from graders.descent.step_reading import Slack, StepReading, read_steps, rounds_right_steps, slack_for
from graders.descent.stop_reading import read_stop, stops_rightly
from graders.descent.stopping import (
    CAP_OFF_BY_ONE,
    CHECKS_AFTER_UPDATE,
    IGNORES_TOLERANCE,
    NO_ITERATION_CAP,
    RETURNS_IN_LOOP,
)
from graders.descent.task import Task
from graders.descent.trails import Trail, follow
from graders.descent.updates import AS_GIVEN
from graders.grader import Answer, Ask, Diagnosis, once_each
from graders.precision import LOW_PRECISION
from graders.report import Finding

# These show even where the gradient that the test sees is a table, and unknown to us.
PLAIN_TO_SEE = {IGNORES_TOLERANCE.id, NO_ITERATION_CAP.id, RETURNS_IN_LOOP.id, CHECKS_AFTER_UPDATE.id}


def diagnose(answers: Sequence[Answer], task: Task, ask: Ask) -> Diagnosis:
    if constant := returns.hard_coded(answers, len(task.returns)):
        return Diagnosis([constant], earns_credit=False)
    found = sort_out(answers, task.returns, ask)
    findings, steps = list(found.findings), None
    if found.readable:
        slack = slack_for(found.probe, task.precision)
        steps = read_steps(found.readable, found.probe, task, slack)
    if not (steps and steps.factors.explained) and (shortcut := closed_form(answers, found.results)):
        return Diagnosis(shortcut, earns_credit=False)
    if found.readable:
        findings += _read_paths(found, steps, slack, task, answers)
    if RETURNS_IN_LOOP.id not in _ids(findings):  # Such a loop also falls off its end when it makes no update.
        findings = returns.no_return(answers) + findings
    unexplained = not findings or (
        bool(found.readable) and not (steps and steps.factors.explained) and not found.findings
    )
    if unexplained and not (steps and steps.findings()):
        described = describe(found.results, task.precision)
        findings += described if not findings else [each for each in described if each.title.startswith("Your first")]
    return Diagnosis(once_each(findings), earns_credit=bool(steps) or any(map(descends, found.results)))


def _read_paths(
    found: Sorted, steps: StepReading | None, slack: Slack, task: Task, answers: Sequence[Answer]
) -> list[Finding]:
    if slack.grain and not (steps and steps.factors.explained):
        if rounds_right_steps(found.probe, slack):  # So coarsely that nothing else can be read.
            return [LOW_PRECISION.found(slack.grain.evidence)]
        steps = None
    head = steps.head if steps else plain_head(found.readable, found.probe, slack.at_start)
    if head is None:
        return []
    rewrite, rule = (steps.rewrite, steps.rule) if steps else (AS_GIVEN, None)

    def trails_of(results: Sequence[Result]) -> list[Trail]:
        return [trail for result in results if (trail := follow(result, head, rewrite, rule, slack))]

    def probe(problems: Sequence[Problem]) -> list[Trail]:
        return trails_of(found.ask([task.case(Plan("probe", problem, problem.start[None])) for problem in problems]))

    probe_result = found.probe
    trails = trails_of(sorted(found.readable, key=lambda result: result is not probe_result))
    if any(
        trail.extended for trail in trails
    ):  # Then the count decides where the last step is too short or long to see.
        trails = [trail.as_counted() if trail.rule and trail.returns(trail.following) else trail for trail in trails]
    findings = (steps.findings() if steps else []) + head.findings()
    astray = [trail for trail in trails if not trail.ends_as_returned]
    if not steps and (astray or not all(map(_counts_its_rows, trails))):
        return findings  # The rows may not be updates at all.
    blamed = (closed_form(answers, found.results) or task.blame_parameters(astray, rewrite)) if astray else []
    findings += blamed
    if steps and slack.grain and (blamed or not astray):
        findings.append(LOW_PRECISION.found(slack.grain.evidence))
    if astray:
        counted = [trail if trail.ends_as_returned else trail.as_counted() for trail in trails]
        if not stops_rightly(trails, task.stopping) and stops_rightly(counted, task.stopping):
            trails = counted

    stop = read_stop(trails, task.stopping, probe)
    if stop and BROADCAST_RESIDUAL.id in _ids(found.findings):
        stop = [finding for finding in stop if finding.mistake in PLAIN_TO_SEE] or None
    return findings + (stop or []) + _read_record(trails, head, stop, task)


def _read_record(trails: Sequence[Trail], head: Head, stop: list[Finding] | None, task: Task) -> list[Finding]:
    findings = []
    if short := next((trail for trail in trails if trail.extended), None):
        recorded = [Trail(t.result, t.problem, t.rows[: len(t.rows) - t.extended], t.rule, t.slack) for t in trails]
        if CHECKS_AFTER_UPDATE.id in _ids(stop or []) and stops_rightly(recorded, task.stopping):
            return []  # The row that is missing is the one that should not be there.
        evidence = f"In the case “{short.result.case.kind}” you return parameters one update beyond your last row."
        findings.append(MISSING_LAST_ROW.found(evidence))
    elif MISSING_START_ROW not in head.mistakes:
        empty = [trail.result for trail in trails if trail.result.path is not None and not len(trail.result.path)]
        findings += [
            MISSING_START_ROW.found(f"In the case “{each.case.kind}” your path is empty.") for each in empty[:1]
        ]
    if stop is not None and CAP_OFF_BY_ONE.id not in _ids(stop):
        findings += miscounted([(trail.result, trail.updates) for trail in trails])
    return findings


def _counts_its_rows(trail: Trail) -> bool:
    steps = trail.result.steps
    return not has_repeats(trail.rows[:5]) and (steps is None or abs(steps - trail.updates) <= 1)


def _ids(findings: Sequence[Finding]) -> set[str | None]:
    return {finding.mistake for finding in findings}
