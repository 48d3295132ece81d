"""Finding the people and assignments that a staff page is about, never outside the reader's section."""

from typing import NamedTuple

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from classroom.models import Assignment, Enrollment, Section
from classroom.models.people import shown_name
from classroom.search import plain


class Person(NamedTuple):
    """As much of an `Enrollment` as a list shows. A class of these loads in a fifth of the time."""

    pk: int
    name: str
    email: str | None
    student_id: str
    group: str
    dropped: bool

    def __str__(self) -> str:
        return self.name


def members_of(section: Section) -> QuerySet[Enrollment]:
    """Dropped people too, since their work is kept, but nobody who has only been invited."""
    return section.enrollments.filter(on_hold=False).select_related("user")


def member(section: Section, pk: int) -> Enrollment:
    return get_object_or_404(members_of(section), pk=pk)


def assigned(section: Section, pk: int) -> Assignment:
    return get_object_or_404(section.assignments, pk=pk)


def by_name(enrollments: QuerySet[Enrollment]) -> list[Enrollment]:
    """Returns the people in name order, without the columns of their accounts that no list shows."""
    own_columns = [field.name for field in Enrollment._meta.get_fields() if field.concrete]
    listed = enrollments.only(*own_columns, "user__name", "user__email")
    return sorted(listed, key=lambda each: (plain(str(each)), each.pk))


def people_by_name(enrollments: QuerySet[Enrollment]) -> list[Person]:
    rows = enrollments.values_list("pk", "user", "user__name", "user__email", "student_id", "group", "dropped")
    people = [
        Person(pk, shown_name(user, name, email), email, student_id, group, dropped)
        for pk, user, name, email, student_id, group, dropped in rows
    ]
    return sorted(people, key=lambda each: (plain(each.name), each.pk))
