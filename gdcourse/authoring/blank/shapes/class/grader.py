import numpy as np

from graders.grader import Case
from graders.values import Values


def cases(rng):
    for kind, m, n in [("two features", 30, 2), ("five features", 14, 5)]:
        yield Case(kind, (rng.normal(size=(m, n)), rng.permutation(m) % 3))


grader = Values(cases, example=(np.eye(3), np.array([2, 0, 1])), driver="train")
