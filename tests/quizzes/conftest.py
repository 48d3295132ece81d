import pytest

from classroom.catalog import assignment_in
from tests.quizzes.taking import Taker


@pytest.fixture
def take(student, client_for):
    def take(name="gradient-descent", who=student, **rules):
        assignment = assignment_in(who.section, "quiz", name)
        for rule, value in rules.items():
            setattr(assignment, rule, value)
        assignment.save()
        return Taker(client_for(who), who, assignment)

    return take
