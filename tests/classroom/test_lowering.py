import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from classroom.catalog import assignments_of
from classroom.changes import accommodate, adjust, change_rules
from classroom.gradebook import grade_rows, own_cell
from classroom.lowering import NeedsConfirmation
from classroom.models import Adjustment, Assignment, Change, Section, Work
from classroom.refusals import Refused

NOW, DAY = timezone.now(), timedelta(days=1)


@pytest.fixture(autouse=True)
def worked(student, batch_gd):
    for score in (1, 0.8):
        Work.objects.create(enrollment=student, assignment=batch_gd, score=score, created_at=NOW - DAY)


@pytest.mark.parametrize(
    ("rules", "change", "lost"),
    [
        ({"policy": "latest"}, "10/10 → 8/10", 2),
        ({"points": 5}, "10/10 → 5/5", 5),
        ({"due_at": NOW - 2 * DAY}, "10/10 → 0/10 (missing)", 10),
        ({"due_at": NOW - 2 * DAY, "penalty_percent": 15}, "10/10 → 8.5/10", 1.5),
        ({"points": 14, "rubric_points": 4}, "10/10 → 10/14", 0),
        ({"published": False}, "10/10 → 10/10 (not counted)", 10),
        ({"is_test": True, "due_at": NOW + DAY}, "10/10 → not started", 10),
    ],
)
def test_a_rule_that_lowers_a_grade_says_whose_and_waits(instructor, student, batch_gd, rules, change, lost):
    with pytest.raises(NeedsConfirmation, match="Sam Student") as asked:
        change_rules(instructor, [batch_gd], "Why", **rules)

    assert [(each.student, each.change, each.points_lost) for each in asked.value.lowered] == [(student, change, lost)]
    assert not Change.objects.exists() and not Work.objects.filter(is_practice=True).exists()
    assert change_rules(instructor, [batch_gd], "Why", asked.value.token, **rules) == 1


@pytest.mark.parametrize("rules", [{"points": 30}, {"optional": True}, {"due_at": NOW + DAY}, {"attempt_limit": 1}])
def test_a_rule_that_lowers_nobody_asks_nothing(instructor, enroll, batch_gd, rules):
    enroll()
    Work.objects.create(enrollment=enroll(), assignment=batch_gd, score=2 / 3)
    assert change_rules(instructor, [batch_gd], "Why", **rules) == 1


def test_a_confirmation_covers_only_the_falls_that_were_shown(instructor, enroll, batch_gd):
    with pytest.raises(NeedsConfirmation) as asked:
        change_rules(instructor, [batch_gd], "Why", points=5)
    Work.objects.create(enrollment=enroll(name="Newcomer"), assignment=batch_gd, score=1)

    with pytest.raises(NeedsConfirmation, match="Newcomer"):
        change_rules(instructor, [batch_gd], "Why", asked.value.token, points=5)


def test_taking_back_an_extension_or_an_accommodation_asks_first(instructor, student, batch_gd):
    change_rules(instructor, [batch_gd], "Why", True, due_at=NOW - 2 * DAY)
    batch_gd.refresh_from_db()
    for give, take in [
        (
            lambda: adjust(instructor, batch_gd, [student], "Why", extended_to=NOW),
            lambda sure: adjust(instructor, batch_gd, [student], "Why", sure, extended_to=None),
        ),
        (
            lambda: accommodate(instructor, student, "Why", extra_days=2),
            lambda sure: accommodate(instructor, student, "Why", sure, extra_days=0),
        ),
    ]:
        give()
        with pytest.raises(NeedsConfirmation, match="10/10 → 0/10"):
            take(False)
        take(True)


def test_an_override_above_the_points_is_questioned(instructor, student, batch_gd):
    with pytest.raises(NeedsConfirmation, match="185 is more than the 10 points") as asked:
        adjust(instructor, batch_gd, [student], "Why", override_points=185)
    assert not Adjustment.objects.exists()

    adjust(instructor, batch_gd, [student], "Why", asked.value.token, override_points=185)
    assert own_cell(student, batch_gd).grade.points == 185


def test_an_override_for_an_excused_student_is_refused_unless_the_excusal_goes(instructor, student, batch_gd):
    adjust(instructor, batch_gd, [student], "Why", True, excused=True)
    with pytest.raises(Refused, match="excused"):
        adjust(instructor, batch_gd, [student], "Why", True, override_points=6.375)

    adjust(instructor, batch_gd, [student], "Why", True, override_points=0.625, excused=False)
    assert own_cell(student, batch_gd).grade.points == 0.63


def test_a_deadline_that_shuts_out_work_that_is_still_being_graded_asks_first(instructor, batch_gd):
    Work.objects.update(score=None)
    with pytest.raises(NeedsConfirmation, match=r"waiting → 0/10 \(missing\)"):
        change_rules(instructor, [batch_gd], "Why", due_at=NOW - 2 * DAY)


def confirm(client, page):
    """Ticks the box on the page that asks, and sends its form."""
    fields = dict(re.findall(r'<input type="\w+" name="(.*?)" value="(.*?)"', page.text.partition("<h1>")[2]))
    return client.post(page.request["PATH_INFO"], fields)


def test_bringing_a_section_back_names_those_who_would_then_have_missed_a_deadline(
    client_for, instructor, enroll, batch_gd
):
    absent, client = enroll(name="Abe Absent"), client_for(instructor)
    Assignment.objects.filter(pk=batch_gd.pk).update(due_at=NOW - DAY)
    Section.objects.update(archived_at=NOW - 2 * DAY)

    page = client.post("/sections/spring/settings/archive/", {"undo": ""})
    assert "Abe Absent</strong>, Batch gradient descent: not started → 0/10 (missing)" in page.text
    assert Section.objects.get().archived_at and not Change.objects.exists()

    confirm(client, page)
    assert own_cell(absent, Assignment.objects.get(pk=batch_gd.pk)).grade.state == "missing"


def test_bringing_a_section_back_keeps_the_points_of_what_has_left_its_course(
    course_copy, client_for, instructor, student
):
    Section.objects.update(archived_at=NOW)
    shutil.rmtree(course_copy / "exercises" / "batch-gd")

    client_for(instructor).post("/sections/spring/settings/archive/", {"undo": ""})

    section = Section.objects.get()
    assert not section.archived_at and section.assignments.get(name="batch-gd").removed
    assert grade_rows([student], assignments_of(section))[0].earned == 10


@pytest.mark.parametrize("address", ["section-settings", "lti-time-zone"])
def test_a_time_zone_in_which_work_is_a_day_later_asks_first(client_for, instructor, batch_gd, address):
    # New York's clocks go forward that night, so its day has 23 hours.
    due, client = datetime(2026, 3, 7, 12, tzinfo=UTC), client_for(instructor)
    Assignment.objects.filter(pk=batch_gd.pk).update(due_at=due, penalty_percent=10)
    Work.objects.update(created_at=due + timedelta(hours=23.5))

    page = client.post(reverse(address, args=["spring"]), {"name": "Spring term", "time_zone": "America/New_York"})
    assert "9/10 → 8/10" in page.text and Section.objects.get().time_zone == "UTC"

    confirm(client, page)
    assert Section.objects.get().time_zone == "America/New_York"
