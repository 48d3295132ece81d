import numpy as np


def sgd(X, y, theta0, eta0, decay, epochs, seed):
    rng = np.random.default_rng(seed)
    theta = theta0.copy()
    path = [theta]
    t = 0
    for _ in range(epochs):
        for i in rng.permutation(len(y)):
            gradient = 2 * (X[i] @ theta - y[i]) * X[i]
            theta = theta - eta0 / (1 + decay * t) * gradient
            path.append(theta)
            t += 1
    return theta, np.array(path), t
