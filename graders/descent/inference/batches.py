"""Which examples each step used, and what is wrong with that choice.

The batches are only guessed here. A guess counts once `read_steps` finds that it gives every step.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product, takewhile
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from graders.descent.audit import epochs_of, nearest_batches, repeats_first_epoch
from graders.descent.inference.factors import StepRule
from graders.descent.inference.hypotheses import Hypothesis, Unread, seen
from graders.descent.inference.paths import ReconstructedPath
from graders.descent.inference.step import read_steps
from graders.descent.mistakes import batches as known
from graders.descent.mistakes.catalog import Catalog
from graders.descent.mistakes.gradient import WITHOUT_X, with_every_constant
from graders.descent.mistakes.stopping import RETURNS_IN_LOOP
from graders.descent.mistakes.update import CARRIES
from graders.descent.mistakes.variant import Variant, changed
from graders.descent.model import Descent, lengths
from graders.feedback.descent import Sign, WrongBatches, WrongFactor
from graders.grader import Array, Mistake

# Past this size, a diverging path no longer shows its batches.
TAME = 1e6


def read_batches(paths: Sequence[ReconstructedPath], catalog: Catalog, like: StepRule | None = None) -> StepRule | None:
    """Returns the rule for a step, with the hypotheses about the batches among its own."""
    paths = [path for path in paths if len(path.descent.theta0) > len(path.descent.y) + 2]
    moving = [tame for path in paths if (tame := path.below(TAME)).updates > 0]
    if len(moving) < 2:
        return None
    solved = [_Pulls.of(path) for path in moving]
    for guess in _guesses(moving, solved):
        dealt = [replace(p, descent=p.descent.but(batches=each)) for p, each in zip(moving, guess, strict=True)]
        if rule := read_steps(dealt, catalog, like):
            if not rule.explained and (misaligned := _misaligned(solved)):
                return misaligned
            whole = sum(path.updates for path in moving) == sum(path.updates for path in paths)
            choice = _blame_choice(dealt) if whole and all(map(_stands_out, dealt)) else []
            return replace(rule, hypotheses=rule.hypotheses + choice)
    return _misaligned(solved)


def _stands_out(path: ReconstructedPath) -> bool:
    """Returns whether the steps are so much longer than their rounding that no other batches would give them."""
    return not path.rounding or bool(np.median(lengths(path.moves) / path.step_slack[:, 0]) > 20)


class _Pulls(NamedTuple):
    """Each example's multiple in each step's gradient, how far off that may be, and what it would be in a batch of one.

    The table has more columns than examples, so its rows are independent, and a sum of them shows its terms.
    """

    path: ReconstructedPath
    values: Array
    errors: Array
    slopes: Array

    @classmethod
    def of(cls, path: ReconstructedPath) -> "_Pulls":
        features, rates = path.descent.X[:, :-1], path.descent.rates(path.updates)
        inverse = np.linalg.solve(features @ features.T, features)
        errors = path.step_slack / rates * lengths(inverse)
        return cls(path, -path.moves[:, :-1] / rates @ inverse.T, errors, path.descent.slopes(path.rows[:-1]))

    def counts(self, carry: Callable[[int], float] = lambda m: 0, each_epoch: bool = False) -> Array | None:
        """Returns the batches, if each step's shares are about whole multiples of one, apart from what is carried."""
        descent, steps = self.path.descent, len(self.values)
        carried = carry(descent.batch_size) * np.vstack([self.values[:1], self.values[:-1]])
        carried[:: max(steps // descent.epochs, 1) if each_epoch else steps] = 0
        pulls = abs(self.values - carried)
        shares = np.where(pulls > 3 * self.errors, pulls / abs(self.slopes), 0)
        used = shares > 0.2 * shares.max(axis=1, keepdims=True)
        shares /= shares.min(axis=1, keepdims=True, where=used, initial=np.inf)
        shares[(abs(shares % 1 - 0.5) < 1e-3).any(axis=1)] *= 2  # Such as one example twice and another three times.
        return shares.round().astype(int) if (abs(shares - shares.round()) < 0.3).all() else None


def _guesses(paths: Sequence[ReconstructedPath], solved: Sequence[_Pulls]) -> Iterator[list[Array]]:
    """Yields batches for all the paths, with the likeliest first and none twice."""
    ways: list[Iterator[Array | None]] = [
        (each.counts() for each in solved),
        *(map(methodcaller("counts", *way), solved) for way in product(CARRIES, (False, True))),
        # A wrong residual blurs how often an example is used, but not whether it is.
        ((abs(each.values) > each.errors).astype(int) for each in solved),
    ]
    nearest = [map(partial(_nearest, *way), paths) for way in product(([], [WITHOUT_X]), (1, 0.5, -1, -0.5))]
    tried = set()
    for way in [*nearest[:4], *ways] if paths[0].rounding else [*ways, *nearest]:
        guess: list[Any] = list(takewhile(lambda batches: batches is not None, way))
        if len(guess) == len(paths) and (key := np.concatenate(guess, axis=None).tobytes()) not in tried:
            tried.add(key)
            yield guess


def _nearest(variants: Sequence[Variant], factor: float, path: ReconstructedPath) -> Array | None:
    """Returns the honest batches that come nearest to giving the steps, if most of them come near."""
    batches, misses = nearest_batches(changed(path.descent, variants).but(eta=factor * path.descent.eta), path.rows)
    return batches if (misses < 0.2 * lengths(path.moves) + 2 * path.step_slack[:, 0]).mean() > 0.8 else None


def _misaligned(solved: Sequence[_Pulls]) -> StepRule | None:
    """Returns the rule under which each example pulls as it would with some target of the table, not always its own."""
    for factor in with_every_constant(()):
        foreign = partial(_foreign_targets, constant=factor.constant)
        if all(foreign(each) is not None for each in solved) and any(map(foreign, solved)):
            case = solved[0].path.case
            size = WrongFactor(case.name, case.descent.X.shape, case.descent.batch_size, factor.constant)
            misaligned = seen(known.XY_MISALIGNED, case, Sign.FOREIGN_TARGETS)
            return StepRule([misaligned, *(Hypothesis(mistake, size) for mistake in factor.mistakes)])
    return None


def _foreign_targets(pulls: _Pulls, constant: float) -> int | None:
    """Returns how many pulls are those of another example's target, or None if some are those of no target."""
    descent, used = pulls.path.descent, abs(pulls.values) > pulls.errors
    sizes, (steps, examples) = used.sum(axis=1, keepdims=True), used.nonzero()
    each_pairing = descent.but(X=descent.X[examples], y=descent.y[:, None, None]).slopes(pulls.path.rows[steps])
    slack = 1e-6 + 4 * (pulls.errors * sizes)[used]
    fits = abs((pulls.values * sizes)[used] / constant - each_pairing.diagonal(axis1=1, axis2=2)) <= slack
    if not (used.any() and fits.any(axis=0).all() and np.median(slack) < 0.2):
        return None
    return int((~fits[examples, np.arange(len(examples))]).sum())


def _blame_choice(paths: Sequence[ReconstructedPath]) -> list[Hypothesis]:
    cut = [path for path in paths if path.descent.batch_size < len(path.descent.y)]
    mistakes = _mistakes_in([path.descent for path in cut]) if len(cut) >= 2 else None
    if mistakes is None:
        return [Hypothesis(Unread.BATCHES)]
    shown = max(cut, key=lambda path: len(path.descent.y) % path.descent.batch_size)
    two_epochs = np.asarray(shown.descent.batches)[: 2 * len(shown.descent.splits[0])]
    return [Hypothesis(mistake, WrongBatches(shown.result.case.name, two_epochs)) for mistake in mistakes]


def _mistakes_in(runs: Sequence[Descent]) -> list[Mistake] | None:
    """Returns None where the batches follow no known pattern."""
    every = [(run, np.asarray(run.batches)) for run in runs]
    too_short = {
        RETURNS_IN_LOOP: all(len(batches) == 1 for _, batches in every),
        known.EPOCH_IS_STEP: all(len(batches) == run.epochs for run, batches in every),
        known.ONE_EPOCH: all(known.is_split(run, batches) for run, batches in every),
    }
    found = [mistake for mistake, holds in too_short.items() if holds][:1]
    if not found and any(len(batches) % run.epochs for run, batches in every):
        return None
    if all(batches.all() for _, batches in every):
        return [known.FULL_BATCH, *found]
    if found:
        allowed = all(np.isin(batches.sum(axis=1), np.concatenate(run.splits)).all() for run, batches in every)
        return found if allowed else None

    epochs = [(run, epoch) for run in runs for epoch in epochs_of(run)]
    if all(known.is_split(*epoch) for epoch in epochs):
        return _mistakes_in_order(runs)
    for mistake, shows_in in known.IN_EACH_EPOCH:
        if all(shows_in(*epoch) for epoch in epochs):
            return [mistake, *_mistakes_in_order(runs)]
    return [known.WITH_REPLACEMENT] if _drawn_independently(epochs) else None


def _mistakes_in_order(runs: Sequence[Descent]) -> list[Mistake]:
    if not repeats_first_epoch(runs):
        return [known.FIXED_BATCHES] if repeats_first_epoch(runs, in_order=False) else []
    as_given = all((np.diff(epochs_of(run)[0].nonzero()[1]) > 0).all() for run in runs)
    return [known.NO_SHUFFLE if as_given else known.NO_RESHUFFLE]


def _drawn_independently(epochs: Sequence[tuple[Descent, Array]]) -> bool:
    """A sliding window or a padded batch also repeats examples, but always in the same pattern."""
    for run, epoch in epochs:
        sizes, (slices, _, fewest) = epoch.sum(axis=1), run.splits
        if not (len(fewest) <= len(epoch) <= len(slices) and 0 < sizes.min() <= sizes.max() <= run.batch_size):
            return False
    patterns = {tuple(sorted(epoch.sum(axis=0).tolist())) for _, epoch in epochs}
    return any(min(each) == 0 and max(each) > 1 for each in patterns) and len(patterns) > len(set(map(len, patterns)))
