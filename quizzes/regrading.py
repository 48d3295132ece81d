"""Marking a quiz's stored attempts again, under the key that its file has now."""

import ast
import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json, to_json

from classroom.batches import update_each
from classroom.catalog import activity_of
from classroom.courses import read_text
from classroom.models import Assignment, Work

from .asking import Asked, QuestionError, ask, fair_draws, generator_for
from .attempts import seed_of
from .files import Question, load_quiz
from .marking import Mark, mark, score_of
from .models import AS_JSON, Answer, Attempt, FullCredit

BATCH = 500
# An attempt took the first fair draw that differed from the last attempt, which is all but certain to be among these.
DRAWS_SEARCHED = 25

# The file's questions by topic and numbers. Much of a class gets the same numbers, so each is worked out once.
KnownQuestions = dict[tuple[str, str], Asked]


class NoKey(Exception):
    """The file has no key for a question as it was asked. The message completes "because …"."""


class StoredAnswer(NamedTuple):
    work_id: int
    score: float
    pk: int
    position: int
    right: bool | None
    # These two are lists in JSON.
    response: str
    misconceptions: str


class Correction:
    """A stored question under the file's key. Everybody who was asked the same shares one."""

    def __init__(self, stored: Asked, question: Question | None, attempt: Attempt, known: KnownQuestions) -> None:
        try:
            asked, self.why_no_key = _with_new_key(stored, question, attempt, known), ""
        except NoKey as reason:
            asked, self.why_no_key = stored, str(reason)
        self.asked, self.is_changed = asked, asked != stored
        self.mark = cache(lambda response: mark(asked, from_json(response)))


@dataclass
class Remarking:
    """What marking again would change. Nothing is stored until `save`."""

    assignment: Assignment
    full_credit: frozenset[str]
    # Differs once the file, or the choice of `full_credit`, does.
    fingerprint: str
    # The new score of each piece of work whose score changes.
    scores: dict[int, float] = field(default_factory=dict)
    # Sentences for staff, on the answers that change and those that cannot be marked again.
    notes: list[str] = field(default_factory=list)
    # By id, the new questions of each attempt, and the new mark of each answer, where those change.
    attempts: dict[int, list[Asked]] = field(default_factory=dict)
    answers: dict[int, Mark] = field(default_factory=dict)

    def save(self) -> None:
        """Belongs in the same transaction as `remark`."""
        attempts = (Attempt(pk=pk, asked=AS_JSON.dump_python(new, mode="json")) for pk, new in self.attempts.items())
        Attempt.objects.bulk_update(attempts, ["asked"], BATCH)
        marks = {pk: (new.right, tuple(new.misconceptions)) for pk, new in self.answers.items()}
        update_each(Answer.objects.all(), ["right", "misconceptions"], marks)
        update_each(Work.objects.all(), ["score"], {pk: (score,) for pk, score in self.scores.items()})
        self.assignment.full_credits.all().delete()
        FullCredit.objects.bulk_create(FullCredit(assignment=self.assignment, topic=each) for each in self.full_credit)


def topics_of(assignment: Assignment) -> list[str]:
    """The questions whose points can go to everyone: the file's, then those that have left it. Raises `CourseError`."""
    questions = load_quiz(activity_of(assignment).path).question
    answered = Answer.objects.filter(attempt__assignment=assignment, right__isnull=False).order_by("topic")
    in_file = [each.topic for each in questions if each.type != "written"]
    return list(dict.fromkeys([*in_file, *answered.values_list("topic", flat=True).distinct()]))


def remark(assignment: Assignment, full_credit: Collection[str]) -> Remarking:
    """Marks every answer again, with the points of the `full_credit` topics, and no others, going to everyone.

    Inside a transaction it locks the attempts, so that no answer slips in before `save`. Raises `CourseError`.
    """
    file = activity_of(assignment).path
    questions = {each.topic: each for each in load_quiz(file).question}
    fingerprint = hashlib.sha256(repr((read_text(file), sorted(full_credit))).encode()).hexdigest()
    result = Remarking(assignment, frozenset(full_credit), fingerprint)
    attempts = assignment.attempts.select_for_update() if connection.in_atomic_block else assignment.attempts.all()
    stored_attempts = list(attempts.defer("asked").annotate(text=Cast("asked", TextField())))
    answers_in, counts = _stored_answers(assignment), Counter[tuple[str, str]]()
    known: KnownQuestions = {}
    corrections: dict[tuple[bytes, int | None], Correction] = {}
    for attempt in stored_attempts:
        corrected = []
        for stored in from_json(attempt.text):
            # One that was stored without its numbers has to be looked for among its own attempt's draws.
            key = to_json(stored), None if stored.get("given") else attempt.pk
            if key not in corrections:
                [asked] = AS_JSON.validate_python([stored])
                corrections[key] = Correction(asked, questions.get(asked.topic), attempt, known)
            corrected.append(corrections[key])
        if any(each.is_changed for each in corrected):
            result.attempts[attempt.pk] = [each.asked for each in corrected]
        for note in _mark_again(corrected, answers_in[attempt.pk], result):
            counts[note] += 1
    for (topic, what), count in sorted(counts.items()):
        result.notes.append(f"“{topic}”: {count:,} answer{'s' * (count != 1)} {what}.")
    return result


def _stored_answers(assignment: Assignment) -> dict[int, list[StoredAnswer]]:
    """Returns each attempt's, oldest first."""
    lists = (Cast(name, TextField()) for name in ("response", "misconceptions"))
    answers = Answer.objects.filter(attempt__assignment=assignment)
    found = defaultdict(list)
    for row in sorted(answers.values_list("work", "work__score", "pk", "position", "right", *lists, "attempt")):
        found[row[-1]].append(StoredAnswer._make(row[:-1]))
    return found


def _mark_again(
    corrected: list[Correction], answers: list[StoredAnswer], result: Remarking
) -> Iterator[tuple[str, str]]:
    """Adds what changes to `result`, and yields a topic and a note for each verdict that turns or cannot be checked."""
    questions, verdicts = [each.asked for each in corrected], {}
    for answer in answers:
        question = corrected[answer.position]
        marked, topic = question.mark(answer.response), question.asked.topic
        if question.why_no_key and not question.asked.is_written:
            yield topic, f"cannot be marked again, because {question.why_no_key}"
        if marked.right != answer.right:
            yield topic, "would go from wrong to right" if marked.right else "would go from right to wrong"
        if marked.right != answer.right or marked.misconceptions != from_json(answer.misconceptions):
            result.answers[answer.pk] = marked
        verdicts[answer.position] = marked.right
        if (score := score_of(questions, verdicts, result.full_credit)) != answer.score:
            result.scores[answer.work_id] = score


def _with_new_key(asked: Asked, question: Question | None, attempt: Attempt, known: KnownQuestions) -> Asked:
    """The question as its student saw it, with the file's verdicts and explanations. Raises `NoKey`."""
    if not question:
        raise NoKey("the quiz no longer has that question")
    fresh = _asked_again(asked, question, attempt, known)
    # The key to a reworded question may well be wrong for the one that was answered.
    if not fresh or (fresh.type, fresh.text.split()) != (asked.type, asked.text.split()):
        raise NoKey("the question has been reworded")
    if asked.type == "numeric":
        return fresh
    if not {option.text for option in fresh.options if option.right} <= _offered(asked):
        raise NoKey("the option that is now right was not offered")
    by_text = {option.text: option for option in fresh.options}
    withdrawn: dict[str, Any] = {"right": False, "explanation": "This option has since been taken out of the question."}
    options = (by_text.get(each.text) or (replace(each, **withdrawn) if each.right else each) for each in asked.options)
    return replace(asked, options=tuple(options), solution=fresh.solution)


def _asked_again(asked: Asked, question: Question, attempt: Attempt, known: KnownQuestions) -> Asked | None:
    """The file's question with the numbers that were asked, or None if they cannot be found. Raises `NoKey`."""
    if (key := (asked.topic, asked.given)) in known:
        return known[key]
    try:
        given = question.first | ast.literal_eval(asked.given)
    except (ValueError, SyntaxError):
        return _found_among_draws(asked, question, attempt)
    try:
        return known.setdefault(key, ask(question, given))
    except QuestionError as error:
        raise NoKey("the question now fails with the numbers that were asked; try `gdcourse check`") from error


def _found_among_draws(asked: Asked, question: Question, attempt: Attempt) -> Asked | None:
    """For a question that was stored without its numbers, makes its attempt's draws again until one looks the same."""
    rng = generator_for(question, seed_of(attempt))
    candidates: Iterator[Asked] = islice(fair_draws(question, rng), DRAWS_SEARCHED)
    with suppress(QuestionError):
        candidates = chain([ask(question, question.first)], candidates)
    return next((each for each in candidates if (each.text, _offered(each)) == (asked.text, _offered(asked))), None)


def _offered(asked: Asked) -> set[str]:
    return set() if asked.type == "numeric" else {option.text for option in asked.options}
