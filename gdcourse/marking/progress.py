"""Which work there is to mark, and how far each student's marking has come."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Max, Q, QuerySet

from classroom.models import Assignment, Enrollment, Role, Work
from quizzes.written import written_work

from .models import Marking


class State(StrEnum):
    UNMARKED = "unmarked"
    NEWER_WORK = "newer-work"
    MARKED = "marked"
    # The student is excused or has an override, so a mark would change nothing.
    NOT_NEEDED = "not-needed"

    @property
    def label(self) -> str:
        return STATE_LABELS[self]


STATE_LABELS = {
    State.UNMARKED: "To mark",
    State.NEWER_WORK: "Handed in again",
    State.MARKED: "Marked",
    State.NOT_NEEDED: "Excused or overridden",
}


@dataclass(frozen=True)
class Progress:
    # By enrollment id, for each student who has handed in work to mark.
    states: dict[int, State]

    def students(self, *states: State) -> list[int]:
        return [pk for pk, state in self.states.items() if state in states]

    @property
    def unmarked(self) -> int:
        return len(self.students(State.UNMARKED))

    @property
    def newer_work(self) -> int:
        return len(self.students(State.NEWER_WORK))

    @property
    def marked(self) -> int:
        return len(self.students(State.MARKED, State.NEWER_WORK))

    @property
    def total(self) -> int:
        return self.marked + self.unmarked


def markable_work(assignment: Assignment) -> QuerySet[Work]:
    work = written_work(assignment) if assignment.kind == Assignment.Kind.QUIZ else assignment.work.all()
    return work.filter(is_practice=False)


def markings_of(assignment: Assignment) -> QuerySet[Marking]:
    """Leaves out marks of what turned into practice when the activity became a test. They earn nothing."""
    return Marking.objects.filter(mark__assignment=assignment, mark__work__is_practice=False)


def progress_of(assignment: Assignment) -> Progress:
    students = Enrollment.objects.filter(section=assignment.section_id, role=Role.STUDENT, dropped=False)
    work = markable_work(assignment).filter(enrollment__in=students).order_by("enrollment")
    newest = work.values_list("enrollment").annotate(Max("id"))
    seen = dict(markings_of(assignment).values_list("mark__enrollment", "newest_work_seen"))
    settled = assignment.adjustments.filter(Q(excused=True) | Q(override_points__isnull=False))
    not_needed = set(settled.values_list("enrollment", flat=True))

    def state_of(student: int, newest_work: int) -> State:
        if student in not_needed:
            return State.NOT_NEEDED
        if student not in seen:
            return State.UNMARKED
        return State.NEWER_WORK if newest_work > seen[student] else State.MARKED

    return Progress({student: state_of(student, newest_work) for student, newest_work in newest})
