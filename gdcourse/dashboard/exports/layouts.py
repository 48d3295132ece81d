"""The rows and columns that people, Canvas and Moodle expect."""

from classroom.catalog import assignments_of
from classroom.gradebook import Row, grade_rows, students_of
from classroom.models import Assignment, Enrollment, Section
from gdcourse.lti.known import column_labels, platform_addresses

from ..lookup import by_name

Value = str | float | None
Table = list[list[Value]]


def plain_table(section: Section) -> Table:
    items = columns_of(section)
    rows = _graded(section, items, for_platform=False)
    table: Table = [["Name", "Email", "Student ID", "Group", *map(_heading, items), "Total", "Possible", "Percent"]]
    for row in rows:
        student, percent = row.enrollment, row.percent
        who = [student.user.name, student.user.email, student.student_id, student.group]
        table.append([*who, *_points(row, "excused"), row.earned, row.possible, percent and round(percent, 2)])
    return table


def canvas_table(section: Section) -> Table:
    """Canvas finds a student by the first of these that matches: ID, SIS User ID, SIS Login ID, name."""
    items, labels = columns_of(section), column_labels(section)
    # Canvas finds a column only by its exact title, and makes a new one for any other.
    titles = [labels.get(each.pk) or each.title for each in items]
    headings = [
        title if titles.count(title) == 1 else _heading(each) for each, title in zip(items, titles, strict=True)
    ]
    # Points in an item worth none are Canvas's way of giving extra credit. A column that takes our scores needs points.
    possible = [0 if each.optional and each.pk not in labels else each.points for each in items]
    table: Table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *headings],
        ["Points Possible", "", "", "", "", *possible],
    ]
    for row in _graded(section, items, for_platform=True):
        student = row.enrollment
        # Canvas takes any row whose name holds these words for the row of points.
        name = str(student).replace("Points Possible", "points possible")
        who = [name, student.canvas_id, student.student_id, student.login or student.user.email]
        table.append([*who, student.group or section.name, *_points(row, "EX")])
    return table


def moodle_table(section: Section) -> Table:
    """Moodle would give a row with no address to the student in the row above, so such students are left out."""
    items, known = columns_of(section), platform_addresses(section)
    rows = _graded(section, items, for_platform=True)
    table: Table = [["Email address", *map(_heading, items)]]
    return table + [
        [email, *_points(row, None)] for row in rows if (email := address_for_moodle(row.enrollment, known))
    ]


def address_for_moodle(student: Enrollment, on_platform: dict[int, str]) -> str | None:
    return on_platform.get(student.user_id) or student.user.email


def _graded(section: Section, items: list[Assignment], for_platform: bool) -> list[Row]:
    """A platform shows students what it imports, so it gets no marks of a test that is still open."""
    return grade_rows(by_name(students_of(section)), items, for_students=for_platform)


def columns_of(section: Section) -> list[Assignment]:
    """An activity that is worth nothing is left out, unless an override gives somebody points in it."""
    overridden = set(section.assignments.filter(adjustments__override_points__gt=0).values_list("pk", flat=True))
    return [each for each in assignments_of(section) if each.points or each.pk in overridden]


def _heading(item: Assignment) -> str:
    """This is unique, although titles can repeat, and so can a name between kinds."""
    return f"{item.title} [{item.name if item.kind == Assignment.Kind.EXERCISE else f'{item.kind} {item.name}'}]"


def _points(row: Row, excused: str | None) -> list[Value]:
    return [excused if cell.grade.state == "excused" else cell.grade.points for cell in row.cells]
