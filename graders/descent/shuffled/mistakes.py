"""Mistakes in choosing batches, in averaging over them, and in a decaying rate."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from graders.descent import gradients
from graders.descent.shuffled.batches import Batch, Epochs, by_epoch, never_reshuffles
from graders.descent.stopping import RETURNS_IN_LOOP
from graders.grader import Array, Mistake
from graders.report import Finding

BATCHES, SHUFFLING = "stochastic-descent#mini-batches", "stochastic-descent#shuffling"

NO_SHUFFLE = Mistake(
    "no-shuffle",
    "You take the examples in the order given",
    "Tables are often sorted, and then each batch pulls the fit towards one end of the data.",
    "Print the rows of your first batch. If you do shuffle, is the shuffled result what the batches are cut from?",
    SHUFFLING,
)
NO_RESHUFFLE = Mistake(
    "no-reshuffle",
    "Every epoch has the same order",
    "With one fixed order the same errors come round again and again, and do not average out.",
    "How often does your shuffle run, and how often is your generator seeded?",
    SHUFFLING,
)
WITH_REPLACEMENT = Mistake(
    "with-replacement",
    "You draw each batch afresh from all the examples",
    "Then an epoch uses some examples several times and others not at all. It should use each exactly once.",
    "Think of dealing from one shuffled deck, not of shuffling before each hand.",
    SHUFFLING,
)
SAME_BATCH = Mistake(
    "same-batch",
    "You use one batch again and again",
    "The other examples never get their turn, so you fit that batch and not the table.",
    "Which part of choosing a batch depends on where you are in the epoch?",
    BATCHES,
)
XY_MISALIGNED = Mistake(
    "xy-misaligned",
    "Examples get each other's targets",
    "X and y are not shuffled alike, so the model learns from pairs that never existed.",
    "How can one random order serve both arrays?",
    SHUFFLING,
)
BATCH_SUM = Mistake(
    "batch-sum",
    "You add a batch up and do not average it",
    "A batch's gradient should estimate the whole table's, whatever the batch's size. A sum grows with the size.",
    "Would a batch twice as large give a step twice as long?",
    BATCHES,
)
BATCH_DIVIDES_BY_M = Mistake(
    "batch-divides-by-m",
    "You divide by the size of the whole table",
    "A step averages over the examples that it uses. Dividing by all m makes it too short.",
    "How many examples are in the sum that you divide?",
    BATCHES,
)
RAGGED_BATCH = Mistake(
    "ragged-batch",
    "You divide a batch of another size by batch_size",
    "When batch_size does not divide m, not every batch has batch_size examples. Each is averaged over its own.",
    "How many examples are in the last batch of 10 cut by 4?",
    BATCHES,
)
DROPS_LAST_BATCH = Mistake(
    "drops-last-batch",
    "You skip each epoch's last batch",
    "An epoch uses every example, also those that are left over after the full batches.",
    "Count the batches that your loop makes of 10 examples cut by 4.",
    BATCHES,
)
EPOCH_IS_STEP = Mistake(
    "epoch-is-step",
    "You make one update in each epoch",
    "An epoch is a whole pass over the examples, with an update for each batch.",
    "There are two loops here. Is the update inside both?",
    BATCHES,
)
FULL_BATCH = Mistake(
    "full-batch",
    "Every step uses all the examples",
    "That is batch descent. Here each step should look at its own few examples alone.",
    "Which arrays go into your gradient?",
    BATCHES,
)
ONE_EPOCH = Mistake(
    "one-epoch",
    "You stop after the first epoch",
    "The caller says how many passes to make over the examples.",
    "Where does your code use epochs, and how far is your return indented?",
    BATCHES,
)
WRONG_DECAY = Mistake(
    "wrong-decay",
    "Your rate follows another schedule",
    "Each update's rate comes from the first rate, and from the number of updates made before it in the whole run.",
    "Print your rate at each update of the first two epochs, and work the same rates out by hand.",
    "stochastic-descent#decaying-rates",
)


@dataclass(frozen=True)
class Average:
    """What the weights of a batch's examples add up to. In a mean that is 1."""

    mistakes: tuple[Mistake, ...]
    total: Callable[[Epochs, Array], Array]

    def times(self, scale: gradients.Scale) -> "Average":
        # A sum is written with or without the 2, and is one mistake either way.
        extra = [each for each in scale.mistakes if each != gradients.HALF_GRADIENT or BATCH_SUM not in self.mistakes]
        return Average((*extra, *self.mistakes), lambda problem, size: scale.factor(1, 1) * self.total(problem, size))


DIVISORS = (
    Average((), lambda problem, size: np.sign(size)),
    Average((BATCH_SUM,), lambda problem, size: size),
    Average((BATCH_DIVIDES_BY_M,), lambda problem, size: size / len(problem.y)),
    Average((RAGGED_BATCH,), lambda problem, size: size / problem.batch_size),
    Average((gradients.M_IS_FEATURES,), lambda problem, size: size / len(problem.start)),
)
CONSTANTS = gradients.either_sign(*gradients.CONSTANTS)
AVERAGES = tuple(each.times(scale) for each in DIVISORS for scale in CONSTANTS)


@dataclass(frozen=True)
class Pace:
    """The rate of update t, as a share of the first rate."""

    evidence: str
    share: Callable[[float, Array, int], Array]


PACES = (
    Pace("", lambda decay, t, m: 1 / (1 + decay * t)),
    Pace("Your rate never decays.", lambda decay, t, m: 1 + 0 * t),
    Pace("Your rate changes once an epoch.", lambda decay, t, m: 1 / (1 + decay * (t // m))),
    Pace("You count the updates from 1.", lambda decay, t, m: 1 / (1 + decay * (t + 1))),
    Pace("Your count starts again in each epoch.", lambda decay, t, m: 1 / (1 + decay * (t % m))),
    Pace("You divide the last rate, not the first.", lambda decay, t, m: 1 / np.cumprod(1 + decay * t)),
)

Run = tuple[Epochs, Sequence[Batch]]


def blame_batches(runs: Sequence[Run]) -> list[Finding] | None:
    """What is wrong with which examples each step used; None if they follow no known pattern."""
    cut = [(problem, batches) for problem, batches in runs if problem.batch_size < len(problem.y)]
    if len(cut) < 2:
        return None
    example, used = max(cut, key=lambda run: len(run[0].y) % run[0].batch_size)
    first = _listed(used[: 2 * len(example.splits[0])])
    shown = f"With {len(example.y)} examples, your first steps use the rows {first}."
    found = [mistake for mistake, holds in _LENGTHS if all(holds(*run) for run in cut)][:1]
    if not found and any(len(batches) % problem.epochs for problem, batches in cut):
        return None
    if all(len(set(batch)) == len(problem.y) for problem, batches in cut for batch in batches):
        return [FULL_BATCH.found(shown), *(each.found(shown) for each in found if each != EPOCH_IS_STEP)]
    if found:
        small = all(
            len(batch) in {*problem.splits[0], *problem.splits[1], *problem.splits[2]}
            for problem, batches in cut
            for batch in batches
        )
        return [found[0].found(shown)] if small else None

    epochs = [(problem, epoch) for problem, batches in cut for epoch in by_epoch(batches, problem.epochs)]
    if all(_is_honest(*epoch) for epoch in epochs):
        return _blame_order(cut, shown)
    for mistake, holds in _EPOCHS:
        if all(holds(*epoch) for epoch in epochs):
            return [mistake.found(shown), *(_blame_order(cut, shown) if mistake != SAME_BATCH else [])]
    return [WITH_REPLACEMENT.found(shown)] if _drawn_independently(epochs) else None


def _blame_order(runs: Sequence[Run], evidence: str) -> list[Finding]:
    if not never_reshuffles(runs):
        return []
    firsts = [_examples(next(by_epoch(batches, problem.epochs))) for problem, batches in runs]
    as_given = all(first == sorted(first) for first in firsts)
    return [(NO_SHUFFLE if as_given else NO_RESHUFFLE).found(evidence)]


def _examples(batches: Sequence[Batch]) -> list[int]:
    return [example for batch in batches for example in batch]


def _no_repeats(epoch: Sequence[Batch]) -> bool:
    return len(set(_examples(epoch))) == len(_examples(epoch))


def _has_sizes(problem: Epochs, epoch: Sequence[Batch], size: Callable[[int], int]) -> bool:
    return _no_repeats(epoch) and any(sorted(map(len, epoch)) == sorted(map(size, split)) for split in problem.splits)


def _is_honest(problem: Epochs, epoch: Sequence[Batch]) -> bool:
    return _has_sizes(problem, epoch, int)


def _drops_last(problem: Epochs, epoch: Sequence[Batch]) -> bool:
    full = all(len(batch) == problem.batch_size for batch in epoch)
    return full and _no_repeats(epoch) and 0 <= len(problem.y) - len(_examples(epoch)) <= problem.batch_size


def _drawn_independently(epochs: Sequence[Run]) -> bool:
    """A sliding window or a padded batch also repeats examples, but always in the same pattern."""
    if not all(len(problem.splits[2]) <= len(epoch) <= len(problem.splits[0]) for problem, epoch in epochs):
        return False
    if any(not 0 < len(batch) <= problem.batch_size for problem, epoch in epochs for batch in epoch):
        return False
    uses = {(len(problem.y), *sorted(Counter(_examples(epoch)).values())) for problem, epoch in epochs}
    some_unused = any(len(counts) < m for m, *counts in uses)
    return some_unused and len(uses) > len({m for m, *_ in uses})


def _listed(batches: Sequence[Batch]) -> str:
    return " ".join(f"[{', '.join(map(str, batch))}]" for batch in batches)


Holds = Callable[[Epochs, Sequence[Batch]], bool]
# What a whole run shows.
_LENGTHS: tuple[tuple[Mistake, Holds], ...] = (
    (RETURNS_IN_LOOP, lambda problem, batches: len(batches) == 1),
    (EPOCH_IS_STEP, lambda problem, batches: len(batches) == problem.epochs),
    (ONE_EPOCH, _is_honest),
)
# What each of its epochs shows.
_EPOCHS: tuple[tuple[Mistake, Holds], ...] = (
    (
        SAME_BATCH,
        lambda problem, epoch: (
            len(epoch) > 1
            and all(batch and set(batch) <= set(epoch[0]) for batch in epoch)
            and len(epoch[0]) <= problem.batch_size + 1
        ),
    ),
    (
        gradients.SKIPS_A_SAMPLE,
        lambda problem, epoch: _no_repeats(epoch) and len(_examples(epoch)) == len(problem.y) - 1,
    ),
    (gradients.SKIPS_A_SAMPLE, lambda problem, epoch: _has_sizes(problem, epoch, lambda size: size - 1)),
    (gradients.LAST_SAMPLE_ONLY, lambda problem, epoch: _has_sizes(problem, epoch, lambda size: 1)),
    (DROPS_LAST_BATCH, _drops_last),
)
