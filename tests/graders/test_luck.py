import random

import pytest

from benchmarks.luck import try_luck
from graders.grading import grade
from tests.graders import spellings
from tests.graders.course import NAMES, exercise


@pytest.mark.parametrize("name", NAMES)
def test_right_solutions_pass_however_they_round_and_each_mistake_is_named_as_itself(name, sandbox):
    tally = try_luck(exercise(name), [2027], sandbox)
    assert tally.right and tally.wrong and not tally.faults


@pytest.mark.parametrize("name", spellings.EXERCISES)
def test_a_student_with_two_mistakes_hears_of_no_third(name, sandbox):
    named = 0
    for seed, slips in enumerate(random.Random(0).sample(spellings.pairs(name), 20)):
        report, made = (
            grade(exercise(name), spellings.write(name, slips), seed, sandbox),
            {slip.mistake for slip in slips},
        )
        assert report.outcome == "failed"
        assert set(report.mistakes) <= made
        named += len(report.mistakes)
    # Some pairs cannot be seen, such as a stale gradient in a loop that returns after one update.
    assert named >= 33
