"""The kinds of evidence that reading a descent yields, and their words. A sentence claims only what its fields hold."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Literal

import numpy as np

from graders.grader import Array
from graders.report import Finding
from graders.returns import BY_HAND, describe, numbers, side_by_side, signature, wrong_form

Coordinates = Literal["all", "weights", "intercept"]
IGNORES_SEED = "Your order does not follow from seed, so a run cannot be repeated or varied. That costs nothing."


class Evidence:
    # What the student reads around the sentence, where no known mistake explains it.
    heading = Finding("Your results are not all right", hint=BY_HAND)

    def sentence(self) -> str:
        return ""

    def finding(self) -> Finding:
        return replace(self.heading, evidence=self.sentence())


@dataclass(frozen=True)
class Stated(Evidence):
    """A variant that gives every step, a rounding or an order of results brings its own sentence."""

    text: str
    exact: bool = True

    def sentence(self) -> str:
        return self.text + " Your steps also have a wrong length, for another reason." * (not self.exact)


class Sign(Enum):
    """Something that was seen, and needs no numbers to tell."""

    NONE_ALWAYS = "It returned None in every case that finished."
    NONE_RETURNED = "In {case} it returned None."
    SAME_RESULT = "Its first result is the same in every case."
    EXACT_MINIMUM = "You return the exact minimum, even where the steps allowed could not have reached it."
    THETA_SPREAD = "In {case} it spreads to θ, which gets a column for each example."
    RIGHT_ON_ONE_EXAMPLE = "Your code is right on one example at a time, where a column is like a flat array."
    RIGHT_ON_FEW_DIGITS = "Your steps are exact on data with few digits, and slightly off in {case}."
    ROWS_REPEAT = "In {case} rows repeat. They no longer do when each is copied as it is recorded."
    UPHILL = "Each step goes exactly the opposite way to the right one."
    FOREIGN_TARGETS = "Your steps are exactly what comes of pairing rows of X with other rows' targets."
    EMPTY_PATH = "In {case} your path is empty."
    THETA_BEYOND_PATH = "In {case} you return parameters one update beyond your last row."
    NEVER_STOPS_EARLY = "Your runs are just as long whether the tolerance is met or not."
    STOPS_ON_HALF = "Your runs end when half the gradient's length is below the tolerance."
    SCALED_PARAMETERS = "In {case} your w and b are simply the point where your descent ends."
    NAN_ALWAYS = "Every case gives NaN at once. A column of ones is constant too."
    NAN_RETURNED = "The case with such a column gives NaN at once, and no other does."
    ZERO_DIVISION = "The first error comes in the case with such a column."


@dataclass(frozen=True)
class InCase(Evidence):
    case: str

    @property
    def where(self) -> str:
        return f"In the case “{self.case}”"


@dataclass(frozen=True)
class Seen(InCase):
    sign: Sign

    def sentence(self) -> str:
        return self.sign.value.format(case=f"the case “{self.case}”")


class OnlyConstantColumn(Evidence):
    heading = Finding(
        "Only the case with a constant column is wrong",
        "Such a column becomes all zeros, keeps its place in path, and gets the weight 0.",
        hint="Print your scaled table for an A whose second column is all sevens.",
        lesson="gradient-descent#scaling",
        part="scaling",
    )


@dataclass(frozen=True)
class WrongForm(InCase):
    """The result called `name` should have `shape`. With no name, the results should be those of `names`."""

    names: tuple[str, ...]
    name: str
    shape: tuple[int, ...]
    value: Any

    def finding(self) -> Finding:
        if not self.name:
            return wrong_form("What you return", f"{len(self.names)} results, {signature(self.names)}", self.value)
        if self.name == "steps" and isinstance(self.value, float):
            return Finding("steps has the wrong form", f"It should be a whole number, and yours is {self.value:g}.")
        row = f"a row of {self.shape[0]} numbers" if self.shape > (1,) else "one number"
        wanted = f"{row} for the start and for each update" if self.name == "path" else describe(np.zeros(self.shape))
        finding = replace(wrong_form(self.name, wanted, self.value), evidence=f"That is in the case “{self.case}”.")
        if self.shape > (1,) and getattr(numbers(self.value), "shape", ())[-1:] == (self.shape[0] + 1,):
            return replace(finding, hint="That is one number too many. Do you add an intercept that θ already has?")
        return finding


@dataclass(frozen=True)
class WrongStart(InCase):
    """`theirs` is row 0 of the path, or else the point that the steps really set out from."""

    given: Array
    theirs: Array
    is_row: bool = True
    heading = Finding(
        "Row 0 of your path is not the starting point", hint="What is the first thing that path holds?", part="start"
    )

    def sentence(self) -> str:
        given, theirs = side_by_side(self.given.squeeze(), self.theirs.squeeze())
        return (
            f"{self.where} the start is {given}, and {'your row 0 is' if self.is_row else 'you leave from'} {theirs}."
        )


@dataclass(frozen=True)
class WrongFactor(InCase):
    """On `used` examples of a table of this shape, these coordinates of a step are `factor` times the right ones."""

    shape: tuple[int, ...]
    used: int
    factor: float
    coordinates: Coordinates = "all"
    # What has the factor. A path cannot show whether the gradient or the update brought it in.
    subject: Literal["step", "result"] = "step"
    # False where another mistake changes the same steps.
    alone: bool = True

    def sentence(self) -> str:
        (m, n), times = self.shape, f"{self.factor:.3g} times what it should be"
        table = f"with {m} examples and {n} columns" if self.used == m else f"on {self.used} of its {m} examples"
        claim = {
            "all": f"your {self.subject} is {times}",
            "weights": f"the weights' part of your {self.subject} is {times}",
            "intercept": f"the intercept's part of your {self.subject} is {times} beside the weights' part",
        }[self.coordinates]
        claim += "" if self.alone else ", once the other mistake is allowed for"
        return f"{self.where}, {table}, {claim}." if m > 1 else f"{self.where} {claim}."


@dataclass(frozen=True)
class OwnRate(Evidence):
    rate: float

    def sentence(self) -> str:
        return f"Whatever rate you are given, your steps are those of the rate {self.rate:.4g}."


@dataclass(frozen=True)
class WrongStep(InCase):
    """The first wrong step of a case, beside the move that was due from the same row."""

    step: int
    move: Array
    due: Array
    # The coordinates that are wrong, and whether they are two that have each other's values.
    wrong: list[int]
    swapped: bool
    # This step and the next few as multiples of what is due, while they have the right direction.
    ratios: list[float]
    # Whether all steps from this one on have the right direction, and one ratio or one length.
    same_ratio: bool
    same_length: bool
    on_batches: bool

    @property
    def miss(self) -> float:
        """Returns the error as a share of the step's size."""
        return float(abs(self.move - self.due).max() / abs(self.due).max())

    def finding(self) -> Finding:
        title = "Your first step is wrong" if self.step == 1 else f"Your path goes wrong at step {self.step}"
        hint = "Print your residuals, your gradient and your first update for the task's example, and check each."
        if self.step > 1:
            hint = "Look at what you keep from the previous step, and at any term that was zero until now."
        if not np.isfinite(self.move).all():
            hint = "Print all that you divide by in that step. Which is zero, and why?"
        batch = ", for the batch that fits best" * bool(self.on_batches and 0 < abs(self.move).max() < np.inf)
        evidence = f"{self.where}{batch}, {self._how()}"
        return Finding(title, "", evidence, hint, lesson="gradient-descent#the-update")

    def _how(self) -> str:
        step, n = f"step {self.step}", len(self.move)
        due, move = side_by_side(self.due.squeeze(), self.move.squeeze())
        moves = f"{step} moves by {move}, where it should move by {due}."
        if not np.isfinite(self.move).all():
            return f"row {self.step} holds NaN or infinity. Look for a division by zero."
        if not self.move.any():
            return f"row {self.step} only repeats the row before it."
        if self.miss < 1e-3:
            return f"{step} is off by only {self.miss:.1g} of its size. Look for rounding, or for a small extra term."
        if self.swapped:
            return f"two numbers are swapped: {moves}"
        if n > 1 and self.wrong == list(range(n - 1)):
            return f"the intercept is right and the {'weights are' if n > 2 else 'weight is'} not: {moves}"
        if n > 1 and len(self.wrong) == 1:
            return f"only {'the intercept' if self.wrong == [n - 1] else f'weight {self.wrong[0] + 1}'} is off: {moves}"
        return self._how_long() if self.ratios and min(self.ratios) > 0 else moves

    def _how_long(self) -> str:
        each = "each step" if self.step == 1 else f"each step from step {self.step} on"
        if self.same_length and not self.same_ratio:
            return f"{each} points the right way, but all have the same length. They should follow the gradient's."
        if self.same_ratio or len(self.ratios) == 1:
            steps = each if self.same_ratio else f"step {self.step}"
            return f"{steps} points the right way, but is {self.ratios[0]:.4g} times as long as it should be."
        steps, listed = f"{self.step} to {self.step + len(self.ratios) - 1}", ", ".join(f"{r:.4g}" for r in self.ratios)
        return f"steps {steps} point the right way, but are {listed} times as long as they should be."


@dataclass(frozen=True)
class WrongBatches(InCase):
    """How often each of a case's steps, from the first on, uses each example."""

    batches: Array

    def sentence(self) -> str:
        listed = " ".join(str(np.arange(len(batch)).repeat(batch).tolist()) for batch in self.batches)
        steps = f"first {len(self.batches)} steps use" if len(self.batches) > 1 else "one step uses"
        return f"{self.where}, with {self.batches.shape[1]} examples, your {steps} the rows {listed}."


@dataclass(frozen=True)
class WrongEpoch(InCase):
    """The step that uses `rows` repeats an example or has a wrong size, or else the run has a wrong length."""

    fault: Literal["repeat", "size", "length"]
    step: int
    rows: list[int]
    updates: int
    epochs: int
    m: int
    heading = Finding(
        "Your epochs are not each one pass over the examples",
        hint="Print the rows of each batch for ten examples and two epochs.",
        lesson="stochastic-descent#mini-batches",
        part="batches",
    )

    def sentence(self) -> str:
        what = {
            "repeat": f"step {self.step} uses the rows {self.rows}, and so uses one twice in an epoch",
            "size": f"step {self.step} uses the rows {self.rows}, which fits neither slices nor an even split",
            "length": f"you make {_updates(self.updates)} in {self.epochs} epochs of {self.m} examples",
        }[self.fault]
        return f"{self.where}, {what}."


@dataclass(frozen=True)
class WrongLength(InCase):
    updates: int
    right_updates: int
    limit: int

    def sentence(self) -> str:
        right = "the limit is" if self.right_updates == self.limit else "the right run makes"
        return f"{self.where} your results show {_updates(self.updates)}, and {right} {self.right_updates}."


@dataclass(frozen=True)
class WrongTest(WrongLength):
    """One test ends every run where it ends: `what` is compared with `tol`, or else with the tolerance given."""

    what: str
    tol: float | None

    def sentence(self) -> str:
        tol = f"{self.tol:g}" if self.tol else "the tolerance"
        return f"Your runs end early only when {self.what} is below {tol}. {super().sentence()}"


@dataclass(frozen=True)
class WrongEnd(WrongLength):
    """A run with right steps that ends where no known rule would."""

    # What the right test measures, its value where the two runs part, and the tolerance.
    test: tuple[str, float, float] | None
    # The length of the student's last step, and whether it raised the loss.
    last_step: float
    loss_rose: bool
    count_is_right: bool

    def _clue(self) -> str:
        if not self.updates:
            return " Does the body of your loop run at all?"
        if self.loss_rose:
            return " Its last update raises the loss. Do you give up when that happens?"
        return f" Its last step is only {self.last_step:.2g} long. Do you test that?" * (self.last_step < 0.01)

    def finding(self) -> Finding:
        if self.count_is_right:
            rows = f"{self.where} steps is right, but path needs {self.right_updates + 1} rows, not {self.updates + 1}."
            hint = "Look at what you record and return, and not at what ends your loop."
            return Finding("Your path does not have one row for each update", "", rows, hint, part="record")
        where = "Where yours ends," if self.updates < self.right_updates else "Where that one ends,"
        there = f"{where} {self.test[0]} is {self.test[1]:.4g} and tol is {self.test[2]:.4g}" if self.test else ""
        if self.updates < self.right_updates:
            cause = f"{there}, so neither that test nor the limit ends it." if there else "So the limit did not end it."
            cause += self._clue()
        elif self.right_updates == self.limit:
            cause = "Your path goes past that limit."
        else:
            cause = f"{there}, but your path goes on{' to the limit' * (self.updates == self.limit)}."
        return Finding(
            f"Your path ends too {'soon' if self.updates < self.right_updates else 'late'}",
            "Its rows are right as far as they can be compared.",
            f"{self.sentence()} {cause}",
            "List every way in which your loop can end, and compare that with the task.",
            lesson="gradient-descent#stopping",
            part="stop",
        )


@dataclass(frozen=True)
class WrongCount(InCase):
    updates: int
    reported: float
    heading = Finding(
        "steps is not the number of updates", hint="What does the number that you return really count?", part="count"
    )

    def sentence(self) -> str:
        return f"{self.where} you make {_updates(self.updates)} and report {self.reported:g}."


@dataclass(frozen=True)
class WrongParameters(InCase):
    """The parameters are not `due`, those of the last row. They may be those of an earlier `row`."""

    theirs: Array
    due: Array
    only_intercept: bool
    row: int | None
    last_row: int
    has_lowest_loss: bool
    heading = Finding(
        "The parameters that you return are not where your path ends",
        hint="Which variable do you return, and when was it last changed?",
        part="result",
    )

    def sentence(self) -> str:
        if self.row is not None:
            best = " That row has the lowest loss, but the task asks for the last." * self.has_lowest_loss
            return f"{self.where} the parameters are those of row {self.row}, not of row {self.last_row}.{best}"
        shown = -1 if self.only_intercept else slice(None)
        due, theirs = side_by_side(self.due[shown], self.theirs[shown])
        what = "the weights agree with your path, but the intercept is" if self.only_intercept else "you return"
        return f"{self.where} {what} {theirs}, where your path gives {due}."


def _updates(count: int) -> str:
    return "1 update" if count == 1 else f"{count} updates"
