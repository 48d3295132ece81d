from collections.abc import Iterable

import numpy as np

from graders.descent.data import THREE_POINTS
from graders.descent.shuffled.batches import Epochs
from graders.descent.shuffled.grader import ShuffledDescent, apartments, draw_wide


def problems(rng: np.random.Generator) -> Iterable[tuple[str, Epochs]]:
    yield from apartments(rng, batch_size=4)
    yield "even batches", draw_wide(rng, 6, batch_size=2, epochs=6)
    yield "a short batch", draw_wide(rng, 8, batch_size=3, epochs=4)
    yield "a short batch", draw_wide(rng, 7, batch_size=3, epochs=2)
    yield "batches of one", draw_wide(rng, 4, batch_size=1, epochs=3)
    yield "one batch", draw_wide(rng, 5, batch_size=5, epochs=3)


grader = ShuffledDescent(
    problems,
    example=Epochs(THREE_POINTS.X, THREE_POINTS.y, THREE_POINTS.start, 0.1, batch_size=2, epochs=1, seed=0),
    arguments=lambda p: (p.X, p.y, p.start, p.eta, p.batch_size, p.epochs, p.seed),
)
