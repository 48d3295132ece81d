"""The second stage: which variants, with which factor, give every step of every path.

Each row is predicted from the student's own rows before it, so one wrong step does not spoil the reading of the next.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from graders.descent.inference.factors import Fit, Ratios, StepRule, fit, read_factor
from graders.descent.inference.hypotheses import Hypothesis
from graders.descent.inference.paths import HUGE, ReconstructedPath
from graders.descent.mistakes.catalog import Catalog
from graders.descent.mistakes.gradient import ONE_WAY
from graders.descent.mistakes.variant import Variant, changed
from graders.descent.model import Descent, replay
from graders.feedback.descent import Stated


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
    rule = StepRule(found, lambda descent: factor.change(changed(descent, variants)), factor.explained)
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
    """Yields no variant, then each one and each two under which the weights' first move has the right direction."""

    def first_moves(descents: Iterable[Descent]) -> tuple[list[list[float]], list[bool]]:
        moves = np.array([replay(each, path.rows[:2]) for each in descents]).reshape(-1, path.rows.shape[1])
        return moves.tolist(), Ratios.between(path.moves[0], moves, path.step_slack[0]).by_role().exist[:, 0].tolist()

    yield ()
    singles = {variant: variant.change(path.descent) for variant in catalog.steps}
    (right_move, *moves), (right_fits, *fitting) = first_moves([path.descent, *singles.values()])
    possible = {variant for variant, fits in zip(singles, fitting, strict=True) if fits}
    yield from ((variant,) for variant in singles if variant in possible)

    # A variant that leaves the weights' first move alone cannot mend its partner's.
    later = {variant for variant, move in zip(singles, moves, strict=True) if move[:-1] == right_move[:-1]}
    yield from ((a, b) for a, b in catalog.pairs if (a in later and b in possible) or (b in later and a in possible))
    # Two wrong directions do not make a right one, and a start that is only a guess would be a third mistake.
    if (right_fits and len(right_move) > 2) or not path.start.is_plain:
        return
    pairs = [pair for pair in catalog.pairs if later.isdisjoint(pair)]
    _, fitting = first_moves(b.change(singles[a]) for a, b in pairs)
    yield from (pair for pair, fits in zip(pairs, fitting, strict=True) if fits)
