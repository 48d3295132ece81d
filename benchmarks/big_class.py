"""A section with many students and 50 submissions from each, made quickly."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import quote

from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone

from classroom.catalog import activity_of, assignments_of
from classroom.models import Adjustment, Assignment, Enrollment, HandMark, Role, Section, User, Work
from exercises.models import Grading, Submission
from exercises.running import sandbox
from gdcourse.dashboard.demo.slips import SLIPS
from gdcourse.dashboard.exports import FORMATS
from gdcourse.inbox.models import Conversation, Message
from gdcourse.marking.models import Marking, Rubric
from graders.exercise import load_exercise
from graders.grading import grade
from graders.sandbox import Limits
from quizzes.asking import Asked
from quizzes.attempts import current_attempt
from quizzes.marking import mark, score_of
from quizzes.models import Answer, Attempt

from .submissions import varied

SUBMISSIONS_EACH = 50
WITH_PARTS = ("gradient-check", "regressor-class")
# The exercise that is marked by hand, asked about and searched for copies.
READ_BY_STAFF = "batch-gd"


def fill(section: Section, students: int) -> None:
    """Adds students, each with 50 submissions and an attempt at each quiz, and gives the section deadlines.

    A few dozen submissions are really graded, and their reports are reused. Some work is late, a third of the
    exercises count the latest score, and a student in twenty has an extension. In one exercise no two have the
    same code, half are marked by hand, and one in five has asked a question.
    """
    random, due = Random(0), timezone.now() - timedelta(days=10)
    exercises = [each for each in assignments_of(section) if each.name in (*SLIPS, *WITH_PARTS)]
    graded = {each: _graded_samples(activity_of(each).path) for each in exercises}
    with transaction.atomic():
        first = User.objects.count()
        users = User.objects.bulk_create(
            User(email=f"big{number}@example.org", name=f"Student {random.randrange(10**6)}")
            for number in range(first, first + students)
        )
        enrolled = Enrollment.objects.bulk_create(
            Enrollment(section=section, user=user, student_id=str(user.pk), group=f"Lab {user.pk % 20}")
            for user in users
        )
        section.assignments.update(due_at=due, penalty_percent=10)
        section.assignments.filter(pk__in=[each.pk for each in exercises[::3]]).update(policy="latest")
        for exercise in exercises:
            Adjustment.objects.bulk_create(
                Adjustment(assignment=exercise, enrollment=each, extended_to=due + timedelta(days=2))
                for each in enrolled[::20]
            )
        handed_in = list(_handed_in(random, enrolled, graded, due))
        _save_submissions(sorted(handed_in, key=lambda pair: pair[0].created_at))
        for quiz in section.assignments.filter(kind="quiz"):
            _save_attempts(random, quiz, enrolled, due - timedelta(days=1))
        read = section.assignments.get(name=READ_BY_STAFF)
        latest = list({work.enrollment: work for work, _ in handed_in if work.assignment == read}.values())
        _mark_by_hand(random, read, latest[::2])
        _ask_questions(latest[::5], section.enrollments.filter(role=Role.INSTRUCTOR)[0].user)
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        with connection.cursor() as cursor:  # As autovacuum would have, over a term.
            cursor.execute("VACUUM ANALYZE")


@cache
def _graded_samples(folder: Path) -> list[tuple[str, dict[str, Any]]]:
    """The solution and then its slips, each with the fields of its grading."""
    exercise = load_exercise(folder)
    slips, samples = [exercise.solution.replace(*slip, 1) for slip in SLIPS.get(exercise.name, [])], []
    for code in [exercise.solution, *(slips or [exercise.starter])]:
        report = grade(exercise, code, 1, sandbox(), Limits())
        fields = {"outcome": report.outcome, "mistakes": " ".join(report.mistakes), "report": report.as_json()}
        fields["parts"] = fields["report"].get("parts") or None
        samples.append((code, fields | {"status": "graded", "exercise_hash": exercise.fingerprint}))
    return samples


def _handed_in(
    random: Random, enrolled: list[Enrollment], graded: dict[Any, list[Any]], due: datetime
) -> Iterator[Any]:
    styles = [each.code for each in varied() if each.exercise == READ_BY_STAFF]
    for student in enrolled:
        style = random.choice(styles)
        chosen = random.choices(list(graded), k=SUBMISSIONS_EACH)
        for exercise, (right, *wrong) in graded.items():
            count, start = chosen.count(exercise), due + timedelta(days=random.uniform(-9, 1))
            for number in range(1, count + 1):
                code, fields = right if number == count and random.random() < 0.8 else random.choice(wrong)
                if exercise.name == READ_BY_STAFF:
                    code = _made_their_own(random, style)
                result = {name: fields["report"][name] for name in ("score", "uses_attempt")}
                at = start + timedelta(minutes=10 * number)
                work = Work(enrollment=student, assignment=exercise, created_at=at, attempt_key=number, **result)
                yield work, (code, fields)


def _made_their_own(random: Random, code: str) -> str:
    """Changes a name, adds a comment and alters a number or two, so that neither its text nor its structure repeats."""
    code = re.sub(r"\btheta\b", f"theta_{random.randrange(500)}", code)
    code = re.sub(r"\b[012]\b", lambda found: str(random.randrange(99)) if random.random() < 0.3 else found[0], code)
    return f"# Version {random.randrange(10**9)}\n{code}"


def _save_submissions(handed_in: list[Any]) -> None:
    for first in range(0, len(handed_in), 1000):
        batch = handed_in[first : first + 1000]
        Work.objects.bulk_create(work for work, _ in batch)
        Submission.objects.bulk_create(Submission(work=work, code=code, seed=1) for work, (code, _) in batch)
        Grading.objects.bulk_create(
            Grading(submission_id=work.pk, finished_at=work.created_at, **fields) for work, (_, fields) in batch
        )


def _save_attempts(random: Random, quiz: Assignment, enrolled: list[Enrollment], at: datetime) -> None:
    """Each has its own mix of the orders in which the first few students are offered each question's options."""
    variants = list(zip(*(current_attempt(each, quiz).questions for each in enrolled[:24]), strict=True))
    attempts = [Attempt(enrollment=each, assignment=quiz, number=1) for each in enrolled]
    for attempt in attempts:
        attempt.set_questions([random.choice(each) for each in variants])
    Attempt.objects.bulk_create(attempts, batch_size=1000)
    answers = []
    for attempt in attempts:
        verdicts = {}
        for position, asked in enumerate(attempt.questions):
            marked = mark(asked, [_response(random, asked)])
            verdicts[position] = marked.right
            result = {"score": score_of(attempt.questions, verdicts, ()), "is_written_answer": asked.is_written}
            work = Work(enrollment=attempt.enrollment, assignment=quiz, created_at=at, attempt_key=1, **result)
            given = {"response": marked.response, "right": marked.right, "misconceptions": marked.misconceptions}
            answers.append(Answer(attempt=attempt, work=work, position=position, topic=asked.topic, **given))
    Work.objects.bulk_create(each.work for each in answers)
    Answer.objects.bulk_create(answers, batch_size=1000)


def _response(random: Random, asked: Asked) -> str:
    if asked.is_written:
        return "It damps $\\theta$."
    place, option = random.choice(list(enumerate(asked.options)))
    return str(option.value if asked.type == "numeric" else place)


def _mark_by_hand(random: Random, exercise: Assignment, work: list[Work]) -> None:
    exercise.rubric_points, exercise.marks_released_at = 3, timezone.now()
    exercise.save()
    rubric, _ = Rubric.objects.get_or_create(assignment=exercise)
    items = [rubric.items.get_or_create(text=f"Worth {points}", points=points)[0] for points in (1, 2, 3)]
    ticked = random.choices(items, k=len(work))
    marks = HandMark.objects.bulk_create(
        HandMark(assignment=exercise, enrollment=each.enrollment, work=each, points=item.points)
        for each, item in zip(work, ticked, strict=True)
    )
    markings = Marking.objects.bulk_create(Marking(mark=each, newest_work_seen=each.work_id) for each in marks)
    for item in items:
        item.markings.add(*(each for each, theirs in zip(markings, ticked, strict=True) if theirs == item))


def _ask_questions(work: list[Work], answering: User) -> None:
    """Every other one has been answered."""
    conversations = Conversation.objects.bulk_create(
        Conversation(work=each, enrollment=each.enrollment, waiting_since=each.created_at if number % 2 else None)
        for number, each in enumerate(work)
    )
    Message.objects.bulk_create(
        Message(conversation=each, author=author, text="Is $\\theta - \\eta g$ the step? See `path`. " * 5)
        for each in conversations
        for author in ([each.enrollment.user] if each.waiting_since else [each.enrollment.user, answering])
    )


def staff_pages(section: Section) -> list[tuple[str, str, int]]:
    """Each page's name, its address, and its target in C at 1,000 students."""
    exercise, quiz = section.assignments.get(name=READ_BY_STAFF).pk, section.assignments.filter(kind="quiz")[0].pk
    topic = Answer.objects.filter(attempt__assignment=quiz).earliest("pk").topic
    asked = Conversation.objects.filter(enrollment__section=section).earliest("pk")
    student, with_parts = asked.enrollment_id, section.assignments.get(name=WITH_PARTS[0]).pk
    pages = {
        "Gradebook": "gradebook/",
        "Gradebook by total": "gradebook/?sort=-total",
        "Gradebook, not started": "gradebook/?show=not-started",
        "Gradebook, short of full points, by total": "gradebook/?show=short&sort=total",
        "One student's grades": f"gradebook/{student}/",
        "One score": f"gradebook/{student}/{exercise}/",
        "Insight": "insight/",
        "Insight into one exercise": f"insight/{exercise}/",
        "Insight into one with parts": f"insight/{with_parts}/",
        "Insight into one quiz": f"insight/{quiz}/",
        "Extensions": f"adjustments/{exercise}/",
        "Regrade of one exercise": f"regrade/{exercise}/",
        "Preview of a quiz's regrade": f"regrade/{quiz}/?preview",
        "The same, with a question's points for all": f"regrade/{quiz}/?preview&full_credit={quote(topic)}",
        "Marking": "marking/",
        "Marking: the students": f"marking/{exercise}/",
        "Marking: the rubric": f"marking/{exercise}/rubric/",
        "Marking: shared comments": f"marking/{exercise}/shared/",
        "Marking: one student": f"marking/{exercise}/{student}/",
        "Inbox": "questions/",
        "Inbox: one conversation": f"questions/{asked.work_id}/",
        "Similar code": f"similar/{exercise}/",
        **{each.title(): f"{each}/" for each in ("people", "rules", "regrade", "export", "log", "settings", "lti")},
    }
    return [
        *((name, section.get_absolute_url() + path, 2) for name, path in pages.items()),
        *((f"Export: {name}", reverse("export", args=[section.slug, name]), 10) for name in FORMATS),
    ]
