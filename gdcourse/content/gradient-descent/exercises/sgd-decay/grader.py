from collections.abc import Iterable

import numpy as np

from graders.descent.data import THREE_POINTS
from graders.descent.shuffled.batches import Epochs
from graders.descent.shuffled.grader import ShuffledDescent, apartments, draw_wide


def problems(rng: np.random.Generator) -> Iterable[tuple[str, Epochs]]:
    yield from apartments(rng, batch_size=1, decay=0.05)
    yield "slow decay", draw_wide(rng, 5, batch_size=1, epochs=5, decay=rng.uniform(0.01, 0.03))
    yield "fast decay", draw_wide(rng, 4, batch_size=1, epochs=3, decay=rng.uniform(0.15, 0.2))
    yield "no decay", draw_wide(rng, 6, batch_size=1, epochs=3)


grader = ShuffledDescent(
    problems,
    example=Epochs(THREE_POINTS.X, THREE_POINTS.y, THREE_POINTS.start, 0.15, batch_size=1, epochs=1, seed=0, decay=0.5),
    arguments=lambda p: (p.X, p.y, p.start, p.eta, p.decay, p.epochs, p.seed),
)
