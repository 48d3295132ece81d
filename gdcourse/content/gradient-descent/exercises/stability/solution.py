import numpy as np


def curvature(X):
    hessian = 2 / len(X) * X.T @ X
    eigenvalues = np.linalg.eigvalsh(hessian)  # Smallest first.
    mu, L = eigenvalues[0], eigenvalues[-1]
    return L, mu, L / mu, 2 / L
