import numpy as np
from sklearn.linear_model import SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

area = np.array([25, 30, 36, 42, 48, 55, 60, 68, 75, 85])
rent = np.array([6.7, 6.5, 8.8, 8.8, 9.4, 12.2, 12.0, 14.1, 13.9, 16.8])
X = np.column_stack([(area - 25) / 60, np.ones(10)])

for size in [10, 2, 1]:
    rng = np.random.default_rng(0)
    theta, updates = np.zeros(2), 0
    for epoch in range(100):
        for rows in rng.permutation(10).reshape(-1, size):  # size must divide 10
            gradient = 2 / size * X[rows].T @ (X[rows] @ theta - rent[rows])
            theta = theta - 0.1 * gradient
            updates += 1
    mse = np.mean((X @ theta - rent) ** 2)
    print(f"Batches of {size:2}: {updates:4} updates, MSE {mse:.4f}")

A = area.reshape(-1, 1)
raw = SGDRegressor(random_state=0).fit(A, rent)
mse = np.mean((raw.predict(A) - rent) ** 2)
print(f"SGDRegressor, raw:    MSE {mse:.1e} after {raw.n_iter_} epochs")

sgd = SGDRegressor(
    penalty=None, learning_rate="constant", eta0=0.05,
    max_iter=1000, tol=None, random_state=0,
)
scaled = make_pipeline(MinMaxScaler(), sgd).fit(A, rent)
mse = np.mean((scaled.predict(A) - rent) ** 2)
print(f"SGDRegressor, scaled: MSE {mse:.4f}")
