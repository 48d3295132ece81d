"""The grader of a function of (A, y) that fits by stochastic descent in any way, and returns (w, b).

It goes by the loss, because the result depends on the student's settings and random state.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graders import returns
from graders.descent.mistakes.record import CLOSED_FORM
from graders.descent.mistakes.scaling import NO_SCALING, NOT_UNSCALED, UNSCALE_FORMULA
from graders.descent.model import Descent, min_max
from graders.grader import Answer, Array, Ask, Case, Check, Function, Grader, SimulatedMistake
from graders.report import Difference, Finding

NAMES = ("w", "b")
SCALERS: tuple[Function, ...] = (lambda A: (A.mean(0), A.std(0)), min_max)
NOT_STOCHASTIC = replace(
    CLOSED_FORM,
    title="Your result does not come from stochastic descent",
    explanation="A formula gives one answer for a table. Stochastic descent ends a little elsewhere for each order.",
    hint="Follow w and b back from your return. Do they come from the regressor that you fitted?",
    lesson="stochastic-descent#sgd-regressor",
)


def _descent(case: Case, scaler: Function = lambda A: (0, 1)) -> Descent:
    A, y = case.arguments
    return Descent(A, y, np.zeros(0)).scaled(A, scaler)


def _best(descent: Descent) -> Array:
    return np.linalg.lstsq(descent.X, descent.y)[0]


def _parameters(answer: Answer) -> Array | None:
    w, b = returns.results(answer.value, 2) or (None, None)
    w, b = returns.shaped(w, answer.case.arguments[0].shape[1:]), returns.shaped(b, (1,))
    return None if w is None or b is None else np.append(w, b)


def _losses(answer: Answer, scaler: Function = lambda A: (0, 1)) -> tuple[float, float]:
    """Returns the student's loss on features scaled in this way, and the least."""
    descent, theta = _descent(answer.case, scaler), _parameters(answer)
    own, least = descent.losses(np.array([np.nan * descent.theta0 if theta is None else theta, _best(descent)]))
    return (np.inf if np.isnan(own) else own), least


def _excess(answer: Answer, scaler: Function = lambda A: (0, 1)) -> float:
    return float(np.divide(*_losses(answer, scaler)))


def _is_solved_for(answers: Sequence[Answer]) -> bool:
    """Returns whether the results are least squares to rounding, or a good fit that no order of the rows changes."""

    def same(theta: Array | None, other: Array | None) -> bool:
        return other is not None and returns.close(theta, other, 1e-10 * abs(other).max())

    if len(answers) > 1 and np.array_equal(answers[-1].case.arguments[1], answers[-2].case.arguments[1][::-1]):
        return same(_parameters(answers[-1]), _parameters(answers[-2])) and bool(_excess(answers[-1]) < 1.5)
    return all(same(_parameters(answer), _best(_descent(answer.case))) for answer in answers)


@dataclass
class FitGrader(Grader):
    cases: Callable[[np.random.Generator], Iterable[Case]]
    example: tuple[Any, ...]
    # The most that the loss may be, as a multiple of that of least squares.
    within: float = 1.01
    scoring_version: int = 1

    weights = {"values": 1.0}
    repeatable = False

    def draw(self, rng: np.random.Generator) -> list[Case]:
        *cases, last = self.cases(rng)
        return [*cases, last, Case(last.kind, tuple(each[::-1].copy() for each in last.arguments))]

    def worked_example(self) -> Case:
        return Case("worked example", self.example)

    def check(self, answers: Sequence[Answer], solution: Function) -> list[Check]:
        solved = _is_solved_for(answers)
        return [self._check(answer, solved) for answer in answers]

    def _check(self, answer: Answer, solved: bool) -> Check:
        own, least = _losses(answer)
        limit = f"at most {self.within * least:.5g}" + ", by stochastic descent" * solved
        actual = "w and b cannot be read" if _parameters(answer) is None else f"{own:.5g}"
        right = bool(own / least <= self.within) and not solved
        return Check({"values": right}, lambda: Difference(answer.case.kind, "Mean squared error", limit, actual))

    def earns_credit(self, answers: Sequence[Answer], solution: Function) -> bool:
        return not returns.hard_coded(answers, len(NAMES))

    def diagnose(self, answers: Sequence[Answer], solution: Function, ask: Ask) -> list[Finding]:
        if constant := returns.hard_coded(answers, len(NAMES)):
            return [constant]
        if nothing := returns.no_return(answers):
            return nothing
        answers, findings = returns.put_in_order(answers, NAMES, lambda answer: _parameters(answer) is not None)
        if unreadable := [answer for answer in answers if _parameters(answer) is None]:
            wanted = "(w, b): a weight for each column of A, and one number"
            return [returns.wrong_form("What you return", wanted, unreadable[0].value)]
        if _is_solved_for(answers):
            return [NOT_STOCHASTIC.found("It is what a formula gives, whatever the order of the examples."), *findings]
        return findings + (_blame_scaling(answers, ask) or self._blame_fit(max(map(_excess, answers))))

    def _blame_fit(self, worst: float) -> list[Finding]:
        title = "Your fit is not close enough"
        hint = "Does the run stop too soon, keep too high a rate, or carry a penalty?"
        if worst > 1e9:
            title, hint = "Your descent has diverged", "Which features does the regressor see, and at what rate?"
        elif worst > 3:
            hint = "Do A @ w + b and your fitted model make the same predictions? If so, look at its settings."
        evidence = f"In the worst case your loss is {worst:.4g} times that of least squares."
        return [Finding(title, evidence=evidence, hint=hint, lesson=NOT_STOCHASTIC.lesson)] * bool(worst > self.within)

    def simulated_mistakes(self, solution: Function) -> Iterator[SimulatedMistake]:
        def answering(parameters: Callable[[Descent, Array], Array], order: int = 1) -> Callable[[Case], Any]:
            def answer(case: Case) -> Any:
                descent = _descent(case, SCALERS[0])
                *w, b = parameters(descent, _best(descent))
                return (w, b)[::order]

            return answer

        for mistake, answer in [
            (NOT_STOCHASTIC, answering(lambda d, best: 1.000001 * d.parameters(best))),
            (NOT_UNSCALED, answering(lambda d, best: best)),
            (UNSCALE_FORMULA, answering(lambda d, best: d.but(low=0).parameters(best))),
            (returns.SWAPPED_RETURN, answering(lambda d, best: d.parameters(best + 1e-6 * d.y[0]), order=-1)),
        ]:
            yield SimulatedMistake((mistake,), answer, inherited=True)


def _blame_scaling(answers: Sequence[Answer], ask: Ask) -> list[Finding]:
    """Features that come already scaled need no scaler and no mapping back, so there these mistakes do no harm."""
    worst = max(answers, key=_excess)
    if _excess(worst) < 1.5:
        return []
    if any(all(_excess(answer, scaler) < 1.1 for answer in answers) for scaler in SCALERS):
        return [NOT_UNSCALED.found("Your w and b fit well, but only on the scaled features.")]
    scaled = [_descent(worst.case, scaler) for scaler in SCALERS]
    best = min(map(_excess, ask([Case("already scaled", (each.X[:, :-1], each.y)) for each in scaled])), default=np.inf)
    if not abs(np.asarray(_parameters(worst))).max() < 1e8:
        evidence = "Your fit diverges, and no longer does when the features come already scaled."
        return [NO_SCALING.found(evidence)] if best < 1e3 else []
    return [UNSCALE_FORMULA.found("Your fit is good when there is nothing to map back.")] if best < 1.05 else []
