"""An optimiser turns each gradient into the direction that θ moves against.

It is a function `(gradient, *state) -> (direction, *state)`. The defaults of its parameters are the state at the start.
"""

from graders.grader import Array


def plain(gradient: Array) -> tuple[Array]:
    return (gradient,)
