import numpy as np

from graders.descent.one_gradient import Gradient, tables

example = np.array([[1.0, 1], [2, 1], [3, 1]]), np.array([1.0, 0, 4]), np.array([1.0, -1])
grader = Gradient(tables, example, returns=("The table of gradients",), each_example=True)
