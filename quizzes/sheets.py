"""What a reader may see of a quiz. Templates get this alone, so they cannot show a mark that is held back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.text import slugify

from classroom.courses import Activity, Course
from classroom.markdown import render, render_inline
from classroom.models import Assignment, Enrollment
from classroom.terms import holds_marks
from classroom.work import why_not

from .asking import Asked
from .formulas import show
from .marking import Mark, mark
from .models import Attempt

# A lesson's URL name and its first argument, for the links in a text.
Lessons = tuple[str, str]


@dataclass(frozen=True)
class ShownOption:
    text: SafeString
    chosen: bool
    right: bool = False
    explanation: str = ""
    misconception: str = ""


@dataclass
class ShownQuestion:
    topic: str
    type: str
    text: SafeString
    fingerprint: str
    tolerance: str
    # "open", "saved" while its mark is held back, "right" or "wrong".
    state: str = "open"
    options: list[ShownOption] = field(default_factory=list)
    typed: str = ""
    solution: str = ""
    answered_at: datetime | None = None
    # Why the last press of Check recorded nothing.
    message: str = ""


@dataclass(frozen=True)
class Sheet:
    name: str
    questions: list[ShownQuestion]
    answer_url: str
    # The attempt's. A visitor has none.
    number: int = 0
    assignment: Assignment | None = None
    held: bool = False
    # Why no more can be answered, or no new attempt started once this one is finished.
    refusal: str = ""

    @property
    def answered(self) -> int:
        return sum(each.state != "open" for each in self.questions)

    @property
    def right(self) -> int:
        return sum(each.state == "right" for each in self.questions)

    @property
    def finished(self) -> bool:
        return 0 < self.answered == len(self.questions)

    @property
    def takes_answers(self) -> bool:
        return bool(self.answer_url) and not self.refusal


def public_sheet(course: Course, activity: Activity, questions: Sequence[Asked], marks: dict[int, Mark]) -> Sheet:
    lessons = ("public-lesson", course.name)
    shown = [_shown(asked, marks.get(position), False, lessons) for position, asked in enumerate(questions)]
    return Sheet(activity.name, shown, reverse("public-quiz", args=[course.name, activity.name]))


def working_sheet(enrollment: Enrollment, assignment: Assignment, attempt: Attempt) -> Sheet:
    """The reader's own attempt, to go on with."""
    questions, held = _as_answered(enrollment, assignment, attempt)
    finished = all(each.state != "open" for each in questions)
    refusal = why_not(enrollment, assignment, timezone.now(), attempt.number + finished)
    # Whoever missed a test may yet get an extension, and must not have read it.
    if refusal and held and all(each.state == "open" for each in questions):
        questions = []
    return Sheet(assignment.name, questions, assignment.get_absolute_url(), attempt.number, assignment, held, refusal)


def reading_sheet(reader: Enrollment, assignment: Assignment, attempt: Attempt) -> Sheet:
    questions, held = _as_answered(reader, assignment, attempt)
    return Sheet(assignment.name, questions, "", attempt.number, assignment, held)


def _as_answered(reader: Enrollment, assignment: Assignment, attempt: Attempt) -> tuple[list[ShownQuestion], bool]:
    held = not reader.is_staff and holds_marks(assignment, timezone.now())
    rows = attempt.answers.values_list("position", "response", "work__created_at") if attempt.pk else []
    answers = {position: (response, at) for position, response, at in rows}
    questions = []
    for position, asked in enumerate(attempt.questions):
        response, at = answers.get(position, (None, None))
        shown = _shown(asked, mark(asked, response) if response else None, held, ("lesson", reader.section.slug))
        shown.answered_at = at
        questions.append(shown)
    return questions, held


def _shown(asked: Asked, result: Mark | None, held: bool, lessons: Lessons) -> ShownQuestion:
    tolerance = show(asked.tolerance) if asked.tolerance else ""
    shown = ShownQuestion(asked.topic, asked.type, _block(asked.text, lessons), asked.fingerprint, tolerance)
    numeric, chosen = asked.type == "numeric", result.chosen if result else []
    if result:
        shown.state = "saved" if held else "right" if result.right else "wrong"
        shown.typed = result.response[0] if numeric else ""
    if result and not held:
        shown.solution = _block(asked.solution, lessons)
        for index, option in enumerate(asked.options):
            explained = option.right or index in chosen
            explanation = _block(option.explanation, lessons) if explained else ""
            if explained or not numeric:
                facts = (index in chosen, option.right, explanation, option.misconception)
                shown.options.append(ShownOption(_line(option.text), *facts))
    elif not numeric:
        shown.options = [ShownOption(_line(each.text), index in chosen) for index, each in enumerate(asked.options)]
    return shown


@lru_cache(maxsize=4096)
def _block(text: str, lessons: Lessons) -> SafeString:
    # A badly written link leads nowhere, and does not break the page.
    return render(text, lambda name: reverse(lessons[0], args=[lessons[1], slugify(name) or "-"]))


_line = lru_cache(maxsize=4096)(render_inline)
