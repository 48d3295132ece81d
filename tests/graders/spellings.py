"""Submissions put together from the lines that students write, with one or two of them wrong.

A slip replaces some of a template's slots. Two slips can be combined when they belong to different parts.
"""

from dataclasses import dataclass
from itertools import combinations
from textwrap import indent


@dataclass(frozen=True)
class Slip:
    part: str
    mistake: str
    slots: dict


def part(name, *slips):
    return [Slip(name, mistake, slots) for mistake, slots in slips]


LOOP = """
def gradient(X, y, theta):
    m, n = X.shape
    r = {residual}
    g = {gradient}
    {adjust}
    return g

def loss(X, y, theta):
    return np.mean((X @ theta - y) ** 2)

def {signature}:
    {prepare}
    theta = {start}
    path = {path}
    steps, total, velocity, first = 0, 0, 0, theta.copy()
    while {cap}:
        previous, before = theta.copy(), loss(X, y, theta)
        g = {take}
        {early}
        {update}
        steps += 1
        {record}
        {late}
        {leave}
    {finish}
    return {results}
"""
RIGHT = {
    "residual": "X @ theta - y",
    "gradient": "{two} / m * X.T @ r",
    "two": "2",
    "adjust": "",
    "prepare": "",
    "start": "theta0.copy()",
    "path": "[theta]",
    "cap": "steps < max_steps",
    "take": "gradient(X, y, theta)",
    "early": "if np.linalg.norm(g) < tol: break",
    "rate": "eta",
    "direction": "g",
    "update": "theta = theta - {rate} * ({direction})",
    "record": "path.append(theta)",
    "late": "",
    "leave": "",
    "finish": "",
    "parameters": "theta",
    "count": "steps",
    "results": "{parameters}, np.array(path), {count}",
}
GRADIENT = part(
    "gradient",
    ("half-gradient", {"gradient": "{two} / 2 / m * X.T @ r"}),
    ("sign-flip", {"gradient": "-{two} / m * X.T @ r"}),
    ("m-is-features", {"gradient": "{two} / n * X.T @ r"}),
    ("missing-x", {"gradient": "np.full(n, r.mean())"}),
    ("bias-misscaled", {"adjust": "g[-1] = 0"}),
    ("bias-misscaled", {"adjust": "g[-1] *= 0.5"}),
    ("squared-residual", {"gradient": "{two} / m * X.T @ r**2"}),
    ("abs-residual", {"gradient": "{two} / m * X.T @ abs(r)"}),
)
OVER_EXAMPLES = part(
    "gradient",
    ("skips-a-sample", {"gradient": "{two} / m * X[1:].T @ r[1:]"}),
    ("last-sample-only", {"gradient": "{two} / m * X[-1] * r[-1]"}),
)
SUMS = part(
    "gradient",
    ("sum-not-mean", {"gradient": "X.T @ r"}),
    ("skips-a-sample", {"gradient": "{two} / (m - 1) * X[:-1].T @ r[:-1]"}),
    ("last-sample-only", {"gradient": "{two} * X[-1] * r[-1]"}),
)
SWEEP = "theta = theta.copy()\nfor j in range(len(theta)): theta[j] -= {rate} * ({take})[j]"
UPDATE = part(
    "update",
    ("sequential-update", {"update": SWEEP}),
    ("stale-gradient", {"take": "gradient(X, y, first)"}),
    ("accumulator-not-reset", {"take": "total = total + gradient(X, y, theta)"}),
    ("ignores-rate", {"rate": "0.01"}),
    ("low-precision", {"update": "theta = np.round(theta - {rate} * ({direction}), 6)"}),
    ("low-precision", {"update": "theta = (theta - {rate} * ({direction})).astype(np.float32)"}),
)
START = part("update", ("ignores-start", {"start": "np.zeros(len(theta0))"}))
RECORD = part(
    "record",
    ("history-aliasing", {"update": "theta -= {rate} * ({direction})"}),
    ("missing-start-row", {"path": "[]"}),
    ("missing-last-row", {"finish": "path.pop()"}),
    ("steps-off-by-one", {"count": "len(path)"}),
    ("swapped-return", {"results": "np.array(path), {parameters}, {count}"}),
)
LIMITS = part(
    "stopping",
    ("ignores-tolerance", {"early": "", "late": ""}),
    ("no-iteration-cap", {"cap": "steps < 1000"}),
    ("returns-in-loop", {"leave": "break"}),
    ("stop-on-step", {"early": "", "late": "if np.linalg.norm(theta - previous) < tol: break"}),
)
STOPPING = part(
    "stopping",
    ("checks-after-update", {"early": "", "late": "if np.linalg.norm(g) < tol: break"}),
    ("stop-on-loss", {"early": "", "late": "if abs(before - loss(X, y, theta)) < tol: break"}),
    ("stop-wrong-norm", {"early": "if abs(g).max() < tol: break"}),
    ("stop-wrong-norm", {"early": "if g @ g < tol: break"}),
    ("stop-wrong-norm", {"early": "if abs(g).sum() < tol: break"}),
)
SCALING = part(
    "scaling",
    ("no-scaling", {"range": "0 * A[0], 1 + 0 * A[0]"}),
    ("wrong-scaler", {"range": "A.mean(0), A.std(0)"}),
    ("scale-axis", {"range": "A.min() + 0 * A[0], np.ptp(A) + 0 * A[0]"}),
    ("scaled-target", {"target": "(y - y.min()) / np.ptp(y)"}),
    ("not-unscaled", {"parameters": "theta[:-1], theta[-1]"}),
    ("unscale-formula", {"parameters": "theta[:-1] / span, theta[-1]"}),
    ("constant-column", {"guard": ""}),
)

EPOCHS = """
def gradient(X, y, theta, M, B):
    m, n = X.shape
    r = X @ theta - y
    g = {gradient}
    {adjust}
    return g * {average}

def {signature}:
    {prepare}
    rng = np.random.default_rng(seed)
    theta = {start}
    path = {path}
    steps, total, first, M = 0, 0, theta.copy(), len(y)
    for _ in range(epochs):
        order = {order}
        targets = {targets}
        for i in {firsts}:
            rows = {rows}
            Xb, yb = X[rows], targets[rows]
            g = {take}
            {update}
            steps += 1
            {record}
    {finish}
    return {results}
"""
SHUFFLED = {
    "average": "1",
    "order": "rng.permutation(M)",
    "targets": "y",
    "firsts": "range(0, M, B)",
    "rows": "order[i : i + B]",
    "take": "gradient(Xb, yb, theta, M, B)",
}
BATCH_UPDATE = [
    *[slip for slip in UPDATE if "take" not in slip.slots],
    *part(
        "update",
        ("stale-gradient", {"take": "gradient(Xb, yb, first, M, B)"}),
        ("accumulator-not-reset", {"take": "total = total + gradient(Xb, yb, theta, M, B)"}),
    ),
]
ORDER = part(
    "batches",
    ("no-shuffle", {"order": "np.arange(M)"}),
    ("no-reshuffle", {"order": "np.random.default_rng(seed).permutation(M)"}),
    ("with-replacement", {"rows": "rng.integers(M, size=B)"}),
    ("same-batch", {"rows": "order[:B]"}),
    ("xy-misaligned", {"targets": "rng.permutation(y)"}),
    ("batch-divides-by-m", {"average": "m / M"}),
    ("epoch-is-step", {"firsts": "[0]"}),
    ("full-batch", {"rows": "order"}),
)
BATCHES = part(
    "batches",
    ("batch-sum", {"average": "m"}),
    ("ragged-batch", {"average": "m / B"}),
    ("drops-last-batch", {"firsts": "range(0, M - B + 1, B)"}),
)

ARGUMENTS = "(X, y, theta0, eta, max_steps, tol)"
EVERYWHERE = GRADIENT + OVER_EXAMPLES + SUMS + UPDATE + RECORD + LIMITS
# For each exercise: its template, what differs from batch descent, and its slips.
EXERCISES = {
    "batch-gd": (LOOP, {"signature": "gradient_descent" + ARGUMENTS}, EVERYWHERE + START + STOPPING),
    "plateau-stop": (
        LOOP,
        {
            "signature": "descend_until_flat" + ARGUMENTS,
            "early": "",
            "late": "if before - loss(X, y, theta) < tol * before: break",
        },
        EVERYWHERE + START,
    ),
    "momentum": (
        LOOP,
        {
            "signature": "momentum_gd(X, y, theta0, eta, beta, max_steps, tol)",
            "direction": "velocity := beta * velocity + g",
        },
        [slip for slip in EVERYWHERE + START + STOPPING if slip.mistake != "sequential-update"],
    ),
    "logistic-gd": (
        LOOP.replace("np.mean((X @ theta - y) ** 2)", "np.mean(np.logaddexp(0, X @ theta) - y * (X @ theta))"),
        {"signature": "logistic_gd" + ARGUMENTS, "residual": "1 / (1 + np.exp(-X @ theta)) - y", "two": "1"},
        EVERYWHERE + START + STOPPING,
    ),
    "scaled-gd": (
        LOOP,
        {
            "signature": "fit_scaled(A, y, eta, max_steps, tol)",
            "prepare": "low, span = {range}\n{guard}\nX, y = np.c_[(A - low) / span, np.ones(len(y))], {target}",
            "range": "A.min(0), np.ptp(A, axis=0)",
            "guard": "span[span == 0] = 1",
            "target": "y",
            "start": "np.zeros(X.shape[1])",
            "parameters": "theta[:-1] / span, theta[-1] - theta[:-1] / span @ low",
        },
        EVERYWHERE + STOPPING + SCALING,
    ),
    "minibatch-gd": (
        EPOCHS,
        SHUFFLED | {"signature": "minibatch_gd(X, y, theta0, eta, B, epochs, seed)"},
        GRADIENT + OVER_EXAMPLES + BATCH_UPDATE + START + RECORD + ORDER + BATCHES,
    ),
    "sgd-decay": (
        EPOCHS,
        SHUFFLED | {"signature": "sgd(X, y, theta0, eta, decay, epochs, seed)", "prepare": "B = 1"},
        GRADIENT + BATCH_UPDATE + START + RECORD + ORDER,
    ),
}


def write(exercise, slips=()):
    template, own, _ = EXERCISES[exercise]
    slots = RIGHT | own
    for slip in slips:
        slots |= slip.slots
    if exercise == "sgd-decay":
        slots["rate"] += " / (1 + decay * steps)"
    lines = template.splitlines()
    while any("{" in line for line in lines):
        filled = [indent(line.strip().format(**slots), line[: -len(line.lstrip())]) for line in lines if line.strip()]
        lines = "\n".join(filled).splitlines()
    return "\n".join(["import numpy as np", *lines, ""])


def singles(exercise):
    return [(slip,) for slip in EXERCISES[exercise][2]]


def pairs(exercise):
    every = combinations(EXERCISES[exercise][2], 2)
    return [
        (one, other) for one, other in every if one.part != other.part and not one.slots.keys() & other.slots.keys()
    ]
