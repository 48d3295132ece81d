import numpy as np


def fit_scaled(A, y, eta, max_steps, tol):
    """Min-max scale A, descend from zeros, and map back. Return (w, b, path, steps)."""
    raise NotImplementedError("replace this line with your code")
