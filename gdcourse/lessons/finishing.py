"""Marking a lesson finished, which is a piece of work with full marks, and taking that back."""

from django.db import transaction
from django.utils import timezone

from classroom.models import Assignment, Enrollment
from classroom.refusals import Refused
from classroom.work import lock_student, own_terms, start_work, why_not


def has_finished(enrollment: Enrollment, lesson: Assignment) -> bool:
    return lesson.work.filter(enrollment=enrollment).exists()


@transaction.atomic
def finish(enrollment: Enrollment, lesson: Assignment) -> None:
    lock_student(enrollment.pk)
    if not has_finished(enrollment, lesson):
        start_work(enrollment, lesson, score=1.0)


def why_not_undo(enrollment: Enrollment, lesson: Assignment) -> str:
    """Once it is late or closed, finishing it again could not earn what it has."""
    now = timezone.now()
    is_late = lesson.due_at and not enrollment.is_staff and own_terms(enrollment, lesson).days_late(now)
    return why_not(enrollment, lesson, now, attempt_key=0) or ("It is past due, so that stays." if is_late else "")


def undo_finish(enrollment: Enrollment, lesson: Assignment) -> None:
    if reason := why_not_undo(enrollment, lesson):
        raise Refused(reason)
    lesson.work.filter(enrollment=enrollment).delete()
