"""Reads a descent's answers in stages: their form, the step and its batches, the stop, and the record."""

from collections.abc import Sequence
from dataclasses import replace

from graders.descent.inference import record
from graders.descent.inference.batches import read_batches
from graders.descent.inference.experiments import lost_digits
from graders.descent.inference.factors import StepRule
from graders.descent.inference.form import Form, most_telling_first, read_form, read_shortcut
from graders.descent.inference.hypotheses import Hypothesis, without_hidden
from graders.descent.inference.paths import ReconstructedPath, reconstruct, reconstructions
from graders.descent.inference.step import read_steps
from graders.descent.inference.stop import read_stop, stops_rightly
from graders.descent.inference.unexplained import describe, wrong_step
from graders.descent.mistakes.catalog import Catalog
from graders.descent.mistakes.stopping import CHECKS_AFTER_UPDATE
from graders.descent.results import Result, repair
from graders.descent.scoring import earns_credit
from graders.feedback.descent import Stated, WrongForm
from graders.grader import Answer, Ask
from graders.precision import LOW_PRECISION, rounding_of

Paths = list[ReconstructedPath]


def diagnose(answers: Sequence[Answer], catalog: Catalog, ask: Ask) -> list[Hypothesis]:
    """Returns what is wrong with the answers, most important first. It is never empty."""
    repaired = repair(answers)
    if (shortcut := read_shortcut(repaired.results)) and not earns_credit(repaired.results):
        return shortcut
    form = read_form(answers, repaired, ask)
    found = [*form.hypotheses, *_read_paths(form, catalog), *shortcut, *record.read_zero_ranges(form.results)]
    found = without_hidden(found)
    if any(each.is_named or isinstance(each.evidence, WrongForm) for each in found):
        return found
    symptom = describe(form.results)
    return lost_digits(symptom, form.results, ask) or [Hypothesis(None, symptom)]


def _read_paths(form: Form, catalog: Catalog) -> list[Hypothesis]:
    paths, rule = _best_reading(most_telling_first(form.results), catalog)
    if not paths:
        return []
    first, shuffled = paths[0], bool(catalog.example.batch_size)
    rounded = [Hypothesis(LOW_PRECISION, Stated(first.rounding.evidence))] if first.rounding else []
    if rounded and not (rule and rule.explained):
        if rounding_of([first.rows[1:5]]) and not wrong_step(first):
            return rounded  # The rounding is so coarse that nothing else can be read.
        rule = None
    found = rule.hypotheses if rule else []
    is_known = rounded or (rule and rule.explained) or any(each.is_named for each in found)
    if not is_known and (step := wrong_step(first)):
        found = [*found, Hypothesis(None, step)]
    found = found + record.read_start(first)

    paths = paths if shuffled else record.followed(paths, rule)
    if not rule and (shuffled or not all(map(record.rows_are_updates, paths))):
        return found
    astray = [path for path in paths if not path.ends_as_returned]
    found += (parameters := record.read_parameters(astray))
    found += rounded if rule and (parameters or not astray) else []
    return found + (record.read_record(paths) if shuffled else _read_ends(paths, rule, form, catalog))


def _best_reading(results: Sequence[Result], catalog: Catalog) -> tuple[Paths, StepRule | None]:
    """Returns the points that were visited, and the rule for a step if one confirms them."""
    first: Paths = []
    for paths in reconstructions(results):
        first = first or paths
        if not catalog.example.batch_size:
            rule = read_steps(paths, catalog)
        else:
            # A step on an unknown batch cannot be predicted, so θ is tried as a last row that went unrecorded.
            rule, longer = read_batches(paths, catalog), [record.with_theta(path) for path in paths]
            if any(path.extended for path in longer) and (with_theta := read_batches(longer, catalog, like=rule)):
                return longer, with_theta
        if rule:
            return paths, rule
    # With no rule, only a plain start that the count agrees with will do.
    paths = first if first and first[0].start.is_plain else []
    return paths if all(not path.start.mistakes or path.result.steps == path.updates for path in paths) else [], None


def _read_ends(paths: Paths, rule: StepRule | None, form: Form, catalog: Catalog) -> list[Hypothesis]:
    """Returns what is wrong with the stop and the record, each of which is needed to read the other."""
    start, rounding = paths[0].start, paths[0].rounding
    # Wrong parameters cannot show whether a last row is missing, but the count can.
    counted = [path if path.ends_as_returned else record.as_counted(path) for path in paths]
    if not all(path.ends_as_returned for path in paths) and not stops_rightly(paths, catalog):
        paths = counted if stops_rightly(counted, catalog) else paths
    stop = read_stop(paths, catalog, lambda more: record.followed(reconstruct(form.ask(more), start, rounding), rule))
    one_too_many = any(each.cause == CHECKS_AFTER_UPDATE for each in stop) and any(path.extended for path in paths)
    if one_too_many and stops_rightly([replace(p, rows=p.rows[: len(p.rows) - p.extended]) for p in paths], catalog):
        return stop  # The row that is missing is the one that should not be there.
    return stop + record.read_record(paths)
