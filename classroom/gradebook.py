"""Many grades at once, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from .grades import Grade, Piece, grade_of
from .models import Adjustment, Assignment, Enrollment, Work
from .terms import holds_marks


@dataclass(frozen=True)
class Cell:
    assignment: Assignment
    adjustment: Adjustment | None
    grade: Grade


@dataclass(frozen=True)
class Row:
    enrollment: Enrollment
    cells: list[Cell]

    @property
    def earned(self) -> float:
        return round(sum(cell.grade.points or 0 for cell in self.cells), 2)

    @property
    def possible(self) -> float:
        return sum(
            cell.assignment.points
            for cell in self.cells
            if not cell.assignment.optional and cell.grade.state not in ("excused", "held")
        )


def grade_rows(
    enrollments: Sequence[Enrollment],
    assignments: Sequence[Assignment],
    *,
    for_students: bool = False,
    now: datetime | None = None,
) -> list[Row]:
    """With `for_students`, the marks of a test that is still open are held back."""
    now = now or timezone.now()
    among = {"enrollment__in": [each.pk for each in enrollments], "assignment__in": [each.pk for each in assignments]}
    adjustments = {(each.enrollment_id, each.assignment_id): each for each in Adjustment.objects.filter(**among)}
    work = defaultdict(list)
    pieces = Work.objects.filter(**among).order_by("id").values_list("enrollment_id", "assignment_id", *Piece._fields)
    for enrollment_id, assignment_id, *piece in pieces:
        work[enrollment_id, assignment_id].append(Piece(*piece))
    held = {each.pk for each in assignments if for_students and holds_marks(each, now)}

    def cell(enrollment: Enrollment, assignment: Assignment) -> Cell:
        key = enrollment.pk, assignment.pk
        grade = grade_of(assignment, adjustments.get(key), work.get(key, ()), now)
        if assignment.pk in held and grade.work_id:
            grade = Grade("held", grade.terms)
        return Cell(assignment, adjustments.get(key), grade)

    return [Row(enrollment, [cell(enrollment, each) for each in assignments]) for enrollment in enrollments]


def own_cell(enrollment: Enrollment, assignment: Assignment) -> Cell:
    return grade_rows([enrollment], [assignment], for_students=not enrollment.is_staff)[0].cells[0]
