"""Runs versions of a program on an exercise's cases in the sandbox, and judges their values out here."""

import ast
import statistics
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from graders.exercise import Exercise, ExercisePart
from graders.grader import Answer, Case, Check
from graders.locating.budget import Budget
from graders.locating.closeness import closeness
from graders.locating.edits.edit import Subject
from graders.locating.program import Program, Splice
from graders.locating.tracing import Trace, observing
from graders.locating.usage import Usage
from graders.locating.versions import Version, Versions
from graders.sandbox.job import OUT_OF_TIME, Call, Raised, Trial, Trials

# Code with loops may take this many times as long as a solution with arrays.
SLOWEST = 40
LEAST_SECONDS = 0.0005
# A version that is likely to be right gets this many times as long.
PATIENCE = 3
SECONDS_PER_PROCESS, SPARE_SECONDS = 0.1, 0.1
# Cases that take the solution no longer than this cost less to run than a second process does.
QUICK_SECONDS = 0.00006
NOT_CALLED = Raised(OUT_OF_TIME, "", None, "")


@dataclass(eq=False)
class Test:
    """A case, with what the solution made of it once its part has been tried."""

    part: ExercisePart
    case: Case
    expected: Any = None
    # The CPU time that a version gets for it.
    seconds: float = 0.5
    is_quick: bool = False

    @cached_property
    def size(self) -> int:
        return count_of(self.case.arguments) + 3 * count_of(self.expected)


class Outcome(NamedTuple):
    passed: bool
    # From 0 for an exception to 1 for a pass.
    progress: float
    raised: Raised | None = None
    wrong_step: int | None = None
    seconds: float = 0.0
    # Tells one small wrong result from another.
    digest: str = ""


Outcomes = dict[Test, Outcome]


class Experiments:
    def __init__(self, exercise: Exercise, seed: int, budget: Budget) -> None:
        self.exercise, self.seed, self.budget = exercise, seed, budget
        self._entry_points = frozenset(name for part in exercise.parts for name in part.graded_names)
        self.solution = _read_solution(exercise.solution, self._entry_points)
        self.read, self.solution_on, self.measure = cache(self._read), cache(self._solution_on), cache(self._measure)
        self.versions_of = cache(lambda code: Versions(self.read(code)))
        self._tests = {part.name: [Test(part, case) for case in part.draw(seed)] for part in exercise.parts}
        self.tests = [test for tests in self._tests.values() for test in tests]

    def tests_of(self, part: ExercisePart) -> list[Test]:
        return self._tests[part.name]

    def _read(self, code: str) -> Usage:
        return self.solution if code == self.exercise.solution else Usage(Program(code), self._entry_points)

    def _measure(self, part_name: str) -> None:
        """Runs the solution on a part's cases. Parts that are right and that no edit touches never need it."""
        tests = self._tests[part_name]
        solution = self.versions_of(self.exercise.solution).edited(tests[0].part.graded_names)
        (trial,) = self._trials([solution], tests, patience=1)
        for test, call, seconds in zip(tests, trial.calls, trial.seconds, strict=False):
            test.expected, test.seconds = call.value, seconds
        # The first call's time is mostly that of a new process.
        tests[0].seconds = min(tests[0].seconds, 10 * max(each.seconds for each in tests[-len(tests) + 1 :]))
        is_quick = statistics.median(each.seconds for each in tests) < QUICK_SECONDS
        for test in tests:
            test.is_quick, test.seconds = is_quick, LEAST_SECONDS + SLOWEST * test.seconds

    def _solution_on(self, test: Test) -> Subject:
        return self.traces([self.exercise.solution], [test])[0][0]

    def trials(self, versions: Sequence[Version], tests: Sequence[Test], patience: float = 1) -> list[Trial]:
        """Returns a trial of each version. `tests` belong to one part."""
        if versions:
            self.measure(tests[0].part.name)
        return self._trials(versions, tests, patience)

    def _trials(self, versions: Sequence[Version], tests: Sequence[Test], patience: float) -> list[Trial]:
        part = tests[0].part
        found: list[Trial] = []
        seconds = [patience * each.seconds for each in tests]
        # A version that escapes its own timers must not take the whole budget.
        limits = replace(self.exercise.limits, cpu_seconds=SECONDS_PER_PROCESS + min(sum(seconds), 1) + SPARE_SECONDS)
        while rest := versions[len(found) :]:
            trials = Trials(rest, seconds, SECONDS_PER_PROCESS)
            job = part.job("\n".join(rest[0]), [each.case for each in tests], seed=self.seed, limits=limits)
            run = self.budget.run(replace(job, trials=trials))
            found += run.trials
            if len(run.trials) < len(rest) and (run.ending != "finished" or not run.trials):
                found.append(Trial([], [], {}))
        return found

    def outcomes(
        self, code: str, edits: Sequence[Sequence[Splice]], tests: Sequence[Test], known: Outcomes, patience: float = 1
    ) -> list[Outcomes]:
        """Tries the code with each edit. `known` are its own outcomes, for the parts that an edit leaves alone."""
        versions = self.versions_of(code)
        found: list[Outcomes] = [{} for _ in edits]
        for own in _by_part(tests):
            names = own[0].part.graded_names
            edited = [versions.edited(names, each) for each in edits]
            is_known = all(test in known for test in own)
            results = {versions.edited(names): [known[test] for test in own]} if is_known else {}
            new = [each for each in dict.fromkeys(edited) if each not in results]
            results.update(zip(new, self.judged(new, own, patience), strict=True))
            for outcomes, version in zip(found, edited, strict=True):
                outcomes.update(zip(own, results[version], strict=True))
        return found

    def outcomes_of(self, codes: Sequence[str], tests: Sequence[Test]) -> list[Outcomes]:
        """Tries whole programs, with more patience than an edit gets."""
        found: list[Outcomes] = [{} for _ in codes]
        for own in _by_part(tests):
            versions = [self.versions_of(code).edited(own[0].part.graded_names) for code in codes]
            for outcomes, results in zip(found, self.judged(versions, own, PATIENCE), strict=True):
                outcomes.update(zip(own, results, strict=True))
        return found

    def judged(self, versions: Sequence[Version], tests: list[Test], patience: float = 1) -> list[list[Outcome]]:
        trials = self.trials(versions, tests, patience)
        distinct = {tuple(map(id, each.calls)): each for each in reversed(trials)}
        judged = {key: judge(tests, each) for key, each in distinct.items()}
        return [judged[tuple(map(id, each.calls))] for each in trials]

    def traces(
        self, codes: Sequence[str], tests: list[Test], only: Container[ast.AST] | None = None
    ) -> list[tuple[Subject, Trial]]:
        """Runs programs in one process, so that they report their values. `tests` belong to one part."""
        names, found = tests[0].part.graded_names, []
        usages = list(map(self.read, codes))
        reporting = [observing(each.program, each.top_level_for(frozenset(names)), only) for each in usages]
        trials = self.trials([tuple(version) for version, _ in reporting], tests, patience=5)
        for usage, (_, nodes), trial in zip(usages, reporting, trials, strict=True):
            trace = Trace(usage.program)
            trace.add(nodes, trial.observed)
            found.append((Subject(usage, trace, names), trial))
        return found


@lru_cache(maxsize=64)
def _read_solution(source: str, entry_points: frozenset[str]) -> Usage:
    return Usage(Program(source), entry_points)


def passes(outcomes: Outcomes) -> bool:
    return all(each.passed for each in outcomes.values())


def count_of(value: object) -> int:
    """Returns how many single values it is made of."""
    if isinstance(value, dict | list | tuple):
        return sum(map(count_of, value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else 1


def _by_part(tests: Sequence[Test]) -> list[list[Test]]:
    return [list(own) for _, own in groupby(tests, key=lambda test: id(test.part))]


def judge(tests: list[Test], trial: Trial) -> list[Outcome]:
    calls = [*trial.calls, *[Call(raised=NOT_CALLED)] * (len(tests) - len(trial.calls))]
    answers = [Answer(test.case, call.value) for test, call in zip(tests, calls, strict=True) if not call.raised]
    checks = iter(tests[0].part.check(answers))
    times = [*trial.seconds, *[0.0] * len(tests)]
    return [
        Outcome(False, 0, call.raised) if call.raised else _outcome(test, call, next(checks), seconds)
        for test, call, seconds in zip(tests, calls, times, strict=False)
    ]


def _outcome(test: Test, call: Call, check: Check, seconds: float) -> Outcome:
    if check.passed:
        return Outcome(True, 1, seconds=seconds)
    criteria = sum(check.criteria.values()) / len(check.criteria)
    steps = 1 - 1 / (1 + check.wrong_step) if check.wrong_step is not None else 0
    # Where another order or answer may be as right as the solution's, only the grader can say how far a path is right.
    nearness = max(closeness(test.expected, call.value), 0.8 * steps * (criteria > 0 or (check.wrong_step or 0) > 1))
    progress = 0.04 + 0.06 * (call.value is not None) + 0.2 * criteria + 0.5 * nearness
    digest = repr(call.value) if test.is_quick else ""
    return Outcome(False, progress, None, check.wrong_step, seconds, digest)
