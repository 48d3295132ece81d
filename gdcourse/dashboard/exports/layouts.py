"""The rows and columns that people, Canvas and Moodle expect."""

from classroom.catalog import assignments_of
from classroom.gradebook import Row, grade_rows, students_of
from classroom.models import Assignment, Enrollment, Section

from ..lookup import by_name

Value = str | float | None
Table = list[list[Value]]


def plain_table(section: Section) -> Table:
    items, rows = _graded(section)
    table: Table = [["Name", "Email", "Student ID", "Group", *map(_heading, items), "Total", "Possible", "Percent"]]
    for row in rows:
        student, percent = row.enrollment, row.percent
        who = [student.user.name, student.user.email, student.student_id, student.group]
        table.append([*who, *_points(row, "excused"), row.earned, row.possible, percent and round(percent, 2)])
    return table


def canvas_table(section: Section) -> Table:
    """Canvas finds a student by the first of these that matches: ID, SIS User ID, SIS Login ID, name."""
    items, rows = _graded(section)
    table: Table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *map(_heading, items)],
        # Points in an item worth none are Canvas's way of giving extra credit.
        ["Points Possible", "", "", "", "", *(0 if each.optional else each.points for each in items)],
    ]
    for row in rows:
        student = row.enrollment
        # Canvas takes any row whose name holds these words for the row of points.
        name = str(student).replace("Points Possible", "points possible")
        who = [name, student.canvas_id, student.student_id, student.login or student.user.email]
        table.append([*who, student.group or section.name, *_points(row, "EX")])
    return table


def moodle_table(section: Section) -> Table:
    """Moodle would give a row with no address to the student in the row above, so such students are left out."""
    items, rows = _graded(section)
    table: Table = [["Email address", *map(_heading, items)]]
    return table + [[email, *_points(row, None)] for row in rows if (email := row.enrollment.user.email)]


def without_address(section: Section) -> list[Enrollment]:
    return by_name(students_of(section).filter(user__email=None))


def _graded(section: Section) -> tuple[list[Assignment], list[Row]]:
    """An activity that is worth nothing is left out, unless an override gives somebody points in it."""
    assignments = assignments_of(section)
    overridden = set(section.assignments.filter(adjustments__override_points__gt=0).values_list("pk", flat=True))
    items = [each for each in assignments if each.points or each.pk in overridden]
    return items, grade_rows(by_name(students_of(section)), items)


def _heading(item: Assignment) -> str:
    """Unique, as Canvas needs: titles can repeat, and so can a name between kinds."""
    return f"{item.title} [{item.name if item.kind == Assignment.Kind.EXERCISE else f'{item.kind} {item.name}'}]"


def _points(row: Row, excused: str | None) -> list[Value]:
    return [excused if cell.grade.state == "excused" else cell.grade.points for cell in row.cells]
