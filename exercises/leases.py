"""A lease is a worker's sole right to a grading for some time. When the worker dies, another takes over after it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from .models import Grading

# Machines' clocks differ a little. A lease that begins later than this is from before the clock was set back.
CLOCK_TOLERANCE = timedelta(seconds=30)


class LeaseLost(Exception):
    """Another worker has taken the grading over."""


def not_leased() -> Q:
    """Selects the gradings that anybody may claim."""
    now = timezone.now()
    return Q(lease_until=None) | Q(lease_until__lte=now) | Q(leased_at__gt=now + CLOCK_TOLERANCE)


@dataclass
class Lease:
    """Saves only while the grading is still ours: whoever has claimed it since has changed `lease_until`."""

    grading_id: int
    until: datetime | None

    def hold(self, duration: timedelta, **changes: Any) -> None:
        """Keeps others away from now until `duration` has passed."""
        now = timezone.now()
        self._save(changes | {"leased_at": now, "lease_until": now + duration})

    def keep(self, at_least: timedelta) -> None:
        """Renews the lease if less than `at_least` is left of it."""
        if not self.until or self.until < timezone.now() + at_least:
            self.hold(at_least + timedelta(seconds=2))

    def release(self, **changes: Any) -> None:
        self._save(changes | {"leased_at": None, "lease_until": None})

    def _save(self, changes: dict[str, Any]) -> None:
        if not Grading.objects.filter(pk=self.grading_id, lease_until=self.until).update(**changes):
            raise LeaseLost
        self.until = changes["lease_until"]
