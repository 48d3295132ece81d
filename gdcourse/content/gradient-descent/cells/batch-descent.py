import numpy as np

area = np.array([25, 30, 36, 42, 48, 55, 60, 68, 75, 85])
rent = np.array([6.7, 6.5, 8.8, 8.8, 9.4, 12.2, 12.0, 14.1, 13.9, 16.8])
low, span = area.min(), area.max() - area.min()
X = np.column_stack([(area - low) / span, np.ones(10)])

eta, tol = 0.3, 1e-6
theta, steps = np.zeros(2), 0
while steps < 10_000:
    gradient = 2 / 10 * X.T @ (X @ theta - rent)
    if np.linalg.norm(gradient) < tol:
        break
    theta = theta - eta * gradient
    steps += 1
print(f"Stopped after {steps} steps at ({theta[0]:.4f}, {theta[1]:.4f})")

w = theta[0] / span
b = theta[1] - low * w
print(f"In square metres: w = {w:.4f}, b = {b:.4f}")

raw = np.column_stack([area, np.ones(10)])
w, b = np.linalg.solve(raw.T @ raw, raw.T @ rent)
print(f"Normal equation:  w = {w:.4f}, b = {b:.4f}")
