def mse_gradient(X, y, theta):
    residuals = X @ theta - y
    return 2 / len(y) * X.T @ residuals
