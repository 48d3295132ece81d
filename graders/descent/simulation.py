"""Each known mistake as a student would make it, so that `gdcourse check` can prove that it fails and is named."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from graders.descent.cases import THREE_POINTS, DescentCase
from graders.descent.mistakes import batches, gradient, record, scaling
from graders.descent.mistakes.catalog import Catalog
from graders.descent.mistakes.stopping import RETURNS_IN_LOOP, CapVariant
from graders.descent.mistakes.update import IGNORES_RATE
from graders.descent.mistakes.variant import Variant
from graders.descent.model import Descent, record_of, run
from graders.descent.scoring import closed_form
from graders.grader import Mistake, SimulatedMistake
from graders.precision import LOW_PRECISION
from graders.returns import HARD_CODED, NO_RETURN, SWAPPED_RETURN

# Past this many updates, a loop without a cap is taken to have overflowed.
HORIZON = 600


def simulated_mistakes(catalog: Catalog, returns: tuple[str, ...], has_start: bool) -> Iterator[SimulatedMistake]:
    """Yields each of the exercise's own variants, and one way of making each other mistake."""
    yield from map(simulate, catalog.own)
    others = [each for each in _variants(catalog, has_start) if each not in catalog.own]
    inherited = {each.mistake: each for each in reversed(others)}
    for simulated in [*map(simulate, inherited.values()), *_wrong_records(catalog.example, returns)]:
        yield replace(simulated, inherited=True)


def simulate(variant: Variant) -> SimulatedMistake:
    return SimulatedMistake((variant.mistake,), lambda case: _answer(variant, case.descent, case.task.returns))


@lru_cache(maxsize=1024)  # Every seed has the same apartments, and theirs is the longest run.
def _answer(variant: Variant, given: Descent, returns: tuple[str, ...]) -> Any:
    descent = variant.change(given)
    return record_of(returns, descent, run(descent))


def _variants(catalog: Catalog, has_start: bool) -> Iterator[Variant]:
    """The evidence of those made here is never shown, as other stages than the step's find them."""
    example = catalog.example
    yield from catalog.steps
    factors, of_one = catalog.gradient_factors, gradient.Sizes.of(example, 1)
    yield from gradient.as_variants(each for each in factors if example.batch_size != 1 or each.of(of_one) != 1)
    if catalog.has_table and catalog.is_linear:
        yield Variant(gradient.BIAS_MISSCALED, "", lambda d: d.but(factor=1 - gradient.is_intercept(d) / 2))
        yield Variant(gradient.WEIGHTS_MISSCALED, "", lambda d: d.but(factor=(1 + gradient.is_intercept(d)) / 2))
    yield Variant(IGNORES_RATE, "", eta=0.01)
    yield Variant(LOW_PRECISION, "", keep=lambda row: row.round(4))
    if has_start:
        yield Variant(record.IGNORES_START, "", lambda d: d.but(theta0=0 * d.theta0))
    if example.A is not None:
        yield Variant(scaling.NOT_UNSCALED, "", A=None)
        yield Variant(scaling.UNSCALE_FORMULA, "", low=0)
        yield scaling.UNGUARDED_RANGE
    if example.batch_size:
        deals = batches.WRONG_DEALS | (batches.WRONG_DEALS_OF_SEVERAL if example.batch_size > 1 else {})
        yield from (Variant(mistake, "", deal=deal) for mistake, deal in deals.items())
        yield Variant(batches.XY_MISALIGNED, "", lambda d: d.but(y=np.roll(d.y, 1)))
        yield Variant(batches.ONE_EPOCH, "", epochs=1)
        yield Variant(RETURNS_IN_LOOP, "", max_steps=1)
        return
    for test in catalog.stops:
        for lag, mistakes in test.lags.items():
            changes = {"stop": replace(test.rule, lag=lag)} | ({"tol": test.tol} if test.tol else {})
            yield from [Variant(mistakes[0], "", **changes)] if len(mistakes) == 1 else []
    yield from (Variant(cap.mistakes[0], "", partial(_capped, cap)) for cap in catalog.caps[1:])


def _capped(cap: CapVariant, descent: Descent) -> Descent:
    return descent.but(max_steps=int(min(cap.limit(descent.max_steps), HORIZON)))


def _wrong_records(example: Descent, returns: tuple[str, ...]) -> Iterator[SimulatedMistake]:
    """Yields the mistakes that leave the descent itself right, or do without it."""

    def right(case: DescentCase, **wrong: Any) -> Any:
        return record_of(returns, case.descent, case.plan.path, **wrong)

    def solved(case: DescentCase) -> Any:
        start, best = case.descent.theta0, closed_form(case.descent)
        return record_of(returns, case.descent, np.array([start, start if best is None else best]))

    answers: dict[Mistake, Callable[[DescentCase], Any]] = {
        record.MISSING_START_ROW: lambda case: right(case, path=case.plan.path[1:]),
        record.MISSING_LAST_ROW: lambda case: right(case, path=case.plan.path[:-1]),
        NO_RETURN: lambda case: None,
        HARD_CODED: lambda case: record_of(returns, THREE_POINTS, np.ones((2, 2))),
    }
    if closed_form(example) is not None or example.A is not None:
        answers[record.CLOSED_FORM] = solved
    if len(returns) > 1:
        answers[record.STEPS_OFF_BY_ONE] = lambda case: right(case, steps=len(case.plan.path))
        answers[SWAPPED_RETURN] = lambda case: right(case)[::-1]
    yield from (SimulatedMistake((mistake,), answer) for mistake, answer in answers.items())
    aliased = (record.HISTORY_ALIASING,)
    yield SimulatedMistake(aliased, lambda case: right(case, path=case.plan.path[[-1] * len(case.plan.path)]), right)
