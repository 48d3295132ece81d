"""Every decimal and every large number in the lessons is recomputed, to the digits that the text prints."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from sklearn.linear_model import SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from gdcourse.folders import BUNDLED_COURSE
from graders.descent.data import APARTMENTS, AREAS, RENTS, with_ones
from graders.descent.problem import Problem

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?")
RAW = Problem(with_ones(AREAS[:, None]), RENTS, np.zeros(2), eta=3e-4)
FIVE = Problem(with_ones(np.arange(-2.0, 3)[:, None]), np.array([-3.2, -0.8, 1.3, 3.1, 4.7]), np.zeros(2))
BEST = RAW.losses(RAW.least_squares)


def losses(problem, eta, steps=100):
    return problem.losses(replace(problem, eta=eta).walk(steps))


def arrival(problem, eta, steps=100):
    return np.flatnonzero(losses(problem, eta, steps) <= 1.01 * BEST)[0]


def nudging():
    start, *nudged = RAW.losses(np.array([[0, 0], [0.01, 0], [0, 0.01]]))
    change = np.array(nudged) - start
    assert change[0] / change[1] > 50
    return [0.01, start, nudged, change, change / 0.01, 50, AREAS.mean()]


def one_dimension():
    return [[eta, (1 - 2 * eta) ** np.arange(1, 6)] for eta in (0.1, 0.5, 0.9, 1.1)]


def scaling():
    found = [25, 85, 60, 100, 3e-4, 0.3, RAW.walk(100)[-1, 1], APARTMENTS.gradients(np.zeros(2)), APARTMENTS.walk(1)[1]]
    for problem in (RAW, APARTMENTS):
        flat, steep = np.linalg.eigvalsh(problem.hessian)
        kappa = steep / flat
        found += [problem.hessian, problem.least_squares, flat, steep, 2 / steep, kappa, round(kappa, -2), kappa**0.5]
    return found


def experiments():
    return [
        [BEST, 100, 10_000, 0.05, 0.3, 0.7, 0.8, 0.85, 3e-4, 3.3e-4],
        [losses(APARTMENTS, 0.3)[:3], arrival(APARTMENTS, 0.3), arrival(APARTMENTS, 0.7)],
        [losses(APARTMENTS, eta)[100] for eta in (0.05, 0.8, 0.85)],
        losses(APARTMENTS, 0.85)[1:5],
        [losses(RAW, 3e-4, 10_000)[[100, 10_000]], arrival(RAW, 3e-4, 36_000), losses(RAW, 3.3e-4)[100]],
    ]


def stopping():
    path = APARTMENTS.walk(300)
    steps = np.flatnonzero(np.linalg.norm(APARTMENTS.gradients(path), axis=1) < 1e-6)[0]
    return [steps, path[steps]]


def batches():
    found = [0.1, 0.05, BEST]
    for size in (10, 2, 1):
        rng, theta = np.random.default_rng(0), np.zeros(2)
        order = np.concatenate([rng.permutation(10) for _ in range(100)]).reshape(-1, size)
        for rows in order:
            theta = theta - 0.1 * Problem(APARTMENTS.X[rows], RENTS[rows], theta).gradients(theta)
        found += [len(order), APARTMENTS.losses(theta)]
    tuned = SGDRegressor(penalty=None, learning_rate="constant", eta0=0.05, tol=None, random_state=0)
    raw, scaled = SGDRegressor(random_state=0), make_pipeline(MinMaxScaler(), tuned)
    errors = [
        np.mean((model.fit(AREAS[:, None], RENTS).predict(AREAS[:, None]) - RENTS) ** 2) for model in (raw, scaled)
    ]
    assert raw.n_iter_ == 6
    assert errors[1] == pytest.approx(BEST, abs=5e-5)
    return [found, errors]


def example_gradients(theta):
    return 2 * (FIVE.X @ theta - FIVE.y)[:, None] * FIVE.X


RECOMPUTED = {
    "goals": lambda: [2 * 10],
    "intuition": lambda: [AREAS, RENTS, RAW.least_squares, BEST],
    "nudging": nudging,
    "the-gradient": lambda: [AREAS, AREAS @ RENTS, RENTS.sum(), RAW.gradients(np.zeros(2)), nudging()[4]],
    "why-it-descends": lambda: [1847],
    "one-dimension": one_dimension,
    "scaling": scaling,
    "experiments": experiments,
    "stopping": stopping,
    "batches": batches,
    "pitfalls": lambda: [3e-4, 50, 100, losses(RAW, 3e-4)[[50, 100]], SGDRegressor().tol, 0.1, 0.1 / 2],
    "example-gradients": lambda: [FIVE.y, FIVE.least_squares, example_gradients([0, 0]), FIVE.gradients(np.zeros(2))],
    "mini-batches": lambda: [example_gradients([0, 0])[[0, 4]].mean(axis=0)],
    "decaying-rates": lambda: [
        [FIVE.least_squares, example_gradients(FIVE.least_squares)[0], 1951],
        [[step, 0.1 / (1 + 0.01 * step)] for step in (0, 100, 900)],
    ],
    "sgd-regressor": lambda: [SGDRegressor().eta0 * np.array([1, 0.5]), SGDRegressor().max_iter, SGDRegressor().tol],
    "momentum": lambda: [0.9],
}


def printed_numbers(text):
    text = re.sub(r"```.*?```", "", text, flags=re.DOTALL).replace("−", "-")
    text = re.sub(r"(?: \\times )10\^\{(-?\d+)\}", r"e\1", text)
    text = re.sub(r"10\^\{(-?\d+)\}", r"1e\1", text)
    numbers = [Decimal(found.replace(",", "")) for found in NUMBER.findall(text)]
    return [number for number in numbers if abs(number) > 10 or number.as_tuple().exponent]


def flattened(values):
    return [number for each in values for number in flattened(each)] if np.iterable(values) else [float(values)]


def sections():
    for file in sorted(BUNDLED_COURSE.glob("lessons/*.md")):
        _, *parts = re.split(r"^## .*\{#(.+)\}$", file.read_text(), flags=re.MULTILINE)
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            if name != "reading" and (numbers := printed_numbers(text)):
                yield pytest.param(name, numbers, id=name)


@pytest.mark.parametrize(("name", "numbers"), list(sections()))
def test_a_reader_can_recompute_every_number(name, numbers):
    known = np.array(flattened(RECOMPUTED[name]()))
    last_digit = [10.0 ** number.as_tuple().exponent for number in numbers]
    wrong = [str(n) for n, unit in zip(numbers, last_digit, strict=True) if abs(known - float(n)).min() > 0.501 * unit]
    assert not wrong
