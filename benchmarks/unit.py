"""C, the unit of every speed target: the least that a grader which starts a process for each submission can cost."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from graders.sandbox import CORES

SIX_CASES = """
import numpy as np

rng = np.random.default_rng(0)
for case in range(6):
    X, y, theta = rng.normal(size=(20, 3)), rng.normal(size=20), np.zeros(3)
    path = [theta]
    for step in range(200):
        gradient = 2 / len(y) * X.T @ (X @ theta - y)
        if np.linalg.norm(gradient) < 0:
            break
        theta = theta - 0.1 * gradient
        path.append(theta)
    np.array(path)
"""


def new_interpreter(program: str, given: bytes = b"") -> None:
    """With one BLAS thread, so that the comparison is not flattered."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", program], input=given, env=environment, check=True)


def measure_c(repeats: int = 9) -> float:
    """The median seconds for a new interpreter to import NumPy and run six small 200-step cases."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        new_interpreter(SIX_CASES)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def c_on_every_core(rounds: int = 15) -> float:
    """The seconds for each when many are run side by side. Busy cores slow each other, so it is over C / cores."""
    start, count = time.perf_counter(), rounds * CORES
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(new_interpreter, [SIX_CASES] * count))
    return (time.perf_counter() - start) / count


if __name__ == "__main__":
    print(f"C = {measure_c() * 1000:.1f} ms")
