import numpy as np


def descend_until_flat(X, y, theta0, eta, max_steps, tol):
    """Descend until an update gains less than tol times the loss. Return (theta, path, steps)."""
    raise NotImplementedError("replace this line with your code")
