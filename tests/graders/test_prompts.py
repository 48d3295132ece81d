import doctest
import re

import numpy as np
import pytest

from benchmarks.luck import EXERCISES
from graders.descent.model import lengths
from graders.grading import grade, try_example
from graders.proof import SESSION
from tests.graders.course import NAMES, exercise
from tests.graders.homework import prove


def prompt(name):
    return (EXERCISES / name / "prompt.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_the_worked_example_shows_what_the_solution_gives(name, sandbox):
    assert SESSION.search(prompt(name))
    assert prove(EXERCISES / name, sandbox, seeds=0) == []


@pytest.mark.parametrize("name", NAMES)
def test_run_uses_the_arguments_of_the_worked_example(name):
    found, calls = exercise(name), []
    names = {"np": np, found.function: lambda *arguments: calls.append(arguments) or found.reference(*arguments)}
    for example in doctest.DocTestParser().get_examples(SESSION.search(prompt(name))[1]):
        exec(example.source, names)
    np.testing.assert_equal(calls, [found.grader.worked_example().arguments])


@pytest.mark.parametrize("name", NAMES)
def test_the_starter_scores_nothing(name, sandbox):
    found = exercise(name)
    assert grade(found, found.starter, 1, sandbox).score == 0
    assert try_example(found, found.starter, sandbox).outcome == "error"


@pytest.mark.parametrize("name", NAMES)
def test_a_student_can_read_the_weights_in_the_prompt(name):
    for criterion, weight in exercise(name).grader.weights.items():
        assert re.search(rf"{criterion} (\(|\|.*\| ){weight:.0%}", prompt(name))


def batch_table(problem, path):
    return [
        [row, *point, *problem.gradients(point), lengths(problem.gradients(point))] for row, point in enumerate(path)
    ]


def plateau_table(problem, path):
    losses = problem.losses(path)
    return [
        [row, *point, losses[row], *([1 - losses[row] / losses[row - 1]] if row else [])]
        for row, point in enumerate(path)
    ]


def momentum_table(problem, path):
    velocities = [*-np.diff(path, axis=0) / problem.eta, []]
    return [[*row, *velocity] for row, velocity in zip(batch_table(problem, path), velocities, strict=True)]


def shuffled_table(problem, path):
    steps = zip(path, problem.dealt().batches, -np.diff(path, axis=0), strict=False)
    rates = np.broadcast_to(np.ravel(problem.rates(len(path) - 1)), len(path) - 1)
    return [
        [t, *point, *np.flatnonzero(batch), *move / rates[t], *[rates[t]] * bool(problem.schedule)]
        for t, (point, batch, move) in enumerate(steps)
    ]


def adam_table(problem, path):
    rows, state = batch_table(problem, path), []
    for row, gradient in zip(rows, problem.gradients(path[:-1]), strict=False):
        _, *state = problem.bind(problem.optimizer)(gradient, *state)
        v, s, next_t = state
        row += [
            *v / (1 - problem.settings["beta1"] ** (next_t - 1)),
            *s / (1 - problem.settings["beta2"] ** (next_t - 1)),
        ]
    return rows


TABLES = {
    "ridge": batch_table,
    "adam": adam_table,
    "batch-gd": batch_table,
    "logistic-gd": batch_table,
    "plateau-stop": plateau_table,
    "momentum": momentum_table,
    "minibatch-gd": shuffled_table,
    "sgd-decay": shuffled_table,
}


@pytest.mark.parametrize("name", TABLES)
def test_a_student_who_follows_the_table_by_hand_gets_its_numbers(name):
    case = exercise(name).grader.worked_example()
    lines = re.findall(r"^\| \d \|.*", prompt(name).replace("−", "-"), re.MULTILINE)
    printed = [[float(number) for number in re.findall(r"-?\d+\.?\d*", line)] for line in lines]
    assert printed == [pytest.approx(row, abs=5e-4) for row in TABLES[name](case.descent, case.plan.path)]
