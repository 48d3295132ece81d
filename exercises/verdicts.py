"""How each state of a grading is named and drawn."""

from dataclasses import dataclass

from .models import Grading


@dataclass(frozen=True)
class Verdict:
    # Also its CSS class, which gives it a colour and a sign of its own.
    state: str
    label: str


VERDICTS = {
    state: Verdict(state, label)
    for state, label in {
        "waiting": "Being graded",
        "passed": "Passed",
        "failed": "Not right yet",
        "error": "Error",
        "timeout": "Out of time",
        "out-of-memory": "Out of memory",
        "rejected": "Not code",
        "fault": "Our fault",
    }.items()
}


def verdict_of(grading: Grading) -> Verdict:
    if grading.status == Grading.Status.GRADED:
        return VERDICTS[grading.outcome]
    return VERDICTS["fault" if grading.status == Grading.Status.FAULT else "waiting"]
