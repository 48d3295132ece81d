"""Which rows the gradebook shows, and in what order."""

from collections.abc import Callable
from dataclasses import dataclass

from classroom.gradebook import Cell, percent_of
from classroom.histories import class_cells
from classroom.models import Assignment
from classroom.search import matches, plain

from .lookup import Person


def _not_started(cell: Cell) -> bool:
    return cell.grade.state in ("not-started", "missing") and not cell.grade.terms.started_at


def _short_of_full(cell: Cell) -> bool:
    """Marks that are still to be given by hand are not held against it."""
    within_reach = cell.assignment.automatic_points if cell.grade.awaits_marks else cell.assignment.points
    return cell.grade.work_id is not None and (cell.grade.points or 0) < within_reach


def _in_state(state: str) -> Callable[[Cell], bool]:
    return lambda cell: cell.grade.state == state


# What the gradebook can be filtered by: each one's label, and the cells that it finds.
STATES: dict[str, tuple[str, Callable[[Cell], bool]]] = {
    "not-started": ("Not started", _not_started),
    "short": ("Short of full points", _short_of_full),
    "late": ("With late work", _in_state("late")),
    "missing": ("With missing work", _in_state("missing")),
    "waiting": ("With work waiting", _in_state("waiting")),
    "unmarked": ("Without marks by hand", lambda cell: cell.grade.awaits_marks),
    "overridden": ("With an override", _in_state("overridden")),
    "excused": ("With an excusal", _in_state("excused")),
}


@dataclass(frozen=True)
class Filters:
    q: str
    group: str
    # One of `STATES`, or "dropped".
    show: str
    # The id of the assignment that `show` is about. Empty: any of them.
    activity: str
    # "name", "group", "total" or an assignment's id, with "-" in front for the reverse.
    sort: str

    @property
    def narrows(self) -> bool:
        return bool(self.q or self.group or self.show)

    def match(self, student: Person) -> bool:
        if student.dropped != (self.show == "dropped") or self.group not in ("", student.group):
            return False
        return not self.q or matches(self.q, student.name, student.email, student.student_id)


def listed(students: list[Person], assignments: list[Assignment], filters: Filters) -> list[Person]:
    """`students` come in name order. Only the columns that the filter or the order needs are graded for all."""
    students = [each for each in students if filters.match(each)]
    key, backwards = filters.sort.removeprefix("-"), filters.sort.startswith("-")
    filtering = _filtering(assignments, filters)
    sorting = [each for each in assignments if key in ("total", str(each.pk))]
    graded = list(dict.fromkeys([*sorting, *filtering]))
    cells = class_cells([each.pk for each in students], graded)

    if filters.show in STATES:
        (_, finds), places = STATES[filters.show], [graded.index(each) for each in filtering]
        students = [each for each in students if any(finds(cells[each.pk][place]) for place in places)]
    if key == "group":
        return sorted(students, key=lambda each: plain(each.group), reverse=backwards)
    if key == "total":
        return sorted(students, key=lambda each: _rank(percent_of(cells[each.pk])), reverse=backwards)
    if sorting:
        return sorted(students, key=lambda each: _rank(cells[each.pk][0].grade.points), reverse=backwards)
    return students[::-1] if key == "name" and backwards else students


def _filtering(assignments: list[Assignment], filters: Filters) -> list[Assignment]:
    """Returns the assignments that `filters.show` is about."""
    if filters.show not in STATES:
        return []
    if chosen := [each for each in assignments if str(each.pk) == filters.activity]:
        return chosen
    if filters.show == "not-started":  # Otherwise it would find all who skip an optional exercise.
        return [each for each in assignments if each.points and not (each.optional or each.removed)]
    return assignments


def _rank(value: float | None) -> float:
    return -1 if value is None else value
