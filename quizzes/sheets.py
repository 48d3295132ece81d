"""What a reader may see of a quiz. Templates get this alone, so they cannot show a mark that is held back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString

from classroom.courses import Activity, Course
from classroom.markdown import render_typed
from classroom.models import Assignment, Enrollment
from classroom.open_tests import open_test_elsewhere
from classroom.terms import has_closed_for_everyone, holds_marks
from classroom.work import own_terms, why_not

from .asking import Asked
from .attempts import is_finished, why_no_next_attempt
from .formulas import show
from .marking import MAX_WRITTEN, Mark, mark
from .models import Answer, Attempt, full_credit_topics
from .texts import Lessons, block_html, line_html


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
    # An answer is "saved" while its mark is held back, and when it is for staff to mark.
    state: Literal["open", "saved", "right", "wrong"] = "open"
    options: list[ShownOption] = field(default_factory=list)
    typed: str = ""
    is_explained: bool = False
    solution: str = ""
    has_full_credit: bool = False
    answered_at: datetime | None = None
    work_id: int | None = None
    # The earlier attempt whose written answer stands until another is sent.
    written_in: int | None = None
    # Why the last press of Check recorded nothing.
    message: str = ""

    max_written = MAX_WRITTEN

    @property
    def typeset(self) -> SafeString:
        return render_typed(self.typed[:MAX_WRITTEN])


@dataclass
class Sheet:
    name: str
    questions: list[ShownQuestion]
    answer_url: str = ""
    # The attempt's. A visitor has none.
    number: int = 0
    assignment: Assignment | None = None
    # The test, here or in another of the reader's sections, that keeps the marks back until it has closed.
    held_by: Assignment | None = None
    # Why this attempt takes no more answers.
    refusal: str = ""
    finished: bool = False
    # Why no new attempt can follow this finished one.
    last_because: str = ""

    @property
    def answered(self) -> int:
        return sum(each.state != "open" for each in self.questions)

    @property
    def right(self) -> int:
        return sum(each.state == "right" for each in self.questions)

    @property
    def automatic(self) -> int:
        """How many of the questions are not marked by hand."""
        return sum(each.type != "written" for each in self.questions)

    @property
    def written_counts(self) -> str:
        """How a written answer counts, as a sentence."""
        if not self.assignment:
            return "In a section, staff mark this by hand."
        return "Staff mark it by hand." if self.assignment.rubric_points else "Staff can read it. It has no points."

    @property
    def takes_answers(self) -> bool:
        return bool(self.answer_url) and not self.refusal


def public_sheet(course: Course, activity: Activity, questions: Sequence[Asked], marks: dict[int, Mark]) -> Sheet:
    """A model answer is never public, since students could sign out and copy it."""
    lessons = ("public-lesson", course.name)
    shown = [
        _shown(asked, marks.get(position), lessons, explained=position in marks and not asked.is_written)
        for position, asked in enumerate(questions)
    ]
    return Sheet(activity.name, shown, reverse("public-quiz", args=[course.name, activity.name]))


def working_sheet(enrollment: Enrollment, assignment: Assignment, attempt: Attempt) -> Sheet:
    """The reader's own attempt, to go on with. If it is empty and can take no answers, the one before it."""
    now = timezone.now()
    refusal = why_not(enrollment, assignment, now, attempt.number)
    if refusal and attempt.number > 1:
        answered = assignment.attempts.filter(enrollment=enrollment, answers__work__is_practice=False)
        attempt = answered.order_by("number").last() or attempt
    sheet = reading_sheet(enrollment, assignment, attempt)
    sheet.answer_url, sheet.refusal = assignment.get_absolute_url(), refusal
    if refusal and assignment.is_test and not sheet.answered:
        # Whoever missed a test may yet get an extension, and must not have read it.
        sheet.questions = []
    elif sheet.finished and not refusal:
        sheet.last_because = why_no_next_attempt(enrollment, assignment, attempt)
    return sheet


def reading_sheet(reader: Enrollment, assignment: Assignment, attempt: Attempt) -> Sheet:
    """An attempt as its student or staff may see it. It notes in the attempt when the student sees blanks explained."""
    now, lessons = timezone.now(), ("lesson", reader.section.slug)
    answers = {each.position: each for each in attempt.answers.select_related("work")} if attempt.pk else {}
    held_by = _held_by(reader, assignment)
    explains = bool(answers) and not held_by
    is_marker = reader.pk != attempt.enrollment_id
    has_blanks = len(answers) < len(attempt.questions)
    explains_blanks = explains and has_blanks and (is_marker or _has_ended(reader, assignment, now))
    if explains_blanks and not (is_marker or attempt.blanks_explained or assignment.section.archived_at):
        Attempt.objects.filter(pk=attempt.pk).update(blanks_explained=True)
    full_credit = full_credit_topics(assignment) if explains else set()

    questions = []
    for position, asked in enumerate(attempt.questions):
        answer = answers.get(position)
        if asked.is_written:
            # The same question comes in every attempt, so its model answer waits until nobody can copy it.
            explained = explains and (reader.is_staff or has_closed_for_everyone(assignment, now))
        else:
            explained = explains if answer else explains_blanks
        shown = _shown(asked, mark(asked, answer.response) if answer else None, lessons, explained=explained)
        shown.has_full_credit = asked.topic in full_credit
        if answer:
            shown.answered_at, shown.work_id = answer.work.created_at, answer.work_id
        elif asked.is_written and attempt.number > 1:
            shown.written_in, shown.typed = _written_earlier(attempt, asked)
        questions.append(shown)
    finished = is_finished(attempt.questions, answers)
    return Sheet(assignment.name, questions, "", attempt.number, assignment, held_by, finished=finished)


def _held_by(reader: Enrollment, assignment: Assignment) -> Assignment | None:
    if not reader.is_staff and holds_marks(assignment, timezone.now()):
        return assignment
    return open_test_elsewhere(reader, assignment)


def _has_ended(reader: Enrollment, assignment: Assignment, now: datetime) -> bool:
    if assignment.section.archived_at:
        return True
    return not reader.is_staff and own_terms(reader, assignment).has_closed(now)


def _written_earlier(attempt: Attempt, asked: Asked) -> tuple[int | None, str]:
    """The number of the attempt that last answered this written question, and the answer."""
    earlier = Answer.objects.filter(
        attempt__enrollment=attempt.enrollment_id,
        attempt__assignment=attempt.assignment_id,
        attempt__number__lt=attempt.number,
        topic=asked.topic,
        right=None,
        work__is_practice=False,
    )
    found = earlier.order_by("work").values_list("attempt__number", "response").last()
    return (found[0], found[1][0]) if found else (None, "")


def _shown(asked: Asked, result: Mark | None, lessons: Lessons, *, explained: bool) -> ShownQuestion:
    tolerance = show(asked.tolerance) if asked.tolerance else ""
    shown = ShownQuestion(asked.topic, asked.type, block_html(asked.text, lessons), asked.fingerprint, tolerance)
    is_typed, chosen = asked.type in ("numeric", "written"), result.chosen if result else []
    if result:
        shown.state = "saved" if asked.is_written or not explained else "right" if result.right else "wrong"
        shown.typed = result.response[0] if is_typed else ""
    if explained:
        shown.is_explained, shown.solution = True, block_html(asked.solution, lessons)
        for index, option in enumerate(asked.options):
            matters = option.right or index in chosen
            explanation = block_html(option.explanation, lessons) if matters else ""
            if matters or not is_typed:
                facts = (index in chosen, option.right, explanation, option.misconception)
                shown.options.append(ShownOption(line_html(option.text), *facts))
    elif not is_typed:
        shown.options = [ShownOption(line_html(each.text), index in chosen) for index, each in enumerate(asked.options)]
    return shown
