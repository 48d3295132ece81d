"""Finding the pairs of programs that share what is rare in their class."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .features import Description, starter_structure, structure_of, text_of

# A pair from this score on is always listed.
STRONG = 0.75
# Honest work reaches this score now and then, so only the first few of the pairs in between are listed.
WEAK = 0.55
WEAK_PAIRS_IN_ANY_CLASS = 8
STUDENTS_PER_WEAK_PAIR = 50

# What more students than this have counts for nothing. That also bounds the time for each program.
MOST_SHARERS = 60
# The weight in common at which two programs that differ in nothing else score a half.
HALF_SCORE_WEIGHT = 3.0
# Being alike all through counts as this many features, and as many again if the wording is the same too.
WHOLE_PROGRAM_WEIGHT = 2.5
# It counts at most this many times the weight in common, since programs that add next to nothing are alike all through.
MOST_WHOLE_PROGRAM_RATIO = 10
# Overlap is measured mostly against the smaller program, since a copy may have been added to.
LARGER_PROGRAM_SHARE = 0.15
# Programs whose pairs are in memory at a time.
AT_ONCE = 250


class Program(NamedTuple):
    id: int
    student: int
    # The hashes of its structure's features, of its wording, and of its lines as they were typed.
    structure: np.ndarray
    wording: int
    text: np.ndarray


class Pair(NamedTuple):
    score: float
    one: Program
    other: Program
    # The one that found it.
    comparison: "Comparison"


def program_of(id: int, student: int, code: str, asked_for: set[str]) -> Program:
    structure = structure_of(code, asked_for)
    return Program(id, student, _array(structure.features), structure.wording, _array(text_of(code).features))


def _array(hashes: Collection[int]) -> np.ndarray:
    return np.fromiter(hashes, np.int64, len(hashes))


def alike_pairs(programs: list[Program], starter: str) -> list[Pair]:
    """Returns the best pair of programs for each two students who are worth a look, most alike first.

    Programs are compared by structure, and also by text, since a common solution can be copied with rare comments.
    """
    if not programs:
        return []
    asked_for, given = starter_structure(starter)
    programs = sorted(programs, key=lambda each: each.student)
    structures, wordings, texts = zip(*(each[2:] for each in programs), strict=True)
    comparisons = [
        Comparison(programs, structures, wordings, given, partial(structure_of, asked_for=asked_for)),
        Comparison(programs, texts, [0] * len(texts), text_of(starter).features, text_of),
    ]
    found = [pair for comparison in comparisons for pair in comparison.pairs()]
    best: dict[frozenset[int], Pair] = {}
    for pair in sorted(found, key=lambda pair: (-pair.score, -pair.one.id, -pair.other.id)):
        best.setdefault(frozenset([pair.one.student, pair.other.student]), pair)
    strong = sum(pair.score >= STRONG for pair in best.values())
    weak = max(WEAK_PAIRS_IN_ANY_CLASS, len({each.student for each in programs}) // STUDENTS_PER_WEAK_PAIR)
    return list(best.values())[: strong + weak]


class Comparison:
    """A class's programs, in the order of their students, as one kind of features describes them.

    An entry is one feature of one program. They are sorted by feature, so each one's holders stand together.
    """

    def __init__(
        self,
        programs: list[Program],
        features: Sequence[np.ndarray],
        wordings: Sequence[int],
        given: Collection[int],
        describe: Callable[[str], Description],
    ) -> None:
        self.programs, self.describe = programs, describe
        self.students, everyone = np.array([each.student for each in programs]), np.arange(len(programs))
        hashes, holders = np.concatenate(features), np.repeat(everyone, [len(each) for each in features])
        own = ~np.isin(hashes, _array(given))
        hashes, holders = hashes[own], holders[own]
        # Each whole program is counted as two more features: by itself, and together with its wording.
        whole = np.zeros(len(programs), np.int64)
        np.add.at(whole, holders, hashes * (hashes >> 32))  # Plain sums of the hashes of tuples can coincide.
        self.wholes = np.stack([whole, whole ^ _array(wordings)], axis=1)
        self.whole_weights = np.stack([self._weighed(each, everyone)[1] for each in self.wholes.T], axis=1)

        numbers, weights = self._weighed(hashes, holders)
        self.sizes = np.bincount(holders, weights, len(programs))
        counting = np.flatnonzero(weights)
        entries = counting[np.argsort(numbers[counting], kind="stable")]
        self.hashes, self.holders, self.weights = hashes[entries], holders[entries], weights[entries]

    def _weighed(self, hashes: np.ndarray, holders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns, for each entry, its feature's place among the sorted features, and its weight.

        That is 1 for what only two students have. It falls with each further one, and with their share of the class.
        """
        distinct, numbers = np.unique(hashes, return_inverse=True)
        students, ranks = np.unique(self.students, return_inverse=True)
        held = np.sort(numbers * len(students) + ranks[holders])
        held_once = held[np.diff(held, prepend=-1) != 0]
        sharers = np.bincount(held_once // len(students), minlength=len(distinct))
        others = np.maximum(0, sharers - 2)
        weights = (1 - others / max(1, len(students) - 1)) ** 2 / (1 + others)
        return numbers, np.where(sharers <= MOST_SHARERS, weights, 0)[numbers]

    def pairs(self) -> Iterator[Pair]:
        later_holders = np.searchsorted(self.hashes, self.hashes, "right") - np.arange(len(self.hashes)) - 1
        for first in range(0, len(self.programs), AT_ONCE):
            entries = np.flatnonzero((first <= self.holders) & (self.holders < first + AT_ONCE))
            one, other, in_common = self._in_common(entries, later_holders[entries])
            whole_weights = ((self.wholes[one] == self.wholes[other]) * self.whole_weights[one]).sum(axis=1)
            scores = _scores(in_common, self.sizes[one], self.sizes[other], whole_weights)
            for place in np.flatnonzero(scores >= WEAK):
                yield Pair(float(scores[place]), self.programs[one[place]], self.programs[other[place]], self)

    def _in_common(self, entries: np.ndarray, later_holders: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the pairs of two students' programs that may be alike, and the weight that each has in common."""
        mine = np.repeat(entries, later_holders)
        theirs = mine + 1 + np.arange(len(mine)) - np.repeat(np.cumsum(later_holders) - later_holders, later_holders)
        keys, numbers = np.unique(self.holders[mine] * len(self.programs) + self.holders[theirs], return_inverse=True)
        (one, other), in_common = np.divmod(keys, len(self.programs)), np.bincount(numbers, self.weights[mine])
        # No score is more than the share of the smaller program that is in common.
        may_be_alike = in_common >= 0.99 * WEAK * np.minimum(self.sizes[one], self.sizes[other])
        kept = may_be_alike & (self.students[one] != self.students[other])
        return one[kept], other[kept], in_common[kept]

    def shared_lines(self, code: str, other_code: str) -> tuple[list[int], list[int]]:
        """Returns the lines of each that hold the rarest of what they have in common."""
        both = self.describe(code).features, self.describe(other_code).features
        shared = _array(both[0].keys() & both[1].keys())
        places = np.minimum(np.searchsorted(self.hashes, shared), len(self.hashes) - 1)
        weights = np.where(self.hashes[places] == shared, self.weights[places], 0)
        rarest = shared[weights >= weights.max() / 4].tolist()
        one, other = (sorted({line for each in rarest for lines in side[each] for line in lines}) for side in both)
        return one, other


def _scores(in_common: np.ndarray, size: np.ndarray, sizes: np.ndarray, whole_weights: np.ndarray) -> np.ndarray:
    """Returns, from 0 to 1, how much of their weight the programs have in common, times how sure that much makes us."""
    smaller, larger = np.minimum(size, sizes), np.maximum(size, sizes)
    overlap = in_common / (smaller + LARGER_PROGRAM_SHARE * (larger - smaller))
    evidence = in_common + np.minimum(WHOLE_PROGRAM_WEIGHT * whole_weights, MOST_WHOLE_PROGRAM_RATIO * in_common)
    sureness = evidence / (evidence + HALF_SCORE_WEIGHT)
    # Where there is much evidence, a few edited lines cost little. Where there is little, the match must be close.
    return np.round(sureness * overlap ** (3 - 2 * sureness), 3)
