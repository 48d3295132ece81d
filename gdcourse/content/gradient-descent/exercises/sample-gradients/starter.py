import numpy as np


def sample_gradients(X, y, theta):
    """Return an (m, n) array whose row i is the gradient of example i's squared error."""
    raise NotImplementedError("replace this line with your code")
