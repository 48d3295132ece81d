"""The second stage: which variants, with which factor, give every step of every path.

Each row is predicted from the student's own rows before it, so one wrong step does not spoil the reading of the next.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from graders.descent.inference.factors import Fit, Ratios, StepRule, fit, read_factor
from graders.descent.inference.hypotheses import Hypothesis
from graders.descent.inference.paths import HUGE, ReconstructedPath
from graders.descent.mistakes.catalog import Catalog
from graders.descent.mistakes.gradient import ONE_WAY
from graders.descent.mistakes.variant import Variant, changed
from graders.descent.model import replay
from graders.feedback.descent import Stated
from graders.grader import Array


def read_steps(paths: Sequence[ReconstructedPath], catalog: Catalog) -> StepRule | None:
    """Returns the simplest rule. The first path is the most telling one."""
    moving = [tame for path in paths if (tame := path.below(HUGE)).updates > 0]
    return simplest_rule(_candidates(moving[0], catalog), partial(_factor, moving, catalog)) if moving else None


def simplest_rule(
    candidates: Iterable[Sequence[Variant]], factor_of: Callable[[Sequence[Variant]], StepRule | None]
) -> StepRule | None:
    """Returns the first rule that needs no factor beside its variants, or else a known factor, or else any."""
    rules: list[StepRule] = []
    for variants in candidates:
        if rules and len(variants) > 1:  # One variant and any factor are likelier than two variants.
            break
        factor = factor_of(variants)
        if factor and (factor.explained or not any(each.mistake in ONE_WAY for each in variants)):
            rules.append(_joined(variants, factor))
            if factor.explained and not (variants and factor.hypotheses):
                return rules[-1]
    return next((rule for rule in rules if rule.explained), rules[0] if rules else None)


def _joined(variants: Sequence[Variant], factor: StepRule) -> StepRule:
    found = [Hypothesis(variant.mistake, Stated(variant.evidence, factor.explained)) for variant in variants]
    found += factor.hypotheses if factor.explained or not variants else []
    rule = replace(factor, hypotheses=found, variants=variants)
    return rule.with_factors(alone=False) if len({each.evidence for each in found}) > 1 else rule


def _factor(paths: Sequence[ReconstructedPath], catalog: Catalog, variants: Sequence[Variant]) -> StepRule | None:
    fits: list[Fit] = []
    for path in paths:
        ratios = Ratios.between(path.moves, replay(changed(path.descent, variants), path.rows), path.step_slack)
        if (fitted := fit(path.case.name, path.descent, ratios)) is None:
            return None
        # The evidence names the first fit's case, and the picture shows the case that everyone gets.
        fits = fits + fitted if path.case.plan.drawn else fitted + fits
    return read_factor(fits, catalog.step_factors, catalog.is_linear)


def _candidates(path: ReconstructedPath, catalog: Catalog) -> Iterator[tuple[Variant, ...]]:
    """Yields no variant, then each one and each two under which the weights' first moves have the right direction."""
    rows, weights = path.rows[:3], slice(max(path.rows.shape[1] - 1, 1))

    def moves_of(candidates: Sequence[Sequence[Variant]]) -> Array:
        moves = np.array([replay(changed(path.descent, each), rows) for each in candidates])
        return moves.reshape(-1, len(rows) - 1, rows.shape[1])

    def aligned(moves: Array, steps: int = 2) -> Any:
        ratios = Ratios.between(path.moves[:steps, weights], moves[:, :steps, weights], path.step_slack[:steps])
        return ratios.shared().exist.all(axis=1)

    yield ()
    right, singles = np.split(moves_of([(), *zip(catalog.steps)]), [1])
    yield from compress(zip(catalog.steps), aligned(singles))

    # A variant that leaves the weights' first move alone cannot mend its partner's.
    later = set(compress(catalog.steps, (singles == right)[:, 0, :-1].all(axis=1).flat))
    possible = set(compress(catalog.steps, aligned(singles, steps=1)))
    pairs = [(a, b) for a, b in catalog.pairs if (a in later and b in possible) or (b in later and a in possible)]
    yield from compress(pairs, aligned(moves_of(pairs)))
    # Two wrong directions do not make a right one, and a start that is only a guess would be a third mistake.
    if path.start.is_plain and not (aligned(right, steps=1) and rows.shape[1] > 2):
        pairs = [pair for pair in catalog.pairs if later.isdisjoint(pair)]
        yield from compress(pairs, aligned(moves_of(pairs)))
