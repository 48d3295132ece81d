"""What inference concludes, and the one table of what hides what."""

from collections.abc import Collection, Sequence, Set
from enum import Enum, auto
from typing import Any, NamedTuple

from graders.descent.cases import DescentCase
from graders.descent.mistakes import batches, gradient, record, scaling, stopping, update
from graders.feedback.descent import Evidence, Seen, Sign
from graders.grader import Mistake, once_each
from graders.report import Finding
from graders.returns import NO_RETURN


class Unread(Enum):
    """A part of the descent that follows no known rule."""

    BATCHES = auto()
    STOP = auto()


class Hypothesis(NamedTuple):
    """`cause` is None for a symptom that no known mistake explains."""

    cause: Mistake | Unread | None
    evidence: Evidence = Evidence()

    @property
    def is_named(self) -> bool:
        return isinstance(self.cause, Mistake)


def seen(mistake: Mistake, case: DescentCase, sign: Sign) -> Hypothesis:
    return Hypothesis(mistake, Seen(case.name, sign))


def with_fewest_mistakes(explanations: Collection[Any]) -> list[Any]:
    fewest = min((len(each.mistakes) for each in explanations), default=0)
    return [each for each in explanations if len(each.mistakes) == fewest]


def shared_mistakes(explanations: Sequence[Any]) -> list[Mistake]:
    """Returns what can be named while several explanations fit equally well."""
    return [
        each for first in explanations[:1] for each in first.mistakes if all(each in e.mistakes for e in explanations)
    ]


_HALF = gradient.HALF_GRADIENT
_BATCH_DIVISORS = {batches.BATCH_SUM, batches.BATCH_DIVIDES_BY_M, batches.RAGGED_BATCH}

# Where a key holds, its mistakes are not named: they are part of it as people write it, or only follow from it.
HIDES: dict[Mistake | Unread | None, Set[Mistake | None]] = {
    # A wrong formula is written with or without the 2, and is one mistake either way.
    gradient.SQUARED_RESIDUAL: {_HALF, gradient.DOUBLE_GRADIENT, gradient.SIGN_FLIP},
    gradient.ABS_RESIDUAL: {_HALF, gradient.DOUBLE_GRADIENT, gradient.SIGN_FLIP},
    gradient.BROADCAST_RESIDUAL: {_HALF, gradient.SUM_NOT_MEAN},
    gradient.MISSING_X: {_HALF},
    gradient.SUM_NOT_MEAN: {_HALF},
    gradient.M_IS_FEATURES: {_HALF},
    gradient.ROWS_AVERAGED: {_HALF},
    batches.BATCH_SUM: {_HALF},
    # The examples in the sum are not the batch that the code divides by.
    gradient.LAST_SAMPLE_ONLY: {_HALF, gradient.SUM_NOT_MEAN, *_BATCH_DIVISORS},
    gradient.SKIPS_A_SAMPLE: _BATCH_DIVISORS,
    batches.SAME_BATCH: {batches.NO_SHUFFLE, batches.NO_RESHUFFLE, batches.FIXED_BATCHES, *_BATCH_DIVISORS},
    batches.FULL_BATCH: {batches.EPOCH_IS_STEP, *_BATCH_DIVISORS},
    batches.WITH_REPLACEMENT: {batches.RAGGED_BATCH},
    Unread.BATCHES: {record.STEPS_OFF_BY_ONE, *_BATCH_DIVISORS},
    # A gradient that is never taken again is the first batch's, whichever batches the code goes on to cut.
    update.STALE_GRADIENT: {batches.SAME_BATCH},
    # The test for stopping sees a table, of which we know only the mean.
    gradient.SPREAD_RESIDUAL: {None, stopping.FIXED_TOLERANCE, *stopping.WRONG_MEASURES},
    # A symptom would be one of the repaired path, and not of the path that the student sees.
    record.HISTORY_ALIASING: {None},
    # One update gives the tolerance no chance, and a loop that returns from inside falls off its end if it makes none.
    stopping.RETURNS_IN_LOOP: {stopping.IGNORES_TOLERANCE, NO_RETURN},
    # The count may be right for the loop that was meant.
    stopping.CAP_OFF_BY_ONE: {record.STEPS_OFF_BY_ONE},
    Unread.STOP: {record.STEPS_OFF_BY_ONE},
    # Other scalers treat a constant column in too many ways, and raw features leave nothing to map back.
    scaling.WRONG_SCALER: {scaling.CONSTANT_COLUMN},
    scaling.SCALE_AXIS: {scaling.CONSTANT_COLUMN},
    scaling.NO_SCALING: {scaling.NOT_UNSCALED},
}


def without_hidden(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Returns the hypotheses that no other hides. The marks of unread parts have then done their work, and go too."""
    hidden = {mistake for each in hypotheses for mistake in HIDES.get(each.cause, ())}
    return [each for each in hypotheses if each.cause not in hidden and not isinstance(each.cause, Unread)]


def in_words(hypotheses: Sequence[Hypothesis]) -> list[Finding]:
    findings = (cause.found(e.sentence()) if isinstance(cause, Mistake) else e.finding() for cause, e in hypotheses)
    return once_each(list(findings))
