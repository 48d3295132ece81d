"""Wrong gradients: each is a wrong direction (a `Slope`), a wrong constant (a `Scale`), or both."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from graders.descent.problem import Problem
from graders.grader import Array, Mistake

LESSON = "gradient-descent#the-gradient"

HALF_GRADIENT = Mistake(
    "half-gradient",
    "Your gradient is half as large as it should be",
    "Each step is then half as long. Many texts put a ½ in front of the loss, and their gradient is half of ours. "
    "Halving the rate has the same effect.",
    "Look at the constant in front of the gradient. Differentiate this task's loss yourself: what comes down?",
    LESSON,
)
DOUBLE_GRADIENT = Mistake(
    "double-gradient",
    "Your gradient is twice as large as it should be",
    "Each step is then twice as long, so a rate that should be safe can diverge.",
    "Differentiate this task's loss yourself, and count the twos in your code.",
    LESSON,
)
SUM_NOT_MEAN = Mistake(
    "sum-not-mean",
    "Your gradient adds the examples up and never averages them",
    "The loss is a mean, so its gradient is one too. A sum grows with the table, and makes any rate too large.",
    "If every example appeared twice, the gradient should stay the same. Would yours?",
    LESSON,
)
M_IS_FEATURES = Mistake(
    "m-is-features",
    "You divide by the number of columns",
    "The mean is over the examples, and they are the rows of X.",
    "Print what you divide by, for a table of 10 examples and 2 columns.",
    LESSON,
)
SIGN_FLIP = Mistake(
    "sign-flip",
    "Your sign is reversed, so you climb",
    "The gradient points uphill, and a step goes against it. One minus too many or too few turns that round.",
    "Two places decide the sign: which way round the difference in the gradient is, and the update.",
    "gradient-descent#why-it-descends",
)
MISSING_X = Mistake(
    "missing-x",
    "Every coordinate gets the same gradient",
    "You use the residuals alone. That is right for the intercept only: a weight moves each prediction in "
    "proportion to its feature.",
    "Apply the chain rule. What is the derivative of a prediction with respect to one weight?",
    LESSON,
)
BIAS_MISSCALED = Mistake(
    "bias-misscaled",
    "The intercept's part of the gradient has a wrong factor",
    "The intercept is a weight like any other, whose feature is always 1. It follows the same formula.",
    "Compare what you do for the last coordinate with what you do for the others.",
    LESSON,
)
SQUARED_RESIDUAL = Mistake(
    "squared-residual",
    "Your gradient uses the squared residual",
    "The square belongs to the loss. Squaring also loses the sign, which says whether a prediction is too high or low.",
    "What is left of a square once it has been differentiated?",
    LESSON,
)
ABS_RESIDUAL = Mistake(
    "abs-residual",
    "Your gradient drops the residual's sign",
    "A prediction that is too high and one that is too low must pull the parameters in opposite directions.",
    "Look for an absolute value, or the root of a square.",
    LESSON,
)
BROADCAST_RESIDUAL = Mistake(
    "broadcast-residual",
    "Your residual is a square table, not one number for each example",
    "A column of shape (m, 1) minus a flat array of shape (m,) is no error in NumPy. It broadcasts to (m, m), and "
    "compares every prediction with every target.",
    "Print the shapes of the predictions, of y and of their difference.",
    LESSON,
)
SKIPS_A_SAMPLE = Mistake(
    "skips-a-sample",
    "One example is left out",
    "Every example has its part in the gradient.",
    "Python counts from 0, and a range or slice stops just before its end. Check both ends of yours.",
    LESSON,
)
LAST_SAMPLE_ONLY = Mistake(
    "last-sample-only",
    "Only the last example counts",
    "Each example's part replaces the one before it, so the others are lost.",
    "Follow your loop over the examples. What is inside it, and is each part kept?",
    LESSON,
)


@dataclass(frozen=True)
class Scale:
    """The gradient's size as a multiple of the right one, for m examples and n columns."""

    mistakes: tuple[Mistake, ...]
    factor: Callable[[int, int], float]

    def flipped(self) -> "Scale":
        return Scale((SIGN_FLIP, *self.mistakes), lambda m, n: -self.factor(m, n))


def either_sign(*scales: Scale) -> tuple[Scale, ...]:
    return (*scales, *(scale.flipped() for scale in scales))


CONSTANTS = (
    Scale((), lambda m, n: 1),
    Scale((HALF_GRADIENT,), lambda m, n: 1 / 2),
    Scale((DOUBLE_GRADIENT,), lambda m, n: 2),
)
DIVISORS = (
    Scale((SUM_NOT_MEAN,), lambda m, n: m),
    Scale((SUM_NOT_MEAN,), lambda m, n: m / 2),
    Scale((M_IS_FEATURES,), lambda m, n: m / n),
    Scale((M_IS_FEATURES,), lambda m, n: m / n / 2),
    Scale((M_IS_FEATURES,), lambda m, n: m / max(n - 1, 1)),
)
SCALES = either_sign(*CONSTANTS, *DIVISORS)


@dataclass(frozen=True)
class Slope:
    """A gradient's direction: residuals @ features."""

    mistake: Mistake | None = None
    evidence: str = ""
    residuals: Callable[[Array, Array], Array] = np.subtract
    features: Callable[[Array], Array] = np.asarray
    examples: slice = field(default_factory=lambda: slice(None))
    # What is part of this mistake as people write it, and so is not named beside it.
    implies: tuple[Mistake, ...] = ()
    # A further constant that goes with it.
    scales: tuple[Scale, ...] = ()

    def at(self, problem: Problem, points: Array) -> Array:
        residuals = self.residuals(problem.predictions(points), problem.y)[..., self.examples]
        return problem.loss.constant / len(problem.y) * residuals @ self.features(problem.X)[self.examples]

    def of_each_example(self, problem: Problem, points: Array) -> Array:
        residuals = self.residuals(problem.predictions(points), problem.y)
        return problem.loss.constant * residuals[..., None] * self.features(problem.X)


RIGHT_SLOPE = Slope()
_ANY_CONSTANT = (HALF_GRADIENT, DOUBLE_GRADIENT, SIGN_FLIP)
_REST = (Scale((), lambda m, n: m / (m - 1)),)
_PAIRED = "Your numbers are what comes from averaging or summing that table."
SQUARES = Slope(
    SQUARED_RESIDUAL, "Your numbers are what the squares give.", lambda p, y: (p - y) ** 2, implies=_ANY_CONSTANT
)
RESIDUAL_SLOPES = (
    RIGHT_SLOPE,
    SQUARES,
    Slope(
        ABS_RESIDUAL, "Your numbers are what the absolute values give.", lambda p, y: abs(p - y), implies=_ANY_CONSTANT
    ),
)
WITHOUT_X = Slope(
    MISSING_X, "Your numbers are what the residuals give without X.", features=np.ones_like, implies=(HALF_GRADIENT,)
)
AGAINST_MEAN_TARGET = Slope(
    BROADCAST_RESIDUAL, _PAIRED, lambda p, y: p - y.mean(), implies=(HALF_GRADIENT, SUM_NOT_MEAN)
)
SLOPES = (
    *RESIDUAL_SLOPES,
    WITHOUT_X,
    Slope(
        SKIPS_A_SAMPLE,
        "Your numbers are what you get without the first example.",
        examples=slice(1, None),
        scales=_REST,
    ),
    Slope(SKIPS_A_SAMPLE, "Your numbers are what you get without the last example.", examples=slice(-1), scales=_REST),
    Slope(
        LAST_SAMPLE_ONLY,
        "Your numbers are what the last example gives alone.",
        examples=slice(-1, None),
        implies=(HALF_GRADIENT, SUM_NOT_MEAN),
    ),
    AGAINST_MEAN_TARGET,
    Slope(
        BROADCAST_RESIDUAL, _PAIRED, lambda p, y: p.mean(-1, keepdims=True) - y, implies=(HALF_GRADIENT, SUM_NOT_MEAN)
    ),
)
