"""A whole class's grades, with each history of work graded once however many students share it.

A history is one student's work on one assignment as a text, without what no grade depends on: its ids, and the time
of punctual work. A database joins a class's texts in a fraction of the time that it takes to hand over the rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import count
from typing import Any

from django.db import connection
from django.utils import timezone

from .gradebook import USUAL, Cell, Circumstances, cell_of, circumstances_of
from .grades import WorkSummary
from .models import Assignment, Enrollment
from .terms import ACCOMMODATED, LONG_AGO, terms_for

# Scores travel as whole numbers, which SQLite writes faster than fractions.
FULL_SCORE = 10**15


def class_cells(student_ids: Sequence[int], assignments: Sequence[Assignment]) -> dict[int, Sequence[Cell]]:
    """Returns by id the cells that `grade_rows` gives staff, but a grade's `work_id` is that work's place, from 1."""
    histories: dict[int, dict[int, str]] = defaultdict(dict)
    for student, assignment, history in history_rows(student_ids, assignments):
        histories[assignment][student] = history
    columns = [
        map(grade, student_ids, map(histories[pk].get, student_ids))
        for pk, grade in history_graders(student_ids, assignments).items()
    ]
    return {student: cells for student, *cells in zip(student_ids, *columns, strict=True)}


def history_rows(student_ids: Sequence[int], assignments: Sequence[Assignment], *more: str) -> list[tuple[Any, ...]]:
    """Returns rows of a student's id, an assignment's id, the history, and `more` SQL aggregates of the same work."""
    if not (student_ids and assignments):
        return []
    is_sqlite = connection.vendor == "sqlite"
    deadlines = [connection.ops.adapt_datetimefield_value(_punctual_for_all_until(each)) for each in assignments]
    punctual = f"created_at <= CASE assignment_id {' '.join(f'WHEN {each.pk:d} THEN %s' for each in assignments)} END"
    score = f"CAST(CAST(score * {FULL_SCORE} AS BIGINT) AS TEXT)"
    time = "CAST(created_at AS TEXT)" + (" || 'Z'" if is_sqlite else "")
    piece = f"""
        CASE WHEN uses_attempt AND NOT only_raises AND score IS NOT NULL AND {punctual} THEN {score}
        ELSE COALESCE({score}, '') || ';' || CAST(uses_attempt AS INT) || CAST(only_raises AS INT)
            || CASE WHEN {punctual} THEN '' ELSE {time} END END
    """
    # With the plus, SQLite walks through each student's work once, and does not seek every assignment in it.
    plus = "+" if is_sqlite and len(assignments) > 3 else ""
    query = f"""
        SELECT enrollment_id, assignment_id, {", ".join([joined(piece), *more])} FROM classroom_work
        WHERE enrollment_id IN ({_listed(student_ids)}) AND NOT is_practice
            AND {plus}assignment_id IN ({_listed(each.pk for each in assignments)})
        GROUP BY 1, 2
    """
    with connection.cursor() as cursor:
        cursor.execute(query, 2 * deadlines)
        return cursor.fetchall()


def joined(text: str) -> str:
    """Returns the SQL aggregate that joins a text of each piece of work with commas, oldest first."""
    # Before 3.44, SQLite takes no ORDER BY here. It joins in an index's order, and each of Work's keeps these by id.
    return f"GROUP_CONCAT({text})" if connection.vendor == "sqlite" else f"STRING_AGG({text}, ',' ORDER BY id)"


def _punctual_for_all_until(assignment: Assignment) -> datetime:
    """Nobody's own deadline comes before the class's, unless their own clock runs out."""
    if assignment.time_limit_minutes:
        return LONG_AGO
    return assignment.due_at or assignment.closes_at or datetime.max.replace(tzinfo=UTC)


def _listed(ids: Iterable[int]) -> str:
    return ",".join(f"{each:d}" for each in sorted(ids))


def scores_in(history: str) -> list[float | None]:
    return [_score(text.partition(";")[0]) for text in history.split(",")]


def _score(text: str) -> float | None:
    return int(text) / FULL_SCORE if text else None


def _piece(place: int, text: str) -> WorkSummary:
    score, _, rest = text.partition(";")
    uses_attempt, only_raises, time = rest[:1] != "0", rest[1:2] == "1", rest[2:]
    at = datetime.fromisoformat(time) if time else LONG_AGO
    return WorkSummary(place, at, _score(score), uses_attempt, only_raises)


def history_graders(
    student_ids: Sequence[int], assignments: Sequence[Assignment]
) -> dict[int, Callable[[int, str | None], Cell]]:
    """Returns, by each assignment's id, a function from a student's id and history to their cell."""
    accommodated = Enrollment.objects.filter(ACCOMMODATED, section__in={each.section_id for each in assignments})
    circumstances, now = circumstances_of(student_ids, assignments, list(accommodated)), timezone.now()

    piece = cache(_piece)

    def grader(assignment: Assignment) -> Callable[[int, str | None], Cell]:
        terms, own = terms_for(assignment), circumstances[assignment.pk]

        @cache
        def grade(history: str | None, theirs: Circumstances = USUAL) -> Cell:
            work = list(map(piece, count(1), history.split(","))) if history else []
            return cell_of(assignment, terms, theirs, work, now)

        return lambda student, history: grade(history, own[student]) if student in own else grade(history)

    return {each.pk: grader(each) for each in assignments}
