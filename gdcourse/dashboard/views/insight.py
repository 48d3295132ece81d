from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from classroom.access import in_section
from classroom.catalog import assignments_of
from classroom.gradebook import students_of
from classroom.models import Assignment, Enrollment, Role
from exercises.models import Grading

from ..insight.exercises import STUCK_AFTER, exercise_insights
from ..insight.quizzes import questions_of
from ..lookup import assigned, people_by_name

MOST_STUCK = 8


@in_section(Role.ASSISTANT)
def overview(request: HttpRequest, me: Enrollment) -> HttpResponse:
    students = people_by_name(students_of(me.section))
    assignments = [each for each in assignments_of(me.section) if not each.removed]
    exercises = exercise_insights(students, [each for each in assignments if each.kind == Assignment.Kind.EXERCISE])
    stuck = [(tries, student, each.assignment) for each in exercises for student, tries in each.stuck]
    context = {
        "section": me.section,
        "students": len(students),
        "exercises": [each for each in exercises if each.started],
        "unstarted": [each.assignment for each in exercises if not each.started],
        "stuck": sorted(stuck, key=lambda found: -found[0])[:MOST_STUCK],
        "more_stuck": max(0, len(stuck) - MOST_STUCK),
        "stuck_after": STUCK_AFTER,
        "quizzes": [(each, questions_of(students, each)) for each in assignments if each.kind == Assignment.Kind.QUIZ],
    }
    return render(request, "dashboard/insight.html", context)


@in_section(Role.ASSISTANT)
def activity(request: HttpRequest, me: Enrollment, assignment: int) -> HttpResponse:
    found, students = assigned(me.section, assignment), people_by_name(students_of(me.section))
    context = {"section": me.section, "assignment": found, "students": len(students)}
    if found.kind == Assignment.Kind.QUIZ:
        return render(request, "dashboard/quiz_insight.html", context | {"questions": questions_of(students, found)})
    if found.kind != Assignment.Kind.EXERCISE:
        raise Http404("Only exercises and quizzes have insight.")
    [insight] = exercise_insights(students, [found])
    shown = Grading.objects.filter(is_current=True, submission__in=[each.example for each in insight.mistakes])
    examples = {each.submission_id: each for each in shown.select_related("submission__work__assignment")}
    mistakes = [(each, examples[each.example], insight.failing[each.example]) for each in insight.mistakes]
    context |= {"insight": insight, "mistakes": mistakes, "stuck_after": STUCK_AFTER}
    return render(request, "dashboard/exercise_insight.html", context)
