from typing import Any

from django import forms
from django.http import QueryDict

from classroom.accounts.forms import NameField
from classroom.grades import rounded
from classroom.models import Assignment, Enrollment
from classroom.rules import MOST_POINTS, TextField
from classroom.sections.forms import EditsOnly

from .marks import WHOLE_WORK
from .sharing import Group, share_comment

MOST_COMMENTS = 100


class CommentField(TextField):
    def __init__(self, **rest: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 2}), **rest)


class PointsField(forms.FloatField):
    def __init__(self, min_value: float = -MOST_POINTS, **rest: Any) -> None:
        super().__init__(min_value=min_value, max_value=MOST_POINTS, **rest)

    def clean(self, value: Any) -> float | None:
        return None if (points := super().clean(value)) is None else rounded(points)

    def prepare_value(self, value: Any) -> Any:
        return f"{value:.10g}" if isinstance(value, float) else value


class EditForm(EditsOnly, forms.Form):
    use_required_attribute = False

    def edits(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class RubricForm(EditForm):
    rubric_points = PointsField(0, label="Points marked by hand")
    starting_points = PointsField(0, label="Each mark starts from")


class ItemForm(EditForm):
    text = NameField("Description", max_length=300)
    points = PointsField()
    remove = forms.BooleanField(required=False)


class MarkForm(forms.Form):
    work = forms.IntegerField(widget=forms.HiddenInput)
    revision = forms.IntegerField(min_value=0, max_value=2**30, widget=forms.HiddenInput)
    newest_work_seen = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(
        self, data: QueryDict | None, item_ids: list[int], line_count: int, comments: dict[int, str], **rest: Any
    ) -> None:
        """Has a field for each line that had a comment, or was sent one."""
        super().__init__(data, **rest)
        self.fields["items"] = forms.TypedMultipleChoiceField(
            required=False,
            coerce=int,
            choices=[(each, each) for each in item_ids],
            error_messages={"invalid_choice": "An item that you ticked has been removed from the rubric."},
        )
        sent = [line for line in range(1, line_count + 1) if data and f"line-{line}" in data]
        self.commented = sorted({WHOLE_WORK, *(comments if data is None else sent)})
        for line in self.commented:
            label = f"Comment on line {line}" if line else "Comment on the whole"
            self.fields[f"line-{line}"] = CommentField(label=label, initial=comments.get(line))

    def clean(self) -> dict[str, Any]:
        if sum(map(bool, self.comments().values())) > MOST_COMMENTS:
            raise forms.ValidationError(f"One piece of work may have at most {MOST_COMMENTS} comments.")
        return self.cleaned_data

    def comments(self) -> dict[int, str]:
        return {line: self.cleaned_data.get(f"line-{line}", "") for line in self.commented}

    def ticked(self) -> list[str]:
        return [str(each) for each in self["items"].value() or []]


class SharedCommentForm(forms.Form):
    """Is bound only if its page had it, since a group can appear while a page is open."""

    text = CommentField()
    early = forms.BooleanField(label="Show it before the marks are released", required=False)
    # The text that the page showed.
    replaces = CommentField()
    # Whether saving was refused because a colleague had changed the comment meanwhile.
    was_overtaken = False

    def __init__(self, data: QueryDict | None, group: Group, assignment: Assignment) -> None:
        self.group, self.assignment, prefix = group, assignment, str(group.fault)
        self.saved_text = group.comment.text if group.comment else ""
        self.may_wait = not assignment.marks_released_at and bool(
            assignment.rubric_points or (group.comment and group.comment.waits_for_release)
        )
        early = not group.comment.waits_for_release if group.comment else not self.may_wait
        sent = data if data and f"{prefix}-text" in data else None
        super().__init__(sent, prefix=prefix, initial={"text": self.saved_text, "early": early})

    def is_acceptable(self) -> bool:
        return not self.is_bound or self.is_valid()

    def save(self, by: Enrollment) -> None:
        if not self.is_bound:
            return
        text, replaces = self.cleaned_data["text"], self.cleaned_data["replaces"]
        waits = self.may_wait and not self.cleaned_data["early"]
        is_retimed = self.may_wait and "early" in self.changed_data and text == self.saved_text != ""
        if text != replaces or is_retimed:
            self.was_overtaken = self.saved_text not in (text, replaces)
            share_comment(by, self.assignment, self.group.fault, text, waits, replaces)
