"""What new scores for old work would do to a class's grades. Regrades of exercises and of quizzes share this."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone

from .changes import log_entry
from .gradebook import hand_marks, work_by_cell
from .grades import Grade, WorkSummary, grade_of
from .models import Assignment, Change, Enrollment, Role
from .refusals import Refused
from .terms import terms_for

# By a piece of work's id: its score, and whether it uses an attempt.
NewScores = Mapping[int, tuple[float, bool]]


@dataclass(frozen=True)
class GradeChange:
    """A student whose grade would change, or would but for an override or an excusal."""

    enrollment: Enrollment
    before: Grade
    after: Grade
    # The override or excusal, which stays.
    kept: Grade | None

    @property
    def goes_down(self) -> bool:
        return not self.kept and (self.after.points or 0) < (self.before.points or 0)

    def __str__(self) -> str:
        before, after = ("none" if each.points is None else f"{each.points:.10g}" for each in (self.before, self.after))
        return f"{before} → {after}" + (f" (stays {self.kept.state})" if self.kept else "")


def changes_from(assignment: Assignment, scores: NewScores) -> list[GradeChange]:
    """Dropped students are included, since their work is kept and they may come back."""
    if not scores:
        return []
    now, work = timezone.now(), work_by_cell(assignment.work.filter(is_practice=False))
    adjustments = {each.enrollment_id: each for each in assignment.adjustments.all()}
    marks = hand_marks(Q(assignment=assignment))
    students = assignment.section.enrollments.filter(role=Role.STUDENT).select_related("user")
    changes = []
    for student in students.order_by("dropped", "user__name", "pk"):
        key, adjustment = (student.pk, assignment.pk), adjustments.get(student.pk)
        old = work.get(key, [])
        new = [
            WorkSummary(piece.id, piece.created_at, *scores[piece.id], piece.only_raises)
            if piece.id in scores
            else piece
            for piece in old
        ]
        if new == old:
            continue
        terms = terms_for(assignment, adjustment, student)
        before, after = (grade_of(assignment, terms, None, pieces, now, marks.get(key)) for pieces in (old, new))
        if before.points != after.points:
            standing = grade_of(assignment, terms, adjustment, old, now)
            kept = standing if standing.state in ("excused", "overridden") else None
            changes.append(GradeChange(student, before, after, kept))
    return changes


def token_of(changes: list[GradeChange]) -> str:
    """Stands for the grades that go down, and is empty if none does."""
    lowered = [(each.enrollment.pk, str(each)) for each in changes if each.goes_down]
    return hashlib.sha256(repr(lowered).encode()).hexdigest()[:16] if lowered else ""


def accept_changes(
    by: Enrollment, assignment: Assignment, scores: NewScores, reason: str, seen: str
) -> list[GradeChange]:
    """Logs each change. Refuses if other grades go down than in the preview whose token is `seen`."""
    changes = changes_from(assignment, scores)
    if token_of(changes) not in ("", seen):
        raise Refused("Nothing was applied, since other grades would now go down than you saw. Look at them again.")
    Change.objects.bulk_create(
        log_entry(by, f"Regrade: {each}", reason, assignment, each.enrollment) for each in changes
    )
    return changes
