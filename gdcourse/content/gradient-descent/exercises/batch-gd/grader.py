from dataclasses import replace

from graders.descent.cases import apartments, standard_plans
from graders.descent.data import THREE_POINTS
from graders.descent.grader import Descent

grader = Descent(
    plans=lambda rng: [apartments(), *standard_plans(rng)],
    example=replace(THREE_POINTS, eta=0.15, max_steps=10, tol=1.0),
)
