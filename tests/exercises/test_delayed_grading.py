"""Work that we could not grade at first lowers no grade, and gives no attempts beyond the limit."""

from datetime import timedelta
from unittest import mock

import pytest
from django.urls import reverse
from django.utils import timezone

from classroom.changes import adjust
from classroom.gradebook import own_cell
from classroom.models import Work
from classroom.work import attempts_used
from exercises import queue
from exercises.models import Grading
from exercises.regrade import apply_regrade, changes_in, start_regrade
from exercises.submitting import submit
from graders.sandbox import SandboxUnavailable
from tests.exercises.setting_up import PAGE, set_rules, words_in
from tests.samples import HALF_GRADIENT, RIGHT, UNPARSABLE

WRONG = [f"{HALF_GRADIENT}\nversion = {number}\n" for number in range(3)]


@pytest.fixture
def hand_in(student, batch_gd):
    def hand_in(*codes, broken=False):
        batch_gd.refresh_from_db()
        ids = []
        with mock.patch.object(queue, "grade", side_effect=SandboxUnavailable() if broken else queue.grade):
            for code in codes:
                ids.append(submit(student, batch_gd, code).submission_id)
                queue.drain()
        return ids

    return hand_in


def mend():
    queue.retry(Grading.objects.all())
    queue.drain()


def counted():
    return list(Work.objects.filter(uses_attempt=True).order_by("pk").values_list("pk", flat=True))


def test_the_newest_take_the_attempts_and_every_page_says_so(hand_in, student, instructor, batch_gd, client_for):
    set_rules(attempt_limit=2)
    first, *newest = hand_in(RIGHT, *WRONG[:2], broken=True)
    browser = client_for(student)
    while_broken = words_in(browser.get(PAGE).text)
    mend()

    assert counted() == newest
    assert "the newest count" in while_broken
    assert own_cell(student, batch_gd).grade.work_id in newest
    assert "0 of 2 attempts left" in words_in(browser.get(PAGE).text)
    for page in (PAGE, f"/sections/spring/submissions/{first}/"):
        assert "On time · does not count: other work took its attempt" in words_in(browser.get(page).text)
    assert "Every case is right, but" in browser.get(f"/sections/spring/submissions/{first}/").text
    staffs = client_for(instructor).get(reverse("cell", args=["spring", student.pk, batch_gd.pk]))
    assert "other work took its attempt" in staffs.text

    adjust(instructor, batch_gd, [student], "Our fault", extra_attempts=1)
    hand_in(RIGHT)
    assert own_cell(student, batch_gd).grade.points == 10


def test_work_that_was_graded_meanwhile_keeps_its_attempt(hand_in, student, batch_gd):
    set_rules(attempt_limit=1)
    hand_in(WRONG[0], broken=True)
    later = hand_in(RIGHT)
    mend()
    assert (counted(), own_cell(student, batch_gd).grade.points) == (later, 10)


@pytest.mark.parametrize("later", [UNPARSABLE, f"# Again\n{RIGHT}"])
def test_later_work_that_needs_no_attempt_of_its_own_takes_none(hand_in, student, batch_gd, later):
    set_rules(attempt_limit=1)
    first, _ = hand_in(RIGHT, later, broken=True)
    mend()
    cell = own_cell(student, batch_gd)
    assert (cell.grade.work_id, cell.grade.points, len(attempts_used(student, batch_gd))) == (first, 10, 1)


def test_punctual_work_comes_before_late_work(hand_in):
    set_rules(attempt_limit=1, due_at=timezone.now() + timedelta(hours=1), penalty_percent=50)
    punctual, late = hand_in(*WRONG[:2], broken=True)
    Work.objects.filter(pk=late).update(created_at=timezone.now() + timedelta(hours=2))
    mend()
    assert counted() == [punctual]


def test_a_limit_that_was_lowered_since_leaves_the_attempts_already_made(hand_in):
    made = [*hand_in(WRONG[0]), *hand_in(RIGHT, broken=True)]
    set_rules(attempt_limit=1)
    mend()
    assert counted() == made


def test_a_retry_lowers_no_grade_where_the_latest_counts(hand_in, student, batch_gd, client_for):
    set_rules(policy="latest")
    hand_in(RIGHT)
    hand_in(WRONG[0], broken=True)
    mend()
    assert own_cell(student, batch_gd).grade.points == 10
    assert "does not count: it could only raise the grade" in words_in(client_for(student).get(PAGE).text)


def test_a_regrade_gives_no_attempts_beyond_the_limit(hand_in, instructor, batch_gd):
    """As when a library that the code needs has been installed since."""
    ids = hand_in(RIGHT, *WRONG[:2])
    Work.objects.update(score=0, uses_attempt=False)
    set_rules(attempt_limit=2)
    batch_gd.refresh_from_db()
    regrade = start_regrade(instructor, batch_gd)
    queue.drain()
    assert changes_in(regrade)[0].after.points < 10
    apply_regrade(instructor, regrade, "The library is there now")
    assert counted() == ids[1:]
