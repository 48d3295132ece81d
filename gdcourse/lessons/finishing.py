"""Marking a lesson finished, which is a piece of work with full marks, and taking that back."""

from django.utils import timezone

from classroom.models import Assignment, Enrollment
from classroom.work import Refused, start_work, why_not


def has_finished(enrollment: Enrollment, lesson: Assignment) -> bool:
    return lesson.work.filter(enrollment=enrollment).exists()


def finish(enrollment: Enrollment, lesson: Assignment) -> None:
    if not has_finished(enrollment, lesson):
        start_work(enrollment, lesson, score=1.0)


def undo_finish(enrollment: Enrollment, lesson: Assignment) -> None:
    """Refused once the lesson has closed, since it could not then be finished again."""
    if reason := why_not(enrollment, lesson, timezone.now(), attempt_key=0):
        raise Refused(reason)
    lesson.work.filter(enrollment=enrollment).delete()
