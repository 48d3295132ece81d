from datetime import UTC, datetime, timedelta

import pytest

from classroom.catalog import assignment_in
from classroom.changes import adjust, change_rules
from classroom.gradebook import own_cell
from classroom.models import Adjustment, Change, Role, Section, Work
from classroom.refusals import Refused

DUE, DAY = datetime(2021, 2, 3, 12, tzinfo=UTC), timedelta(days=1)


def test_a_changed_deadline_applies_to_earlier_work_and_is_logged(instructor, student, batch_gd):
    Work.objects.create(enrollment=student, assignment=batch_gd, created_at=DUE + DAY, score=1)

    change_rules(instructor, [batch_gd], "The syllabus", confirmed=True, due_at=DUE, penalty_percent=10, points=10)

    batch_gd.refresh_from_db()
    assert own_cell(student, batch_gd).grade.points == 9
    change = Change.objects.get()
    assert (change.made_by, change.assignment, change.reason) == (instructor.user, batch_gd, "The syllabus")
    assert change.what == "Due: none → Wed 03 Feb 2021, 12:00 UTC\nPenalty in % a day: none → 10"


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"opens_at": DUE, "due_at": DUE}, "open before"),
        ({"opens_at": DUE + DAY, "closes_at": DUE}, "open before"),
        ({"due_at": DUE, "closes_at": DUE - DAY}, "cannot close before"),
        ({"due_at": DUE, "closes_at": DUE + DAY}, "set a penalty"),
        ({"penalty_percent": 0}, "needs a due time"),
        ({"grace_minutes": 5}, "needs a due time"),
        ({"is_test": True}, "needs a closing time"),
        ({"is_test": True, "due_at": DUE, "penalty_percent": 5}, "needs a closing time"),
        (
            {"due_at": DUE, "closes_at": DUE + DAY / 144, "penalty_percent": 5, "grace_minutes": 600},
            "grace period is over",
        ),
        ({"time_limit_minutes": 30}, "only a test"),
        ({"rubric_points": 5}, "cannot be more"),
        ({"points": float("nan")}, "Points: Enter a number"),
        ({"attempt_limit": 0}, "Attempt limit: .* greater than or equal to 1"),
        ({"due_at": DUE.replace(year=9999)}, "Due: The year must be from"),
    ],
)
def test_rules_that_make_no_sense_are_refused_with_the_cause(instructor, section, rules, cause):
    with pytest.raises(Refused, match=cause):
        change_rules(instructor, [assignment_in(section, "quiz", "gradient-descent")], "Why not", **rules)


def test_many_activities_change_all_together_or_not_at_all(instructor, section, batch_gd):
    first = assignment_in(section, "exercise", "mse-gradient")
    change_rules(instructor, [first], "Term", due_at=DUE)

    with pytest.raises(Refused, match=batch_gd.title):
        change_rules(instructor, [first, batch_gd], "Term", penalty_percent=10)

    assert not section.assignments.exclude(penalty_percent=None).exists()
    assert Change.objects.count() == 1


def test_an_assistant_extends_for_many_and_keeps_what_each_already_had(enroll, instructor, batch_gd):
    assistant, students = enroll(Role.ASSISTANT), [enroll(), enroll()]
    change_rules(instructor, [batch_gd], "Term", confirmed=True, due_at=DUE)
    batch_gd.refresh_from_db()
    adjust(assistant, batch_gd, students[:1], "", comment="Well done")

    for _ in range(2):
        adjust(assistant, batch_gd, [*students, *students], "Flu", extended_to=DUE + DAY)

    saved = Adjustment.objects.order_by("enrollment").values_list("comment", "extended_to")
    assert list(saved) == [("Well done", DUE + DAY), ("", DUE + DAY)]
    assert Change.objects.filter(reason="Flu", made_by=assistant.user).count() == 2
    with pytest.raises(Refused, match="must be later"):
        adjust(assistant, batch_gd, students, "Flu", extended_to=DUE)
    with pytest.raises(Refused, match="role"):
        change_rules(assistant, [batch_gd], "Mine now", points=1)


@pytest.mark.parametrize(
    ("reason", "changes", "cause"),
    [
        (" ", {"override_points": 5}, "Give a reason"),
        ("Why", {"override_points": float("inf")}, "Override: Enter a number"),
        ("Why", {"extended_to": DUE}, "no due or closing time"),
        ("Why", {"extra_attempts": 1}, "no attempt limit"),
        ("Why", {"comment": "a\0b"}, "Comment: Null characters"),
        ("\ud800", {"excused": True}, "plain text"),
    ],
)
def test_an_adjustment_that_cannot_work_is_refused(instructor, student, batch_gd, reason, changes, cause):
    with pytest.raises(Refused, match=cause):
        adjust(instructor, batch_gd, [student], reason, **changes)
    assert not Adjustment.objects.exists()


def test_staff_cannot_adjust_another_sections_student(instructor, enroll, batch_gd):
    outsider = enroll(section=Section.objects.create(slug="other", course="gradient-descent"))
    with pytest.raises(Refused, match="not in this section"):
        adjust(instructor, batch_gd, [outsider], "Why", excused=True)


def test_nothing_changes_once_the_section_is_archived(instructor, student, batch_gd):
    Section.objects.update(archived_at=DUE)
    with pytest.raises(Refused, match="archived"):
        adjust(instructor, batch_gd, [student], "Late appeal", override_points=10)
    with pytest.raises(Refused, match="archived"):
        change_rules(instructor, [batch_gd], "Late appeal", points=1)
