"""Which rows the gradebook shows, and in what order."""

from dataclasses import dataclass

from django.core.paginator import Page, Paginator

from classroom.gradebook import Row, grade_rows
from classroom.models import Assignment, Enrollment

from .lookup import plain

PER_PAGE = 50
SHOWN_STATES = {
    "late": "With late work",
    "missing": "With missing work",
    "waiting": "With work waiting",
    "overridden": "With an override",
    "excused": "With an excusal",
}


@dataclass(frozen=True)
class Filters:
    q: str
    group: str
    # One of `SHOWN_STATES`, or "dropped".
    show: str
    # "name", "group", "total" or an assignment's id, with "-" in front for the reverse.
    sort: str
    page: str

    def match(self, student: Enrollment) -> bool:
        if student.dropped != (self.show == "dropped") or self.group not in ("", student.group):
            return False
        if not self.q:
            return True
        text = plain(f"{student} {student.user.email or ''} {student.student_id}")
        return all(word in text for word in plain(self.q).split())


def page_of(students: list[Enrollment], assignments: list[Assignment], filters: Filters) -> tuple[Page, list[Row]]:
    """`students` come in name order. The whole class is graded only if the order or the filter needs that."""
    students = [each for each in students if filters.match(each)]
    key, backwards = filters.sort.removeprefix("-"), filters.sort.startswith("-")
    column = next((index for index, each in enumerate(assignments) if str(each.pk) == key), None)
    if key == "group":
        students.sort(key=lambda each: plain(each.group), reverse=backwards)
    elif key == "name" and backwards:
        students.reverse()
    if key != "total" and column is None and filters.show not in SHOWN_STATES:
        page = Paginator(students, PER_PAGE).get_page(filters.page)
        return page, grade_rows(list(page), assignments)

    rows = grade_rows(students, assignments)
    if filters.show in SHOWN_STATES:
        rows = [row for row in rows if any(cell.grade.state == filters.show for cell in row.cells)]
    if key == "total":
        rows.sort(key=lambda row: _rank(row.percent), reverse=backwards)
    elif column is not None:
        rows.sort(key=lambda row: _rank(row.cells[column].grade.points), reverse=backwards)
    graded = Paginator(rows, PER_PAGE).get_page(filters.page)
    return graded, list(graded)


def _rank(value: float | None) -> float:
    return -1 if value is None else value
