"""The staff's forms. They only read what was typed: `classroom.changes` decides what is allowed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms

from classroom.lowering import NeedsConfirmation
from classroom.models import Assignment
from classroom.refusals import Refused
from classroom.rules import LABELS, RULES, TextField, number_field, validate_year

# What an emptied field goes back to, where that is not None.
DEFAULTS = {"time_factor": 1} | dict.fromkeys(
    ["points", "rubric_points", "grace_minutes", "extra_attempts", "extra_minutes", "extra_days"], 0
)
KINDS_WITH_RULE = {
    "rubric_points": {"exercise", "quiz"},
    "is_test": {"exercise", "quiz"},
    "time_limit_minutes": {"exercise", "quiz"},
    "shows_location": {"exercise"},
}


class SectionTimeField(forms.DateTimeField):
    """A time on the section's clock, whatever the reader's own zone."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    zone: ZoneInfo

    def prepare_value(self, value: Any) -> Any:
        return value.astimezone(self.zone).replace(tzinfo=None) if isinstance(value, datetime) else value

    def to_python(self, value: Any) -> datetime | None:
        if not value:
            return None
        try:
            typed = datetime.fromisoformat(value.strip())
        except ValueError:
            raise forms.ValidationError("Enter a date and time, such as 2031-03-14 23:59.") from None
        validate_year(typed)
        if typed.tzinfo:
            return typed.astimezone(UTC)
        # Of an hour that happens twice, the second is meant, so that a deadline catches nobody out.
        moment = typed.replace(tzinfo=self.zone, fold=1).astimezone(UTC)
        if self.prepare_value(moment) != typed:
            raise forms.ValidationError(f"The clocks skip {typed:%H:%M} that day in {self.zone}. Choose another time.")
        return moment

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.widget.format_value(self.prepare_value(initial)) != (data or None)


def _either(no: str, yes: str, help_text: str = "") -> forms.Field:
    choices = [(False, no), (True, yes)]
    return forms.TypedChoiceField(choices=choices, coerce="True".__eq__, required=False, help_text=help_text)


class ChangeForm(forms.Form):
    reason = TextField(help_text="For the log, which only staff see.")
    # What the page must ask before the change can be saved.
    question: NeedsConfirmation | None = None

    def __init__(self, data: Any, zone: ZoneInfo, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        self.order_fields([name for name in self.fields if name != "reason"])
        for name, field in self.fields.items():
            field.label = field.label or LABELS.get(name)
            # Edits are judged against what the page showed, so a page left open undoes nobody else's change.
            field.show_hidden_initial = name in LABELS
            if isinstance(field, SectionTimeField):
                field.zone = zone

    def changes(self) -> dict[str, Any]:
        """Only what was edited. An emptied field goes back to its default."""
        edited = {name: self.cleaned_data[name] for name in self.changed_data if name in LABELS}
        # A choice that was left empty is no choice.
        edited = {
            name: value
            for name, value in edited.items()
            if self.data.get(name) or not isinstance(self.fields[name], forms.ChoiceField)
        }
        return {name: DEFAULTS.get(name) if value is None else value for name, value in edited.items()}

    @property
    def reason_and_token(self) -> tuple[str, str]:
        """The reason, and the token of a confirmation if there is one."""
        return self.cleaned_data["reason"], self.data.get("confirmed", "")

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        """Keeps what was typed on the page, under the reason why it was refused."""
        try:
            yield
        except NeedsConfirmation as question:
            self.question = question
        except Refused as refusal:
            self.add_error(None, str(refusal))


class RulesForm(ChangeForm):
    """For one assignment or many. A rule on which they differ starts empty, and if left so stays as it is in each."""

    published = _either("No: only staff see it", "Yes: students see it", "With no, it also leaves the public pages.")
    points = number_field("points", "With any that are marked by hand.")
    rubric_points = number_field("rubric_points", "The part of the points that staff give, by a rubric.")
    optional = _either("No: it counts in the total", "Yes: its points are extra")
    opens_at = SectionTimeField(required=False, help_text="Empty: open now.")
    due_at = SectionTimeField(required=False, help_text="Empty: never late.")
    grace_minutes = number_field("grace_minutes", "Work this soon after the due time is on time.")
    penalty_percent = number_field("penalty_percent", "For each started day. Empty: it closes when it is due.")
    closes_at = SectionTimeField(required=False, help_text="No work is taken after this.")
    attempt_limit = number_field("attempt_limit", "Empty: unlimited.")
    policy = forms.ChoiceField(choices=Assignment.Policy.choices, required=False)
    is_test = _either("No: marks show at once", "Yes: marks are held", "They show once it has closed for everyone.")
    time_limit_minutes = number_field("time_limit_minutes", "For a test, from when each student starts it.")
    shows_location = _either("No", "Yes")
    clear = forms.MultipleChoiceField(
        label="Remove from all of them", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any, assignments: list[Assignment], has_work: bool) -> None:
        values = {name: {getattr(each, name) for each in assignments} for name in RULES}
        shared = {name: next(iter(found)) for name, found in values.items() if len(found) == 1}
        super().__init__(data, assignments[0].section.zone, shared | {"reason": "" if has_work else "Setting up"})
        differing = [name for name in RULES if name not in shared]
        for name in RULES:
            field = self.fields[name]
            if name in differing:
                field.help_text = "They differ. Left empty, each keeps its own."
                if isinstance(field, forms.ChoiceField):
                    field.choices = [("", "Keep each one's own"), *field.choices]  # type: ignore[misc]
        self.fields["points"].required = "points" in shared
        kinds = {each.kind for each in assignments}
        for name, applies_to in KINDS_WITH_RULE.items():
            if not kinds <= applies_to:
                del self.fields[name]
        removable = [
            (name, RULES[name]) for name in differing if name in self.fields and getattr(Assignment(), name) is None
        ]
        self.fields["clear"].choices = removable  # type: ignore[attr-defined]
        if not removable:
            del self.fields["clear"]

    def changes(self) -> dict[str, Any]:
        return dict.fromkeys(self.cleaned_data.get("clear", [])) | super().changes()


class AllowanceForm(ChangeForm):
    def __init__(self, data: Any, assignment: Assignment, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, assignment.section.zone, initial)
        if assignment.time_limit_minutes:
            self.fields["extended_to"].help_text = "It adds no minutes, and restarts no clock."
        else:
            del self.fields["extra_minutes"]


class AdjustmentForm(AllowanceForm):
    """Everything about one student's assignment."""

    override_points = number_field("override_points", "Points that stand whatever the work earns. Empty: none.")
    extended_to = SectionTimeField(required=False, label="Extend to")
    extra_attempts = number_field("extra_attempts")
    extra_minutes = number_field("extra_minutes", "Their clock still runs from when they started.")
    excused = forms.BooleanField(required=False, help_text="It leaves their total.")
    comment = TextField(required=False, widget=forms.Textarea({"rows": 3}), help_text="The student sees this.")
    reason = TextField(required=False, help_text="For the log, which only staff see. A comment needs none.")


class GrantForm(AllowanceForm):
    """The same allowance for many students."""

    extended_to = SectionTimeField(required=False, label="Extend to", help_text="The closing time moves as far.")
    extra_attempts = number_field("extra_attempts", "On top of the class's limit.")
    extra_minutes = number_field("extra_minutes", "On top of the time limit.")
    excused = forms.BooleanField(required=False, help_text="It leaves their totals.")


class AccommodationForm(ChangeForm):
    """What one student has on everything."""

    time_factor = number_field(
        "time_factor", "Such as 1.5. The test also closes later for them, by the minutes that they gain."
    )
    extra_days = number_field("extra_days", "Tests too, whose marks then wait for them.")
