"""Telling staff whose grades a change would lower, and by how much, before it is saved."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.db import transaction

from .gradebook import Cell
from .grades import rounded
from .histories import class_cells
from .models import Assignment, Enrollment, Role
from .refusals import Refused

NAMED_IN_MESSAGE = 10

CellsByStudent = dict[int, Sequence[Cell]]


class LoweredGrade(NamedTuple):
    student: Enrollment
    before: Cell
    after: Cell

    @property
    def points_lost(self) -> float:
        """0 where the points stay, and count for less."""
        return max(0.0, rounded(self.before.earned - self.after.earned))

    @property
    def change(self) -> str:
        return f"{_described(self.before)} → {_described(self.after)}"

    def __str__(self) -> str:
        return f"{self.student} in {self.after.assignment}, {self.change}"


class NeedsConfirmation(Refused):
    """Nothing was saved. The same change goes through if `token` comes with it, as long as its effect is the same."""

    def __init__(self, lowered: list[LoweredGrade], doubt: str) -> None:
        self.lowered, self.doubt = lowered, doubt
        facts = [doubt, *((each.student.pk, each.after.assignment.pk, each.change) for each in lowered)]
        self.token = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        listed = "; ".join(map(str, lowered[:NAMED_IN_MESSAGE]))
        if len(lowered) > NAMED_IN_MESSAGE:
            listed += f"; and {len(lowered) - NAMED_IN_MESSAGE} more"
        super().__init__(f"{doubt} {f'This would lower grades: {listed}.' if lowered else ''}".strip())


@contextmanager
def guarding_grades(
    assignments: Sequence[Assignment],
    confirmed: str | bool,
    students: Sequence[Enrollment] | None = None,
    doubt: str = "",
) -> Iterator[CellsByStudent]:
    """Undoes the block and raises `NeedsConfirmation` if it lowered a grade, or if there is a `doubt` to ask about.

    `confirmed` is the token of an earlier asking, or True to accept whatever happens. `students` are those whom the
    block can affect, if not all are. Yields their grades as they stand before it.
    """
    with transaction.atomic():
        before = _saved_grades(assignments, students)
        yield before
        if confirmed is True:
            return
        lowered = _lowered(before, _saved_grades(assignments, students))
        if (lowered or doubt) and (question := NeedsConfirmation(lowered, doubt)).token != confirmed:
            raise question


def _saved_grades(assignments: Sequence[Assignment], students: Sequence[Enrollment] | None) -> CellsByStudent:
    saved = list(
        Assignment.objects.filter(pk__in=[each.pk for each in assignments])
        .select_related("section")
        .order_by("position", "pk")
    )
    people = Enrollment.objects.filter(
        section__in={each.section_id for each in saved}, role=Role.STUDENT, on_hold=False
    )
    if students is not None:
        people = people.filter(pk__in=[each.pk for each in students])
    return class_cells(list(people.values_list("pk", flat=True)), saved)


def _lowered(before: CellsByStudent, after: CellsByStudent) -> list[LoweredGrade]:
    """Returns them in the order of the students' names."""
    fallen = defaultdict(list)
    for student, old_cells in before.items():
        new_cells = {cell.assignment.pk: cell for cell in after.get(student, ())}
        for old in old_cells:
            new = new_cells.get(old.assignment.pk, old)
            if new.earned < old.earned or _share_fell(old, new):
                fallen[student].append((old, new))
    students = Enrollment.objects.select_related("user").in_bulk(fallen).values()
    return [
        LoweredGrade(student, old, new)
        for student in sorted(students, key=lambda each: (each.user.name, each.pk))
        for old, new in fallen[student.pk]
        if new.earned < old.earned or not student.dropped
    ]


def _share_fell(before: Cell, after: Cell) -> bool:
    """Whether the same points, or more, now count for less: they are out of more, or a blank is now missed."""
    if after.grade.points is None:
        return False
    if before.grade.state in ("not-started", "waiting"):
        return after.grade.state == "missing" and after.possible > 0
    share = before.earned / before.possible if before.possible else 1
    # Rounded to two decimals, the same share of other points can differ by this much.
    return after.earned < min(share, 1) * after.possible - 0.01 * max(1, after.possible / (before.possible or 1))


def _described(cell: Cell) -> str:
    if cell.grade.points is None:
        return cell.grade.state.replace("-", " ")
    notes = {
        "missing": cell.grade.state == "missing",
        "optional": cell.assignment.optional,
        "not counted": not cell.assignment.published,
    }
    return f"{cell.grade.points:.10g}/{cell.assignment.points:.10g}" + "".join(
        f" ({note})" for note, applies in notes.items() if applies
    )
