"""Changing rules and adjustments. Pages and the API come through here, so every change is checked and logged."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

from django.db import transaction
from django.utils import timezone

from .batches import in_batches
from .lowering import guarding_grades
from .models import Adjustment, Assignment, Change, Enrollment, Role, Section, Work
from .refusals import NotFound, Refused
from .rules import ADJUSTMENTS, LABELS, checked_value, shown_value, why_inconsistent, why_pointless
from .terms import LONG_AGO, terms_for


@transaction.atomic
def change_rules(
    by: Enrollment, assignments: Sequence[Assignment], reason: str, confirmed: str | bool = False, **rules: Any
) -> int:
    """Sets the given `RULES` on all of the assignments or on none, and says how many changed.

    Like each change here, it raises `Refused`, or `NeedsConfirmation` as `guarding_grades` describes.
    """
    section = lock_for_change(by, Role.INSTRUCTOR)
    rules = {field: checked_value(field, value) for field, value in rules.items()}
    changed = 0
    with _changing_terms(assignments, confirmed):
        for assignment in section.assignments.filter(pk__in=[each.pk for each in assignments]):
            before = copy(assignment)
            if not (what := _set(assignment, rules, section)):
                continue
            if problem := why_inconsistent(assignment):
                raise Refused(f"{assignment}: {problem}", 400)
            assignment.save(update_fields=list(rules))
            log_entry(by, what, required_reason(reason), assignment).save()
            _keep_extensions_whole(before, assignment)
            if assignment.is_test != before.is_test:
                assignment.work.update(is_practice=assignment.is_test)
                assignment.adjustments.update(started_at=None)
            changed += 1
    return changed


@transaction.atomic
def adjust(
    by: Enrollment,
    assignment: Assignment,
    students: Sequence[Enrollment],
    reason: str,
    confirmed: str | bool = False,
    keep_more: bool = False,
    **changes: Any,
) -> list[Adjustment]:
    """Sets the given `ADJUSTMENTS` for all of the students or for none, and leaves the others.

    With `keep_more`, whoever already has more time or attempts keeps them. None or 0 still takes them back.
    """
    section = lock_for_change(by, Role.ASSISTANT)
    if {assignment.section_id, *(each.section_id for each in students)} != {section.pk}:
        raise NotFound("That is not in this section.")
    changes = {field: checked_value(field, value) for field, value in changes.items()}
    existing = {each.enrollment_id: each for each in assignment.adjustments.all()}
    adjustments, entries = [], []
    edited: dict[str, list[Adjustment]] = {field: [] for field in changes}
    for student in dict.fromkeys(students):
        adjustment = existing.get(student.pk) or Adjustment(assignment=assignment, enrollment=student)
        adjustments.append(adjustment)
        fresh = {field: new for field, new in changes.items() if _replaces(new, getattr(adjustment, field), keep_more)}
        if not fresh:
            continue
        if problem := why_pointless(assignment, adjustment, fresh):
            raise Refused(problem, 400)
        # A comment speaks for itself.
        why = checked_value("reason", reason) if set(fresh) == {"comment"} else required_reason(reason)
        entries.append(log_entry(by, _set(adjustment, fresh, section), why, assignment, student))
        for field in fresh:
            edited[field].append(adjustment)

    doubt = ""
    if edited.get("override_points") and (changes["override_points"] or 0) > assignment.points:
        given, worth = changes["override_points"], assignment.points
        doubt = f"An override of {given:.10g} is more than the {worth:.10g} points that {assignment} is worth."
    with _changing_terms([assignment], confirmed, students, doubt):
        if "extended_to" in changes:
            shortened = assignment.adjustments.filter(pk__in=[each.pk for each in edited["extended_to"] if each.pk])
            shortened.filter(extended_to__gt=changes["extended_to"] or LONG_AGO).update(open_until=None)
        for field, rows in edited.items():
            Adjustment.objects.filter(pk__in=[each.pk for each in rows if each.pk]).update(**{field: changes[field]})
        # A student who starts a timed test at this moment makes their own row.
        Adjustment.objects.bulk_create(
            {each.enrollment_id: each for rows in edited.values() for each in rows if not each.pk}.values(),
            update_conflicts=True,
            unique_fields=["assignment", "enrollment"],
            update_fields=list(ADJUSTMENTS),
        )
        Change.objects.bulk_create(entries)
    return adjustments


@transaction.atomic
def accommodate(
    by: Enrollment, student: Enrollment, reason: str, confirmed: str | bool = False, **changes: Any
) -> None:
    """Sets the given `ACCOMMODATIONS`, which hold for all of the student's assignments."""
    section = lock_for_change(by, Role.ASSISTANT)
    if not (saved := section.enrollments.filter(pk=student.pk).first()):
        raise NotFound("That is not in this section.")
    changes = {field: checked_value(field, value) for field, value in changes.items()}
    if what := _set(saved, changes, section):
        with _changing_terms(list(section.assignments.all()), confirmed, [saved]):
            saved.save(update_fields=list(changes))
            log_entry(by, what, required_reason(reason), student=saved).save()


@transaction.atomic
def release_marks(by: Enrollment, assignment: Assignment, released: bool, confirmed: str | bool = False) -> None:
    """Lets the marks that were given by hand count and show, or takes them back."""
    section = lock_for_change(by, Role.INSTRUCTOR)
    changing = section.assignments.filter(pk=assignment.pk, marks_released_at__isnull=released)
    with guarding_grades([assignment], confirmed):
        if changing.update(marks_released_at=timezone.now() if released else None):
            log_entry(by, "Marks released" if released else "Marks taken back", "", assignment).save()
    assignment.refresh_from_db(fields=["marks_released_at"])


@contextmanager
def _changing_terms(
    assignments: Sequence[Assignment],
    confirmed: str | bool,
    students: Sequence[Enrollment] | None = None,
    doubt: str = "",
) -> Iterator[None]:
    """Guards the grades, and first notes which work is late.

    A student was told that late work could not lower their grade, and that must hold when more time makes it punctual.
    """
    with guarding_grades(assignments, confirmed, students, doubt) as before:
        cutoffs = {
            (student, cell.assignment.pk): cutoff
            for student, cells in before.items()
            for cell in cells
            if (cutoff := cell.grade.terms.punctual_until)
        }
        if cutoffs:
            work = Work.objects.filter(
                assignment__in=assignments, only_raises=False, created_at__gt=min(cutoffs.values())
            )
            work = work if students is None else work.filter(enrollment__in=students)
            pieces = work.values_list("id", "enrollment", "assignment", "created_at")
            late = [pk for pk, student, assignment, at in pieces if at > cutoffs.get((student, assignment), at)]
            for batch in in_batches(late):
                Work.objects.filter(pk__in=batch).update(only_raises=True)
        yield


def _keep_extensions_whole(before: Assignment, after: Assignment) -> None:
    """Keeps each extension's closing time, which a later due time for the class would otherwise bring forward."""
    closed, closes = terms_for(before).closes_at, terms_for(after).closes_at
    if not closes or not closed or closes < closed:
        after.adjustments.exclude(open_until=None).update(open_until=None)
        return
    shortened = []
    for each in after.adjustments.exclude(extended_to=None).select_related("enrollment"):
        each.started_at = None  # The closing time is wanted here, and not the end of the student's minutes.
        had, has = (terms_for(rules, each, each.enrollment).closes_at for rules in (before, after))
        if had and has and has < had:
            each.open_until = had
            shortened.append(each)
    Adjustment.objects.bulk_update(shortened, ["open_until"], batch_size=500)


def _replaces(new: Any, old: Any, keep_more: bool) -> bool:
    return new > old if keep_more and new and old else new != old


def lock_for_change(by: Enrollment, at_least: Role) -> Section:
    """Checks the role, and returns the section, which nobody else can change or archive until the transaction ends."""
    if by.role < at_least:
        raise Refused("Your role in this section does not allow that change.", 403)
    section = Section.objects.select_for_update(no_key=True).get(pk=by.section_id)
    if section.archived_at:
        raise Refused("This section is archived, so its rules and grades cannot change.")
    return section


def log_entry(
    by: Enrollment, what: str, reason: str, assignment: Assignment | None = None, student: Enrollment | None = None
) -> Change:
    """Returns an unsaved line of the log, so that many can be saved at once."""
    about = {"assignment": assignment, "enrollment": student}
    return Change(section_id=by.section_id, made_by_id=by.user_id, what=what, reason=reason, **about)


def required_reason(reason: str) -> str:
    if reason := checked_value("reason", reason):
        return reason
    raise Refused("Give a reason. It goes in the log, which only staff see.", 400)


def _set(row: Assignment | Adjustment | Enrollment, values: dict[str, Any], section: Section) -> str:
    """Sets the values on the row, and returns a line for each field that changed."""
    lines = []
    for field, value in values.items():
        if (before := getattr(row, field)) != value:
            lines.append(f"{LABELS[field]}: {shown_value(before, section)} → {shown_value(value, section)}")
            setattr(row, field, value)
    return "\n".join(lines)
