"""Finding the people and assignments that a staff page is about, never outside the reader's section."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from classroom.models import Assignment, Enrollment, Section
from classroom.search import plain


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
