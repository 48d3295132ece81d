from django.db import models
from django.utils import timezone

from .assignments import Assignment
from .sections import Enrollment


class Work(models.Model):
    """A submission, a quiz attempt as it stood after an answer, or a finished lesson."""

    enrollment = models.ForeignKey(Enrollment, models.CASCADE, related_name="work", db_index=False)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="work")
    created_at = models.DateTimeField(default=timezone.now)
    # From 0 to 1, before any penalty. None until it is graded.
    score = models.FloatField(null=True, blank=True)
    # Work with the same key shares one attempt: identical code, or the answers of one pass over a quiz.
    attempt_key = models.BigIntegerField(default=0)
    # False when the code could not be run, by its own fault (with a score of 0) or ours (with none).
    uses_attempt = models.BooleanField(default=True)
    # Like late work, it never lowers a grade: it was late under earlier rules, or our fault delayed its grading.
    only_raises = models.BooleanField(default=False)
    # After a delayed grading, other work has its attempt. It has a score of 0, and uses no attempt.
    was_replaced = models.BooleanField(default=False)
    # Handed in before the activity became a test. It earns nothing and uses no attempt.
    is_practice = models.BooleanField(default=False)
    # Of a quiz's work, only this kind is marked by hand.
    is_written_answer = models.BooleanField(default=False)

    class Meta:
        # Holds all that a grade depends on, so a whole class is graded from the index alone.
        indexes = [
            models.Index(
                fields=[
                    *("enrollment", "assignment", "id", "created_at", "score"),
                    *("uses_attempt", "attempt_key", "only_raises", "is_practice"),
                ],
                name="work_by_student",
            )
        ]

    def __str__(self) -> str:
        return f"Work {self.pk}"


class HandMark(models.Model):
    """What staff gave one piece of a student's work, out of the assignment's `rubric_points`, before any penalty."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="hand_marks", db_index=False)
    enrollment = models.ForeignKey(Enrollment, models.CASCADE, related_name="hand_marks")
    work = models.ForeignKey(Work, models.CASCADE, related_name="hand_marks")
    points = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "enrollment"], name="marked_once")]

    def __str__(self) -> str:
        return f"Mark for {self.work}"
