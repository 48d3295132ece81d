"""For each exercise: the mistakes being made now, who is stuck, and the attempts that a pass takes."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from statistics import median_low
from typing import NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast

from classroom.batches import in_batches
from classroom.histories import history_graders, history_rows, joined, scores_in
from classroom.models import Adjustment, Assignment
from exercises.models import Grading, stored_report
from graders.locating import KIND_TITLES

from ..lookup import Person
from .bars import Bar

# Stuck: not passed, and this many submissions in a row that did not beat their best score.
STUCK_AFTER = 4
MANY_ATTEMPTS = 6
LATEST_GRADED = "MAX(id) FILTER (WHERE score IS NOT NULL)"
ATTEMPT = "CASE WHEN uses_attempt AND score IS NOT NULL THEN CAST(attempt_key AS TEXT) ELSE '' END"
UNNAMED = {
    "failed": "Wrong, and no known mistake explains it",
    "error": "Raises an error",
    "timeout": "Runs out of time",
    "out-of-memory": "Runs out of memory",
    "rejected": "Is not code",
}


@dataclass
class Mistake(Bar):
    # Empty for what the grader could not name.
    id: str = ""
    # For that, the kind of the fix that was proved, if one was.
    fix_kind: str = ""
    # The submission that shows it best: with the fewest other mistakes, and then the newest.
    example: int = 0
    explanation: str = ""


class Verdict(NamedTuple):
    """As much of a `Grading` as is counted."""

    outcome: str
    mistakes: str
    fix_kind: str
    # As JSON, so that each distinct list is parsed once.
    parts: str | None

    @property
    def part_scores(self) -> dict[str, float]:
        return {part["name"]: part["score"] for part in json.loads(self.parts or "[]")}

    @property
    def causes(self) -> set[tuple[str, str, str]]:
        """The bars that it belongs to, each as a mistake's id, a kind of fix and a label."""
        if self.mistakes:
            return {(each, "", each) for each in self.mistakes.split()}
        if self.fix_kind:
            return {("", self.fix_kind, KIND_TITLES.get(self.fix_kind, self.fix_kind))}
        return {("", "", UNNAMED.get(self.outcome, UNNAMED["failed"]))}


class Tries(NamedTuple):
    """What a history says of its graded submissions. A place counts from 1, among those that wait too."""

    graded: int
    since_best: int
    best_place: int
    passing_places: set[int]
    # None where the latest fails though an earlier one passed, so that it depends on which counts.
    has_passed: bool | None


@dataclass
class ExerciseInsight:
    assignment: Assignment
    # Each student who has passed, and the attempts that it took.
    passes: list[tuple[Person, int]] = field(default_factory=list)
    # Each stuck student, and their number of submissions.
    stuck: list[tuple[Person, int]] = field(default_factory=list)
    # The latest graded submission of each student who has not passed.
    failing: dict[int, Person] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    # For an exercise with parts: who does not have each part right in their latest submission.
    parts: list[Bar] = field(default_factory=list)

    @property
    def started(self) -> int:
        return len(self.passes) + len(self.failing)

    @property
    def usual_attempts(self) -> int | None:
        return median_low([attempts for _, attempts in self.passes]) if self.passes else None

    @property
    def attempts(self) -> list[Bar]:
        bars = [Bar(f"Attempt {number}", whole=len(self.passes)) for number in range(1, MANY_ATTEMPTS + 1)]
        bars[-1].label += " or later"
        for student, attempts in self.passes:
            bars[min(attempts, MANY_ATTEMPTS) - 1].students.append(student)
        return bars


def exercise_insights(students: list[Person], exercises: list[Assignment]) -> list[ExerciseInsight]:
    """A mistake is being made now if it is in the latest graded submission of a student who has not passed.

    Excused students are left out, and nobody whose grade is overridden is stuck.
    """
    insights = {each.pk: ExerciseInsight(each) for each in exercises}
    adjustments = Adjustment.objects.filter(assignment__in=exercises).values_list("enrollment", "assignment")
    excused, overridden = set(adjustments.filter(excused=True)), set(adjustments.exclude(override_points=None))
    tries_in, rows = cache(_tries_in), defaultdict(list)
    for row in history_rows([each.pk for each in students], exercises, LATEST_GRADED, joined(ATTEMPT)):
        if row[3] and row[:2] not in excused:
            rows[row[0]].append(row)
    relapsed = [pk for pk, theirs in rows.items() if any(tries_in(row[2]).has_passed is None for row in theirs)]
    graders = history_graders(relapsed, exercises)
    for student in students:
        for pk, exercise, history, latest, attempts in rows[student.pk]:
            insight, (graded, since_best, best, passing, has_passed) = insights[exercise], tries_in(history)
            if has_passed is None:
                has_passed = (graders[exercise](pk, history).grade.work_id or best) in passing
            if has_passed:
                insight.passes.append((student, len({*attempts.split(",")[:best], ""}) - 1))
                continue
            insight.failing[latest] = student
            if since_best >= STUCK_AFTER and (pk, exercise) not in overridden:
                insight.stuck.append((student, graded))

    verdicts = _verdicts([pk for each in insights.values() for pk in each.failing])
    for insight in insights.values():
        insight.stuck.sort(key=lambda pair: -pair[1])
        insight.mistakes, insight.parts = _mistake_bars(insight, verdicts), _part_bars(insight, verdicts)
    _add_titles([mistake for insight in insights.values() for mistake in insight.mistakes if mistake.id])
    return list(insights.values())


def _tries_in(history: str) -> Tries:
    scores = {place: score for place, score in enumerate(scores_in(history), 1) if score is not None}
    places, best = list(scores), max(scores, key=scores.__getitem__)
    passing = {place for place in places if scores[place] == 1}
    has_passed = True if places[-1] in passing else None if passing else False
    return Tries(len(places), len(places) - 1 - places.index(best), best, passing, has_passed)


def _verdicts(submissions: list[int]) -> dict[int, Verdict]:
    columns = "submission", "outcome", "mistakes", "fix_kind", Cast("parts", TextField())
    return {
        row[0]: Verdict._make(row[1:])
        for batch in in_batches(sorted(submissions))
        for row in Grading.objects.filter(is_current=True, submission__in=batch).values_list(*columns)
    }


def _part_bars(insight: ExerciseInsight, verdicts: dict[int, Verdict]) -> list[Bar]:
    scores = {each: each.part_scores for each in {verdicts[pk] for pk in insight.failing}}
    # The newest report that has parts names them as the exercise does now.
    if not (newest := max((pk for pk in insight.failing if verdicts[pk].parts), default=0)):
        return []
    theirs = [(student, scores[verdicts[pk]]) for pk, student in insight.failing.items()]
    return [
        Bar(name, "", [student for student, parts in theirs if parts.get(name) != 1], insight.started)
        for name in scores[verdicts[newest]]
    ]


def _mistake_bars(insight: ExerciseInsight, verdicts: dict[int, Verdict]) -> list[Mistake]:
    showing, causes = defaultdict(list), {each: each.causes for each in {verdicts[pk] for pk in insight.failing}}
    for pk in insight.failing:
        for cause in causes[verdicts[pk]]:
            showing[cause].append(pk)
    bars = []
    for (mistake, fix_kind, label), pks in sorted(showing.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        students, look = [insight.failing[pk] for pk in pks], "" if mistake or fix_kind else "unnamed"
        example = min(pks, key=lambda pk: (verdicts[pk].mistakes.count(" "), -pk))
        bars.append(Mistake(label, look, students, len(insight.failing), mistake, fix_kind, example))
    return bars


def _add_titles(named: list[Mistake]) -> None:
    examples = Grading.objects.filter(is_current=True, submission__in=[mistake.example for mistake in named])
    findings = dict(examples.values_list("submission", stored_report("findings")))
    for each in named:
        for finding in findings[each.example] or []:
            if finding["mistake"] == each.id:
                each.label, each.explanation = finding["title"], finding["explanation"]
