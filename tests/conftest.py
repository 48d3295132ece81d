import itertools
import os
import shutil

import pytest
from hypothesis import settings

from gdcourse.folders import BUNDLED_COURSE

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Service tests mostly wait, so they go first, while other tests can use the cores."""
    items.sort(key=lambda item: item.path.parent.name != "services")


@pytest.fixture(scope="session")
def sandbox():
    from exercises.running import sandbox

    return sandbox()


@pytest.fixture
def section(db):
    from classroom.models import Section

    return Section.objects.create(slug="spring", name="Spring term", course="gradient-descent")


@pytest.fixture
def enroll(section):
    """`enroll()` adds a student to the section; `enroll(Role.ASSISTANT, name="…", section=other)` varies that."""
    from classroom.models import Enrollment, Role, User

    numbers = itertools.count(1)

    def enroll(role=Role.STUDENT, *, name=None, email=None, section=section, **fields):
        number = next(numbers)
        user = User.objects.create_user(
            email or f"person{number}@example.org", name=name or f"Person {number}", can_teach=role == Role.INSTRUCTOR
        )
        return Enrollment.objects.create(section=section, user=user, role=role, **fields)

    return enroll


@pytest.fixture
def student(enroll):
    return enroll(name="Sam Student")


@pytest.fixture
def instructor(enroll):
    from classroom.models import Role

    return enroll(Role.INSTRUCTOR, name="Ida Instructor")


@pytest.fixture
def batch_gd(section):
    from classroom.catalog import assignment_in

    return assignment_in(section, "exercise", "batch-gd")


@pytest.fixture
def client_for():
    from django.test import Client

    def client_for(enrollment):
        client = Client(headers={"Accept": "text/html"})
        client.force_login(enrollment.user)
        return client

    return client_for


@pytest.fixture
def course_copy(tmp_path, settings):
    """The site serves a copy of the bundled course, which a test may edit."""
    settings.COURSE_FOLDERS = [shutil.copytree(BUNDLED_COURSE, tmp_path / BUNDLED_COURSE.name)]
    return settings.COURSE_FOLDERS[0]
