"""Tries a lead's edits a batch at a time, and narrows each batch on ever more cases."""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import islice

from graders.locating.edits.borrowing import most_lines_shared
from graders.locating.edits.edit import Edit
from graders.locating.experiments import PATIENCE, Experiments, Outcomes, Test, passes
from graders.locating.leads import Lead

FIRST_BATCH, LARGEST_BATCH = 18, 150
# Of one batch's edits that improve the failing case without mending it, this many are tried on the other cases.
IMPROVEMENTS_FOLLOWED, GUESSES_FOLLOWED = 4, 3


class Batches:
    def __init__(self, experiments: Experiments) -> None:
        self.experiments = experiments
        self.most_shared = most_lines_shared(experiments.solution)
        # Only an edit that passes every other case is worth trying on these.
        self.slow_tests: list[Test] = []

    def next_of(self, lead: Lead) -> list[Edit]:
        """Edits that would need a further process wait one turn, by when more of their like have come."""
        due, new = lead.held_back, list(islice(lead.untried, int(min(FIRST_BATCH + 0.6 * lead.tried, LARGEST_BATCH))))
        batch: list[Edit] = []
        lead.held_back = []
        for group in self._in_processes(lead, [*due, *new]):
            (lead.held_back if batch and group[0] not in due else batch).extend(group)
        lead.tried += len(batch) or math.inf
        return batch

    def promising(self, lead: Lead, batch: list[Edit], must_mend: bool = False) -> Iterator[tuple[Edit, Outcomes]]:
        """Yields the few edits that mend something, plainest first, with their outcomes."""
        results = self._run(lead, batch, lead.focus)
        mending = sorted((edit for edit in batch if passes(results[edit])), key=_obscurity)
        failing = {edit: results[edit] for edit in batch if not passes(results[edit])}
        lead.failed.update(edit.splices for edit in failing)
        if not lead.focus[0].is_quick:  # The plainest is most often the fix, and then no other has to run.
            yield from self._on_all_cases(lead, mending[:1])
            del mending[:1]
        if len(mending) > 2 * IMPROVEMENTS_FOLLOWED and len(lead.focus) == 1:  # The case was too easy to tell much.
            own = [each for each in self.experiments.tests_of(lead.focus[0].part) if each not in lead.focus]
            second = self._run(lead, mending, sorted(own, key=lambda each: each.size)[len(own) // 2 :][:1])
            mending = sorted(mending, key=lambda each: not passes(second[each]))[: 2 * IMPROVEMENTS_FOLLOWED]
        if must_mend:
            failing.clear()
        # Two faults can hide each other, so that neither's mend gains anything alone. Quick cases can afford a guess.
        guesses = [edit for edit, outcomes in failing.items() if lead.is_guess(edit, outcomes)][:GUESSES_FOLLOWED]
        yield from self._on_all_cases(lead, [*mending, *_best(lead, failing)], guesses)

    def _on_all_cases(
        self, lead: Lead, edits: Sequence[Edit], guesses: Sequence[Edit] = ()
    ) -> list[tuple[Edit, Outcomes]]:
        """Returns the guesses, and those edits that do best in the part in focus."""
        tests, part = self.experiments.tests, lead.focus[0].part
        slow = [each for each in self.slow_tests if each not in lead.focus]
        usual = [each for each in self.experiments.tests_of(part) if each not in slow]
        results = self._run(lead, [*edits, *guesses], usual)
        best = sorted(dict.fromkeys([*_best(lead, results), *guesses]), key=_obscurity)
        others = self._run(lead, best, [each for each in tests if each.part is not part and each not in slow])
        results = {edit: results[edit] | others[edit] for edit in best}
        for edit, outcomes in self._run(lead, [each for each in best if passes(results[each])], slow).items():
            results[edit] |= outcomes
        return [(edit, {test: each[test] for test in tests if test in each}) for edit, each in results.items()]

    def _run(self, lead: Lead, edits: Sequence[Edit], tests: Sequence[Test]) -> dict[Edit, Outcomes]:
        patience = 1 if tests is lead.focus or lead.focus[0].is_quick else PATIENCE
        results: dict[Edit, Outcomes] = {}
        for group in self._in_processes(lead, edits):
            found = self.experiments.outcomes(
                lead.repair.code, [each.splices for each in group], tests, lead.outcomes, patience
            )
            results.update(zip(group, found, strict=True))
        return results

    def _in_processes(self, lead: Lead, edits: Sequence[Edit]) -> list[list[Edit]]:
        """Spreads the edits over processes so that none holds more than a few lines of the solution."""
        groups: list[tuple[set[int], list[Edit]]] = []
        for edit in dict.fromkeys(edits):
            room = next((each for each in groups if len(each[0] | edit.borrowed) <= self.most_shared), None)
            if not room:
                groups.append(room := (set(lead.repair.borrowed), []))
            room[0].update(edit.borrowed)
            room[1].append(edit)
        return [group for _, group in groups]


def _obscurity(edit: Edit) -> float:
    """A slip in the student's own text tells them more than a formula that has to be replaced."""
    return edit.cost + 2.5 * bool(edit.borrowed)


def _best(lead: Lead, results: dict[Edit, Outcomes]) -> list[Edit]:
    gains = {edit: gain for edit, outcomes in results.items() if (gain := lead.gain(edit, outcomes)) > 0}
    return heapq.nlargest(IMPROVEMENTS_FOLLOWED, gains, key=lambda each: gains[each] - _obscurity(each) / 40)
