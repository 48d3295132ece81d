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

    class Meta:
        # Holds all that a grade depends on, so a whole class is graded from the index alone.
        indexes = [
            models.Index(
                fields=["enrollment", "assignment", "id", "created_at", "score", "uses_attempt", "attempt_key"],
                name="work_by_student",
            )
        ]

    def __str__(self) -> str:
        return f"Work {self.pk}"
