"""Wrong gradients: a wrong direction is a `Variant`, and a wrong size is a `GradientFactor`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from graders.descent.mistakes.variant import Variant
from graders.descent.model import Descent, Timing
from graders.grader import Array, Mistake

_mistake = partial(Mistake, lesson="gradient-descent#the-gradient", part="gradient")

HALF_GRADIENT = _mistake(
    "half-gradient",
    "Your gradient is half as large as it should be",
    "Many texts put a ½ in front of the loss, and their gradient is half of ours. In a descent that makes each step "
    "half as long, just as halving the rate does.",
    "Look at the constant in front of the gradient. Differentiate this task's loss yourself: what comes down?",
)
DOUBLE_GRADIENT = _mistake(
    "double-gradient",
    "Your gradient is twice as large as it should be",
    "In a descent that makes each step twice as long, so a rate that should be safe can diverge.",
    "Differentiate this task's loss yourself, and count the twos in your code.",
)
SUM_NOT_MEAN = _mistake(
    "sum-not-mean",
    "Your gradient adds the examples up and never averages them",
    "The loss is a mean, so its gradient is one too. A sum grows with the table, and makes any rate too large.",
    "If every example appeared twice, the gradient should stay the same. Would yours?",
)
M_IS_FEATURES = _mistake(
    "m-is-features",
    "You divide by the number of columns",
    "The mean is over the examples, and they are the rows of X.",
    "Print what you divide by, for a table of 10 examples and 2 columns.",
)
SIGN_FLIP = _mistake(
    "sign-flip",
    "Your sign is reversed",
    "The gradient points uphill, and a descent steps against it. With one minus too many or too few, it climbs.",
    "Look at which way round the difference in the gradient is, and at the sign of any update that uses it.",
    lesson="gradient-descent#why-it-descends",
)
MISSING_X = _mistake(
    "missing-x",
    "Every coordinate gets the same gradient",
    "You use the residuals alone. That is right for the intercept only: a weight moves each prediction in "
    "proportion to its feature.",
    "Apply the chain rule. What is the derivative of a prediction with respect to one weight?",
)
BIAS_MISSCALED = _mistake(
    "bias-misscaled",
    "The intercept's part of the gradient has a wrong factor",
    "The intercept is a weight like any other, whose feature is always 1. It follows the same formula.",
    "Compare what you do for the last coordinate with what you do for the others.",
)
WEIGHTS_MISSCALED = _mistake(
    "weights-misscaled",
    "The weights' part of the gradient has a wrong factor",
    "The intercept's part is right, and the weights follow the same formula.",
    "Compare what you do for the last coordinate with what you do for the others.",
)
SQUARED_RESIDUAL = _mistake(
    "squared-residual",
    "Your gradient uses the squared residual",
    "The square belongs to the loss. Squaring also loses the sign, which says whether a prediction is too high or low.",
    "What is left of a square once it has been differentiated?",
)
ABS_RESIDUAL = _mistake(
    "abs-residual",
    "Your gradient drops the residual's sign",
    "A prediction that is too high and one that is too low must pull the parameters in opposite directions.",
    "Look for an absolute value, or the root of a square.",
)
BROADCAST_RESIDUAL = _mistake(
    "broadcast-residual",
    "Your residual is a square table, not one number for each example",
    "A column of shape (m, 1) minus a flat array of shape (m,) is no error in NumPy. It broadcasts to (m, m), and "
    "compares every prediction with every target.",
    "Print the shapes of the predictions, of y and of their difference.",
)
SPREAD_RESIDUAL = replace(
    BROADCAST_RESIDUAL, hint="Print the shapes of θ, of the predictions, of y and of the residual."
)
SKIPS_A_SAMPLE = _mistake(
    "skips-a-sample",
    "One example is left out",
    "Every example has its part in the gradient.",
    "Python counts from 0, and a range or slice stops just before its end. Check both ends of yours.",
)
LAST_SAMPLE_ONLY = _mistake(
    "last-sample-only",
    "Only the last example counts",
    "Each example's part replaces the one before it, so the others are lost.",
    "Follow your loop over the examples. What is inside it, and is each part kept?",
)
INTERCEPT_FIRST = _mistake(
    "intercept-first",
    "You take the first parameter for the intercept",
    "Many courses put it there. Here the column of ones is the last of X, so the intercept is the last entry of θ.",
    "Print X. Which entry of θ meets its ones, and which does your code take for the intercept?",
)
SECOND_INTERCEPT = _mistake(
    "second-intercept",
    "Your predictions have a second intercept",
    "X already has a column of ones, so Xθ includes the intercept. A separate bias on top of it counts that twice.",
    "What do you add to Xθ, and does the task's model have such a term?",
)
PENALTY_MISSCALED = _mistake(
    "penalty-misscaled",
    "The penalty's part of your gradient is missing, or has a wrong factor",
    "The gradient of a sum is the sum of the gradients, and each term brings its own constant.",
    "Differentiate the penalty alone, with respect to one weight. Does the number of examples appear in it?",
    lesson="better-steps#penalty",
)
ROWS_AVERAGED = _mistake(
    "rows-averaged",
    "You divide each example's gradient by m",
    "Then the rows add up to the batch gradient. The task asks for rows whose mean is the batch gradient.",
    "Differentiate one example's squared error. Does the number of examples appear in it?",
    lesson="stochastic-descent#example-gradients",
)
# These always point one way, so with a free factor much else can look like them.
ONE_WAY = {MISSING_X, LAST_SAMPLE_ONLY}


class Sizes(NamedTuple):
    """What a wrong factor can depend on. `used` may be an array, with a number for each step."""

    m: int
    n: int
    # The examples in this step's batch, which is all m where there are no batches.
    used: Any
    batch_size: int
    eta: float

    @classmethod
    def of(cls, descent: Descent, used: Any) -> "Sizes":
        # The rate may be zero, and dividing by a NumPy zero raises nothing.
        return cls(len(descent.y), len(descent.theta0), used, descent.batch_size, np.float64(descent.eta))


@dataclass(frozen=True, eq=False)
class GradientFactor:
    """The examples' gradients are added up, divided by `divisor` and multiplied by `constant`."""

    mistakes: tuple[Mistake, ...] = ()
    divisor: Callable[[Sizes], Any] = lambda sizes: sizes.used
    constant: float = 1.0

    def of(self, sizes: Sizes) -> Any:
        """Returns the gradient's size as a multiple of the right one."""
        return self.constant * sizes.used / self.divisor(sizes)

    def divisor_of(self, descent: Descent, used: Array) -> Array:
        return self.divisor(Sizes.of(descent, used)) / self.constant


def as_variants(factors: Iterable[GradientFactor]) -> list[Variant]:
    """Returns a variant for each factor that is a single mistake."""
    evidence = "Your steps are what such a gradient of the errors gives."
    return [Variant(each.mistakes[0], evidence, divisor=each.divisor_of) for each in factors if len(each.mistakes) == 1]


def with_every_constant(divisors: Iterable[GradientFactor]) -> list[GradientFactor]:
    return [
        GradientFactor((*sign_mistakes, *size_mistakes, *each.mistakes), each.divisor, sign * size)
        for each in (GradientFactor(), *divisors)
        for sign, sign_mistakes in ((1, ()), (-1, (SIGN_FLIP,)))
        for size, size_mistakes in ((1, ()), (0.5, (HALF_GRADIENT,)), (2, (DOUBLE_GRADIENT,)))
    ]


BY_COLUMNS = GradientFactor((M_IS_FEATURES,), lambda sizes: sizes.n)
DIVISORS = (
    GradientFactor((SUM_NOT_MEAN,), lambda sizes: 1),
    BY_COLUMNS,
    GradientFactor((M_IS_FEATURES,), lambda sizes: sizes.n - (sizes.n > 1)),
)
ROW_DIVISORS = (GradientFactor((ROWS_AVERAGED,), lambda sizes: sizes.m), BY_COLUMNS)


def _using(mistake: Mistake, evidence: str, examples: slice, **changes: Any) -> Variant:
    def residual(predictions: Array, y: Array) -> Array:
        residuals = np.zeros_like(predictions)
        residuals[..., examples] = (predictions - y)[..., examples]
        return residuals

    return Variant(mistake, f"Your numbers are what you get {evidence}.", residual=residual, **changes)


def _by_the_rest(descent: Descent, used: Array) -> Array:
    return used - 1


_PAIRED = "Your numbers are what comes from averaging or summing that table."
WRONG_RESIDUALS = (
    Variant(SQUARED_RESIDUAL, "Your numbers are what the squares give.", residual=lambda p, y: (p - y) ** 2),
    Variant(ABS_RESIDUAL, "Your numbers are what the absolute values give.", residual=lambda p, y: abs(p - y)),
)
WITHOUT_X = Variant(MISSING_X, "Your numbers are what the residuals give without X.", features=np.ones_like)


def is_intercept(descent: Descent) -> Array:
    return np.arange(len(descent.theta0)) == len(descent.theta0) - 1


def _with_hidden_bias(descent: Descent, path: Array) -> Array:
    """A separate bias starts at zero, and has the same gradient as the intercept, so it moves just as that does."""
    return descent.step_gradients(path[:-1] + (path[:-1] - path[0]) * is_intercept(descent))


def _ones_first(X: Array) -> Array:
    return X[:, np.arange(-1, X.shape[1] - 1)]


OTHER_INTERCEPTS = (
    Variant(
        INTERCEPT_FIRST, "Your numbers are those of a table whose ones come first.", lambda d: d.but(X=_ones_first(d.X))
    ),
    Variant(
        INTERCEPT_FIRST,
        "You use ones in place of X's first column.",
        lambda d: d.but(X=d.X[:, [-1, *range(1, d.X.shape[1])]]),
    ),
    Variant(INTERCEPT_FIRST, "Your gradient has the intercept's part first.", features=_ones_first),
    Variant(
        SECOND_INTERCEPT,
        "You add the last entry of θ to Xθ.",
        lambda d: d.but(X=d.X * (1 + is_intercept(d)), features=lambda _: d.X),
    ),
)
HIDDEN_BIAS = Variant(SECOND_INTERCEPT, "It starts at zero, and descends beside θ.", timing=Timing(_with_hidden_bias))
OVER_THE_WHOLE_TABLE = (
    _using(SKIPS_A_SAMPLE, "without the first example", slice(1, None)),
    _using(SKIPS_A_SAMPLE, "without the last example", slice(-1)),
    _using(SKIPS_A_SAMPLE, "without the first example", slice(1, None), divisor=_by_the_rest),
    _using(SKIPS_A_SAMPLE, "without the last example", slice(-1), divisor=_by_the_rest),
    _using(LAST_SAMPLE_ONLY, "from the last example alone", slice(-1, None)),
    Variant(BROADCAST_RESIDUAL, _PAIRED, residual=lambda p, y: p - y.sum() / len(y)),
    Variant(BROADCAST_RESIDUAL, _PAIRED, residual=lambda p, y: p.sum(axis=-1, keepdims=True) / len(y) - y),
)


def _penalty_times(evidence: str, factor: Callable[[int], float]) -> Variant:
    def change(descent: Descent) -> Descent:
        right, times = descent.bind(descent.penalty or np.zeros_like), factor(len(descent.y))
        return descent.but(penalty=lambda theta: [times * each for each in right(theta)])

    return Variant(PENALTY_MISSCALED, evidence, change)


WRONG_PENALTIES = (
    _penalty_times("Your steps show no penalty at all.", lambda m: 0),
    _penalty_times("It is half what it should be.", lambda m: 1 / 2),
    _penalty_times("It has the wrong sign, so it pushes the weights outwards.", lambda m: -1),
    _penalty_times("It is divided by the number of examples.", lambda m: 1 / m),
    _penalty_times("It is halved, and divided by the number of examples.", lambda m: 1 / m / 2),
)
