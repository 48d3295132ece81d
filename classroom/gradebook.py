"""Many grades at once, in a fixed number of queries."""

from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db.models import BigIntegerField, Case, F, Min, Q, QuerySet, When
from django.db.models.functions import Abs, Cast, Coalesce
from django.utils import timezone

from .grades import Grade, MarkSummary, WorkSummary, grade_of, rounded
from .models import Adjustment, Assignment, Enrollment, HandMark, Role, Section, Work
from .open_tests import TestsByUser, open_tests_elsewhere
from .terms import Terms, holds_marks, terms_for

# Before every deadline.
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
# Up to this many students, reading all of their work is quicker than asking the database to sift it.
FEW = 10
# From this many, describing them to the database is quicker than listing them.
MANY = 300
ID_RANGE = 2**38

WorkByCell = dict[tuple[int, int], list[WorkSummary]]


class Cell(NamedTuple):
    assignment: Assignment
    adjustment: Adjustment | None
    grade: Grade
    # Whether this is a student's view of a test that has not closed for everyone.
    held: bool = False

    @property
    def earned(self) -> float:
        """What this adds to the total."""
        return self.grade.points or 0 if self.assignment.published else 0

    @property
    def possible(self) -> float:
        """What this adds to the total's denominator."""
        assignment, state = self.assignment, self.grade.state
        if not assignment.published or assignment.optional or state in ("excused", "held"):
            return 0
        return assignment.points


class Row(NamedTuple):
    enrollment: Enrollment
    cells: list[Cell]

    @property
    def earned(self) -> float:
        return rounded(sum([cell.earned for cell in self.cells]))

    @property
    def possible(self) -> float:
        return rounded(sum([cell.possible for cell in self.cells]))

    @property
    def percent(self) -> float | None:
        possible = self.possible
        return 100 * self.earned / possible if possible else None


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
    now = now or timezone.now()
    among = Q(enrollment__in=ids_covering(enrollments), assignment__in=[each.pk for each in assignments])
    adjustments = {(each.enrollment_id, each.assignment_id): each for each in Adjustment.objects.filter(among)}
    marks = hand_marks(among) if any(each.rubric_points for each in assignments) else {}
    all_work = Work.objects.filter(among, is_practice=False)
    quizzes_by_hand = {each.pk for each in assignments if each.rubric_points and each.kind == Assignment.Kind.QUIZ}
    written = all_work.filter(assignment__in=quizzes_by_hand, is_written_answer=True)
    have_written = set(written.values_list("enrollment", "assignment")) if quizzes_by_hand else set()
    work = work_by_cell(all_work) if len(enrollments) <= FEW else _work_that_can_count(all_work)
    elsewhere: TestsByUser = {}
    if for_students and assignments:
        elsewhere = open_tests_elsewhere(assignments[0].section, [each.user_id for each in enrollments])
    rows = [Row(enrollment, []) for enrollment in enrollments]
    people = [
        (each, each.pk, each.is_staff, each.time_factor > 1 or each.extra_days > 0, cells) for each, cells in rows
    ]
    for assignment in assignments:
        assignment_id, class_terms = assignment.pk, terms_for(assignment)
        held_for_all = for_students and holds_marks(assignment, now)
        tested_elsewhere = elsewhere.get((assignment.kind, assignment.name), ())
        untouched = Cell(assignment, None, grade_of(assignment, class_terms, None, (), now), held_for_all)
        for enrollment, enrollment_id, is_staff, is_accommodated, cells in people:
            key = enrollment_id, assignment_id
            adjustment, pieces = adjustments.get(key), work.get(key, ())
            if not (adjustment or pieces or is_staff or is_accommodated or tested_elsewhere):
                cells.append(untouched)
                continue
            terms = terms_for(assignment, adjustment, enrollment) if adjustment or is_accommodated else class_terms
            if is_staff:  # A preview shows the deadlines, and is held to none.
                grade = grade_of(assignment, Terms(terms.zone), adjustment, pieces, now)._replace(terms=terms)
            else:
                is_markable = assignment_id not in quizzes_by_hand or key in have_written
                grade = grade_of(assignment, terms, adjustment, pieces, now, marks.get(key), is_markable)
            held = held_for_all or enrollment.user_id in tested_elsewhere
            if held and grade.state not in ("not-started", "missing", "excused"):
                grade = Grade("held", terms)
            cells.append(Cell(assignment, adjustment, grade, held))
    return rows


def ids_covering(enrollments: Sequence[Enrollment]) -> list[int] | QuerySet:
    """Returns ids to filter by, which find these people and perhaps some of their classmates."""
    ids = [each.pk for each in enrollments]
    if len(ids) < MANY:
        return ids
    sections = {each.section_id for each in enrollments}
    return Enrollment.objects.filter(section__in=sections, pk__range=(min(ids), max(ids))).values("pk")


def own_cell(enrollment: Enrollment, assignment: Assignment) -> Cell:
    return grade_rows([enrollment], [assignment], for_students=not enrollment.is_staff)[0].cells[0]


def work_by_cell(work: QuerySet[Work]) -> WorkByCell:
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


def _work_that_can_count(work: QuerySet[Work]) -> WorkByCell:
    """Returns what `work_by_cell` does, less the pieces that cannot count.

    No adjustment makes work late that met the class's own deadline, so of such work only one piece can count:
    the best or the latest. `grade_of` gives the same grade from that piece and the rest as from all of it.
    """
    deadline = Coalesce("assignment__due_at", "assignment__closes_at", "created_at")
    plain = Q(created_at__lte=deadline, score__isnull=False, uses_attempt=True, only_raises=False)
    plain &= Q(assignment__time_limit_minutes=None)  # A student's own clock can run out before the deadline.
    cells = work_by_cell(work.exclude(plain))
    # The piece that counts has the least of these numbers, and its id is in the lower bits.
    rank = Case(
        When(assignment__policy=Assignment.Policy.LATEST, then=-F("id")),
        default=Cast((1 - F("score")) * 2**24, BigIntegerField()) * ID_RANGE + F("id"),
        output_field=BigIntegerField(),
    )
    winners = work.filter(plain).values("enrollment", "assignment").annotate(winner=Abs(Min(rank)) % ID_RANGE)
    found = Work.objects.filter(pk__in=winners.values("winner"))
    for enrollment_id, assignment_id, pk, score in found.values_list("enrollment", "assignment", "id", "score"):
        insort(cells[enrollment_id, assignment_id], WorkSummary(pk, LONG_AGO, score, True))
    return cells
