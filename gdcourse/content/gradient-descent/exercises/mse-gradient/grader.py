from graders.descent.data import THREE_POINTS
from graders.descent.one_gradient import Gradient, tables

grader = Gradient(
    tables,
    example=(THREE_POINTS.X, THREE_POINTS.y, THREE_POINTS.start),
    returns=("The gradient",),
    precision=5e-9,  # Room for a gradient taken by central differences.
)
