"""What `Site.inside` can do on a site's own database, in a process with that site's environment."""

import json
import sys
import time
from typing import Any

from gdcourse.cli._django import start_django

start_django()

from django.db import transaction  # noqa: E402

from classroom.catalog import assignments_of  # noqa: E402
from classroom.models import Enrollment, Section, User  # noqa: E402
from exercises.models import Grading, Submission  # noqa: E402
from gdcourse.api.tokens import new_token  # noqa: E402


@transaction.atomic
def enroll(students: int) -> list[str]:
    """Makes the section `class`, and gives each student's API token."""
    section = Section.objects.create(slug="class", name="Class", course="gradient-descent")
    assignments_of(section)
    users = User.objects.bulk_create(User(email=f"s{each}@example.org", name=f"S {each}") for each in range(students))
    Enrollment.objects.bulk_create(Enrollment(section=section, user=user) for user in users)
    return [new_token(user, "benchmark") for user in users]


def wait_for_queue(seconds: float) -> float:
    started = time.monotonic()
    while Grading.objects.unfinished().exists() and time.monotonic() - started < seconds:
        time.sleep(0.1)
    return time.monotonic() - started


def submissions() -> list[dict[str, Any]]:
    rows = {
        pk: {"id": pk, "score": score, "statuses": []}
        for pk, score in Submission.objects.order_by("pk").values_list("pk", "work__score")
    }
    for grading in Grading.objects.filter(is_current=True).iterator():
        row = rows[grading.submission_id]
        row["statuses"].append(grading.status)
        row |= {"outcome": grading.outcome, "mistakes": grading.mistakes, "worker": grading.worker}
        row["reported_score"] = grading.report and grading.report["score"]
        row["queued"] = grading.queued_at.timestamp()
        row["finished"] = grading.finished_at and grading.finished_at.timestamp()
    return list(rows.values())


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
