"""Waiting for a report or its location. A view answers at once, and asks the web server to hold that answer back.

The server then waits without a thread, and runs the view again when there is news. Any other server, such as a
test's, just sends the first answer.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Literal, NamedTuple

from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone

from .disclosure import Disclosure
from .models import AWAITS_SEARCH, Grading

# Where a view leaves its `Hold`, in `request.META`.
HOLD = "gdcourse.hold"
# In `request.META` when the server will honour a `Hold`.
CAN_HOLD = "gdcourse.can_hold"
# Proxies give up on a silent request after a minute, and some after half of one.
LONGEST_WAIT_SECONDS = 25
# Most reports are ready sooner than a client could ask again.
USUAL_WAIT_SECONDS = 0.3
# A report counts as open for this long after it was last asked for.
OPEN_FOR = timedelta(seconds=2 * LONGEST_WAIT_SECONDS)
UNGRADED = Q(finished_at=None, is_current=True)

Awaited = Literal["report", "location"]


class Hold(NamedTuple):
    grading_id: int
    until: Awaited
    seconds: float
    # The path that gives the answer after the wait, with a GET. Without one, the first answer is sent.
    ask_at: str


def hold_answer(
    request: HttpRequest,
    shown: Disclosure,
    seconds: float = USUAL_WAIT_SECONDS,
    until: Awaited = "report",
    ask_at: str = "",
) -> None:
    """Has the answer to `request` wait for what is not there yet. A GET is then asked again, and a POST never."""
    grading, seconds = shown.grading, min(seconds, LONGEST_WAIT_SECONDS)
    ask_at = request.path if request.method == "GET" else ask_at
    note_open(shown)
    if not grading.finished_at:
        request.META[HOLD] = Hold(grading.pk, "report", seconds, ask_at)
    elif until == "location" and shown.is_locating:
        request.META[HOLD] = Hold(grading.pk, "location", seconds, ask_at)


def hold_if_ungraded(request: HttpRequest, submission_id: int, seconds: float) -> bool:
    """Holds an author's GET before its answer is made. If so, the view may answer anything, since it runs again."""
    if not (request.META.get(CAN_HOLD) and request.method == "GET" and seconds and 0 < submission_id < 2**63):
        return False
    own = Grading.objects.filter(submission=submission_id, submission__work__enrollment__user=request.user.pk)
    for grading_id in own.filter(UNGRADED).values_list("pk", flat=True):
        request.META[HOLD] = Hold(grading_id, "report", min(seconds, LONGEST_WAIT_SECONDS), request.path)
    return HOLD in request.META


def wait_asked_for(request: HttpRequest) -> tuple[float, Awaited]:
    """Reads `?wait=25&until=location` from a page's own script, as the API does from a client."""
    asked = request.GET.get("wait", "")[:9]
    seconds = int(asked) if asked.isdecimal() else USUAL_WAIT_SECONDS
    return seconds, "location" if request.GET.get("until") == "location" else "report"


def note_open(shown: Disclosure) -> None:
    """Somebody is reading this report, so its search goes before those of reports that nobody has open."""
    grading, now = shown.grading, timezone.now()
    if shown.is_locating and not (grading.opened_at and now - grading.opened_at < OPEN_FOR / 3):
        Grading.objects.filter(pk=grading.pk).update(opened_at=now)


def still_waiting(holds: Collection[Hold]) -> set[Hold]:
    """Returns those for which there is no news, with one query for all reports and one for all locations."""
    waiting = set()
    for until, is_missing in [("report", UNGRADED), ("location", AWAITS_SEARCH)]:
        if asked := [hold for hold in holds if hold.until == until]:
            # A range, since a list of a whole class's ids takes longer to write than the query takes to run.
            ids = min(asked).grading_id, max(asked).grading_id
            missing = set(Grading.objects.filter(is_missing, pk__range=ids).values_list("pk", flat=True))
            waiting |= {hold for hold in asked if hold.grading_id in missing}
    return waiting
