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
from graders.descent.mistakes.gradient import ONE_WAY, Sizes
from graders.descent.mistakes.variant import Variant, changed
from graders.descent.model import Descent, replay
from graders.feedback.descent import Stated
from graders.grader import Array


def read_steps(paths: Sequence[ReconstructedPath], catalog: Catalog, like: StepRule | None = None) -> StepRule | None:
    """Returns the simplest rule, or the one with the variants of `like`. The first path is the most telling one."""
    moving = [tame for path in paths if (tame := path.below(HUGE)).updates > 0]
    candidates = [like.variants] if like else _candidates(moving[0], catalog) if moving else []
    return simplest_rule(candidates, partial(_factor, moving, catalog))


def simplest_rule(
    candidates: Iterable[Sequence[Variant]], factor_of: Callable[[Sequence[Variant], bool], StepRule | None]
) -> StepRule | None:
    """Returns the first rule that needs no factor beside its variants, or else a known factor, or else any.

    `factor_of` takes some variants, and whether only a known factor is of use with them.
    """
    best: StepRule | None = None
    for variants in candidates:
        if best and len(variants) > 1:  # One variant and any factor are likelier than two variants.
            break
        only_known = bool(best) or any(each.mistake in ONE_WAY for each in variants)
        factor = factor_of(variants, only_known)
        if factor and factor.explained and not (variants and factor.hypotheses):
            return _joined(variants, factor)
        if factor and (factor.explained or not only_known) and not (best and best.explained):
            best = _joined(variants, factor)
    return best


def _joined(variants: Sequence[Variant], factor: StepRule) -> StepRule:
    found = [Hypothesis(variant.mistake, Stated(variant.evidence, factor.explained)) for variant in variants]
    found += factor.hypotheses if factor.explained or not variants else []
    rule = replace(factor, hypotheses=found, variants=variants)
    return rule.with_factors(alone=False) if len({each.evidence for each in found}) > 1 else rule


def _factor(
    paths: Sequence[ReconstructedPath], catalog: Catalog, variants: Sequence[Variant], only_known: bool
) -> StepRule | None:
    fits: list[Fit] = []
    for path in paths:
        ratios = Ratios.between(path.moves, replay(changed(path.descent, variants), path.rows), path.step_slack)
        groups = _sharing_a_factor(path.descent, ratios, only_known)
        own = [fit(path.case.name, Sizes.of(path.descent, used), each) for used, each in groups]
        if not all(own):
            return None
        moved = [each for each in own if each and each.sizes.used]
        # The evidence names the first fit's case, and the picture shows the case that everyone gets.
        fits = fits + moved if path.case.plan.drawn else moved + fits
    return read_factor(fits, catalog.step_factors, catalog.is_linear)


def _sharing_a_factor(descent: Descent, ratios: Ratios, only_known: bool) -> Iterable[tuple[int, Ratios]]:
    """Returns the ratios of steps that must share a factor, each with the number of examples in such a step."""
    if descent.batches is None:
        return [(len(descent.y), ratios.shared(axis=0))]
    used = descent.batches[: len(ratios.low)].sum(axis=1)
    # A known factor depends on a batch's size alone. An unknown one may be a schedule, and differ at each step.
    if only_known:
        sizes = dict.fromkeys(used.tolist())
        return ((size, Ratios(ratios.low[used == size], ratios.high[used == size]).shared(axis=0)) for size in sizes)
    return zip(used.tolist(), map(Ratios, *ratios), strict=True)


def _candidates(path: ReconstructedPath, catalog: Catalog) -> Iterator[tuple[Variant, ...]]:
    """Yields no variant, then each one and each two under which the weights' first moves have the right direction."""
    n = path.rows.shape[1]
    weights = slice(max(n - 1, 1))

    def moves_of(candidates: Iterable[Descent], steps: int = 2) -> Array:
        rows = path.rows[: steps + 1]
        return np.array([replay(each, rows) for each in candidates]).reshape(-1, len(rows) - 1, n)

    def aligned(moves: Array) -> Any:
        steps = moves.shape[1]
        ratios = Ratios.between(path.moves[:steps, weights], moves[..., weights], path.step_slack[:steps])
        return ratios.shared().exist.all(axis=1)

    yield ()
    singles = {variant: variant.change(path.descent) for variant in catalog.steps}
    right, moves = moves_of([path.descent]), moves_of(singles.values())
    yield from compress(zip(singles), aligned(moves))

    # A variant that leaves the weights' first move alone cannot mend its partner's.
    later = set(compress(singles, (moves == right)[:, 0, :-1].all(axis=1).flat))
    possible = set(compress(singles, aligned(moves[:, :1])))
    pairs = [(a, b) for a, b in catalog.pairs if (a in later and b in possible) or (b in later and a in possible)]
    yield from compress(pairs, aligned(moves_of(b.change(singles[a]) for a, b in pairs)))
    # Two wrong directions do not make a right one, and a start that is only a guess would be a third mistake.
    if path.start.is_plain and not (aligned(right[:, :1]) and n > 2):
        pairs = [pair for pair in catalog.pairs if later.isdisjoint(pair)]
        yield from compress(pairs, aligned(moves_of((b.change(singles[a]) for a, b in pairs), steps=1)))
