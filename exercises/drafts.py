"""Keeping what a student has typed, without letting an old tab overwrite a newer one's work.

When a timed test ends, the draft is submitted for the student.
"""

from contextlib import suppress

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from classroom.models import Assignment, Enrollment, Work
from classroom.refusals import Refused
from classroom.work import attempts_used, own_terms
from graders.source import CODE_BYTES, Rejected

from .models import Draft, SetAsideDraft, Submission
from .submitting import submit

# Room for code that is too large to submit, so that it can be cut down later.
DRAFT_BYTES = 4 * CODE_BYTES
# For each student and exercise.
MOST_SET_ASIDE = 20


def draft_of(enrollment: Enrollment, assignment: Assignment) -> Draft | None:
    return Draft.objects.filter(enrollment=enrollment, assignment=assignment).first()


def save_draft(enrollment: Enrollment, assignment: Assignment, code: str, tab: str, base: int, revision: int) -> Draft:
    """`base` is the last revision that the tab has seen. Returns the current draft, which may be another tab's."""
    whose = {"enrollment": enrollment, "assignment": assignment}
    now = timezone.now()
    fields = {"code": _storable(code), "tab": tab, "revision": revision, "saved_at": now, "hand_in_at": None}
    if assignment.time_limit_minutes and (ends_at := own_terms(enrollment, assignment).ends_at):
        if now <= ends_at:
            fields["hand_in_at"] = ends_at
        else:  # What was typed in time is about to be overwritten.
            for draft in Draft.objects.filter(hand_in_at__isnull=False, **whose):
                _hand_in(draft)
    # A tab may follow itself, since the answer to its last save can be lost on the way.
    if Draft.objects.filter(Q(revision=base) | Q(tab=tab), revision__lt=revision, **whose).update(**fields):
        return Draft(**whose, **fields)
    return Draft.objects.get_or_create(**whose, defaults=fields)[0]


def hand_in_drafts(**whose: Enrollment | Assignment) -> None:
    """Submits the draft of each student whose time in a timed test has run out. `whose` narrows that."""
    now = timezone.now()
    for draft in Draft.objects.filter(hand_in_at__lt=now, **whose).select_related("enrollment", "assignment__section"):
        ends_at = own_terms(draft.enrollment, draft.assignment).ends_at
        if ends_at and ends_at < now:
            _hand_in(draft)
            ends_at = None
        # The student may have been given more minutes since, or the test may have lost its time limit.
        Draft.objects.filter(pk=draft.pk, revision=draft.revision).update(hand_in_at=ends_at)


def _hand_in(draft: Draft) -> None:
    """Submits the draft as of when it was saved, unless it adds nothing or could lower the grade."""
    student, assignment = draft.enrollment, draft.assignment
    if assignment.policy == Assignment.Policy.LATEST and attempts_used(student, assignment):
        return
    later = Work.objects.filter(enrollment=student, assignment=assignment, created_at__gt=draft.saved_at)
    # A draft gets no further than the student would have, for instance with no attempt left.
    with suppress(Refused, Rejected):
        if not (later.exists() or _was_submitted(draft.code, student.pk, assignment.pk)):
            submit(student, assignment, draft.code, f"draft {draft.revision}", arrived_at=draft.saved_at)


def set_aside_drafts(enrollment: Enrollment, assignment: Assignment) -> QuerySet[SetAsideDraft]:
    """Newest first."""
    return SetAsideDraft.objects.filter(enrollment=enrollment, assignment=assignment).order_by("-saved_at", "-pk")


def set_aside(enrollment: Enrollment, assignment: Assignment, code: str, starter: str) -> bool:
    """Keeps text that is about to leave the editor. Returns False if it needs no keeping, as submitted code does."""
    code = _storable(code)
    if code.strip() in ("", starter.strip()) or _was_submitted(code, enrollment.pk, assignment.pk):
        return False
    kept = set_aside_drafts(enrollment, assignment)
    with transaction.atomic():
        if not kept.filter(code=code).update(saved_at=timezone.now()):
            SetAsideDraft.objects.create(enrollment=enrollment, assignment=assignment, code=code)
        kept.filter(pk__in=list(kept.values_list("pk", flat=True)[MOST_SET_ASIDE:])).delete()
    return True


def opening_code(draft: Draft | None, latest: Submission | None, starter: str) -> str:
    """A later submission from the terminal or the API replaces a draft, unless the draft is its text's only copy."""
    if not draft:
        return latest.code if latest else starter
    is_newer = latest and latest.work.created_at > draft.saved_at and latest.code != draft.code
    if latest and is_newer and _was_submitted(draft.code, draft.enrollment_id, draft.assignment_id):
        return latest.code
    return draft.code


def _was_submitted(code: str, enrollment_id: int, assignment_id: int) -> bool:
    own = Submission.objects.filter(work__enrollment=enrollment_id, work__assignment=assignment_id)
    return own.filter(own_code=code).exists()


def _storable(code: str) -> str:
    if len(code.encode()) > DRAFT_BYTES:
        raise Refused(f"A draft may have at most {DRAFT_BYTES // 2**10} KB.", 413)
    return code.replace("\0", "\ufffd")
