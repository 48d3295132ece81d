"""Names the mistakes of a descent on shuffled batches."""

from collections.abc import Iterator, Sequence

import numpy as np

from graders import returns
from graders.descent.describing import compare_steps, describe_ends, wrong_start
from graders.descent.gradients import LAST_SAMPLE_ONLY, RIGHT_SLOPE, SKIPS_A_SAMPLE
from graders.descent.problem import lengths
from graders.descent.records import MISSING_LAST_ROW, Head, has_repeats, heads_for, miscounted, plain_head
from graders.descent.results import Result
from graders.descent.shortcuts import closed_form, sort_out
from graders.descent.shuffled.batches import all_batches, audit
from graders.descent.shuffled.mistakes import (
    BATCHES,
    FULL_BATCH,
    RAGGED_BATCH,
    SAME_BATCH,
    WITH_REPLACEMENT,
    blame_batches,
)
from graders.descent.shuffled.reading import BatchReading, read_batches
from graders.descent.step_reading import Slack, below, slack_for
from graders.descent.task import EXACT
from graders.descent.updates import STALE_GRADIENT, gradients_used
from graders.grader import Answer, Array, Ask, Diagnosis, once_each
from graders.precision import LOW_PRECISION
from graders.report import Finding

NAMES = ("theta", "path", "steps")
# Past this size a diverging path no longer shows its batches.
TAME = 1e6


def diagnose(answers: Sequence[Answer], ask: Ask) -> Diagnosis:
    # The apartments come three times, and a function may rightly give one answer to them all.
    if len({answer.case.kind for answer in answers}) > 2 and (constant := returns.hard_coded(answers, len(NAMES))):
        return Diagnosis([constant], earns_credit=False)
    found = sort_out(answers, NAMES, ask)
    if shortcut := closed_form(answers, found.results):
        return Diagnosis(shortcut, earns_credit=False)
    wide = [result for result in found.readable if len(result.case.problem.start) > len(result.case.problem.y) + 2]
    named = _read(wide) if len(wide) >= 2 else []
    findings = returns.no_return(answers) + found.findings + named or _describe(found.readable)
    return Diagnosis(once_each(findings), earns_credit=bool(named) or any(map(_descends, found.readable)))


def _read(results: Sequence[Result]) -> list[Finding]:
    slack = slack_for(results[0], EXACT)
    for head, paths, extended in _restorations(results, slack):
        tame = [below(rows, TAME) for rows in paths]
        moving = [(result.case.problem, rows) for result, rows in zip(results, tame, strict=True) if len(rows) > 1]
        if len(moving) >= 2 and (reading := read_batches(moving, slack)):
            runs = [(problem, batches) for (problem, _), batches in zip(moving, reading.batches or [], strict=False)]
            order = blame_batches(runs) if runs and list(map(len, tame)) == list(map(len, paths)) else []
            findings = _merge(reading, order) + head.findings()
            if slack.grain and reading.explained:
                findings.append(LOW_PRECISION.found(slack.grain.evidence))
            if extended:
                findings.append(MISSING_LAST_ROW.found("You return parameters one update beyond your last row."))
            elif order is not None:
                findings += miscounted([(result, len(rows) - 1) for result, rows in zip(results, paths, strict=True)])
            return findings
    plain = plain_head(results, results[0], slack.at_start)
    return plain.findings() if plain else []


def _restorations(results: Sequence[Result], slack: Slack) -> Iterator[tuple[Head, list[Array], bool]]:
    """Each account of the points that were visited, and whether it takes θ for a last row that the path lacks."""
    for head in heads_for(results[0], slack.at_start(results[0])):
        paths = [rows for result in results if (rows := head.rows(result, slack.at_start(result))) is not None]
        if len(paths) < len(results):
            continue
        longer = [_with_theta(result, rows, slack) for result, rows in zip(results, paths, strict=True)]
        if sum(map(len, longer)) > sum(map(len, paths)):
            yield head, longer, True
        yield head, paths, False


def _with_theta(result: Result, rows: Array, slack: Slack) -> Array:
    theta = result.parameters
    if theta is None or not abs(theta).max() < TAME or returns.close(theta, rows[-1], slack.at_start(result) + 1e-12):
        return rows
    return np.concatenate([rows, theta[None]])


def _merge(reading: BatchReading, order: list[Finding] | None) -> list[Finding]:
    """Leaves out what only follows from another finding."""
    unlike_batches = order is None
    order = order or []
    ids = {finding.mistake for finding in [*reading.findings, *order]}
    if STALE_GRADIENT.id in ids:
        order = [finding for finding in order if finding.mistake != SAME_BATCH.id]
    if unlike_batches or ids & {FULL_BATCH.id, SKIPS_A_SAMPLE.id, LAST_SAMPLE_ONLY.id, SAME_BATCH.id}:
        # The examples in the sum are not the batch that the code divides by.
        return order + [finding for finding in reading.findings if finding.lesson != BATCHES]
    if WITH_REPLACEMENT.id in ids:
        return order + [finding for finding in reading.findings if finding.mistake != RAGGED_BATCH.id]
    return reading.findings + order


def _descends(result: Result) -> bool:
    path = result.path
    if path is None or len(path) < 3 or has_repeats(path[:3]) or result.case.kind != "apartments":
        return False
    return bool(_along_nearest(result, path[:3])[2].min() > 0.9)


def _along_nearest(result: Result, rows: Array) -> tuple[Array, Array, Array]:
    """The gradients used, those of the batches that point most nearly their way, and the cosines between them."""
    problem = result.case.problem
    used = gradients_used(problem, rows, problem.rates(len(rows) - 1))
    options = all_batches(problem)[1] @ RIGHT_SLOPE.of_each_example(problem, rows[:-1])
    cosines = (options @ used[..., None])[..., 0] / lengths(options) / lengths(used)[:, None]
    return used, options[np.arange(len(used)), np.nan_to_num(cosines).argmax(axis=1)], cosines.max(axis=1)


def _describe(results: Sequence[Result]) -> list[Finding]:
    # On a wide table no two batches point the same way.
    for result in sorted(results, key=lambda result: result.case.kind == "apartments"):
        path, problem, where = result.path, result.case.problem, f"In the case “{result.case.kind}”"
        if path is None or (row := (found := audit(problem, path)).wrong_row) is None:
            continue
        if found.fault == "start":
            return [wrong_start(result)]
        if found.fault == "step":
            used, right, _ = _along_nearest(result, path[: row + 4])
            compared = compare_steps(used[row - 1 :], right[row - 1 :], row)
            evidence = f"{where}, beside the batch that fits best, {compared}"
            return [
                Finding(f"Step {row} is not the update for any batch", "", evidence, returns.BY_HAND, lesson=BATCHES)
            ]
        evidence = {
            "repeat": f"step {row} uses the rows {list(found.nearest)}, and so uses one twice in an epoch.",
            "size": f"step {row} uses {len(found.nearest)} examples, which fits neither slices nor an even split.",
            "length": f"you make {len(path) - 1} updates in {problem.epochs} epochs of {len(problem.y)} examples.",
        }[found.fault]
        hint = "Print the rows of each batch for ten examples and two epochs."
        return [
            Finding("Your epochs do not each use every example once", "", f"{where}, {evidence}", hint, lesson=BATCHES)
        ]
    return describe_ends([(result, result.path) for result in results if result.path is not None], EXACT)
