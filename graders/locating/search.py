"""Looks for the likeliest few edits that make a program pass, going on from those that mend part of it."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, compress, islice

from graders.exercise import ExercisePart
from graders.locating.batches import Batches
from graders.locating.edits.borrowing import Borrower
from graders.locating.edits.edit import Edit
from graders.locating.evidence import Evidence
from graders.locating.experiments import LEAST_SECONDS, Experiments, Outcome, Outcomes, Test, judge, passes
from graders.locating.inspection import inspects_itself
from graders.locating.kinds import CERTAIN, Kind
from graders.locating.leads import Lead
from graders.locating.proof import bypasses_their_code, is_proved, lines_left_idle
from graders.locating.reading import readable_repairs, syntax_error
from graders.locating.repair import MOST_LINES, Repair
from graders.locating.suspects import likeliest_edits
from graders.sandbox.job import OUT_OF_TIME

MOST_EDITS = 4
# An edit that mends less of what is wrong has most likely done so by chance.
LEAST_GAIN = 0.15
# A case that takes the code this long costs more than a further process.
SLOW_SECONDS = 0.005
# A proof and the words for it need about this much of the budget.
SECONDS_KEPT_BACK = 0.12


class Search:
    """`parts` are those that the report's named mistakes replace."""

    def __init__(self, experiments: Experiments, parts: Collection[str]) -> None:
        self.experiments, self.parts = experiments, parts
        # What is left to go on without a fix: whatever mended a part, and a repair that is too long to be one.
        self.leads: list[Lead] = []
        self.long_repair: Repair | None = None
        self._batches = Batches(experiments)
        self._times_seen = Counter[tuple[object, ...]]()

    def find_fix(self, code: str, right_parts: Sequence[ExercisePart]) -> Repair | None:
        """Without a fix, it returns None or raises `OutOfBudget`."""
        if fix := self._start(code, right_parts):
            return fix
        while self.leads and self.experiments.budget.left > SECONDS_KEPT_BACK:
            lead = min(self.leads, key=lambda each: each.priority)
            if lead.priority == math.inf:
                break
            if not lead.evidence:
                self._propose(lead)
            if fix := self._try_next(lead):
                return fix
        return None

    def _start(self, code: str, right_parts: Sequence[ExercisePart]) -> Repair | None:
        experiments, starts = self.experiments, list(readable_repairs(Repair.of(code)))
        right = {test: Outcome(True, 1) for part in right_parts for test in experiments.tests_of(part)}
        others = [each for each in experiments.tests if each not in right]
        for repair, found in zip(starts, experiments.outcomes_of([each.code for each in starts], others), strict=True):
            outcomes = {test: found.get(test) or right[test] for test in experiments.tests}
            if not passes(outcomes):
                progress = sum(each.progress for each in outcomes.values()) / len(outcomes)
                self._follow(Lead(repair, outcomes, sum(each.cost - 2 * progress for each in repair.edits), 1))
            elif repair.edits and (fix := self._as_fix(repair)):
                return fix
        for test, outcome in self.leads[0].outcomes.items() if self.leads else []:
            if outcome.seconds > SLOW_SECONDS:
                self._batches.slow_tests.append(test)
            if outcome.seconds:  # An edit seldom makes code much slower than it was, unless it makes it endless.
                test.seconds = max(test.seconds / 4, LEAST_SECONDS + 4 * outcome.seconds)
            elif outcome.raised and outcome.raised.kind == OUT_OF_TIME:  # Most edits leave it endless.
                test.seconds = LEAST_SECONDS + test.seconds / 4
        return None

    def _follow(self, lead: Lead) -> None:
        # Edits that give the same results are most likely the same mend.
        results = tuple((round(each.progress, 3), each.raised, each.digest) for each in lead.outcomes.values())
        lead.doubt += self._times_seen[results]
        self._times_seen[results] += 1
        self.leads.append(lead)

    def _propose(self, lead: Lead) -> None:
        experiments, test = self.experiments, lead.telling_test()
        ((subject, trial),) = experiments.traces([lead.repair.code], [test])
        lead.focus = self._focus(lead, test, passes_alone=judge([test], trial)[0].passed)
        lead.evidence = Evidence(subject, experiments.solution_on(test), lead.outcomes[test].raised, self.parts)
        if not inspects_itself(subject.program, experiments.exercise.files.names):
            lead.borrower = Borrower(subject, lead.evidence.solution)
        lead.untried = (each for each in likeliest_edits(lead.evidence, lead.borrower) if self._fits(lead.repair, each))

    def _fits(self, repair: Repair, edit: Edit) -> bool:
        # A long first edit still shows where the fault is.
        is_short = not repair.edits or len({*repair.lines, *repair.origins_of(edit)}) <= MOST_LINES
        # A right sign would be blamed for a borrowed formula that has the opposite one.
        is_compensating = edit.kind is Kind.SIGN and bool(repair.borrowed)
        return is_short and not is_compensating and len(repair.borrowed | edit.borrowed) <= self._batches.most_shared

    def _focus(self, lead: Lead, test: Test, passes_alone: bool) -> list[Test]:
        """Returns the cases that every edit is tried on, starting with the failing one."""
        own = self.experiments.tests_of(test.part)
        if passes_alone and own[0] in lead.passed:  # A fault such as kept state shows only after other calls.
            return sorted(own, key=lambda each: each not in lead.passed)[::-1]
        quick = [each for each in own if each is not test and each.is_quick]
        return [test, *heapq.nlargest(2, quick, key=lambda each: (each in lead.passed, each.size))]

    def _try_next(self, lead: Lead) -> Repair | None:
        for edit, outcomes in self._batches.promising(lead, self._batches.next_of(lead)):
            plainer = self._plainer(lead, edit) if edit.borrowed and passes(outcomes) else []
            for each in chain(plainer, [(edit, outcomes)]):
                if fix := self._consider(lead, *each):
                    return fix
        return None

    def _plainer(self, lead: Lead, found: Edit) -> Iterator[tuple[Edit, Outcomes]]:
        """A borrowed formula that passes shows that the fault is in what it replaces. Looks there for the slip."""
        assert lead.evidence
        replaced = {*found.lines, *lines_left_idle(lead.repair.code, found, self.experiments)}
        if replaced in lead.narrowed_to:
            return
        lead.narrowed_to.append(replaced)
        edits = likeliest_edits(lead.evidence, lead.borrower, replaced)
        plainer = (each for each in edits if self._fits(lead.repair, each))
        plainer = (each for each in plainer if not each.borrowed or each.lines != found.lines)
        for size in (40, 100, 150) if len(replaced) > len(found.lines) else (40,):
            if self.experiments.budget.left < 3 * SECONDS_KEPT_BACK:
                break
            batch = [each for each in islice(plainer, size) if each.splices not in lead.failed]
            yield from (each for each in self._batches.promising(lead, batch, must_mend=True) if passes(each[1]))

    def _consider(self, lead: Lead, edit: Edit, outcomes: Outcomes) -> Repair | None:
        repair, gain = lead.repair.after(edit), lead.gain(edit, outcomes)
        if passes(outcomes):
            return self._as_fix(repair)
        is_worth_it = gain >= LEAST_GAIN or lead.focus[0].is_quick
        # Where a judge takes many answers, a few edits together can reach one by luck.
        most_edits = 1 if getattr(lead.focus[0].part.grader, "judge", None) and edit.kind not in CERTAIN else MOST_EDITS
        is_unreadable = outcomes[lead.focus[0]].raised and syntax_error(repair.code)
        if is_worth_it and len(repair.edits) < most_edits and not is_unreadable and repair.is_small:
            is_same_line = len(repair.lines) == len(lead.repair.lines)
            doubt = max(lead.doubt + 1.7 + 0.4 * max(edit.cost, 0) + is_same_line - 5.5 * max(gain, 0), -1)
            self._follow(Lead(repair, outcomes, doubt, lead.first_gain if lead.repair.edits else gain))
        return None

    def _as_fix(self, repair: Repair) -> Repair | None:
        """Proves a repair that passed its trials, with no more of its edits than it needs."""
        shorter = [each for each in repair.without_one_edit() if not syntax_error(each.code)]
        results = self.experiments.outcomes_of([each.code for each in shorter], self.experiments.tests)
        for each in [*compress(shorter, map(passes, results)), repair]:
            is_misleading = len(repair.edits) > 1 and not each.is_near_its_lines
            if not is_misleading and (each.is_small or not self.long_repair) and is_proved(each, self.experiments):
                if bypasses_their_code(each, self.experiments):
                    return None
                if each.is_small:
                    return each
                self.long_repair = each
        return None
