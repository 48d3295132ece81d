import numpy as np


def curvature(X):
    """Return (L, mu, kappa, eta_max) for the mean squared error on X."""
    raise NotImplementedError("replace this line with your code")
