import numpy as np


def momentum_gd(X, y, theta0, eta, beta, max_steps, tol):
    theta = theta0.copy()
    velocity = np.zeros_like(theta)
    path = [theta]
    for _ in range(max_steps):
        gradient = 2 / len(y) * X.T @ (X @ theta - y)
        if np.linalg.norm(gradient) < tol:
            break
        velocity = beta * velocity + gradient
        theta = theta - eta * velocity
        path.append(theta)
    return theta, np.array(path), len(path) - 1
