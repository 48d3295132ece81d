"""The grader of a function of (X, y, theta) that returns the gradient of the mean squared error, or each example's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from graders.descent.cases import APARTMENTS, draw_table
from graders.descent.inference.experiments import may_be_broadcast
from graders.descent.inference.factors import Fit, Ratios, StepRule, fit, read_factor
from graders.descent.inference.hypotheses import in_words, without_hidden
from graders.descent.inference.step import simplest_rule
from graders.descent.mistakes import gradient
from graders.descent.mistakes.record import CLOSED_FORM
from graders.descent.mistakes.variant import Variant, changed
from graders.descent.model import Descent
from graders.descent.scoring import closed_form
from graders.feedback.descent import Sign
from graders.grader import Answer, Array, Ask, Case, Function, SimulatedMistake
from graders.report import Finding
from graders.returns import close, describe, numbers, shaped
from graders.sandbox.job import Raised
from graders.values import Values

VARIANTS = (*gradient.WRONG_RESIDUALS, gradient.WITHOUT_X, *gradient.OVER_THE_WHOLE_TABLE, *gradient.OTHER_INTERCEPTS)


def _tables(rng: np.random.Generator) -> Iterator[Case]:
    yield Case("apartments", (APARTMENTS.X, APARTMENTS.y, APARTMENTS.theta0))
    for kind, m, n in [("ordinary", 9, 5), ("ordinary", 13, 4), ("tall", 40, 3), ("wide", 4, 7), ("small", 3, 2)]:
        yield Case(kind, draw_table(rng, m, n))


@dataclass
class GradientGrader(Values):
    cases: Callable[[np.random.Generator], Iterable[Case]] = field(default=_tables, kw_only=True)
    each_example: bool = False

    @cached_property
    def _factors(self) -> list[gradient.GradientFactor]:
        return gradient.with_every_constant(gradient.ROW_DIVISORS if self.each_example else gradient.DIVISORS)

    def _rows(self, descent: Descent) -> Array:
        theta = descent.theta0
        return descent.example_gradients(theta) if self.each_example else descent.gradients(theta[None])

    def recognise(self, answers: Sequence[Answer], solution: Function) -> list[Finding]:
        results = [(each.case.kind, Descent(*each.case.arguments), numbers(each.value)) for each in answers]
        if rule := simplest_rule([(), *zip(VARIANTS)], lambda variants, _: self._factor(results, variants)):
            return in_words(without_hidden(rule.with_factors(subject="result").hypotheses))
        if all(_from_square_residual(descent, value) for _, descent, value in results):
            return [gradient.BROADCAST_RESIDUAL.found(f"You return {describe(answers[0].value)}.")]
        minima = ((best, value) for _, descent, value in results if (best := closed_form(descent)) is not None)
        if all(close(shaped(value, best.shape), best, 1e-6) for best, value in minima):
            return [CLOSED_FORM.found("You return the minimum, where the task asks for the gradient at theta.")]
        return super().recognise(answers, solution)

    def _factor(self, results: Sequence[tuple[str, Descent, Any]], variants: Sequence[Variant]) -> StepRule | None:
        fits: list[Fit] = []
        for kind, descent, value in reversed(results):  # The last have the most columns, so a variant fails soonest.
            sizes = gradient.Sizes.of(descent, 1 if self.each_example else len(descent.y))
            pairs = _in_one_shape(value, self._rows(changed(descent, variants)))
            ratios = (Ratios.between(own, right, self.precision * abs(own).max()).shared(0) for own, right in pairs)
            if not (fitted := next(filter(None, (fit(kind, sizes, each) for each in ratios)), None)):
                return None
            fits.insert(0, fitted)
        return read_factor(fits, self._factors)

    def diagnose_error(self, case: Case, raised: Raised, solution: Function, ask: Ask) -> list[Finding]:
        X, y, theta = case.arguments
        single = Case(case.kind, (X[-1:], y[-1:], theta))
        works = may_be_broadcast(raised, *X.shape) and self.passes(single, solution, ask)
        return [gradient.BROADCAST_RESIDUAL.found(Sign.RIGHT_ON_ONE_EXAMPLE.value)] if works else []

    def simulated_mistakes(self, solution: Function) -> Iterator[SimulatedMistake]:
        yield from super().simulated_mistakes(solution)
        variants = [*VARIANTS, *gradient.as_variants(self._factors)]
        for variant in {each.mistake: each for each in reversed(variants)}.values():
            yield SimulatedMistake((variant.mistake,), partial(self._answer, variant), inherited=True)

    def _answer(self, variant: Variant, case: Case) -> Array:
        return self._rows(variant.change(Descent(*case.arguments)))


def _in_one_shape(value: Any, rows: Array) -> Iterator[tuple[Array, Array]]:
    """Yields a result beside a variant's rows, in each shape that code with that mistake might give them."""
    shapes = [rows]
    if len(rows) > 1 and len(kept := rows[rows.any(axis=1)]) < len(rows):
        shapes += [kept, kept.repeat(len(rows), axis=0)] if len(kept) == 1 else [kept]
    if np.size(value) == len(rows) and (rows == rows[:, :1]).all():
        shapes.append(rows[:, :1])
    return ((own, each) for each in shapes if each.size and (own := shaped(value, each.shape)) is not None)


def _from_square_residual(descent: Descent, actual: Array | None) -> bool:
    """Returns whether `actual` is a multiple of what comes of every prediction minus every target."""
    if actual is None or not actual.any():
        return False
    X, table = descent.X, (descent.X @ descent.theta0)[:, None] - descent.y
    outcomes = [(X.T @ e, e.T @ X, e[..., None] * X, e[..., None] * X[:, None]) for e in (table, table.T)]
    alike = (each.ravel() for each in chain(*outcomes) if each.size == actual.size)
    return any(Ratios.between(actual.ravel(), each, 1e-9 * abs(actual).max()).shared().exist for each in alike)
