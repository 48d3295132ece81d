import numpy as np


def momentum_gd(X, y, theta0, eta, beta, max_steps, tol):
    """Descend the mean squared error with momentum. Return (theta, path, steps)."""
    raise NotImplementedError("replace this line with your code")
