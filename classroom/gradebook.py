"""Many grades at once, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from .grades import Grade, MarkSummary, WorkSummary, grade_of, rounded
from .models import Adjustment, Assignment, Enrollment, HandMark, Role, Section, Work
from .open_tests import open_tests_elsewhere
from .terms import Terms, holds_marks, terms_for

# From this many students, describing them to the database is quicker than listing them.
MANY = 300


@dataclass(slots=True)
class Cell:
    assignment: Assignment
    adjustment: Adjustment | None
    grade: Grade
    # Whether this is a student's view of a test that has not closed for everyone.
    held: bool = False
    # What this adds to the total, and to its denominator.
    earned: float = field(init=False)
    possible: float = field(init=False)

    def __post_init__(self) -> None:
        assignment, grade = self.assignment, self.grade
        self.earned = grade.points or 0 if assignment.published else 0
        counts = assignment.published and not assignment.optional and grade.state not in ("excused", "held")
        self.possible = assignment.points if counts else 0


class Row(NamedTuple):
    enrollment: Enrollment
    cells: list[Cell]

    @property
    def earned(self) -> float:
        return _total("earned", self.cells)

    @property
    def possible(self) -> float:
        return _total("possible", self.cells)

    @property
    def percent(self) -> float | None:
        return percent_of(self.cells)


def percent_of(cells: Sequence[Cell]) -> float | None:
    possible = _total("possible", cells)
    return 100 * _total("earned", cells) / possible if possible else None


def _total(points: str, cells: Sequence[Cell]) -> float:
    return rounded(sum(map(attrgetter(points), cells)))


class Circumstances(NamedTuple):
    """What sets one student apart on one assignment, other than their work."""

    adjustment: Adjustment | None = None
    # Only for staff, and for a student with a standing accommodation.
    enrollment: Enrollment | None = None
    mark: MarkSummary | None = None
    # In a quiz that is marked by hand.
    has_written_answer: bool = False


USUAL = Circumstances()


def students_of(section: Section) -> QuerySet[Enrollment]:
    """Those who get a grade: neither staff nor dropped."""
    return section.enrollments.filter(role=Role.STUDENT, dropped=False).select_related("user")


def grade_rows(
    enrollments: Sequence[Enrollment],
    assignments: Sequence[Assignment],
    *,
    for_students: bool = False,
    now: datetime | None = None,
) -> list[Row]:
    """With `for_students`, the marks of a test that is still open are held back, in all of a student's sections."""
    now, ids = now or timezone.now(), [each.pk for each in enrollments]
    set_apart = [each for each in enrollments if each.is_staff or each.time_factor > 1 or each.extra_days]
    circumstances = circumstances_of(ids, assignments, set_apart)
    work = work_by_cell(Work.objects.filter(of_students(ids, assignments), is_practice=False))
    rows = [Row(enrollment, []) for enrollment in enrollments]
    for assignment in assignments:
        assignment_id, terms, own = assignment.pk, terms_for(assignment), circumstances[assignment.pk]
        for student, (_, cells) in zip(ids, rows, strict=True):
            pieces = work.get((student, assignment_id), ())
            cells.append(cell_of(assignment, terms, own.get(student, USUAL), pieces, now))
    if for_students and assignments:
        _hold_back_open_tests(rows, assignments, now)
    return rows


def cell_of(
    assignment: Assignment, class_terms: Terms, own: Circumstances, work: Sequence[WorkSummary], now: datetime
) -> Cell:
    adjustment, enrollment, mark, has_written_answer = own
    terms = terms_for(assignment, adjustment, enrollment) if adjustment or enrollment else class_terms
    if enrollment and enrollment.is_staff:  # A preview shows the deadlines, and is held to none.
        grade = grade_of(assignment, Terms(terms.zone), adjustment, work, now)._replace(terms=terms)
    else:
        is_markable = has_written_answer or assignment.kind != "quiz"
        grade = grade_of(assignment, terms, adjustment, work, now, mark, is_markable)
    return Cell(assignment, adjustment, grade)


def circumstances_of(
    ids: Sequence[int], assignments: Sequence[Assignment], set_apart: Sequence[Enrollment]
) -> dict[int, dict[int, Circumstances]]:
    """Returns those that are not `USUAL`, by assignment and then by student. `set_apart` differ on every assignment."""
    among, by_hand = of_students(ids, assignments), [each for each in assignments if each.rubric_points]
    adjustments = {(each.enrollment_id, each.assignment_id): each for each in Adjustment.objects.filter(among)}
    enrollments = {(each.pk, assignment.pk): each for each in set_apart for assignment in assignments}
    marks = hand_marks(among & Q(work__assignment__in=by_hand)) if by_hand else {}
    written = set()
    if quizzes := [each for each in by_hand if each.kind == Assignment.Kind.QUIZ]:
        answers = Work.objects.filter(of_students(ids, quizzes), is_practice=False, is_written_answer=True)
        written = set(answers.values_list("enrollment", "assignment"))
    found: dict[int, dict[int, Circumstances]] = defaultdict(dict)
    for key in {*adjustments, *enrollments, *marks, *written}:
        student, assignment = key
        own = Circumstances(adjustments.get(key), enrollments.get(key), marks.get(key), key in written)
        found[assignment][student] = own
    return found


def _hold_back_open_tests(rows: list[Row], assignments: Sequence[Assignment], now: datetime) -> None:
    elsewhere = open_tests_elsewhere(assignments[0].section, [row.enrollment.user_id for row in rows])
    for place, assignment in enumerate(assignments):
        held_for_all, tested = holds_marks(assignment, now), elsewhere.get((assignment.kind, assignment.name), ())
        for enrollment, cells in rows:
            if held_for_all or enrollment.user_id in tested:
                grade = cells[place].grade
                shown = grade if grade.state in ("not-started", "missing", "excused") else Grade("held", grade.terms)
                cells[place] = replace(cells[place], grade=shown, held=True)


def of_students(ids: Sequence[int], assignments: Sequence[Assignment]) -> Q:
    """Finds what these students, and perhaps some of their classmates, have on these assignments."""
    students: Sequence[int] | QuerySet = ids
    if len(ids) >= MANY:
        sections = {each.section_id for each in assignments}
        students = Enrollment.objects.filter(section__in=sections, pk__range=(min(ids), max(ids))).values("pk")
    return Q(enrollment__in=students, assignment__in=[each.pk for each in assignments])


def own_cell(enrollment: Enrollment, assignment: Assignment) -> Cell:
    return grade_rows([enrollment], [assignment], for_students=not enrollment.is_staff)[0].cells[0]


def work_by_cell(work: QuerySet[Work]) -> dict[tuple[int, int], list[WorkSummary]]:
    """Each student's work on each assignment, oldest first."""
    cells = defaultdict(list)
    columns = ["enrollment_id", "assignment_id", *WorkSummary._fields]
    for row in work.order_by(*columns[:3]).values_list(*columns):
        cells[row[:2]].append(WorkSummary._make(row[2:]))
    return cells


def hand_marks(among: Q) -> dict[tuple[int, int], MarkSummary]:
    marks = HandMark.objects.filter(among, work__is_practice=False)
    rows = marks.values_list("enrollment", "assignment", "points", "work__created_at")
    return {row[:2]: MarkSummary(*row[2:]) for row in rows}
