"""The grader of a result that is plain data: it is compared with the solution's, or given to the author's judge."""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from graders import returns
from graders.constant_results import explain_constant, is_constant
from graders.exercise_error import ExerciseError
from graders.feedback import differences, patterns
from graders.grader import Answer, Ask, Case, Check, Function, Grader, Mistake, SimulatedMistake
from graders.plain import Expected, NotPlain, Numbers, expected_from, first_opaque, has_nan, matches, mismatches
from graders.precision import LOW_PRECISION, rounding_of
from graders.reference import Reference
from graders.report import Difference, Finding


@dataclass
class Values(Grader):
    cases: Callable[[np.random.Generator], Iterable[Case]]
    # The arguments of the prompt's worked example.
    example: tuple[Any, ...]
    # A name for each result, where the function returns several.
    returns: tuple[str, ...] = (returns.UNNAMED,)
    # Each with a function that returns what a student with that mistake would, or with edits to solution.py's text.
    mistakes: Sequence[tuple[Mistake, Function | Mapping[str, str]]] = ()
    # Each array is compared to this share of its largest number.
    precision: float = 1e-9
    weights: Mapping[str, float] = field(default_factory=lambda: {"values": 1.0}, init=False)
    _: KW_ONLY
    function: str | None = None
    driver: str | None = None
    # Called with a result and the case's arguments. It returns None, or a sentence on what is wrong.
    judge: Callable[..., str | None] | None = None

    def __post_init__(self) -> None:
        if not callable(self.cases):
            raise TypeError("the first argument of Values is a function that takes rng and yields each Case")
        if not isinstance(self.example, tuple | list):
            raise TypeError("example is a tuple of arguments; for one argument write example=(values,)")
        if not all(name is None or isinstance(name, str) for name in (self.function, self.driver)):
            raise TypeError('function= and driver= take a name in quotes, such as function="loss"')
        if self.function and self.driver:
            raise TypeError("give function= or driver=, not both: a driver calls the student's functions itself")
        if not (self.judge is None or callable(self.judge)):
            raise TypeError("judge= takes a function of grader.py, without quotes")
        if isinstance(self.returns, str):
            self.returns = (self.returns,)
        # A judge gets lists and tuples as the code returned them, and may accept results that chance decides.
        self.stacks_lists = self.repeatable = self.judge is None

    def draw(self, rng: np.random.Generator) -> list[Case]:
        cases = list(self.cases(rng))
        if not all(isinstance(case, Case) for case in cases):
            raise _fault_of(self.cases, "must yield each case as Case(kind, arguments)")
        return cases

    def worked_example(self) -> Case:
        return Case("worked example", tuple(self.example))

    def check(self, answers: Sequence[Answer], solution: Function) -> list[Check]:
        return [
            self._judged(answer, solution) if self.judge else self._compared(answer, solution) for answer in answers
        ]

    def expected(self, function: Function, case: Case) -> list[Expected]:
        """Returns what `function` gives for each of the named results. It is called once for each case."""
        if function not in case.known_results:
            results = returns.results(_call(function, case), len(self.returns))
            if results is None:
                cause = f"must return {len(self.returns)} results, {returns.signature(self.returns)}"
                raise _fault_of(function, f"{cause}, as returns= says in grader.py")
            try:
                case.known_results[function] = [expected_from(each, (n,)) for n, each in enumerate(results)]
            except NotPlain as error:
                where = differences.place_name(self.returns[error.place[0]], error.place[1:])
                raise _fault_of(
                    function,
                    f"returns something that is not plain data: {where} is of type {error.type_name}. Return numbers, "
                    "text, None, arrays, lists, tuples and dicts, or let a driver take those from it",
                ) from None
        return case.known_results[function]

    def _compared(self, answer: Answer, function: Function) -> Check:
        expected, kind = self.expected(function, answer.case), answer.case.kind
        if (actual := returns.results(answer.value, len(self.returns))) is None:
            form = Difference(kind, "What is returned", returns.signature(self.returns), returns.describe(answer.value))
            return Check({"values": False}, lambda: form)
        for name, right, own in zip(self.returns, expected, actual, strict=True):
            for mismatch in mismatches(right, own, self.precision):
                return Check({"values": False}, partial(differences.difference, kind, name, mismatch, self.precision))
        return Check({"values": True})

    def _judged(self, answer: Answer, solution: Function) -> Check:
        if found := first_opaque(answer.value):
            where = differences.place_name(returns.UNNAMED, found[0])
            return Check(
                {"values": False}, complaint=f"{where} is {returns.describe(found[1])}, which cannot be graded."
            )
        try:
            complaint = self._ask_judge(copy.deepcopy(answer.value), answer.case)
        except ExerciseError:
            raise
        except Exception:
            # If it raises on the solution's result too, that is the author's fault and gives no verdict.
            self._ask_judge(_call(solution, answer.case), answer.case)
            complaint = "The result is not of the form that the task asks for."
        # Every comparison with NaN is false, so it slips through a test such as `if loss > target`.
        if complaint is None and has_nan(answer.value) and not has_nan(_call(solution, answer.case)):
            complaint = "The result holds NaN, which is not a number."
        if complaint is None:
            return Check({"values": True})
        return Check({"values": False}, complaint=complaint, shown_value=differences.show(answer.value))

    def _ask_judge(self, result: Any, case: Case) -> str | None:
        assert self.judge
        complaint = self.judge(result, *_fresh(case))
        if complaint is None or (isinstance(complaint, str) and complaint):
            return complaint
        raise _fault_of(self.judge, f"returns {complaint!r}; a judge returns None, or a sentence on what is wrong")

    def earns_credit(self, answers: Sequence[Answer], solution: Function) -> bool:
        return not (self._is_constant(answers, solution) or all(answer.value is None for answer in answers))

    def _is_constant(self, answers: Sequence[Answer], solution: Function) -> bool:
        right = (_call(solution, answer.case) for answer in answers)
        return is_constant([answer.value for answer in answers], right, len(self.returns), self.precision)

    def diagnose(self, answers: Sequence[Answer], solution: Function, ask: Ask) -> list[Finding]:
        checked = list(zip(answers, self.check(answers, solution), strict=True))
        wrong = [(answer, check) for answer, check in checked if not check.passed]
        complaints = [_complaint(answer, check, _kinds(checked)) for answer, check in wrong[:1] if check.complaint]
        if self._is_constant(answers, solution):
            return [explain_constant([answer.value for answer in answers], self.returns), *complaints]
        is_blank = all(answer.value is None for answer in answers)
        if not (is_blank or self.judge) and any(self.expected(solution, each.case) == [None] for each in answers):
            # The solution gives None too, so it is a value like any other.
            return self.recognise(answers, solution) or [self._describe(checked, solution)]
        answers = [answer for answer, check in checked if check.passed or answer.value is not None]
        findings = returns.no_return([answer for answer, _ in wrong if answer.value is None], len(checked))
        if self.driver:  # The None may be the driver's own.
            findings = [replace(each, title="The grader got None where it needs a value") for each in findings]
        if all(answer.value is None for answer, _ in wrong):
            return findings + complaints
        if self.judge:
            return findings + self.recognise(answers, solution) + complaints
        if recognised := self.recognise(answers, solution):
            return findings + recognised
        if findings:  # A description of the other cases would not be true of those that returned nothing.
            kind = next(answer.case.kind for answer, _ in wrong if answer.value is not None)
            return [*findings, Finding(f"The result in the case “{kind}” is not right", hint=returns.BY_HAND)]
        return [self._describe(checked, solution)]

    def recognise(self, answers: Sequence[Answer], solution: Function) -> list[Finding]:
        """Returns the mistakes that explain every answer, perhaps with the results in another order."""
        may_be_swapped = [(None, solution)] if len(self.returns) > 1 else []
        for mistake, function in [*may_be_swapped, *self._mistake_functions(solution)]:
            fits = partial(self._fits, function)
            ordered, findings = returns.put_in_order(answers, self.returns, fits)
            if all(map(fits, ordered)):
                evidence = f"That gives exactly your results in all {len(answers)} cases."
                return findings + ([mistake.found(evidence)] if mistake else [])
        return [] if self.judge else self._rounded(answers, solution)

    def _mistake_functions(self, solution: Function) -> Iterator[tuple[Mistake, Function]]:
        for mistake, made in self.mistakes:
            yield mistake, cast(Reference, solution).edited(made) if isinstance(made, Mapping) else made

    def _fits(self, function: Function, answer: Answer) -> bool:
        actual = returns.results(answer.value, len(self.returns))
        return matches(self.expected(function, answer.case), actual, self.precision)

    def _rounded(self, answers: Sequence[Answer], solution: Function) -> list[Finding]:
        pairs = []
        for answer in answers:
            actual = returns.results(answer.value, len(self.returns))
            for wrong in mismatches(self.expected(solution, answer.case), actual, self.precision):
                right = wrong.expected
                if not isinstance(right, Numbers) or (own := returns.shaped(wrong.actual, right.values.shape)) is None:
                    return []
                pairs.append((right.values.ravel(), own.ravel()))
        # The last cases, because the first is often a table with few digits.
        right_numbers, own_numbers = (np.concatenate(side[::-1]) for side in zip(*pairs, strict=True))
        rounding = rounding_of([own_numbers])
        if not rounding or rounding == rounding_of([right_numbers]) or not (right_numbers % 1).any():
            return []
        relative = min(1000 * rounding.relative, 0.01)
        close = all(returns.close(own, right, rounding.absolute + relative * abs(right).max()) for right, own in pairs)
        return [LOW_PRECISION.found(rounding.evidence)] if close else []

    def _describe(self, checked: Sequence[tuple[Answer, Check]], solution: Function) -> Finding:
        wrong = []
        for answer, check in checked:
            if not check.passed:
                expected = self.expected(solution, answer.case)
                actual = returns.results(answer.value, len(expected))
                if actual is None:
                    wanted = f"{len(self.returns)} results, {returns.signature(self.returns)}"
                    return returns.wrong_form("What you return", wanted, answer.value)
                found = list(mismatches(expected, actual, self.precision))
                wrong.append(patterns.WrongResult(answer.case, expected, actual, found))
        names = patterns.ResultNames(self.returns, by_driver=bool(self.driver))
        return patterns.describe(wrong, names, _kinds(checked), self.precision)

    def simulated_mistakes(self, solution: Function) -> Iterator[SimulatedMistake]:
        yield SimulatedMistake((returns.NO_RETURN,), lambda case: None)
        for mistake, function in self._mistake_functions(solution):
            yield SimulatedMistake((mistake,), partial(_call, function))


def _kinds(checked: Sequence[tuple[Answer, Check]]) -> dict[str, bool]:
    """Returns whether each kind of case is right."""
    failed = {answer.case.kind for answer, check in checked if not check.passed}
    return {answer.case.kind: answer.case.kind not in failed for answer, _ in checked}


def _complaint(answer: Answer, check: Check, kinds: dict[str, bool]) -> Finding:
    finding = check.finding(answer.case)
    return replace(finding, evidence=" ".join([finding.evidence, *patterns.right_and_wrong_kinds(kinds)]))


def _fresh(case: Case) -> list[Any]:
    """Each argument is copied apart, as in the sandbox, so that none shares memory with another."""
    return [copy.deepcopy(argument) for argument in case.arguments]


def _call(function: Function, case: Case) -> Any:
    return function(*_fresh(case))


def _fault_of(function: Function, cause: str) -> Exception:
    """Returns an error at the line where the author defined `function`."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    cause = f"{getattr(function, '__name__', 'a function')} {cause}"
    return ExerciseError(Path(code.co_filename), cause, code.co_firstlineno) if code else TypeError(cause)
