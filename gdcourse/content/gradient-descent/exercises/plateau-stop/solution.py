import numpy as np


def descend_until_flat(X, y, theta0, eta, max_steps, tol):
    theta = theta0.copy()
    path = [theta]
    residuals = X @ theta - y
    for _ in range(max_steps):
        before = np.mean(residuals**2)
        theta = theta - eta * 2 / len(y) * X.T @ residuals
        path.append(theta)
        residuals = X @ theta - y
        if before - np.mean(residuals**2) < tol * before:
            break
    return theta, np.array(path), len(path) - 1
