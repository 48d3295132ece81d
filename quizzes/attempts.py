"""A student's way through a quiz: the attempt in hand, answering it, and starting the next."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from classroom.catalog import activity_of
from classroom.courses import Activity, Course
from classroom.models import Assignment, Enrollment
from classroom.open_tests import open_test
from classroom.refusals import Refused
from classroom.work import start_work, why_not

from .asking import Asked, ask_quiz
from .marking import mark, score_of
from .models import Answer, Attempt, full_credit_topics

# Each attempt stores its questions and answers, so even a quiz with no limit needs an end.
MOST_ATTEMPTS = 1000


def current_attempt(enrollment: Enrollment, assignment: Assignment) -> Attempt:
    """A first attempt is saved with its first answer, and is the same until then. Practice is no part of a test."""
    latest = assignment.attempts.filter(enrollment=enrollment).order_by("number").last()
    if not latest or (assignment.is_test and _has_only_practised(enrollment, assignment)):
        return _new_attempt(enrollment, assignment, latest)
    if latest.blanks_explained and not why_not(enrollment, assignment, timezone.now(), latest.number):
        return _with_blanks_drawn_again(latest)
    return latest


def answer(
    enrollment: Enrollment, assignment: Assignment, attempt: Attempt, position: int, response: Sequence[str]
) -> Answer:
    """Raises `Unclear` or `Refused`, and then records nothing."""
    result = mark(attempt.questions[position], response)
    with transaction.atomic():
        # This locks the student, so what follows sees every answer that came first.
        work = start_work(enrollment, assignment, attempt.number)
        # Read again and locked, since a regrade may be correcting its key.
        saved = Attempt.objects.select_for_update().get(pk=attempt.pk) if attempt.pk else _save(attempt)
        if saved.questions != attempt.questions:
            raise Refused("This quiz has just been edited. Please look at it again.")
        earlier = dict(saved.answers.values_list("position", "right"))
        if position in earlier:
            raise Refused("You had already answered this question, and your first answer stands.")
        work.score = score_of(saved.questions, earlier | {position: result.right}, full_credit_topics(assignment))
        work.is_written_answer = saved.questions[position].is_written
        work.save(update_fields=["score", "is_written_answer"])
        return saved.answers.create(
            work=work,
            position=position,
            topic=saved.questions[position].topic,
            response=result.response,
            misconceptions=result.misconceptions,
            right=result.right,
        )


def next_attempt(enrollment: Enrollment, assignment: Assignment, last: Attempt) -> Attempt:
    """Only after a finished one, or a student could pass over numbers until easy ones came."""
    if not last.pk or not is_finished(last.questions, set(last.answers.values_list("position", flat=True))):
        raise Refused("Answer every question of this attempt before you start another.")
    if reason := why_no_next_attempt(enrollment, assignment, last):
        raise Refused(reason)
    return _save(_new_attempt(enrollment, assignment, last))


def why_no_next_attempt(enrollment: Enrollment, assignment: Assignment, last: Attempt) -> str:
    if last.number >= MOST_ATTEMPTS:
        return f"The site keeps at most {MOST_ATTEMPTS:,} attempts at one quiz, and you have made them."
    return why_not(enrollment, assignment, timezone.now(), last.number + 1)


def is_finished(questions: Sequence[Asked], answered: Collection[int]) -> bool:
    """Whether another attempt may follow. Nobody has to write the same answer out in every attempt."""
    return bool(answered) and all(asked.is_written or position in answered for position, asked in enumerate(questions))


def seed_of(attempt: Attempt) -> str:
    return _seed(attempt.enrollment_id, attempt.assignment_id, attempt.number)


def public_questions(course: Course, activity: Activity) -> list[Asked]:
    """Refused while the quiz is some section's test, whose students need only sign out to read the explanations."""
    if open_test(course.name, "quiz", activity.name):
        raise Refused("A class has this quiz as a test. It will be back here once that has closed.", 403)
    return ask_quiz(activity.path, _seed("public", activity.name), drawn=False)


def _has_only_practised(enrollment: Enrollment, assignment: Assignment) -> bool:
    last = assignment.work.filter(enrollment=enrollment).order_by("pk").values_list("is_practice", flat=True).last()
    return bool(last)


def _new_attempt(enrollment: Enrollment, assignment: Assignment, last: Attempt | None) -> Attempt:
    attempt = Attempt(enrollment=enrollment, assignment=assignment, number=last.number + 1 if last else 1)
    drawn, previous = bool(last) or assignment.is_test, last.questions if last else ()
    attempt.set_questions(ask_quiz(activity_of(assignment).path, seed_of(attempt), drawn=drawn, previous=previous))
    return attempt


@transaction.atomic
def _with_blanks_drawn_again(explained: Attempt) -> Attempt:
    """An attempt that has been given more time must not ask what its student has since seen answered."""
    attempt = Attempt.objects.select_for_update().get(pk=explained.pk)
    if attempt.blanks_explained:
        file, seed = activity_of(explained.assignment).path, _seed(seed_of(attempt), attempt.asked)
        fresh = {each.topic: each for each in ask_quiz(file, seed, drawn=True, previous=attempt.questions)}
        answered = set(attempt.answers.values_list("topic", flat=True))
        attempt.set_questions(
            [each if each.topic in answered else fresh.get(each.topic, each) for each in attempt.questions]
        )
        attempt.blanks_explained = False
        attempt.save()
    return attempt


def _save(attempt: Attempt) -> Attempt:
    """Of two requests at once, both get the row that came first."""
    return Attempt.objects.get_or_create(
        enrollment=attempt.enrollment,
        assignment=attempt.assignment,
        number=attempt.number,
        defaults={"asked": attempt.asked},
    )[0]


def _seed(*parts: object) -> str:
    """Keyed, since the quiz's file may be public: with the seed, an option's place would say whether it is right."""
    return salted_hmac("quizzes", repr(parts), algorithm="sha256").hexdigest()
