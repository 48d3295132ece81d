import numpy as np


def minibatch_gd(X, y, theta0, eta, batch_size, epochs, seed):
    rng = np.random.default_rng(seed)
    theta = theta0.copy()
    path = [theta]
    for _ in range(epochs):
        order = rng.permutation(len(y))
        for first in range(0, len(y), batch_size):
            batch = order[first : first + batch_size]
            gradient = 2 / len(batch) * X[batch].T @ (X[batch] @ theta - y[batch])
            theta = theta - eta * gradient
            path.append(theta)
    return theta, np.array(path), len(path) - 1
