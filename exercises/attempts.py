"""The rules about attempts that need a report. `submitting.py` decides which code shares an attempt."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from django.db.models import QuerySet

from classroom.batches import update_each
from classroom.models import Assignment, Work
from classroom.rescoring import NewScores
from classroom.terms import Terms
from classroom.work import lock_student, own_terms
from graders.report import Finding, Report
from graders.source import same_code_key

from .models import Grading, Submission, stored_report

UNTOUCHED_STARTER = Finding(
    "This is still the starter",
    "Apart from comments and layout, it is the code that you were given. It earns nothing, and used no attempt.",
    hint="Write your answer, and save the file if you are sending one.",
)
DEPENDS_ON_LAYOUT = (
    "This differs from an earlier submission of yours only in comments and layout, and yet it gave other results. "
    "So this is the report on that earlier code."
)


def free_if_starter(report: Report, code_key: str, starter: str) -> Report:
    if report.outcome == "passed" or code_key != same_code_key(starter):
        return report
    return replace(report, score=0.0, uses_attempt=False, findings=[UNTOUCHED_STARTER, *report.findings])


def no_better_than_first_version(report: Report, submission_id: int, grade: Callable[[str], Report]) -> Report:
    """Code can read its own comments. Answers put there must earn nothing, since a new comment costs no attempt."""
    submission = Submission.objects.select_related("work").get(pk=submission_id)
    work = submission.work
    first = Submission.objects.filter(
        work__enrollment=work.enrollment_id, work__assignment=work.assignment_id, seed=submission.seed
    ).earliest("pk")
    if first.code == submission.code or (earlier := grade(first.code)).score >= report.score:
        return report
    return replace(earlier, notes=[DEPENDS_ON_LAYOUT, *earlier.notes])


def save_delayed_score(submission_id: int, score: float, uses_attempt: bool) -> None:
    """Saves the score of a submission that was set aside as our fault, and so has held no attempt meanwhile."""
    work = Work.objects.get(pk=submission_id)
    lock_student(work.enrollment_id)
    own_work = Work.objects.filter(enrollment=work.enrollment_id, assignment=work.assignment_id)
    # These may have made way for work that had no score yet, and that now turns out to need no attempt.
    replaced = Grading.objects.filter(submission__work__in=own_work.filter(was_replaced=True), is_current=True)
    scores = scores_in(replaced.filter(status=Grading.Status.GRADED)) | {submission_id: (score, uses_attempt)}
    own_work.filter(pk=submission_id).update(only_raises=True)
    save_scores(scores, beyond_limit(own_work, scores))


def scores_in(gradings: QuerySet[Grading]) -> dict[int, tuple[float, bool]]:
    results = gradings.values_list("submission", stored_report("score"), stored_report("uses_attempt"))
    return {pk: (float(score), bool(uses_attempt)) for pk, score, uses_attempt in results}


def beyond_limit(work: QuerySet[Work], scores: NewScores) -> set[int]:
    """Returns the submissions for which no attempt is left, once some that had none have their new `scores`."""
    work = work.filter(is_practice=False, assignment__attempt_limit__isnull=False)
    pieces_of = defaultdict(list)
    for piece in work.filter(enrollment__in=work.filter(uses_attempt=False).values("enrollment")).order_by("pk"):
        _, needs_attempt = scores.get(piece.pk, (None, piece.uses_attempt or piece.score is None))
        if needs_attempt:
            pieces_of[piece.enrollment_id].append(piece)
    replaced: set[int] = set()
    for pieces in pieces_of.values():
        if not (student := pieces[0].enrollment).is_staff:
            replaced |= _left_without_attempt(pieces, own_terms(student, pieces[0].assignment), scores)
    return replaced


def _left_without_attempt(pieces: list[Work], terms: Terms, scores: NewScores) -> set[int]:
    """The attempts go to the earliest work, as if we had never failed, except where that could lower the grade."""

    def earned(key: int) -> float:
        results = [(each, scores.get(each.pk, (each.score,))[0]) for each in pieces if each.attempt_key == key]
        return max((score or 0) * terms.share_at(each.created_at) for each, score in results)

    # Where only the last piece was delayed, it was within the limit when it came, even if that has been lowered since.
    if all(each.uses_attempt and not each.only_raises for each in pieces[:-1]) and not pieces[-1].was_replaced:
        return set()
    keys, limit = list(dict.fromkeys(each.attempt_key for each in pieces)), terms.attempt_limit or len(pieces)
    taken = {each.attempt_key for each in pieces if each.uses_attempt}
    for key in [key for key in keys[:limit] if key not in taken]:
        if len(taken) < limit:
            taken.add(key)
        elif pieces[0].assignment.policy == Assignment.Policy.BEST:
            # Later work was graded meanwhile, and makes way only for work that earns more.
            weakest = min(taken.intersection(keys[limit:]), key=earned)
            if earned(key) > earned(weakest):
                taken = taken - {weakest} | {key}
    return {each.pk for each in pieces if each.attempt_key not in taken and (each.pk in scores or each.uses_attempt)}


def save_scores(scores: NewScores, replaced: set[int]) -> None:
    results = {pk: (*result, pk in replaced) for pk, result in as_counted(scores, replaced).items()}
    update_each(Work.objects.all(), ["score", "uses_attempt", "was_replaced"], results)


def as_counted(scores: NewScores, replaced: set[int]) -> NewScores:
    return {**scores, **dict.fromkeys(replaced, (0.0, False))}
