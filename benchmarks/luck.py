"""Shows that verdicts do not depend on the seed: python -m benchmarks.luck [--seeds 1000] [EXERCISE...]

Right solutions that round differently go through the sandbox, and must always pass. The course's own simulation of
each mistake must always fail, and be named as itself.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from gdcourse.folders import BUNDLED_COURSE
from graders.exercise import Exercise, load_exercise
from graders.grading import Runner, grade
from graders.proof import try_mistake
from graders.sandbox import Sandbox

EXERCISES = BUNDLED_COURSE / "exercises"

# Three ways to work out Xᵀ(Xθ − y) and XᵀX.
STYLES = {
    "loops": """
def pull(X, y, theta):
    residuals = [sum(x * t for x, t in zip(row, theta)) - target for row, target in zip(X, y)]
    return across(X, residuals)
def across(X, values):
    return np.array([sum(x * value for x, value in zip(column[::-1], values[::-1])) for column in X.T])
""",
    "Gram matrix": """
def pull(X, y, theta):
    return (X.T @ X) @ theta - X.T @ y
def across(X, values):
    return (values.T @ X).T
""",
    "einsum": """
def pull(X, y, theta):
    return np.einsum("ij,ik,k->j", X, X, theta) - np.einsum("ij,i->j", X, y)
def across(X, values):
    return np.einsum("ij,i...->j...", X, values)
""",
}
BATCH = ("X.T @ (X @ theta - y)", "pull(X, y, theta)")
# The words of each model solution that a style replaces.
EDITS = {
    "adam": BATCH,
    "batch-gd": BATCH,
    "logistic-gd": ("X.T @ (sigmoid(X @ theta) - y)", "across(X, sigmoid(across(X.T, theta)) - y)"),
    "minibatch-gd": ("X[batch].T @ (X[batch] @ theta - y[batch])", "pull(X[batch], y[batch], theta)"),
    "momentum": BATCH,
    "mse-gradient": ("X.T @ residuals", "pull(X, y, theta)"),
    "parabola": (
        "(path[-1] - minimum)",
        "pull(np.full((1, 1), 3.0), np.array([3 * minimum]), np.array(path[-1:]))[0] / 9",
    ),
    "plateau-stop": ("X.T @ residuals", "pull(X, y, theta)"),
    "ridge": BATCH,
    "sample-gradients": ("residuals[:, None] * X", "np.array([pull(x[None], t[None], theta) for x, t in zip(X, y)])"),
    "scaled-gd": BATCH,
    "sgd-decay": ("(X[i] @ theta - y[i]) * X[i]", "pull(X[[i]], y[[i]], theta)"),
    "sgd-regressor": ("random_state=0", "random_state=None"),
    "stability": ("X.T @ X", "across(X, X)"),
}


@dataclass
class Tally:
    right: int = 0
    wrong: int = 0
    # Wrong ones whose partial credit is not what that mistake usually earns.
    odd_scores: int = 0
    faults: list[str] = field(default_factory=list)


def right_solutions(exercise: Exercise) -> dict[str, str]:
    old, new = EDITS[exercise.name]
    if old not in exercise.solution:
        raise ValueError(f"{exercise.name}: the solution no longer holds {old}")
    code = "import numpy as np\n" + exercise.solution.replace(old, new)
    if exercise.name == "sgd-regressor":
        return {"any random state": code}
    solutions = {style: code + helpers for style, helpers in STYLES.items()}
    if exercise.name == "scaled-gd":
        solutions["epsilon"] = exercise.solution.replace("span[span == 0] = 1", "span += 1e-8")
    return solutions


def try_luck(exercise: Exercise, seeds: Iterable[int], sandbox: Runner) -> Tally:
    tally, solutions = Tally(), right_solutions(exercise)
    simulated = list(exercise.grader.simulated_mistakes(exercise.reference))
    scores = [Counter[float]() for _ in simulated]
    for seed in seeds:
        for style, code in solutions.items():
            if (report := grade(exercise, code, seed, sandbox)).outcome != "passed":
                tally.faults.append(f"seed {seed}: the right solution ({style}) fails: {report.feedback}")
        cases = exercise.grader.draw(np.random.default_rng(seed))
        for mistake, seen in zip(simulated, scores, strict=True):
            score, fault = try_mistake(exercise.parts[0], mistake, cases)
            seen[score] += 1
            tally.faults += [f"seed {seed}: {fault}"] if fault else []
        tally.right += len(solutions)
        tally.wrong += len(simulated)
    tally.odd_scores = sum(seen.total() - max(seen.values()) for seen in scores)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercises", nargs="*", default=list(EDITS))
    parser.add_argument("--seeds", type=int, default=1000)
    options, sandbox, faults = parser.parse_args(), Sandbox(), 0
    for name in options.exercises:
        tally = try_luck(load_exercise(EXERCISES / name), range(options.seeds), sandbox)
        counts = f"{tally.right} right, {tally.wrong} wrong ({tally.odd_scores} with an unusual score)"
        print(f"{name}: {counts}, {len(tally.faults)} misjudged")
        print(*(f"  {fault}\n" for fault in tally.faults), sep="", end="", flush=True)
        faults += len(tally.faults)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
