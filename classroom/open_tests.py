"""Sections share their course's activities, so one section's test must not be given away outside it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from .batches import in_batches
from .models import Assignment, Enrollment, Role, Section
from .terms import holds_marks

# By an activity's kind and name, and then by a user's id: the open test that they have.
TestsByUser = dict[tuple[str, str], dict[int, Assignment]]


def open_test(course: str, kind: str, name: str, **where: Any) -> Assignment | None:
    """An assignment of this activity that is a test, and has not closed for everyone. `where` narrows the search."""
    return next(_open_tests(section__course=course, kind=kind, name=name, **where), None)


def open_tests_elsewhere(section: Section, user_ids: list[int]) -> TestsByUser:
    """The open tests of the course's other sections in which these people are students."""
    students = _students_of_other_sections(section.pk, user_ids)
    found: TestsByUser = defaultdict(dict)
    for test in _open_tests(section__in=students, section__course=section.course, published=True) if students else ():
        found[test.kind, test.name] |= dict.fromkeys(students[test.section_id], test)
    return found


def open_test_elsewhere(enrollment: Enrollment, assignment: Assignment) -> Assignment | None:
    """The same activity as an open test in another section where this person is a student."""
    if not (sections := _students_of_other_sections(enrollment.section_id, [enrollment.user_id])):
        return None
    return open_test(enrollment.section.course, assignment.kind, assignment.name, section__in=sections, published=True)


def _students_of_other_sections(own_section_id: int, user_ids: list[int]) -> dict[int, list[int]]:
    students = defaultdict(list)
    # Every page of a student's asks, so the first query is a plain one, and nearly always the only one.
    for batch in in_batches(user_ids):
        enrollments = Enrollment.objects.filter(user__in=batch).values_list("section", "user", "role", "dropped")
        for section_id, user_id, role, dropped in enrollments:
            if section_id != own_section_id and role == Role.STUDENT and not dropped:
                students[section_id].append(user_id)
    return students


def _open_tests(**where: Any) -> Iterator[Assignment]:
    tests = Assignment.objects.filter(is_test=True, section__is_demo=False, **where).select_related("section")
    return (each for each in tests if holds_marks(each, timezone.now()))
