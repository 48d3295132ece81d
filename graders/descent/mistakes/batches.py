"""Mistakes in choosing batches, and in averaging over them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from graders.descent.mistakes.gradient import BY_COLUMNS, LAST_SAMPLE_ONLY, SKIPS_A_SAMPLE, GradientFactor
from graders.descent.model import Descent, cut, shuffle_and_cut
from graders.grader import Array, Function, Mistake

_mistake = partial(Mistake, lesson="stochastic-descent#mini-batches", part="batches")
_in_shuffling = partial(_mistake, lesson="stochastic-descent#shuffling")

NO_SHUFFLE = _in_shuffling(
    "no-shuffle",
    "You take the examples in the order given",
    "Tables are often sorted, and then each batch pulls the fit towards one end of the data.",
    "Print the rows of your first batch. If you do shuffle, is the shuffled result what the batches are cut from?",
)
NO_RESHUFFLE = _in_shuffling(
    "no-reshuffle",
    "Every epoch has the same order",
    "With one fixed order the same errors come round again and again, and do not average out.",
    "How often does your shuffle run, and how often is your generator seeded?",
)
FIXED_BATCHES = _in_shuffling(
    "fixed-batches",
    "The same examples share a batch in every epoch",
    "Only the order of your batches changes. Each keeps its own error, so those errors never average out.",
    "Which do you shuffle in each epoch: the examples, or batches that were cut before?",
)
WITH_REPLACEMENT = _in_shuffling(
    "with-replacement",
    "An epoch of yours uses some examples twice, and others not at all",
    "An epoch uses each example exactly once. A fresh random pick for each step does not do that. Nor does a NumPy "
    "table after Python's random.shuffle, which overwrites some of its rows with others.",
    "Print the examples that one epoch uses. What keeps one that has been used from coming again?",
)
SAME_BATCH = _mistake(
    "same-batch",
    "You use one batch again and again",
    "The other examples never get their turn, so you fit that batch and not the table.",
    "Which part of choosing a batch depends on where you are in the epoch?",
)
XY_MISALIGNED = _in_shuffling(
    "xy-misaligned",
    "Examples get each other's targets",
    "X and y are not shuffled alike, so the model learns from pairs that never existed.",
    "How can one random order serve both arrays?",
)
BATCH_SUM = _mistake(
    "batch-sum",
    "You add a batch up and do not average it",
    "A batch's gradient should estimate the whole table's, whatever the batch's size. A sum grows with the size.",
    "Would a batch twice as large give a step twice as long?",
    part="gradient",
)
BATCH_DIVIDES_BY_M = _mistake(
    "batch-divides-by-m",
    "You divide by the size of the whole table",
    "A step averages over the examples that it uses. Dividing by all m makes it too short.",
    "How many examples are in the sum that you divide?",
    part="gradient",
)
RAGGED_BATCH = _mistake(
    "ragged-batch",
    "You divide a batch of another size by batch_size",
    "When batch_size does not divide m, not every batch has batch_size examples. Each is averaged over its own.",
    "How many examples are in the last batch of 10 cut by 4?",
    part="gradient",
)
DROPS_LAST_BATCH = _mistake(
    "drops-last-batch",
    "You leave out the end of an epoch",
    "An epoch uses every example, also those that are left over after the full batches.",
    "Count the batches that your loop makes of 10 examples cut by 4.",
)
EPOCH_IS_STEP = _mistake(
    "epoch-is-step",
    "You make one update in each epoch",
    "An epoch is a whole pass over the examples, with an update for each batch.",
    "There are two loops here. Is the update inside both?",
)
FULL_BATCH = _mistake(
    "full-batch",
    "Every step uses all the examples",
    "That is batch descent. Here each step should look at its own few examples alone.",
    "Which arrays go into your gradient?",
)
ONE_EPOCH = _mistake(
    "one-epoch",
    "You stop after the first epoch",
    "The caller says how many passes to make over the examples.",
    "Where does your code use epochs, and how far is your return indented?",
)

BATCH_DIVISORS = (
    GradientFactor((BATCH_SUM,), lambda sizes: 1),
    GradientFactor((BATCH_DIVIDES_BY_M,), lambda sizes: sizes.m),
    GradientFactor((RAGGED_BATCH,), lambda sizes: sizes.batch_size),
    BY_COLUMNS,
)


def is_split(descent: Descent, epoch: Array, part: slice = slice(None)) -> bool:
    """Returns whether an epoch repeats no example, and its batches are this `part` of each in an allowed split."""
    sizes, allowed = epoch.sum(axis=1).tolist(), ([len(range(size)[part]) for size in each] for each in descent.splits)
    return _no_repeats(epoch) and sorted(sizes) in map(sorted, allowed)


def _no_repeats(epoch: Array) -> bool:
    return bool(epoch.sum(axis=0).max() <= 1)


def _reuses_first(descent: Descent, epoch: Array) -> bool:
    within_first = (epoch <= epoch[0]).all() and epoch.any(axis=1).all()
    return bool(len(epoch) > 1 and within_first and epoch[0].sum() <= descent.batch_size + 1)


def _drops_last(descent: Descent, epoch: Array) -> bool:
    all_full = (epoch.sum(axis=1) == descent.batch_size).all()
    return bool(all_full and _no_repeats(epoch) and len(descent.y) - epoch.sum() <= descent.batch_size)


# Each mistake that one epoch shows, with a test for it. The first that holds in every epoch is named.
IN_EACH_EPOCH: tuple[tuple[Mistake, Callable[[Descent, Array], bool]], ...] = (
    (SAME_BATCH, _reuses_first),
    (SKIPS_A_SAMPLE, lambda descent, epoch: _no_repeats(epoch) and epoch.sum() == len(descent.y) - 1),
    (SKIPS_A_SAMPLE, partial(is_split, part=slice(1, None))),
    (LAST_SAMPLE_ONLY, partial(is_split, part=slice(-1, None))),
    (DROPS_LAST_BATCH, _drops_last),
)
# Wrong ways to deal an epoch's batches, which `shuffle_and_cut` does rightly.
WRONG_DEALS: dict[Mistake, Function] = {
    SAME_BATCH: lambda rng, m, size: [rng.permutation(m)[:size]] * -(-m // size),
    SKIPS_A_SAMPLE: lambda rng, m, size: shuffle_and_cut(rng, m - 1, size),
    NO_SHUFFLE: lambda rng, m, size: cut(np.arange(m), size),
    NO_RESHUFFLE: lambda rng, m, size: shuffle_and_cut(np.random.default_rng(m), m, size),
    WITH_REPLACEMENT: lambda rng, m, size: cut(rng.integers(m, size=m), size),
    EPOCH_IS_STEP: lambda rng, m, size: shuffle_and_cut(rng, m, size)[:1],
    FULL_BATCH: lambda rng, m, size: [np.arange(m)] * -(-m // size),
}
# These do no harm where every batch is a single example.
WRONG_DEALS_OF_SEVERAL: dict[Mistake, Function] = {
    LAST_SAMPLE_ONLY: lambda rng, m, size: [batch[-1:] for batch in shuffle_and_cut(rng, m, size)],
    DROPS_LAST_BATCH: lambda rng, m, size: shuffle_and_cut(rng, m, size)[: m // size],
    FIXED_BATCHES: lambda rng, m, size: sorted(cut(np.arange(m), size), key=lambda _: rng.random()),
}
