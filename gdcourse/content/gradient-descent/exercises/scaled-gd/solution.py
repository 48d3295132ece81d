import numpy as np


def fit_scaled(A, y, eta, max_steps, tol):
    low = A.min(axis=0)
    span = A.max(axis=0) - low
    span[span == 0] = 1  # A constant column becomes zeros, so its weight never moves.
    X = np.column_stack([(A - low) / span, np.ones(len(y))])

    theta = np.zeros(X.shape[1])
    path = [theta]
    for _ in range(max_steps):
        gradient = 2 / len(y) * X.T @ (X @ theta - y)
        if np.linalg.norm(gradient) < tol:
            break
        theta = theta - eta * gradient
        path.append(theta)

    w = theta[:-1] / span
    b = theta[-1] - w @ low
    return w, b, np.array(path), len(path) - 1
