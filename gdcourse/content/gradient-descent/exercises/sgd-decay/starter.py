import numpy as np


def sgd(X, y, theta0, eta0, decay, epochs, seed):
    """Descend one example at a time with a decaying rate. Return (theta, path, steps)."""
    raise NotImplementedError("replace this line with your code")
