"""The grader of a function that makes a descent, and returns its path."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from graders.descent import scoring, showing
from graders.descent.cases import DescentCase, Draw, Plan, Task
from graders.descent.inference.diagnosis import diagnose
from graders.descent.inference.experiments import behind_error
from graders.descent.inference.hypotheses import in_words
from graders.descent.mistakes.catalog import Catalog
from graders.descent.mistakes.variant import Variant
from graders.descent.model import Descent, settings_of
from graders.descent.results import read, repair
from graders.descent.simulation import simulated_mistakes
from graders.feedback.descent import IGNORES_SEED
from graders.grader import Answer, Ask, Check, Function, Grader, SimulatedMistake, first_wrong
from graders.report import Finding, Picture
from graders.returns import close
from graders.sandbox.job import Raised

RESULTS = ({"theta", "path", "steps"}, {"w", "b", "path", "steps"}, {"path"})


@dataclass
class DescentGrader(Grader):
    """docs/descent-exercises.md explains each field."""

    # The prompt's worked example. Every drawn case has its parts and its settings.
    example: Descent
    _: KW_ONLY
    # The fields and settings that the function is called with, by name, or a function that takes them from a descent.
    arguments: str | Callable[[Descent], tuple[Any, ...]] = "X, y, theta0, eta, max_steps, tol"
    returns: str = "theta, path, steps"
    vary: Callable[[np.random.Generator, Descent], Descent] = lambda rng, descent: descent
    # Cases that are the same for everyone, by kind. They run first.
    fixed_cases: Mapping[str, Descent] = field(default_factory=dict)
    cases: Callable[[Draw], Iterable[Plan]] = Draw.standard_cases
    mistakes: Sequence[Variant] = ()
    precision: float = scoring.EXACT
    scoring_version: int = 1
    function: str | None = None
    driver: str | None = None

    def __post_init__(self) -> None:
        returns, arguments = _names(self.returns), self.arguments
        if set(returns) not in RESULTS:
            raise ValueError('returns= is "theta, path, steps" or "w, b, path, steps", in any order, or "path"')
        if not all(isinstance(each, Variant) for each in self.mistakes):
            raise TypeError('each of mistakes= is a Variant(mistake, "evidence", what_it_changes=…)')
        example = self.example
        timing = example.timing.gradients if example.timing else None
        parts = example.optimizer, example.penalty, example.schedule, example.loss.slope, timing
        for name in example.settings.keys() - {name for part in parts for name in settings_of(part)}:
            raise ValueError(f"{name} is no field of a Descent, and no part takes it after a *: is it misspelt?")
        self._has_start = self._has_tol = True
        if isinstance(arguments, str):
            names, known = _names(arguments), vars(self.example) | self.example.settings
            if unknown := [name for name in names if known.get(name) is None]:
                raise ValueError(f"arguments= names {unknown[0]}, but the example has none: add .but({unknown[0]}=…)")
            self._has_start, self._has_tol = "theta0" in names, "tol" in names
            arguments = partial(_values, names)
        self.weights = {"trajectory": 0.5, "parameters": 0.3, "steps": 0.2} if len(returns) > 1 else {"trajectory": 1.0}
        self._task = Task(arguments, returns, self.precision, self.weights)
        self._example = self._as_called(self.example)
        self._catalog = Catalog(self._example, self.mistakes, "steps" in returns)
        self._fixed = [Plan(kind, self._as_called(each), drawn=False) for kind, each in self.fixed_cases.items()]

    def _as_called(self, descent: Descent) -> Descent:
        """A function that is given no start begins at zeros, and one that is given no tolerance never stops early."""
        theta0 = descent.theta0 if self._has_start else np.zeros_like(descent.theta0)
        return descent.but(theta0=theta0, stop=descent.stop if self._has_tol else None)

    def draw(self, rng: np.random.Generator) -> list[DescentCase]:
        draw = Draw(rng, self._example, lambda rng, descent: self._as_called(self.vary(rng, descent)))
        plans = [*self._fixed, *self.cases(draw)]
        totals, seen, cases = Counter(plan.kind for plan in plans), Counter[str](), []
        for plan in plans:
            seen[plan.kind] += 1
            cases.append(self._task.case(plan, f"{plan.kind}, no. {seen[plan.kind]}" if totals[plan.kind] > 1 else ""))
        return cases

    def worked_example(self) -> DescentCase:
        return self._task.case(Plan("worked example", self._example, drawn=False))

    def check(self, answers: Sequence[Answer], solution: Function) -> list[Check]:
        comparisons = scoring.compare(*map(read, answers))
        return [Check(each.criteria, partial(showing.difference, each), each.wrong_row) for each in comparisons]

    def earns_credit(self, answers: Sequence[Answer], solution: Function) -> bool:
        return scoring.earns_credit(repair(answers).results)

    def diagnose(self, answers: Sequence[Answer], solution: Function, ask: Ask) -> list[Finding]:
        return in_words(diagnose(answers, self._catalog, ask))

    def diagnose_error(self, case: DescentCase, raised: Raised, solution: Function, ask: Ask) -> list[Finding]:
        return in_words(behind_error(case, raised, ask))

    def simulated_mistakes(self, solution: Function) -> Iterable[SimulatedMistake]:
        return simulated_mistakes(self._catalog, self._task.returns, self._has_start)

    def picture(self, answers: Sequence[Answer], checks: Sequence[Check]) -> Picture | None:
        if not answers:
            return None
        shown = first_wrong(checks) or 0
        return showing.draw(scoring.compare(*map(read, answers))[shown], checks[shown].wrong_step)

    def notes(self, answers: Sequence[Answer]) -> list[str]:
        """Two runs that differ at most in their seed should have one path just where they have one seed."""
        for one, other in combinations(answers if self._example.batch_size else [], 2):
            if one.case.descent.theta0 is other.case.descent.theta0:
                first, second = (np.asarray(read(each).path) for each in (one, other))
                if len(first) >= 7 and close(first, second, 0) != (one.case.descent.seed == other.case.descent.seed):
                    return [IGNORES_SEED]
        return []


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def _values(names: Sequence[str], descent: Descent) -> tuple[Any, ...]:
    return tuple(descent.settings[name] if name in descent.settings else getattr(descent, name) for name in names)
