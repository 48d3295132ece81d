"""Grading an assignment's submissions afresh. Nothing counts until staff have seen the effect and applied it."""

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from classroom.catalog import activity_of
from classroom.changes import lock_for_change, log_entry, required_reason
from classroom.models import Assignment, Enrollment, Role
from classroom.refusals import NotFound, Refused
from classroom.rescoring import GradeChange, NewScores, accept_changes, changes_from
from graders.exercise import ExerciseError, load_exercise

from .attempts import as_counted, beyond_limit, save_scores, scores_in
from .lanes import WORKERS
from .models import Grading, Regrade
from .queue import retry
from .wakeup import wake_workers


def fingerprint_of(assignment: Assignment) -> str | None:
    """Returns the exercise's present version, or None for a lesson, a quiz, or an exercise that is broken or gone."""
    if assignment.kind != Assignment.Kind.EXERCISE:
        return None
    try:
        return load_exercise(activity_of(assignment).path).fingerprint
    except (NotFound, ExerciseError):
        return None


def outdated(assignments: list[Assignment]) -> QuerySet[Grading]:
    """Current gradings that an earlier version of their exercise made."""
    now = {each: fingerprint for each in assignments if (fingerprint := fingerprint_of(each))}
    graded = Grading.objects.filter(submission__work__assignment__in=now, is_current=True, status=Grading.Status.GRADED)
    return graded.exclude(exercise_hash__in=now.values())


def open_regrade(assignment: Assignment) -> Regrade | None:
    return assignment.regrades.filter(applied_at=None).first()


@transaction.atomic
def start_regrade(by: Enrollment, assignment: Assignment) -> Regrade:
    """Queues each graded submission again. One that is still queued, or comes later, meets the new version anyway."""
    lock_for_change(by, Role.INSTRUCTOR)
    if not fingerprint_of(assignment):
        raise Refused("Only an exercise that is in the course, and loads, can be regraded. Try `gdcourse check`.")
    if open_regrade(assignment):
        raise Refused("A regrade of this exercise is already under way. Apply or discard it first.")
    finished = Grading.objects.filter(
        submission__work__assignment=assignment, is_current=True, finished_at__isnull=False
    ).values_list("submission", flat=True)
    if not finished:
        raise Refused("There are no graded submissions to regrade.")
    regrade = Regrade.objects.create(assignment=assignment, started_by_id=by.user_id)
    Grading.objects.bulk_create(Grading(submission_id=pk, regrade=regrade, is_current=False) for pk in finished)
    for _ in range(WORKERS):
        transaction.on_commit(wake_workers)
    return regrade


def progress_of(regrade: Regrade) -> dict[str, int]:
    return regrade.gradings.aggregate(
        total=Count("pk"), finished=Count("finished_at"), faults=Count("pk", filter=Q(status=Grading.Status.FAULT))
    )


def is_stale(regrade: Regrade) -> bool:
    """Whether the exercise has been edited, broken or removed since some of the regrade's gradings were made."""
    graded = regrade.gradings.filter(status=Grading.Status.GRADED)
    return graded.exclude(exercise_hash=fingerprint_of(regrade.assignment) or "").exists()


def changes_in(regrade: Regrade) -> list[GradeChange]:
    return changes_from(regrade.assignment, as_counted(*_fresh_scores(regrade)))


@transaction.atomic
def apply_regrade(by: Enrollment, regrade: Regrade, reason: str, seen: str = "") -> list[GradeChange]:
    """`seen` is the preview's token. A submission that the regrade could not grade keeps the grading that it had."""
    _lock_open(by, regrade)
    reason = required_reason(reason)
    if regrade.gradings.unfinished().exists():
        raise Refused("The regrade has not finished yet.")
    if is_stale(regrade):
        raise Refused("Nothing was applied, since the exercise has changed after this regrade graded it. Start again.")
    # Locked, so that none goes back into the queue between here and the swap.
    replaced = list(_replaceable(regrade).select_for_update(of=["self"]).values_list("pk", flat=True))
    fresh, without_attempt = _fresh_scores(regrade)
    changes = accept_changes(by, regrade.assignment, as_counted(fresh, without_attempt), reason, seen)
    _replaceable(regrade).update(is_current=False)
    still_current = Grading.objects.filter(submission__work__assignment=regrade.assignment, is_current=True)
    regrade.gradings.filter(status=Grading.Status.GRADED).exclude(
        submission__in=still_current.values("submission")
    ).update(is_current=True)
    save_scores(fresh, without_attempt)
    Regrade.objects.filter(pk=regrade.pk).update(applied_by=by.user, applied_at=timezone.now(), reason=reason)
    log_entry(by, f"Submissions regraded: {len(replaced)}", reason, regrade.assignment).save()
    return changes


@transaction.atomic
def discard_regrade(by: Enrollment, regrade: Regrade) -> None:
    _lock_open(by, regrade)
    regrade.delete()


def retry_regrade(by: Enrollment, regrade: Regrade) -> None:
    with transaction.atomic():
        _lock_open(by, regrade)
        retry(regrade.gradings.all())


def _lock_open(by: Enrollment, regrade: Regrade) -> None:
    lock_for_change(by, Role.INSTRUCTOR)
    if not Regrade.objects.filter(pk=regrade.pk, applied_at=None).exists():
        raise Refused("That regrade has already been applied or discarded.")


def _replaceable(regrade: Regrade) -> QuerySet[Grading]:
    """Returns the current gradings that the regrade replaces. One that is back in the queue is left to its worker."""
    graded = regrade.gradings.filter(status=Grading.Status.GRADED).values("submission")
    return Grading.objects.filter(submission__in=graded, is_current=True, finished_at__isnull=False)


def _fresh_scores(regrade: Regrade) -> tuple[NewScores, set[int]]:
    """Returns the new scores, and the submissions among them for which no attempt is left."""
    fresh = scores_in(regrade.gradings.filter(submission__in=_replaceable(regrade).values("submission")))
    return fresh, beyond_limit(regrade.assignment.work.all(), fresh)
