"""Whether grading is keeping up."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone

from exercises.models import Grading

STALL = timedelta(seconds=90)


def grading_has_stalled() -> bool:
    """Work has waited a while and nothing has finished meanwhile. A long queue that moves is no stall."""
    since = timezone.now() - STALL
    return (
        Grading.objects.unfinished().filter(queued_at__lt=since).exists()
        and not Grading.objects.filter(status=Grading.Status.GRADED, finished_at__gt=since).exists()
    )


def banner(request: HttpRequest) -> dict[str, object]:
    # Not called here: the template asks only on staff's pages.
    return {"grading_has_stalled": grading_has_stalled}
