import matplotlib.pyplot as plt
import numpy as np

area = np.array([25, 30, 36, 42, 48, 55, 60, 68, 75, 85])
rent = np.array([6.7, 6.5, 8.8, 8.8, 9.4, 12.2, 12.0, 14.1, 13.9, 16.8])
trials = {
    "Raw": (area, [3e-4, 3.3e-4]),
    "Scaled": ((area - 25) / 60, [0.05, 0.3, 0.7, 0.8, 0.85]),
}
dashes = ["-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1))]

figure, charts = plt.subplots(1, 2, figsize=(8, 3.6), sharey=True)
for chart, (name, (x, rates)) in zip(charts, trials.items()):
    X = np.column_stack([x, np.ones(10)])
    for eta, dash in zip(rates, dashes):
        theta, losses = np.zeros(2), []
        for step in range(101):  # the start, then 100 steps
            residual = X @ theta - rent
            losses.append(np.mean(residual**2))
            theta = theta - eta * 2 / 10 * X.T @ residual
        chart.semilogy(losses, linestyle=dash, label=f"η = {eta}")
        last = losses[-1]
        style = ".4f" if last < 1000 else ".3e"
        print(f"{name:6} η = {eta:<7} MSE after 100 steps: {last:{style}}")
    chart.set(title=f"{name} areas", xlabel="Step", ylim=(0.1, 1e4))
    chart.legend(loc="upper right")
charts[0].set_ylabel("MSE")
figure.subplots_adjust(left=0.09, right=0.98, bottom=0.14, wspace=0.08)
plt.show()
