import shutil

import pytest

from classroom.catalog import assignment_in
from gdcourse.folders import BUNDLED_COURSE
from tests.quizzes.taking import Taker


@pytest.fixture
def course_copy(tmp_path, settings):
    """The site serves a copy of the bundled course, which a test may edit."""
    settings.COURSE_FOLDERS = [shutil.copytree(BUNDLED_COURSE, tmp_path / BUNDLED_COURSE.name)]
    return settings.COURSE_FOLDERS[0]


@pytest.fixture
def take(student, client_for):
    def take(name="gradient-descent", who=student, **rules):
        assignment = assignment_in(who.section, "quiz", name)
        for rule, value in rules.items():
            setattr(assignment, rule, value)
        assignment.save()
        return Taker(client_for(who), who, assignment)

    return take
