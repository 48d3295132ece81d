"""For each quiz question, who chose each misconception."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Aggregate, Min, TextField
from django.db.models.functions import Cast

from classroom.models import Assignment
from quizzes.models import Answer

from ..lookup import Person
from .bars import Bar


@dataclass(frozen=True)
class Question:
    topic: str
    answered: int
    bars: list[Bar]


class JoinedIds(Aggregate):
    """Joins ids with commas, which is far quicker than fetching a row for each."""

    template = "STRING_AGG(CAST(%(expressions)s AS TEXT), ',')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s)", **context)


def questions_of(students: list[Person], quiz: Assignment) -> list[Question]:
    """From first attempts, which show what students believed before they had read the explanations."""
    place_of = {student.pk: place for place, student in enumerate(students)}
    marked = Answer.objects.filter(attempt__assignment=quiz, right__isnull=False)
    first = marked.filter(attempt__number=1)
    if quiz.is_test:  # Attempt 1 may be practice from before it became one.
        sat = marked.filter(work__is_practice=False).values("attempt__enrollment")
        first = marked.filter(attempt__in=sat.annotate(first=Min("attempt")).values("first"))
    # As text, so that each distinct list is parsed once.
    alike = first.values_list("topic", "right", Cast("misconceptions", TextField()))
    by_topic: dict[str, dict[tuple[bool, str], list[int]]] = defaultdict(dict)
    for topic, right, misconceptions, ids, _ in alike.annotate(
        ids=JoinedIds("attempt__enrollment"), at=Min("position")
    ).order_by("at"):
        if places := [place_of[pk] for pk in json.loads(f"[{ids}]") if pk in place_of]:
            by_topic[topic][right, misconceptions] = places

    questions = []
    for topic, answers in by_topic.items():
        chosen_by: dict[tuple[str, str], list[int]] = defaultdict(list)
        for (right, misconceptions), places in answers.items():
            otherwise = ("Right", "right") if right else ("Another wrong answer", "unnamed")
            for key in {(label, "") for label in json.loads(misconceptions)} or {otherwise}:
                chosen_by[key] += places
        answered = sum(map(len, answers.values()))
        bars = [Bar(*key, [students[each] for each in sorted(places)], answered) for key, places in chosen_by.items()]
        bars.sort(key=lambda bar: (bar.look != "right", -len(bar.students), bar.label))
        questions.append(Question(topic, answered, bars))
    return questions
