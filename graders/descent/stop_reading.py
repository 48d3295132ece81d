"""Reading the stopping rule: which tests, lags and caps end every one of the student's runs where it ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graders.descent.gradients import HALF_GRADIENT, MISSING_X
from graders.descent.problem import Problem
from graders.descent.stopping import (
    CHECKS_AFTER_UPDATE,
    IGNORES_TOLERANCE,
    NO_ITERATION_CAP,
    STOP_ON_OTHER,
    STOPS_EARLY,
    Cap,
    Stopping,
    Test,
    View,
)
from graders.descent.trails import Trail
from graders.descent.updates import gradients_used
from graders.grader import Array, Mistake
from graders.report import Finding

# Which gradient a test looks at. With a wrong step, the right test may see the student's own.
Sight = Callable[[Trail, Array], Array]
# Runs the student's code on more problems.
Probe = Callable[[Sequence[Problem]], Sequence[Trail]]


@dataclass(frozen=True)
class Account:
    sight: Sight
    test: Test
    lag: int
    cap: Cap

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        return (HALF_GRADIENT,) * (self.sight is _half_slope) + self.cap.mistakes + self.test.lags[self.lag]


def _true_gradient(trail: Trail, rows: Array) -> Array:
    return trail.problem.gradients(trail.rows)


def _gradient_used(trail: Trail, rows: Array) -> Array:
    return gradients_used(trail.problem, rows, trail.rule.rate(trail.problem) if trail.rule else trail.problem.eta)


def _own_slope(trail: Trail, rows: Array) -> Array:
    return trail.rule.gain(trail.problem) * trail.rule.slope.at(trail.problem, trail.rows) if trail.rule else rows


def _half_slope(trail: Trail, rows: Array) -> Array:
    return _own_slope(trail, rows) / 2


def _sights(trail: Trail) -> list[Sight]:
    rule = trail.rule
    if rule is None:
        return [_true_gradient, _gradient_used]
    wrong = rule.slope.mistake or np.any(rule.gain(trail.problem) != 1)
    sights: list[Sight] = [_own_slope, _true_gradient] if wrong else [_true_gradient]
    if rule.timing.mistake:
        sights.append(_gradient_used)
    if rule.fixed_rate and not wrong:  # A fixed rate hides a missing 2 from the steps, but not from the test.
        sights.append(_half_slope)
    elif rule.fixed_rate:  # These slopes are written with or without the 2.
        sights += [lambda trail, rows: _own_slope(trail, rows) / 2, lambda trail, rows: _own_slope(trail, rows) * 2]
    if rule.slope.mistake == MISSING_X:  # The gradient may be a single number.
        sights.append(lambda trail, rows: _own_slope(trail, rows) / np.sqrt(rows.shape[1]))
    return sights


class _Runs:
    """The student's runs, as each sight shows them. Views are made when first needed: most tests fail early."""

    def __init__(self, trails: Sequence[Trail]) -> None:
        self.trails = sorted(trails, key=lambda trail: trail.updates)
        self._views: dict[tuple[int, Sight], View] = {}

    def view(self, trail: Trail, sight: Sight) -> View:
        if (key := (id(trail), sight)) not in self._views:
            rows = np.concatenate([trail.rows, trail.following[None]])
            self._views[key] = View(trail.problem, rows, sight(trail, rows))
        return self._views[key]

    def fitting(self, sight: Sight, test: Test, options: list[tuple[int, Cap]]) -> list[Account]:
        for trail in self.trails:
            if not options:
                break
            options = _ending_there(trail, test, test.measure(self.view(trail, sight)), options)
        return [Account(sight, test, lag, cap) for lag, cap in options]


def _ending_there(trail: Trail, test: Test, measures: Array, options: list[tuple[int, Cap]]) -> list[tuple[int, Cap]]:
    """A run goes on only past rows that fail the test, and ends at its cap or at a row that may pass."""
    tol, updates = trail.problem.tol, trail.updates
    blur = 10 * float(trail.slack_at(trail.rows[-1])) if trail.slack.grain else 0.0
    passes = measures < tol - blur
    first = int(passes.argmax())
    latest = first if passes[first] else np.inf
    kept = []
    for lag, cap in options:
        row, limit = updates - lag, cap.limit(trail.problem.max_steps)
        # NaN is an overflow or an unknown next step. The latter may excuse a student, but never accuse one.
        unknown = row >= 0 and measures[row] != measures[row] and (trail.rule or not test.lags[lag])
        if row <= latest and (
            updates == limit or (updates < limit and row >= 0 and (unknown or measures[row] < tol + blur))
        ):
            kept.append((lag, cap))
    return kept


def stops_rightly(trails: Sequence[Trail], stopping: Stopping) -> bool:
    runs, right = _Runs(trails), [(stopping.lag, stopping.caps[0])]
    return any(runs.fitting(sight, stopping.tests[0], right) for sight in _sights(trails[0]))


def read_stop(trails: Sequence[Trail], stopping: Stopping, probe: Probe) -> list[Finding] | None:
    """What all the simplest accounts have in common, or None if there is no account. `trails[0]` hides least."""
    stopped_early = sum(0 < trail.updates < trail.problem.max_steps for trail in trails)
    if stopped_early >= 4 and _half_slope not in _sights(trails[0]) and stops_rightly(trails, stopping):
        return []
    runs, caps = _Runs(trails), list(stopping.caps)
    longest = runs.trails[-1].updates
    if any(trail.updates > trail.problem.max_steps + 1 for trail in trails) and len(stopping.tests) > 1:
        caps.append(Cap((NO_ITERATION_CAP,), lambda max_steps: longest))
    caps = [cap for cap in caps if all(trail.updates <= cap.limit(trail.problem.max_steps) for trail in trails)]
    accounts = [
        account
        for sight in _sights(trails[0])
        for test in stopping.tests
        for account in runs.fitting(sight, test, [(lag, cap) for lag in test.lags for cap in caps])
    ]
    accounts = _told_apart(accounts, runs, trails[0], probe)
    if not accounts:
        return None
    fewest = min(len(account.mistakes) for account in accounts)
    simplest = [account for account in accounts if len(account.mistakes) == fewest]
    # Where no run ever stops early, a test that never fired is no test.
    simplest = [account for account in simplest if IGNORES_TOLERANCE in account.mistakes] or simplest
    # A rare measure that behaves just like a common one is no reason to keep silent.
    simplest = [account for account in simplest if STOP_ON_OTHER not in account.mistakes] or simplest
    shared = [each for each in simplest[0].mistakes if all(each in account.mistakes for account in simplest)]
    if fewest and not shared:
        return None
    return [mistake.found(_evidence(mistake, simplest, trails)) for mistake in shared]


def _told_apart(accounts: list[Account], runs: _Runs, trail: Trail, probe: Probe) -> list[Account]:
    """A wrong step can keep every run far from tol. Then ask again, with a tol between each two rival measures."""
    if not accounts or not trail.rule:
        return accounts
    cap = min((account.cap for account in accounts), key=lambda cap: len(cap.mistakes))
    rivals = [account for account in accounts if account.cap is cap]
    if len({account.mistakes for account in rivals}) == 1 or not 1 < cap.limit(3) <= 4:
        return accounts
    firsts = [each.test.measure(runs.view(trail, each.sight))[0] for each in rivals]
    levels = np.unique([first for first in firsts if 0 < first < np.inf])
    levels = np.concatenate([levels[:1] / 4, levels, levels[-1:] * 4])
    between = np.sqrt(levels[1:] * levels[:-1])[levels[1:] > 1.001 * levels[:-1]]
    given = trail.result.case.problem
    more = _Runs(probe([replace(given, tol=tol, max_steps=3) for tol in between.tolist()]) if len(between) else [])
    return [each for each in accounts if more.fitting(each.sight, each.test, [(each.lag, each.cap)])]


def _evidence(mistake: Mistake, accounts: Sequence[Account], trails: Sequence[Trail]) -> str:
    if mistake == HALF_GRADIENT:
        return "Your runs end when half the gradient's length is below the tolerance."
    if mistake == IGNORES_TOLERANCE:
        return "Every run goes on to its cap, even one that could have stopped long before."
    unlike = [trail for trail in trails if trail.updates != len(trail.result.case.path) - 1] or list(trails)
    of_cap = mistake in accounts[0].cap.mistakes
    trail = max(unlike, key=lambda trail: (trail.result.case.kind == "capped") == of_cap)
    made = f"In the case “{trail.result.case.kind}” you make {_updates(trail.updates)}"
    if of_cap:
        return f"{made}, where the limit is {trail.problem.max_steps}."
    counts = f"{made}, and the right run makes {len(trail.result.case.path) - 1}."
    tests = {account.test.what for account in accounts}
    if len(tests) > 1 or mistake in (CHECKS_AFTER_UPDATE, STOPS_EARLY):
        return counts
    return f"Your runs end when {tests.pop()} is below the tolerance. {counts}"


def _updates(count: int) -> str:
    return "1 update" if count == 1 else f"{count} updates"
