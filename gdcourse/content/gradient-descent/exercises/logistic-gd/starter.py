import numpy as np


def logistic_gd(X, y, theta0, eta, max_steps, tol):
    """Descend the mean log loss from theta0. Return (theta, path, steps)."""
    raise NotImplementedError("replace this line with your code")
