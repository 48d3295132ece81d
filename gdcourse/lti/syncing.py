"""Reading a class's members and gradebook columns from its platform."""

import logging
from datetime import timedelta

from django.utils import timezone

from .http import PlatformError, PlatformSession
from .links import assignments_by_link
from .members import admit, dismiss
from .messages import ROSTER_SCOPE, LineItem, Person, RosterPage
from .models import Context
from .services import Services

log = logging.getLogger(__name__)

SYNC_EVERY = timedelta(minutes=15)
# People admitted in one transaction, which on SQLite keeps submissions waiting.
AT_ONCE = 50
ROSTER_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
COLUMNS_TYPE = "application/vnd.ims.lis.v2.lineitemcontainer+json"


def sync_classes() -> None:
    """A chore. Each class is claimed before it is read, so one that fails lets the next have its turn."""
    while context := _claim():
        try:
            _sync(context)
        except Exception:
            log.exception("Could not sync class %d", context.pk)
            Context.objects.filter(pk=context.pk).update(sync_problem="This site failed. Its log has the cause.")


def _claim() -> Context | None:
    now = timezone.now()
    due = Context.objects.filter(sync_due_at__lte=now, platform__paused_until__lte=now, section__archived_at=None)
    context = due.exclude(section=None).select_related("platform", "section").order_by("sync_due_at").first()
    if context and due.filter(pk=context.pk).update(sync_due_at=now + SYNC_EVERY):
        return context
    return None


def _sync(context: Context) -> None:
    problems, row = [], Context.objects.filter(pk=context.pk)
    with PlatformSession() as session:
        services = Services(context.platform, session)
        for what, url, read in [
            ("columns", context.columns_url, _sync_columns),
            ("roster", context.members_url, _sync_roster),
        ]:
            try:
                if url:
                    read(context, services)
            except PlatformError as error:
                problems.append(f"The {what} could not be read. {error}")
                if error.is_outage:
                    break
    row.update(sync_problem=" ".join(problems), synced_at=context.synced_at if problems else timezone.now())


def _sync_columns(context: Context, services: Services) -> None:
    """Finds columns whose link nobody has opened: students reach most exercises from a lesson."""
    assert context.section
    pages = services.pages(context.columns_url, context.columns_scope, COLUMNS_TYPE, list[LineItem])
    items = [item for page in pages for item in page]
    assignments = assignments_by_link(context.section)
    for item in items:
        if assignment := assignments.get(item.activity):
            context.columns.get_or_create(url=item.url, defaults={"assignment": assignment})
    # Unlisted, and refusing scores too: it has been deleted there.
    context.columns.exclude(url__in=[item.url for item in items]).filter(deliveries__failures__gt=0).delete()


def _sync_roster(context: Context, services: Services) -> None:
    # Whoever launches while the pages are being read is seen later than this, and stays.
    unseen = context.memberships.filter(seen_at__lt=timezone.now()).exclude(role=None)
    # Somebody can slip between two pages of a list that is changing, so nobody goes before a second reading.
    for _ in range(2):
        people = _read_roster(context, services)
        for start in range(0, len(people), AT_ONCE):
            admit(context, people[start : start + AT_ONCE], listed=True)
        if not unseen.exists():
            return
    dismiss(context, unseen)


def _read_roster(context: Context, services: Services) -> list[Person]:
    pages = services.pages(context.members_url, ROSTER_SCOPE, ROSTER_TYPE, RosterPage)
    people = {person.subject: person for page in pages for person in page.members if person.role}
    if not people:
        raise PlatformError("The platform listed nobody, so nobody was dropped.")
    return list(people.values())
