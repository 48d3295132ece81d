from typing import Any

from django.db import models
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Coalesce
from django.utils import timezone

from classroom.models import Assignment, Enrollment, User, Work

# A regrade, which is not yet current, waits behind every student's own submission.
QUEUE_ORDER = ("-is_current", "lane", "rank", "id")
AWAITS_SEARCH = models.Q(location_status="pending", is_current=True)


class Submission(models.Model):
    work = models.OneToOneField(Work, models.CASCADE, primary_key=True, related_name="submission")
    # Code that the student has sent before is stored only with its first copy. Read `code`, or query `stored_code()`.
    own_code = models.TextField(db_column="code", null=True, blank=True)  # noqa: DJ001
    first_copy = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="repeats")
    # Equal for code that differs only in comments and layout.
    code_key = models.CharField(max_length=64, blank=True)
    seed = models.BigIntegerField()
    # A hash of the student, the exercise and the key that their client sent.
    idempotency_key = models.CharField(max_length=64, unique=True, null=True, blank=True)

    def __str__(self) -> str:
        return f"Submission {self.pk}"

    @property
    def code(self) -> str:
        return (self.first_copy or self).own_code or ""

    @code.setter
    def code(self, code: str) -> None:
        self.own_code = code


class Usage(models.Model):
    """How much of the server one student's submissions have taken."""

    enrollment = models.OneToOneField(Enrollment, models.CASCADE, primary_key=True, related_name="usage")
    stored_bytes = models.BigIntegerField(default=0)
    # When the student's budget for searches will be whole again.
    search_budget_full_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Usage {self.pk}"


class Draft(models.Model):
    """What is in a student's editor."""

    enrollment = models.ForeignKey(Enrollment, models.CASCADE, related_name="drafts", db_index=False)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="drafts")
    code = models.TextField(blank=True)
    # Rises with every save. With the browser tab that saved last, it shows whether a save would overwrite unseen work.
    revision = models.PositiveIntegerField()
    tab = models.CharField(max_length=32)
    saved_at = models.DateTimeField(default=timezone.now)
    # For text that was saved during a timed test: when the student's time ends, as far as was known.
    hand_in_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrollment", "assignment"], name="one_draft")]

    def __str__(self) -> str:
        return f"Draft {self.pk}"


class SetAsideDraft(models.Model):
    """Text that was never submitted, kept when other code took its place in the editor."""

    enrollment = models.ForeignKey(Enrollment, models.CASCADE, related_name="set_aside_drafts")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="set_aside_drafts")
    code = models.TextField()
    saved_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Set-aside draft {self.pk}"


class Regrade(models.Model):
    """Fresh gradings of an assignment, which count only once staff apply them."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="regrades")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    applied_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    applied_at = models.DateTimeField(null=True, blank=True)
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Regrade of {self.assignment}"


class GradingQuerySet(models.QuerySet["Grading"]):
    def unfinished(self) -> "GradingQuerySet":
        return self.filter(finished_at=None)

    def set_aside(self) -> "GradingQuerySet":
        """Those that wait for staff's retry. An archived section's stay as they are, since its grades are frozen."""
        # As a list, since the databases would rather walk every section's work than use the index of the few faults.
        faults = list(self.filter(status=Grading.Status.FAULT).values_list("pk", flat=True))
        return self.filter(pk__in=faults, is_current=True, submission__work__assignment__section__archived_at=None)


class Grading(models.Model):
    """One time that a submission is graded: first a place in the queue, then its report."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        GRADED = "graded"
        FAULT = "fault"

    class Lane(models.IntegerChoices):
        """Code that runs out of one lane's time starts again in the next."""

        RUSH = 0
        FAST = 1
        SLOW = 2

    class LocationStatus(models.TextChoices):
        """How far the search for the faulty line has come."""

        NOT_SOUGHT = "not-sought"
        PENDING = "pending"
        FOUND = "found"
        NOT_FOUND = "not-found"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="gradings")
    regrade = models.ForeignKey(Regrade, models.CASCADE, null=True, blank=True, related_name="gradings")
    # Each submission has exactly one that is current, from the moment it is accepted.
    is_current = models.BooleanField(default=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)

    # How many the student already had waiting. The lowest goes first.
    rank = models.PositiveIntegerField(default=0)
    lane = models.PositiveSmallIntegerField(choices=Lane, default=Lane.RUSH)
    tries = models.PositiveSmallIntegerField(default=0)
    # A busy machine cut a run short, so the next does not run at low priority.
    was_starved = models.BooleanField(default=False)
    # Nobody may claim it between these times: a lease, or the pause after a failed try. Its search uses them next.
    leased_at = models.DateTimeField(null=True, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    worker = models.CharField(max_length=100, blank=True)
    queued_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    fault = models.TextField(blank=True)
    # The fault may lie in the exercise's files, so it is graded again when they change.
    awaits_new_version = models.BooleanField(default=False)

    exercise_hash = models.CharField(max_length=64, blank=True)
    # From the report, so that a class can be counted without reading every report. Ids are joined by spaces.
    outcome = models.CharField(max_length=20, blank=True)
    mistakes = models.TextField(blank=True)
    # The report's `parts`, or None for an exercise that has none.
    parts = models.JSONField(null=True, blank=True)
    # A report that the same code has had before is stored only once. Read `report`, or query `stored_report()`.
    own_report = models.JSONField(db_column="report", null=True, blank=True)
    first_copy = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="repeats")

    location_status = models.CharField(max_length=10, choices=LocationStatus, default=LocationStatus.NOT_SOUGHT)
    # `Location.as_json()`, with the fix that only staff may see. It is stored where the report is. Read `location`.
    own_location = models.JSONField(null=True, blank=True)
    fix_kind = models.CharField(max_length=40, blank=True)
    search_tries = models.PositiveSmallIntegerField(default=0)
    # When somebody last had the report open while its search was pending.
    opened_at = models.DateTimeField(null=True, blank=True)

    objects = GradingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["submission"], condition=models.Q(is_current=True), name="one_current")
        ]
        indexes = [
            models.Index(fields=QUEUE_ORDER, condition=models.Q(finished_at=None), name="queue_order"),
            models.Index(fields=["finished_at"], condition=models.Q(finished_at__isnull=False), name="finish_order"),
            models.Index(fields=["submission"], condition=models.Q(status="fault"), name="set_aside"),
            models.Index(fields=["opened_at"], condition=AWAITS_SEARCH, name="awaits_search"),
        ]

    def __str__(self) -> str:
        return f"Grading {self.pk}"

    @property
    def slow(self) -> bool:
        return self.lane == self.Lane.SLOW

    @property
    def report(self) -> Any:
        return (self.first_copy or self).own_report

    @report.setter
    def report(self, report: dict[str, Any] | None) -> None:
        self.own_report = report

    @property
    def location(self) -> Any:
        return (self.first_copy or self).own_location


def stored_code(submission: str = "") -> Coalesce:
    """Gives a submission's code in a query. `submission` is the path that leads to it, such as "work__submission"."""
    return _own_or_first_copy(submission, "own_code")


def stored_report(key: str = "") -> Coalesce | KeyTransform:
    """Gives the report, or one key of it, in a query of gradings."""
    report = _own_or_first_copy("", "own_report")
    return KeyTransform(key, report) if key else report


def _own_or_first_copy(path: str, field: str) -> Coalesce:
    prefix = f"{path}__" if path else ""
    return Coalesce(f"{prefix}{field}", f"{prefix}first_copy__{field}")
