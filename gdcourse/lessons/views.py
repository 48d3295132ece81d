from django.contrib.auth.views import redirect_to_login
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from classroom.access import enter, in_section
from classroom.catalog import activity_of, assignment_for, course_for, courses
from classroom.courses import Course, read_text
from classroom.models import Enrollment
from classroom.refusals import NotFound, Refused
from classroom.work import require_opened, why_not

from .cells import original_output, run_cell
from .files import cell_file, lessons_mentioning, picture_file, picture_mention
from .finishing import finish, has_finished, undo_finish, why_not_undo
from .page import Page

# How long a request waits for a cell's first run. A web thread must not sit out a cold start.
PATIENCE_SECONDS = 0.3


@require_safe
def public_lesson(request: HttpRequest, course: str, name: str) -> HttpResponse:
    if course in courses() and not (courses()[course].public or request.user.is_authenticated):
        return redirect_to_login(request.path)
    found, enrollment = _course_and_reader(request, course)
    # Answers on the public page would not be recorded, so a student sees the lesson as in their section.
    if enrollment:
        enter(request, enrollment)
        return _lesson_in_section(request, enrollment, name)
    if not course_for(found, None).find("lesson", name):
        raise NotFound("No public lesson has this address. If it is a lesson of your class, sign in and open it again.")
    return render(request, "lessons/lesson.html", Page(request, found, name, None).context())


@require_safe
@in_section()
def lesson(request: HttpRequest, enrollment: Enrollment, name: str) -> HttpResponse:
    return _lesson_in_section(request, enrollment, name)


def _lesson_in_section(request: HttpRequest, enrollment: Enrollment, name: str) -> HttpResponse:
    assignment = assignment_for(enrollment, "lesson", name)
    activity_of(assignment)
    require_opened(enrollment, assignment)
    page = Page(request, courses()[enrollment.section.course], name, enrollment)
    is_finished = has_finished(enrollment, assignment)
    closed = why_not_undo(enrollment, assignment) if is_finished else why_not(enrollment, assignment, timezone.now())
    return render(request, "lessons/lesson.html", page.context() | {"finished": is_finished, "closed": closed})


@require_http_methods(["GET", "POST"])
@in_section()
def finished(request: HttpRequest, enrollment: Enrollment, name: str) -> HttpResponse:
    assignment = assignment_for(enrollment, "lesson", name)
    activity_of(assignment)
    if request.method == "GET":  # Signing in again leads back here, without the form.
        return redirect(f"{assignment.get_absolute_url()}?unsaved#lesson-end")
    (undo_finish if "undo" in request.POST else finish)(enrollment, assignment)
    return redirect(f"{assignment.get_absolute_url()}#lesson-end")


@require_http_methods(["GET", "POST"])
def cell(request: HttpRequest, course: str, name: str) -> HttpResponse:
    """GET gives what the author's code prints, and POST runs the reader's own."""
    if request.method == "POST" and not request.user.is_authenticated:
        raise Refused("You are signed out. Sign in and come back: this tab keeps your edits.", 403)
    found = _course_and_reader(request, course)[0]
    if not (file := cell_file(found, name)) or not _may_have(request, found, rf"^::cell +{name} *$"):
        raise Http404("This course has no such cell.")
    if request.method == "POST":
        return HttpResponse(run_cell(found, request.POST.get("code", ""), request.user.pk))
    output = original_output(found, read_text(file), PATIENCE_SECONDS)
    return HttpResponse(output) if output else HttpResponse("Still running.", status=202, headers={"Refresh": "1"})


@require_safe
def public_picture(request: HttpRequest, course: str, name: str, file: str) -> FileResponse:
    readable = _course_and_reader(request, course)[0]
    if not (found := picture_file(readable, file)) or not _may_have(request, readable, picture_mention(file)):
        raise Http404("This course has no such picture.")
    return FileResponse(found.open("rb"))


@in_section()
def picture(request: HttpRequest, enrollment: Enrollment, name: str, file: str) -> FileResponse:
    return public_picture(request, enrollment.section.course, name, file)


def _course_and_reader(request: HttpRequest, name: str) -> tuple[Course, Enrollment | None]:
    """Takes the reader's newest running section. For a private course, an archived one will do."""
    course, own = courses().get(name), _enrollments_in(request, name)
    if not course or not (course.public or own):
        raise Http404("You have no course of that name.")
    newest = max(own, key=lambda each: (not each.section.archived_at, each.pk), default=None)
    return course, None if newest and newest.section.archived_at and course.public else newest


def _enrollments_in(request: HttpRequest, course: str) -> list[Enrollment]:
    if not request.user.is_authenticated:
        return []
    return list(request.user.enrollments.filter(section__course=course, dropped=False).select_related("section"))


def _may_have(request: HttpRequest, course: Course, pattern: str) -> bool:
    """False for a cell or a picture that is mentioned only by lessons that are kept from the reader."""
    homes = lessons_mentioning(course, pattern)
    readers = [*_enrollments_in(request, course.name), *([None] if course.public else [])]
    return not homes or any(homes.intersection(course_for(course, each).activities) for each in readers)
