"""One student's way through a section: what is done, what is due and what is next."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Q
from django.utils import timezone

from classroom.catalog import assignments_of
from classroom.gradebook import Cell, Row, grade_rows
from classroom.models import Assignment, Enrollment


@dataclass(frozen=True)
class Step:
    cell: Cell
    # A lesson finished, an exercise passed, every question of a quiz answered, or settled by staff.
    done: bool
    has_opened: bool
    has_closed: bool
    overdue: bool
    attempts_left: int | None

    @property
    def to_do(self) -> bool:
        return self.has_opened and not (
            self.done or self.has_closed or self.attempts_left == 0 or self.cell.assignment.removed
        )

    @property
    def deadline(self) -> datetime | None:
        return self.cell.grade.terms.due_at or self.cell.grade.terms.closes_at

    @property
    def extended(self) -> bool:
        return self.deadline != (self.cell.assignment.due_at or self.cell.assignment.closes_at)


@dataclass(frozen=True)
class Progress:
    row: Row
    steps: list[Step]

    @property
    def required(self) -> list[Step]:
        return [step for step in self.steps if not step.cell.assignment.optional and not step.cell.assignment.removed]

    @property
    def done(self) -> int:
        return sum(step.done for step in self.required)

    @property
    def due(self) -> list[Step]:
        dated = [(step.deadline, step) for step in self.steps if step.to_do and step.deadline]
        return [step for _, step in sorted(dated, key=lambda pair: pair[0])]

    @property
    def next(self) -> Step | None:
        """In reading order, and optional work last."""
        return next((step for step in [*self.required, *self.steps] if step.to_do), None)


def progress_of(enrollment: Enrollment, for_students: bool) -> Progress:
    now = timezone.now()
    row = grade_rows([enrollment], assignments_of(enrollment.section), for_students=for_students, now=now)[0]
    tried = enrollment.work.values_list("assignment").annotate(
        Max("score"), attempts=Count("attempt_key", distinct=True, filter=Q(uses_attempt=True))
    )
    so_far = {assignment_id: (best, attempts) for assignment_id, best, attempts in tried}
    first_attempts = enrollment.attempts.filter(number=1).annotate(answered=Count("answers"))
    answered = {each.assignment_id for each in first_attempts if each.answered == len(each.asked)}

    def step(cell: Cell) -> Step:
        state, terms = cell.grade.state, cell.grade.terms
        best, attempts = so_far.get(cell.assignment.pk, (None, 0))
        # A quiz is not judged by its score, which would show through while a test's marks are held.
        if cell.assignment.kind == Assignment.Kind.QUIZ:
            finished = cell.assignment.pk in answered
        else:
            finished = best == 1 and (cell.assignment.policy == "best" or cell.grade.points == cell.assignment.points)
        done = state in ("excused", "overridden") or (finished and state in ("graded", "late", "held"))
        bound = not enrollment.is_staff
        return Step(
            cell,
            done,
            has_opened=not bound or terms.has_opened(now),
            has_closed=bool(enrollment.section.archived_at) or (bound and terms.has_closed(now)),
            overdue=terms.days_late(now) > 0,
            attempts_left=max(0, terms.attempt_limit - attempts) if bound and terms.attempt_limit else None,
        )

    return Progress(row, [step(cell) for cell in row.cells])
