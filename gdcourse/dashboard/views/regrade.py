from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from classroom.access import in_section
from classroom.catalog import assignments_of
from classroom.gradebook import students_of
from classroom.models import Assignment, Enrollment, Role
from classroom.refusals import Refused
from classroom.rescoring import GradeChange, changes_from, token_of
from exercises import regrade as regrading
from exercises.models import Regrade
from quizzes.models import full_credit_topics
from quizzes.regrading import remark, topics_of

from ..lookup import assigned, people_by_name
from ..quiz_regrade import apply_quiz_regrade, new_scores

STUDENT = "submission__work__enrollment"


@in_section(Role.ASSISTANT)
def overview(request: HttpRequest, me: Enrollment) -> HttpResponse:
    current = [each for each in assignments_of(me.section) if not each.removed]
    exercises = [each for each in current if each.kind == Assignment.Kind.EXERCISE]
    older = regrading.outdated(exercises).filter(**{f"{STUDENT}__in": students_of(me.section)})
    counts = dict(older.values_list("submission__work__assignment").annotate(Count(STUDENT, distinct=True)))
    under_way = Regrade.objects.filter(assignment__in=exercises, applied_at=None).values_list("assignment", flat=True)
    context = {
        "section": me.section,
        "rows": [(each, counts.get(each.pk, 0), each.pk in under_way) for each in exercises],
        "quizzes": [each for each in current if each.kind == Assignment.Kind.QUIZ],
    }
    return render(request, "dashboard/regrades.html", context)


@in_section(Role.ASSISTANT)
def regrade(request: HttpRequest, me: Enrollment, assignment: int) -> HttpResponse:
    found = assigned(me.section, assignment)
    may_change = me.is_instructor and not me.section.archived_at
    context = {"section": me.section, "assignment": found, "may_change": may_change}
    if found.kind == Assignment.Kind.QUIZ:
        return render(request, "dashboard/regrade_quiz.html", context | _quiz_preview(found, request.GET))
    return render(request, "dashboard/regrade.html", context | _exercise_preview(found))


def _exercise_preview(exercise: Assignment) -> dict[str, Any]:
    if not (current := regrading.open_regrade(exercise)):
        older = students_of(exercise.section).filter(pk__in=regrading.outdated([exercise]).values(STUDENT))
        return {"older": people_by_name(older), "can_grade": regrading.fingerprint_of(exercise)}
    progress = regrading.progress_of(current)
    running, stale = progress["finished"] < progress["total"], regrading.is_stale(current)
    about = {"regrade": current, "progress": progress, "running": running, "stale": stale}
    return about if running or stale else about | _listed(regrading.changes_in(current))


def _quiz_preview(quiz: Assignment, query: QueryDict) -> dict[str, Any]:
    topics = topics_of(quiz)
    if "preview" not in query:
        return {"topics": topics, "full_credit": full_credit_topics(quiz)}
    remarking = remark(quiz, set(query.getlist("full_credit")) & set(topics))
    about = {"topics": topics, "full_credit": remarking.full_credit, "remarking": remarking}
    return about | _listed(changes_from(quiz, new_scores(remarking)))


def _listed(changes: list[GradeChange]) -> dict[str, Any]:
    return {"changes": sorted(changes, key=lambda each: not each.goes_down), "seen": token_of(changes)}


@in_section(Role.INSTRUCTOR)
@require_POST
def act(request: HttpRequest, me: Enrollment, assignment: int) -> HttpResponse:
    found = assigned(me.section, assignment)
    try:
        if said := (_act_on_quiz if found.kind == Assignment.Kind.QUIZ else _act_on_exercise)(me, found, request.POST):
            messages.success(request, said)
        query = {}
    except Refused as refusal:
        messages.error(request, str(refusal))
        query = {"preview": "", "full_credit": request.POST.getlist("full_credit")} if found.kind == "quiz" else {}
    return redirect(reverse("regrade", args=[me.section.slug, found.pk], query=query))


def _act_on_quiz(me: Enrollment, quiz: Assignment, form: QueryDict) -> str:
    full_credit = set(form.getlist("full_credit")) & set(topics_of(quiz))
    fingerprint, reason, seen = (form.get(name, "") for name in ("fingerprint", "reason", "seen"))
    return _applied(apply_quiz_regrade(me, quiz, full_credit, fingerprint, reason, seen))


def _act_on_exercise(me: Enrollment, exercise: Assignment, form: QueryDict) -> str:
    action, current = form.get("action"), regrading.open_regrade(exercise)
    if action == "start":
        regrading.start_regrade(me, exercise)
    # A page left open must not apply a later regrade than the one that it previews.
    elif not current or str(current.pk) != form.get("regrade"):
        raise Refused("That regrade has already been applied or discarded.")
    elif action == "apply":
        return _applied(regrading.apply_regrade(me, current, form.get("reason", ""), form.get("seen", "")))
    elif action == "retry":
        regrading.retry_regrade(me, current)
    elif action == "restart":
        regrading.discard_regrade(me, current)
        regrading.start_regrade(me, exercise)
    elif action == "discard":
        regrading.discard_regrade(me, current)
        return "Discarded the regrade. No grade changed."
    return ""


def _applied(changes: list[GradeChange]) -> str:
    moved = sum(not each.kept for each in changes)
    return f"Applied the regrade. {moved} grade{pluralize(moved)} changed."
