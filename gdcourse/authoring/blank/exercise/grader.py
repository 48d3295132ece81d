import numpy as np

from graders.grader import Case, Mistake
from graders.values import Values


def cases(rng):
    yield Case("tall table", (rng.normal(size=(rng.integers(5, 20), 3)),))
    yield Case("square table", (rng.normal(size=(4, 4)),))
    yield Case("wide table", (rng.normal(size=(2, 6)),))


ROWS = Mistake(
    id="averages-rows",
    title="You average each row",
    explanation="The task asks for one mean for each column.",
    hint="Which axis should disappear when you average?",
)

grader = Values(
    cases,
    example=(np.array([[1.0, 10.0], [3.0, 30.0]]),),
    mistakes=[(ROWS, lambda table: table.mean(axis=1))],
)
