import numpy as np


def mse_gradient(X, y, theta):
    """Return the gradient of the mean squared error at theta."""
    raise NotImplementedError("replace this line with your code")
