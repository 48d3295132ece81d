"""Submissions to batch-gd that many tests need."""

RIGHT = """\
import numpy as np

def gradient_descent(X, y, theta0, eta, max_steps, tol):
    theta = theta0.copy()
    path = [theta]
    for _ in range(max_steps):
        grad = 2 / len(y) * X.T @ (X @ theta - y)
        if np.linalg.norm(grad) < tol:
            break
        theta = theta - eta * grad
        path.append(theta)
    return theta, np.array(path), len(path) - 1
"""
HALF_GRADIENT = RIGHT.replace("2 / len(y)", "1 / len(y)")
UNPARSABLE = RIGHT.replace("range(max_steps):", "range(max_steps)")
ENDLESS = RIGHT.replace("    path = [theta]\n", "    while True:\n        pass\n")
# Right, but too slow for a first run.
SLOW = f"import time\n\nwhile time.process_time() < 0.4:\n    pass\n\n{RIGHT}"
