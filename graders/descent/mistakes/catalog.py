"""Which of the known mistakes can be made in an exercise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from graders.descent.mistakes import batches, gradient, record, scaling, stopping, update
from graders.descent.mistakes.gradient import GradientFactor
from graders.descent.mistakes.stopping import CapVariant, StopVariant
from graders.descent.mistakes.variant import Variant
from graders.descent.model import SMALL_GRADIENT, Descent, replay, walk
from graders.grader import Mistake


def known_mistake(id: str) -> Mistake:
    """Returns the mistake of that id, for an exercise that can make it in a way of its own."""
    for part in (gradient, update, record, stopping, scaling, batches):
        for each in vars(part).values():
            if isinstance(each, Mistake) and each.id == id:
                return each
    raise ValueError(f"no known mistake has the id {id!r}; docs/grading.md lists them")


@dataclass(frozen=True)
class Catalog:
    """It goes by the parts of `example`, and adds the exercise's `own` variants."""

    example: Descent
    own: Sequence[Variant]
    returns_steps: bool

    @property
    def has_table(self) -> bool:
        return len(self.example.y) > 1

    @cached_property
    def is_linear(self) -> bool:
        """Returns whether twice the gradient gives twice the step, as it does with momentum and not with Adam."""
        example = self.example.dealt()
        path = walk(example, 2 if example.batches is None else len(example.batches)).rows
        return np.allclose(replay(example.but(factor=2), path), 2 * replay(example, path), rtol=1e-12, atol=0)

    @cached_property
    def gradient_factors(self) -> list[GradientFactor]:
        divisors = batches.BATCH_DIVISORS if self.example.batch_size else gradient.DIVISORS
        return gradient.with_every_constant(divisors if self.has_table else ())

    @cached_property
    def step_factors(self) -> list[GradientFactor]:
        """Returns the factors on the gradient that can be read off as the same factor on each step."""
        only_sign = [each for each in gradient.with_every_constant(()) if abs(each.constant) == 1]
        return self.gradient_factors if self.is_linear else only_sign

    @cached_property
    def steps(self) -> list[Variant]:
        """Returns the variants that change a step, with the likeliest first."""
        example, shuffled = self.example, bool(self.example.batch_size)
        applicable = [
            (True, [each for each in self.own if "stop" not in self._changes(each)]),
            (example.penalty, gradient.WRONG_PENALTIES),
            (example.A is not None, scaling.WRONG_SCALINGS),
            (True, gradient.WRONG_RESIDUALS),
            (self.has_table, [gradient.WITHOUT_X]),
            (self.has_table and not shuffled, [*gradient.OVER_THE_WHOLE_TABLE, *gradient.OTHER_INTERCEPTS]),
            (self.has_table, [gradient.HIDDEN_BIAS]),
            (example.penalty or not self.is_linear, gradient.as_variants(self.gradient_factors)),
            (True, update.LEFT_OVER),
            (shuffled, update.LEFT_OVER_IN_EPOCHS),
            (self.has_table, update.SEQUENTIAL),
            (example.schedule, update.WRONG_SCHEDULES),
            (example.schedule and shuffled, update.WRONG_SCHEDULES_IN_EPOCHS),
        ]
        return [variant for applies, variants in applicable if applies for variant in variants]

    @cached_property
    def pairs(self) -> list[tuple[Variant, Variant]]:
        """Returns each two of `steps` that can be made at once, because they change different things."""
        changes = {variant: self._changes(variant) for variant in self.steps}
        return [(one, other) for one, other in combinations(self.steps, 2) if not changes[one] & changes[other]]

    @np.errstate(all="ignore")
    def _changes(self, variant: Variant) -> set[str]:
        before, after = (vars(each) | each.settings for each in (self.example, variant.change(self.example)))
        return {name for name in after if after[name] is not before.get(name)} - {"settings"}

    @cached_property
    @np.errstate(all="ignore")
    def stops(self) -> list[StopVariant]:
        """Returns the tests for stopping, with the right one first."""
        example = self.example
        if not example.stop:
            return [StopVariant(SMALL_GRADIENT, {0: ()}, tol=-np.inf)]
        own = [(each.mistake, each.change(example).stop) for each in self.own if "stop" in self._changes(each)]
        right, *rivals = stopping.stop_variants(example.stop, walk(example, 3))
        return [right, *(StopVariant(rule, {rule.lag: (mistake,)}) for mistake, rule in own if rule), *rivals]

    @cached_property
    def caps(self) -> list[CapVariant]:
        return list(stopping.cap_variants(bool(self.example.stop), self.returns_steps))
