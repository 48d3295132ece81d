import numpy as np


def gradient_descent(X, y, theta0, eta, max_steps, tol):
    m = len(y)
    theta = theta0.copy()
    path = [theta]
    for _ in range(max_steps):
        gradient = 2 / m * X.T @ (X @ theta - y)
        if np.linalg.norm(gradient) < tol:
            break
        theta = theta - eta * gradient  # A new array, so the rows in path stay as they are.
        path.append(theta)
    return theta, np.array(path), len(path) - 1
