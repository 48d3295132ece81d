"""Noticing where a grade differs from the platform's score.

Grades are derived, so nothing announces a change. Instead the database sums up all that each student's grades rest on,
and only the students whose summary has moved are graded again.
"""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, F, FloatField, Q, QuerySet, Sum
from django.forms import model_to_dict
from django.utils import timezone

from classroom.gradebook import Cell, grade_rows
from classroom.models import Adjustment, Assignment, Enrollment, HandMark, Role, Work
from classroom.terms import ACCOMMODATED, holds_marks

from .models import Column, Context, Delivery
from .sending import undelivered
from .services import sync_soon

log = logging.getLogger(__name__)

# Whoever has just handed in work is looked at on every round, and a whole class at these intervals.
BUSY_FOR = timedelta(minutes=1)
CLASS_INTERVAL = timedelta(seconds=15)
ARCHIVED_INTERVAL = timedelta(hours=6)
# Every grade is worked out again this often, whatever the summaries say.
TRUST_FOR = timedelta(hours=1)
NEWEST_WORK = 500
MEMBERSHIP = "user__lti_identities__memberships"
ADJUSTED = [name for name in model_to_dict(Adjustment()) if name not in ("enrollment", "comment")]


@dataclass
class LastComparison:
    again_at: datetime
    # The next closing time, which changes grades with no change in the database.
    good_until: datetime
    rules: Any = None
    # By membership, the summary that their deliveries were made from.
    students: dict[int, Any] = field(default_factory=dict)


_last_comparisons: dict[int, LastComparison] = {}


def notice_changes() -> None:
    """Makes a delivery due for each grade that has changed, in the classes whose turn it is."""
    now = timezone.now()
    contexts = list(Context.objects.exclude(section=None).select_related("section"))
    newest = Work.objects.order_by("-id").values_list("assignment__section", "enrollment", "created_at")
    busy = defaultdict(set)
    for section, student, at in newest[:NEWEST_WORK] if contexts else ():
        if at > now - BUSY_FOR:
            busy[section].add(student)
    for context in contexts:
        assert context.section
        last = _last_comparisons.setdefault(context.pk, LastComparison(now, now))
        students = _students_in(context)
        if now >= last.again_at:
            last.again_at = now + (ARCHIVED_INTERVAL if context.section.archived_at else CLASS_INTERVAL)
        elif context.section.pk in busy:
            students = students.filter(pk__in=busy[context.section.pk])
        else:
            continue
        try:
            _compare_class(context, students, last, now)
        except Exception:
            log.exception("Could not compare the grades of class %d", context.pk)


def _students_in(context: Context) -> QuerySet[Enrollment]:
    """Those whose scores the platform takes."""
    return Enrollment.objects.filter(
        section=context.section_id,
        role=Role.STUDENT,
        dropped=False,
        user__lti_identities__memberships__context=context,
        user__lti_identities__memberships__role=Role.STUDENT,
    )


def _compare_class(context: Context, students: QuerySet[Enrollment], last: LastComparison, now: datetime) -> None:
    columns = list(context.columns.select_related("assignment__section").order_by("id"))
    if not columns:
        return
    assignments = [column.assignment for column in columns]
    rules = [
        (column.pk, model_to_dict(each), model_to_dict(each.section), holds_marks(each, now))
        for column, each in zip(columns, assignments, strict=True)
    ]
    if last.rules and rules != last.rules:
        sync_soon(context)
    if rules != last.rules or now >= last.good_until:
        last.rules, last.students, last.good_until = rules, {}, now + TRUST_FOR
    memberships = dict(students.values_list("id", MEMBERSHIP))
    # Summed before grading, so that whatever changes in between shows next time.
    summaries = _summaries(assignments, list(memberships))
    changed = {
        each: memberships[each] for each in memberships if summaries[each] != last.students.get(memberships[each])
    }
    if changed:
        closings = _make_deliveries_due(columns, changed, now)
        last.good_until = min([last.good_until, *(at for at in closings if at >= now)])
        last.students |= {membership: summaries[student] for student, membership in changed.items()}
    # Nothing is owed to somebody who has left. No grade has this maximum, so it is owed again if they return.
    left = undelivered(context).exclude(membership__in=_students_in(context).values(MEMBERSHIP))
    for membership in set(left.values_list("membership", flat=True)):
        left.filter(membership=membership).update(due_at=None, maximum=0)
        last.students.pop(membership, None)


def _summaries(assignments: list[Assignment], students: list[int]) -> dict[int, list[Any]]:
    among = {"assignment__in": assignments, "enrollment__in": students}
    work = Work.objects.filter(**among).values_list("enrollment")
    sums = work.annotate(
        rows=Count("id"),
        scored=Count("score"),
        total=Sum("score"),
        weighted=Sum(F("score") * F("id"), output_field=FloatField()),
        unusable=Sum("id", filter=Q(uses_attempt=False)),
        practice=Count("id", filter=Q(is_practice=True)),
        only_raising=Count("id", filter=Q(only_raises=True)),
    )
    summaries = defaultdict(list)
    for student, *summary in [
        *sums,
        *Adjustment.objects.filter(**among).order_by("id").values_list("enrollment", *ADJUSTED),
        *HandMark.objects.filter(**among).order_by("id").values_list("enrollment", "work", "points"),
        *Enrollment.objects.filter(ACCOMMODATED, pk__in=students).values_list("id", "time_factor", "extra_days"),
    ]:
        summaries[student].append(summary)
    return summaries


def _make_deliveries_due(columns: list[Column], memberships: dict[int, int], now: datetime) -> set[datetime]:
    """Makes a delivery due wherever one of these students' grades has changed, and returns their closing times."""
    students = list(Enrollment.objects.filter(pk__in=memberships))
    rows = grade_rows(students, [column.assignment for column in columns], for_students=True, now=now)
    known = Delivery.objects.filter(column__in=columns, membership__in=memberships.values())
    scores = {tuple(row[:2]): row[2:] for row in known.values_list("column", "membership", "points", "maximum")}
    due = []
    for row in rows:
        membership = memberships[row.enrollment.pk]
        for column, cell in zip(columns, row.cells, strict=True):
            points, maximum = score = _score(cell)
            if score != scores.get((column.pk, membership), (None, None)):
                facts = {"points": points, "maximum": maximum, "work_id": cell.grade.work_id, "due_at": now}
                due.append(Delivery(column=column, membership_id=membership, **facts))
    Delivery.objects.bulk_create(
        due,
        update_conflicts=True,
        unique_fields=["column", "membership"],
        update_fields=["points", "maximum", "work_id", "due_at", "failures", "problem"],
    )
    return {at for row in rows for cell in row.cells if (at := cell.grade.terms.closes_at)}


def _score(cell: Cell) -> tuple[float | None, float | None]:
    """Returns the points and their maximum, if the student may see them. Platforms refuse a score out of nothing."""
    if cell.grade.points is None or cell.held or not (cell.assignment.published and cell.assignment.points):
        return None, None
    return cell.grade.points, cell.assignment.points
