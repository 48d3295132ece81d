"""A program that still fails, how far it has come, and which of its cases to work on."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from graders.locating.edits.borrowing import Borrower
from graders.locating.edits.edit import Edit
from graders.locating.evidence import Evidence
from graders.locating.experiments import NOT_CALLED, Outcomes, Test, count_of
from graders.locating.kinds import CERTAIN, Kind
from graders.locating.program import Splice
from graders.locating.repair import Repair
from graders.sandbox.job import OUT_OF_TIME, Raised

SKIPPING = {Kind.NEEDLESS, Kind.MISSING_BEFORE, Kind.MISSING_AFTER, Kind.BRANCH, Kind.KEYWORD}
# Working out a program's edits takes about as long as trying this many.
TRIALS_PER_PROPOSAL = 40


@dataclass(eq=False)
class Lead:
    repair: Repair
    outcomes: Outcomes
    # A lead gets e times less of the search for each unit of this. It is low where its edits have mended much.
    doubt: float = 0.0
    # The share of what was wrong that its first edit mended.
    first_gain: float = 0.0
    # These are set once its edits are first needed.
    evidence: Evidence | None = None
    borrower: Borrower | None = None
    narrowed_to: list[set[int]] = field(default_factory=list)
    focus: list[Test] = field(default_factory=list)
    untried: Iterator[Edit] = field(default_factory=lambda: iter(()))
    tried: float = 0
    # Edits that are due, and wait for a process with room for the lines of the solution that they borrow.
    held_back: list[Edit] = field(default_factory=list)
    # The splices of those that did not mend the cases in focus.
    failed: set[tuple[Splice, ...]] = field(default_factory=set)

    @cached_property
    def passed(self) -> list[Test]:
        return [test for test, outcome in self.outcomes.items() if outcome.passed]

    @property
    def priority(self) -> float:
        """The lowest goes next. The chance that a fix comes next falls with the number of edits that were none."""
        return self.doubt + math.log(TRIALS_PER_PROPOSAL + self.tried)

    def telling_test(self) -> Test:
        """Returns a failing case that is small enough to be quick, and not so small that anything mends it."""
        failing = {
            test: each for test, each in self.outcomes.items() if not each.passed and each.raised is not NOT_CALLED
        }
        first, *_ = failing or [test for test in self.outcomes if test not in self.passed]
        own = {test: each.progress for test, each in failing.items() if test.part is first.part} or {first: 0}
        by_size = sorted((test for test in own if own[test] <= min(own.values()) + 0.15), key=lambda test: test.size)
        if (middle := by_size[len(by_size) // 2]).is_quick:  # It runs more of the code, at no cost.
            return middle
        usual = statistics.median(count_of(test.expected) for test in by_size)
        return next(test for test in by_size if 2 * count_of(test.expected) >= usual)

    def gain(self, edit: Edit, outcomes: Outcomes) -> float:
        """Returns how much of what was wrong in one part the edit mends, up to 1. It is below 0 if it does harm."""
        focus = self.focus[0]
        shared = [test for test in outcomes if test in self.outcomes]
        changes = [outcomes[test].progress - self.outcomes[test].progress for test in shared]
        missing = sum(1 - self.outcomes[test].progress for test in shared if test.part is focus.part)
        gain = sum(change if change > 0 else 1.5 * change for change in changes) / max(missing, 1e-9)
        before, after = self.outcomes[focus].raised, outcomes[focus].raised
        if before and edit.kind in SKIPPING:  # Code that no longer runs raises nothing, and is no nearer to right.
            return gain if gain > 0.5 else 0
        if before and gain >= 0 and before != after and self._gets_further(edit, after):
            return max(gain, 0.45 if edit.kind in CERTAIN and edit.cost < 0.6 else 0.2)
        # Such an edit is a mend, though another fault may keep any result from showing it.
        if edit.fills_a_lack and edit.cost < 1.8 and gain > -0.05 and not after:
            return max(gain, 0.2)
        return gain if abs(gain) > 0.01 else 0

    def is_guess(self, edit: Edit, outcomes: Outcomes) -> bool:
        """Whether a likely first edit gives the failing case another result, though no better one."""
        before, after = self.outcomes[self.focus[0]], outcomes[self.focus[0]]
        is_other = not after.raised and after.digest != before.digest
        return not self.repair.edits and edit.cost < 2.6 and is_other and self.gain(edit, outcomes) <= 0

    def _gets_further(self, edit: Edit, raised: Raised | None) -> bool:
        """Whether the code gets past its first exception, if only as far as another."""
        if edit.kind in CERTAIN or not raised:
            return edit.cost < 3
        code, counts = self.repair.code, self.evidence.subject.trace.counts if self.evidence else {}
        moves_lines = any(new.count("\n") != code.count("\n", start, end) for start, end, new in edit.splices)
        is_new_line = raised.line not in {getattr(each, "lineno", None) for each in counts}
        return edit.cost < 3 and raised.kind != OUT_OF_TIME and is_new_line and not moves_lines
