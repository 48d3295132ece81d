import numpy as np


def minibatch_gd(X, y, theta0, eta, batch_size, epochs, seed):
    """Descend on batches, shuffled anew each epoch. Return (theta, path, steps)."""
    raise NotImplementedError("replace this line with your code")
