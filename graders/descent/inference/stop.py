"""Which tests, moments and caps end every one of the student's runs where it ended."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby, product
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from graders.descent.inference.hypotheses import Hypothesis, Unread, shared_mistakes, with_fewest_mistakes
from graders.descent.inference.paths import ReconstructedPath
from graders.descent.mistakes import stopping as known
from graders.descent.mistakes.catalog import Catalog
from graders.descent.mistakes.gradient import HALF_GRADIENT
from graders.descent.mistakes.stopping import NO_CAP, CapVariant, StopVariant
from graders.descent.model import Descent, Progress
from graders.feedback.descent import Evidence, Seen, Sign, WrongLength, WrongTest
from graders.grader import Array, Mistake

# Runs the student's code on more descents.
Experiment = Callable[[Sequence[Descent]], Sequence[ReconstructedPath]]


@dataclass(frozen=True, eq=False)
class TestedGradient:
    """The gradient that a test for stopping looks at. After a wrong step, a right test may see the student's own."""

    # Returns it at each row of a path.
    along: Callable[[ReconstructedPath], Array]
    mistakes: tuple[Mistake, ...] = ()


def _true(path: ReconstructedPath) -> Array:
    right = path.case.descent
    mended = path.descent.but(residual=right.residual, features=right.features, divisor=right.divisor)
    return mended.gradients(path.rows)


def _own(path: ReconstructedPath) -> Array:
    return path.descent.step_gradients(path.rows)


def _tested_gradients(path: ReconstructedPath) -> Iterator[TestedGradient]:
    own = _own(path)[0]
    wrong = path.predictable and own.tolist() != _true(path)[0].tolist()
    yield from map(TestedGradient, [_own, _true] if wrong else [_true])
    if not path.predictable:
        yield TestedGradient(lambda path: -np.diff(path.with_next, axis=0) / path.descent.eta)
    elif path.descent.timing:
        yield TestedGradient(lambda path: path.descent.gradients_along(path.with_next))
    if path.descent.eta != path.case.descent.eta:
        # A rate of the student's own hides a missing 2 from the steps, but not from the test.
        yield TestedGradient(lambda path: _own(path) / 2, () if wrong else (HALF_GRADIENT,))
        yield from [TestedGradient(lambda path: _own(path) * 2)] * wrong
    if wrong and (own == own[0]).all():  # Such a gradient may be a single number.
        yield TestedGradient(lambda path: _own(path) / path.rows.shape[1] ** 0.5)


class StopHypothesis(NamedTuple):
    gradient: TestedGradient
    test: StopVariant
    lag: int
    cap: CapVariant

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        return self.gradient.mistakes + self.cap.mistakes + self.test.lags[self.lag]


# A hypothesis that is still to be tried. There are a thousand, so they are plain tuples.
Option = tuple[TestedGradient, StopVariant, int, CapVariant]


class _Run(Progress):
    """A student's run as a test sees it. Each part is worked out when first needed, as most tests need only one."""

    def __init__(self, path: ReconstructedPath, gradient: TestedGradient) -> None:
        self.path, self.gradient, self.problem, self.eta = path, gradient, path.descent, path.descent.eta

    @cached_property
    def rows(self) -> Array:  # type: ignore[override]
        return self.path.with_next

    @cached_property
    def gradients(self) -> Array:  # type: ignore[override]
        return self.gradient.along(self.path)

    def allowed(self, test: StopVariant, options: list[Option]) -> list[Option]:
        """Keeps the options under which the run passes only rows that fail `test`, and ends with a reason."""
        path, measures, kept = self.path, test.rule.measure(self), []
        tol, updates = test.tol or path.descent.tol, path.updates
        blur = 10 * float(path.slack_at(path.rows[-1])) if path.rounding else 0.0
        first = int((measures < tol - blur).argmax())
        least_lag = updates - first if measures.item(first) < tol - blur else 0
        for gradient, _, lag, cap in options:
            if lag < least_lag or updates > (limit := cap.limit(path.descent.max_steps)):
                continue
            last = measures.item(updates - lag) if lag <= updates else math.inf
            # NaN is an overflow or an unknown next step. The latter may excuse a student, but never accuse one.
            if updates == limit or last < tol + blur or (math.isnan(last) and (path.predictable or not test.lags[lag])):
                kept.append((gradient, test, lag, cap))
        return kept


def _fitting(paths: Sequence[ReconstructedPath], options: Iterable[Option]) -> Iterator[StopHypothesis]:
    """Yields those that end every run where it ended. Neighbours with one gradient and one test share the work."""
    paths = sorted(paths, key=lambda path: (not 1 < path.updates < path.descent.max_steps, path.updates))
    for gradient, with_gradient in groupby(options, itemgetter(0)):
        runs = [_Run(path, gradient) for path in paths]
        for test, with_test in groupby(with_gradient, itemgetter(1)):
            kept = list(with_test)
            for number, run in enumerate(runs):
                if not (kept := run.allowed(test, kept)):
                    # A run that rules out one test rules out most, so it goes first from now on.
                    runs.insert(0, runs.pop(number))
                    break
            yield from map(StopHypothesis._make, kept)


def stops_rightly(paths: Sequence[ReconstructedPath], catalog: Catalog) -> bool:
    test, cap = catalog.stops[0], catalog.caps[0]
    return any(_fitting(paths, ((gradient, test, test.rule.lag, cap) for gradient in _tested_gradients(paths[0]))))


def read_stop(paths: Sequence[ReconstructedPath], catalog: Catalog, experiment: Experiment) -> list[Hypothesis]:
    """Returns the mistakes that all the simplest hypotheses share. The first path is the most telling one."""
    stopped_early = sum(0 < path.updates < path.descent.max_steps for path in paths)
    if stopped_early >= 4 and paths[0].descent.eta == paths[0].case.descent.eta and stops_rightly(paths, catalog):
        return []
    caps, longest = list(catalog.caps), max(path.updates for path in paths)
    if NO_CAP in caps and any(path.updates > path.descent.max_steps + 1 for path in paths):
        caps.append(replace(NO_CAP, limit=lambda max_steps: longest))  # It may have a cap of its own.
    caps = [cap for cap in caps if all(path.updates <= cap.limit(path.descent.max_steps) for path in paths)]
    options = (
        product([gradient], [test], test.lags, caps)
        for number, gradient in enumerate(_tested_gradients(paths[0]))
        for test in catalog.stops
        if test.reads_gradient or gradient.mistakes or not number
    )
    simplest = _simplest(_told_apart(list(_fitting(paths, chain(*options))), paths[0], experiment))
    shared = shared_mistakes(simplest)
    if not simplest or (simplest[0].mistakes and not shared):
        return [Hypothesis(Unread.STOP)]
    return [Hypothesis(mistake, _evidence(mistake, simplest, paths)) for mistake in shared]


def _told_apart(fitting: list[StopHypothesis], path: ReconstructedPath, experiment: Experiment) -> list[StopHypothesis]:
    """A wrong step can keep every run far from tol. Then this asks again, with a tol between each two measures."""
    if not fitting or not path.predictable:
        return fitting
    cap = min((each.cap for each in fitting), key=lambda cap: len(cap.mistakes))
    rivals = [each for each in fitting if each.cap is cap]
    if len({each.mistakes for each in rivals}) == 1 or not 1 < cap.limit(3) <= 4:
        return fitting
    runs = {each.gradient: _Run(path, each.gradient) for each in rivals}
    firsts = [each.test.rule.measure(runs[each.gradient])[0] for each in rivals]
    levels = np.unique([first for first in firsts if 0 < first < np.inf])
    levels = np.concatenate([levels[:1] / 4, levels, levels[-1:] * 4])
    between = np.sqrt(levels[1:] * levels[:-1])[levels[1:] > 1.001 * levels[:-1]]
    asked = [path.case.descent.but(tol=tol, max_steps=3) for tol in between.tolist()]
    return list(_fitting(experiment(asked), fitting)) if asked else fitting


def _simplest(fitting: list[StopHypothesis]) -> list[StopHypothesis]:
    simplest = with_fewest_mistakes(fitting)
    # Where no run ever stops early, a test that never fired is no test.
    simplest = [each for each in simplest if known.IGNORES_TOLERANCE in each.mistakes] or simplest
    # A rare measure that behaves just like a common one is no reason to keep silent.
    return [each for each in simplest if known.STOP_ON_OTHER not in each.mistakes] or simplest


def _evidence(mistake: Mistake, simplest: list[StopHypothesis], paths: Sequence[ReconstructedPath]) -> Evidence:
    if mistake in (HALF_GRADIENT, known.IGNORES_TOLERANCE):
        return Seen("", Sign.STOPS_ON_HALF if mistake == HALF_GRADIENT else Sign.NEVER_STOPS_EARLY)
    test, blames_cap = simplest[0].test, mistake in simplest[0].cap.mistakes
    runs = [(p.case.name, p.updates, len(p.case.plan.path) - 1, p.descent.max_steps) for p in paths]
    runs = [run for run in runs if run[1] != run[2]] or runs
    one_test = len({(each.test.rule.what, each.test.tol) for each in simplest}) == 1
    if one_test and mistake in (known.FIXED_TOLERANCE, *known.WRONG_MEASURES):
        return WrongTest(*max(runs, key=lambda run: run[2]), test.rule.what, test.tol)
    return WrongLength(*max(runs, key=lambda run: ((run[2] == run[3]) == blames_cap, -abs(run[1] - run[2]))))
