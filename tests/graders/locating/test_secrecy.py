"""The student's code shares a process with its trials, so what enters that process decides what can leak."""

import pytest

from graders import locating
from graders.locating.inspection import inspects_itself
from graders.locating.program import Program
from tests.graders.homework import write_exercise

SOLUTION = """\
def f(a, b):
    first = a * 1117 + b
    second = first * 2221 - a
    third = second + b * 3331
    fourth = third - a * 4441
    return fourth + b * 5557
"""
SECRETS = ["1117", "2221", "3331", "4441", "5557"]
CASES = """
    cases = lambda rng: [Case("drawn", tuple(rng.uniform(1, 2, 2).tolist())) for _ in range(3)]
    grader = Values(cases, example=(1.0, 2.0))
"""
ONE_WRONG = SOLUTION.replace("second + b * 3331", "second").replace("first", "one")


class Watcher:
    def __init__(self, sandbox):
        self.sandbox, self.jobs = sandbox, []

    def run(self, job):
        self.jobs.append(job)
        return self.sandbox.run(job)

    def shared_with(self, word):
        """The source that each process was sent, of those that ran the student's code."""
        sent = [repr([job.code, job.trials and job.trials.versions]) for job in self.jobs]
        return [text for text in sent if word in text]


@pytest.fixture
def secret(tmp_path):
    return write_exercise(tmp_path, SOLUTION, CASES)


def test_a_process_holds_a_little_of_the_solution_and_no_expected_value(locate, secret, sandbox, monkeypatch):
    monkeypatch.setattr(locating, "CPU_SECONDS", 2)
    watcher = Watcher(sandbox)
    locate(secret, code="def f(a, b):\n    mine = a + b\n    return mine * a\n", runner=watcher)
    held = [sum(each in text for each in SECRETS) for text in watcher.shared_with("mine")]
    assert 1 <= max(held) <= 2
    expected = [repr(secret.reference(*case.arguments))[:12] for case in secret.parts[0].draw(1)]
    assert not any(value in text for text in map(repr, watcher.jobs) for value in expected)


def test_the_student_is_told_nothing_of_a_borrowed_formula(locate, secret):
    found = locate(secret, code=ONE_WRONG)
    assert "3331" in found.fix and found.lines == [4]
    assert "3331" not in found.what + found.observed


def test_code_that_looks_at_itself_never_meets_the_solution(locate, secret, sandbox, monkeypatch):
    monkeypatch.setattr(locating, "CPU_SECONDS", 1)
    watcher = Watcher(sandbox)
    spy = "    print(f.__code__.co_consts)\n    return"
    locate(secret, "    return", spy, code=ONE_WRONG, runner=watcher)
    assert watcher.shared_with("co_consts") and not any("3331" in text for text in watcher.shared_with("co_consts"))


@pytest.mark.parametrize(("typed", "mended"), [("evl('1')", "eval("), ("dis.dis(f)", "import dis")])
def test_no_edit_completes_a_way_into_a_process_that_holds_the_solution(locate, secret, sandbox, typed, mended):
    watcher = Watcher(sandbox)
    locate(secret, "    return", f"    {typed}\n    return", code=ONE_WRONG, runner=watcher)
    assert any("3331" in text for text in watcher.shared_with("one = "))
    assert not watcher.shared_with(mended)


def test_code_that_looks_at_itself_gives_its_shown_value_without_the_fix_beside_it(locate, secret, sandbox):
    watcher, code = Watcher(sandbox), "import sys\n" + SOLUTION
    assert locate(secret, "first * 2221", "first / 2221", code=code, runner=watcher).observed
    on_example = [job for job in watcher.jobs if job.calls == [(1.0, 2.0)]]
    assert on_example and all(len(job.trials.versions) == 1 for job in on_example)


def test_nothing_that_a_trial_prints_raises_or_returns_is_shown(locate, secret):
    telling = "    print('PRINTED', third)\n    if third < 0:\n        raise ValueError('RAI' + 'SED')\n    fourth ="
    found = locate(secret, "    fourth =", telling, code=ONE_WRONG)
    assert found.fix and not {"PRINTED", "RAISED"} & set(f"{found.what} {found.observed}".split())


@pytest.mark.parametrize(
    "code",
    [
        "import gc",
        "import sys",
        "from inspect import stack",
        "f.__code__",
        "exec('1')",
        "getattr(f, 'x')",
        "(x for x in []).gi_frame",
        "error.__traceback__.tb_frame",
        "import random\nrandom._os",
        "from numpy import ctypeslib",
        "np.lib.stride_tricks.as_strided",
        "'{0.__globals__}'.format(f)",
        "self = f\nself.__globals__",
        "self.f_back",
        "__import__('os')",
        "match f:\n    case object(__code__=c): pass",
    ],
)
def test_ways_into_the_process_are_recognised(code):
    assert inspects_itself(Program(code))


def test_ordinary_homework_is_not_taken_for_that():
    code = """
import helpers
import numpy as np
class Model(Base):
    def __init__(self):
        super().__init__()
        self._weights = self.w_ = np.zeros(3)
    def _step(self):
        for _ in range(3):
            self._step()
if __name__ == "__main__":
    print("{0:.2f}".format(1.0))
"""
    assert not inspects_itself(Program(code), ["helpers.py"])
