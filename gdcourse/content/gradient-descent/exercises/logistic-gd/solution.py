import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def logistic_gd(X, y, theta0, eta, max_steps, tol):
    theta = theta0.copy()
    path = [theta]
    for _ in range(max_steps):
        gradient = X.T @ (sigmoid(X @ theta) - y) / len(y)
        if np.linalg.norm(gradient) < tol:
            break
        theta = theta - eta * gradient
        path.append(theta)
    return theta, np.array(path), len(path) - 1
