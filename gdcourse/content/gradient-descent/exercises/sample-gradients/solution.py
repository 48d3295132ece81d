def sample_gradients(X, y, theta):
    residuals = X @ theta - y
    return 2 * residuals[:, None] * X
