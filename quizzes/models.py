from functools import cached_property

from django.db import models
from pydantic import TypeAdapter

from classroom.models import Assignment, Enrollment, Work

from .asking import Asked

AS_JSON = TypeAdapter(list[Asked])


class Attempt(models.Model):
    """One pass over a quiz. It counts against a limit from its first answer."""

    enrollment = models.ForeignKey(Enrollment, models.CASCADE, related_name="attempts", db_index=False)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="attempts")
    number = models.PositiveIntegerField()
    # Every question as it was asked, so that an edit to the quiz's file cannot change an attempt.
    asked = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrollment", "assignment", "number"], name="attempted_once")]

    def __str__(self) -> str:
        return f"Attempt {self.number}"

    @cached_property
    def questions(self) -> list[Asked]:
        return AS_JSON.validate_python(self.asked)


class Answer(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="answers", db_index=False)
    # Holds the time, and the attempt's score as it stood after this answer.
    work = models.OneToOneField(Work, models.CASCADE, related_name="answer")
    position = models.PositiveIntegerField()
    topic = models.CharField(max_length=200)
    # Lists of text: the typed number or the chosen options' positions, and what the wrong ones stand for.
    response = models.JSONField()
    misconceptions = models.JSONField()
    right = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "position"], name="answered_once")]

    def __str__(self) -> str:
        return f"Answer on {self.topic}"
