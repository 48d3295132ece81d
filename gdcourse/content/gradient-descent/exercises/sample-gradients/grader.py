import numpy as np

from graders.descent.one_gradient import Gradient, tables
from graders.descent.updates import ACCUMULATOR_NOT_RESET
from graders.grader import Array

example = np.array([[1.0, 1], [2, 1], [3, 1]]), np.array([1.0, 0, 4]), np.array([1.0, -1])


def running_sums(X: Array, y: Array, theta: Array) -> Array:
    return (2 * (X @ theta - y)[:, None] * X).cumsum(axis=0)


mistakes = [(ACCUMULATOR_NOT_RESET, running_sums)]
grader = Gradient(tables, example, ("The table of gradients",), mistakes, each_example=True)
