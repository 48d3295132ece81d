import numpy as np


def gradient_descent(X, y, theta0, eta, max_steps, tol):
    """Descend the mean squared error from theta0. Return (theta, path, steps)."""
    raise NotImplementedError("replace this line with your code")
