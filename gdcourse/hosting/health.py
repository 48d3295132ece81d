"""Whether grading is keeping up."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone

from exercises.models import Grading

STALL = timedelta(seconds=90)
FAULTS_IN_A_ROW = 3


def grading_has_stalled() -> bool:
    """Work waits and none finishes, or all that finishes is set aside. A long queue that moves is no stall."""
    since = timezone.now() - STALL
    finished = Grading.objects.filter(finished_at__isnull=False).order_by("-finished_at")
    latest = list(finished.values_list("status", "finished_at")[:FAULTS_IN_A_ROW])
    if [status for status, _ in latest] == [Grading.Status.FAULT] * FAULTS_IN_A_ROW:
        return True
    moving = any(at and at > since for _, at in latest)
    return not moving and Grading.objects.unfinished().filter(queued_at__lt=since).exists()


def celery_workers() -> list[str] | None:
    """The names of those that answer, or None if Redis does not."""
    from exercises.broker import app

    try:
        return sorted(name for reply in app.control.ping(timeout=0.5) for name in reply)
    except Exception:
        return None


def banner(request: HttpRequest) -> dict[str, object]:
    # Not called here: the template asks only on staff's pages.
    return {"grading_has_stalled": grading_has_stalled}
