"""A lesson as one reader sees it: the shared text, with their own cards, quizzes and cells set into it."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString

from classroom.catalog import assignments_for, course_for
from classroom.courses import Activity, Course, CourseError, read_text
from classroom.gradebook import Cell, grade_rows
from classroom.markdown import highlight_code
from classroom.models import Enrollment
from classroom.refusals import NotFound, Refused
from quizzes.embed import quiz_html

from .cells import original_output
from .files import cell_file
from .parsing import FIGURES, Placement, parse_lesson

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ActivityProgress:
    """Where the reader is with one activity. Outside a section there is no grade."""

    activity: Activity
    # The reader's cell of the gradebook.
    cell: Cell | None

    @property
    def optional(self) -> bool:
        return self.cell.assignment.optional if self.cell else self.activity.optional

    @property
    def is_unpublished(self) -> bool:
        return bool(self.cell and not self.cell.assignment.published)

    @property
    def is_locked(self) -> bool:
        return bool(self.cell and not self.cell.grade.terms.has_opened(timezone.now()))

    @property
    def is_done(self) -> bool:
        if not self.cell or self.cell.grade.state == "missing" or self.cell.grade.points is None:
            return False
        return self.cell.grade.points >= self.cell.assignment.points

    @property
    def is_required(self) -> bool:
        return not (self.optional or self.is_unpublished) and not (self.cell and self.cell.grade.state == "excused")


class Page:
    def __init__(self, request: HttpRequest, course: Course, name: str, enrollment: Enrollment | None) -> None:
        self.request, self.whole_course, self.enrollment = request, course, enrollment
        self.cells: dict[tuple[str, str], Cell] = {}
        if enrollment:
            row = grade_rows([enrollment], assignments_for(enrollment), for_students=not enrollment.is_staff)[0]
            self.cells = {(cell.assignment.kind, cell.assignment.name): cell for cell in row.cells}
        # Without what is unpublished, for all but staff.
        self.course = course.with_only(self.cells) if enrollment else course_for(course, None)
        if not (lesson := self.course.find("lesson", name)):
            raise NotFound("This course has no such lesson.")
        self.lesson = lesson

    def context(self) -> dict[str, Any]:
        text = parse_lesson(read_text(self.lesson.path))
        lessons = self.course.all("lesson")
        index = lessons.index(self.lesson)
        placed = [self._progress(each) for each in self.course.activities if each.lesson == self.lesson.name]
        required = [each for each in placed if each.is_required]
        return {
            "course": self.course,
            "lesson": self.lesson,
            "enrollment": self.enrollment,
            "text": text,
            "body": SafeString(
                "".join(self._placed(each) if isinstance(each, Placement) else each for each in text.pieces)
            ),
            "figures": [name for name in FIGURES if Placement("figure", name) in text.placements],
            "number": index + 1,
            "count": len(lessons),
            "previous": self._progress(lessons[index - 1]) if index else None,
            "next": self._progress(lessons[index + 1]) if lessons[index + 1 :] else None,
            "is_unpublished": self._progress(self.lesson).is_unpublished,
            "required": len(required),
            "done": sum(each.is_done for each in required),
        }

    def _progress(self, activity: Activity) -> ActivityProgress:
        return ActivityProgress(activity, self.cells.get((activity.kind, activity.name)))

    def _placed(self, placed: Placement) -> str:
        """A broken part leaves the rest of the lesson readable."""
        try:
            html = self._part(placed)
        except CourseError as error:
            log.error("%s", error)
            html = None
        return render_to_string("lessons/missing.html") if html is None else html

    def _part(self, placed: Placement) -> str | None:
        activity = self.course.find(placed.kind, placed.name)
        if not activity and self.whole_course.find(placed.kind, placed.name):
            return ""
        if placed.kind == "exercise" and activity:
            context = {"progress": self._progress(activity), "enrollment": self.enrollment}
            return render_to_string("lessons/exercise.html", context | self._reader())
        if placed.kind == "quiz" and activity:
            return f'<div class="placed">{quiz_html(self.request, self.course, activity, self.enrollment)}</div>'
        if placed.kind == "figure" and placed.name in FIGURES:
            return _figure(placed.name)
        if placed.kind == "cell" and (file := cell_file(self.course, placed.name)):
            return self._code_cell(placed.name, read_text(file))
        return None

    def _code_cell(self, name: str, code: str) -> str:
        output = None
        with suppress(Refused):  # The page's script asks again, and shows the reason.
            output = original_output(self.course, code)
        context = {
            "name": name,
            "title": name.replace("-", " ").replace("_", " ").capitalize(),
            "code": code,
            "listing": _listing(code),
            "output": output,
            "url": reverse("code-cell", args=[self.course.name, name]),
        }
        return render_to_string("lessons/cell.html", context | self._reader())

    def _reader(self) -> dict[str, Any]:
        return {"signed_in": self.request.user.is_authenticated, "here": self.request.path}


_listing = lru_cache(maxsize=256)(highlight_code)


@cache
def _figure(name: str) -> str:
    return render_to_string(f"lessons/figures/{name}.html", {"name": name})
