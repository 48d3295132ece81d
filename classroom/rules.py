"""The rules and adjustments that staff can set: their labels, their limits, and which go together."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from .grades import rounded
from .models import Adjustment, Assignment, Section
from .refusals import Refused
from .terms import MINUTE, terms_for

RULES = {
    "published": "Published",
    "points": "Points",
    "rubric_points": "Points marked by hand",
    "optional": "Optional",
    "opens_at": "Opens",
    "due_at": "Due",
    "grace_minutes": "Grace in minutes",
    "penalty_percent": "Penalty in % a day",
    "closes_at": "Closes",
    "attempt_limit": "Attempt limit",
    "policy": "Score that counts",
    "is_test": "Test",
    "time_limit_minutes": "Time limit in minutes",
    "shows_location": "Point at the faulty line",
}
ADJUSTMENTS = {
    "extended_to": "Extension",
    "extra_attempts": "Extra attempts",
    "extra_minutes": "Extra minutes",
    "excused": "Excused",
    "override_points": "Override",
    "comment": "Comment",
}
ACCOMMODATIONS = {"time_factor": "Times the minutes of a timed test", "extra_days": "Extra days on every deadline"}
LABELS = RULES | ADJUSTMENTS | ACCOMMODATIONS
MOST_POINTS, MINUTES_IN_A_WEEK = 10_000, 10_080
# Each number's kind of field, its least value and its greatest.
NUMBERS: dict[str, tuple[type[forms.IntegerField], int, int]] = {
    "points": (forms.FloatField, 0, MOST_POINTS),
    "rubric_points": (forms.FloatField, 0, MOST_POINTS),
    "grace_minutes": (forms.IntegerField, 0, MINUTES_IN_A_WEEK),
    "penalty_percent": (forms.FloatField, 0, 100),
    "attempt_limit": (forms.IntegerField, 1, 1000),
    "time_limit_minutes": (forms.IntegerField, 1, MINUTES_IN_A_WEEK),
    "extra_attempts": (forms.IntegerField, 0, 1000),
    "extra_minutes": (forms.IntegerField, 0, MINUTES_IN_A_WEEK),
    "override_points": (forms.FloatField, 0, MOST_POINTS),
    "time_factor": (forms.FloatField, 1, 10),
    "extra_days": (forms.IntegerField, 0, 365),
}
YEARS = range(2000, 2100)
MAX_TEXT = 5000


def number_field(name: str, help_text: str = "") -> forms.Field:
    kind, low, high = NUMBERS[name]
    return kind(required=False, min_value=low, max_value=high, help_text=help_text)


class TextField(forms.CharField):
    """What staff write: a reason, or a comment for a student."""

    # JSON can hold half of a surrogate pair, which no database can.
    default_validators = [RegexValidator("[\ud800-\udfff]", "Enter plain text.", inverse_match=True)]

    def __init__(self, **rest: Any) -> None:
        super().__init__(max_length=MAX_TEXT, **rest)

    def to_python(self, value: Any) -> str:
        return str(value or "").replace("\r\n", "\n").strip()


def validate_year(moment: datetime) -> None:
    if moment.year not in YEARS:
        raise forms.ValidationError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")


def checked_value(name: str, value: Any) -> Any:
    """Returns the value as it is stored, if the field that a page has for it would take it. Raises `Refused`."""
    try:
        if isinstance(value, datetime):
            validate_year(value)
            return value.astimezone(UTC)
        if name in NUMBERS:
            value = number_field(name).clean(value)
        elif isinstance(value, str):
            value = TextField(required=False).clean(value)
    except forms.ValidationError as error:
        raise Refused(f"{LABELS.get(name, name.title())}: {' '.join(error.messages)}", 400) from error
    return rounded(value) if isinstance(value, float) else value


def why_inconsistent(rules: Assignment) -> str:
    opens, due, closes = rules.opens_at, rules.due_at, rules.closes_at
    deadline = due or closes
    if opens and deadline and opens >= deadline:
        return "it must open before it is due or closes."
    if due and closes and closes < due:
        return "it cannot close before it is due."
    if not due and (rules.penalty_percent is not None or rules.grace_minutes):
        return "a late penalty or a grace period needs a due time."
    if due and closes and closes > due and rules.penalty_percent is None:
        return (
            "with no penalty, it closes when it is due. To take late work until it closes, set a penalty (0 will do)."
        )
    if due and closes and due < closes < due + rules.grace_minutes * MINUTE:
        return "it would close before its grace period is over. Let it close later, or shorten the grace."
    if rules.kind == Assignment.Kind.LESSON and (rules.is_test or rules.rubric_points):
        return "a lesson cannot be a test, or be marked by hand."
    if rules.rubric_points > rules.points:
        return "the points marked by hand are part of its points, so they cannot be more."
    if rules.time_limit_minutes and not rules.is_test:
        return "only a test can have a time limit."
    if rules.is_test and not terms_for(rules).closes_at:
        return "a test needs a closing time, or its marks would never be shown."
    return ""


def why_pointless(assignment: Assignment, adjustment: Adjustment, changes: dict[str, Any]) -> str:
    if extended_to := changes.get("extended_to"):
        deadline = assignment.due_at or assignment.closes_at
        if not deadline:
            return f"{assignment} has no due or closing time to extend."
        if extended_to <= deadline:
            return f"An extension must be later than the class's own {shown_value(deadline, assignment.section)}."
    if changes.get("extra_attempts") and not assignment.attempt_limit:
        return f"{assignment} has no attempt limit, so nobody needs extra attempts."
    if changes.get("extra_minutes") and not assignment.time_limit_minutes:
        return f"{assignment} has no time limit, so nobody needs extra minutes."
    if changes.get("override_points") is not None and changes.get("excused", adjustment.excused):
        return "An override does nothing for a student who is excused. Take back the excusal to give them points."
    return ""


def shown_value(value: Any, section: Section) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(section.zone):%a %d %b %Y, %H:%M %Z}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    return "none" if value in (None, "") else str(value)
