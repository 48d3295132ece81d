"""Work that we could not grade at first lowers no grade, and gives no attempts beyond the limit."""

from unittest import mock

import pytest
from django.urls import reverse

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

WRONG = [f"{HALF_GRADIENT}\nversion = {number}\n" for number in range(2)]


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


def test_the_earliest_take_the_attempts_and_every_page_says_so(hand_in, student, instructor, batch_gd, client_for):
    set_rules(attempt_limit=2)
    *earliest, last = hand_in(*WRONG, RIGHT, broken=True)
    browser, report = client_for(student), f"/sections/spring/submissions/{last}/"
    while_broken = words_in(browser.get(PAGE).text)
    mend()

    assert counted() == earliest
    assert "beyond your attempts is kept, but may not count" in while_broken
    assert own_cell(student, batch_gd).grade.work_id in earliest
    assert "0 of 2 attempts left" in words_in(browser.get(PAGE).text)
    for page in (PAGE, report):
        assert "On time · does not count: other work took its attempt" in words_in(browser.get(page).text)
    assert "Every case is right, but" in browser.get(report).text
    staffs = client_for(instructor).get(reverse("cell", args=["spring", student.pk, batch_gd.pk]))
    assert "other work took its attempt" in staffs.text

    adjust(instructor, batch_gd, [student], "Our fault", extra_attempts=1)
    hand_in(RIGHT)
    assert own_cell(student, batch_gd).grade.points == 10


@pytest.mark.parametrize(
    ("policy", "delayed", "later"), [("best", WRONG[0], RIGHT), ("best", RIGHT, WRONG[0]), ("latest", WRONG[0], RIGHT)]
)
def test_work_that_was_graded_meanwhile_makes_way_only_for_better(hand_in, student, batch_gd, policy, delayed, later):
    set_rules(attempt_limit=1, policy=policy)
    hand_in(delayed, broken=True)
    hand_in(later)
    mend()
    grade = own_cell(student, batch_gd).grade
    assert (counted(), grade.points) == ([grade.work_id], 10)


@pytest.mark.parametrize("earlier", [UNPARSABLE, f"# First\n{RIGHT}"])
def test_work_that_needs_no_attempt_of_its_own_takes_none_whichever_is_graded_first(
    hand_in, student, batch_gd, earlier
):
    set_rules(attempt_limit=1)
    _, last = hand_in(earlier, RIGHT, broken=True)
    queue.retry(Grading.objects.filter(submission=last))
    queue.drain()
    mend()
    assert last in counted()
    assert (own_cell(student, batch_gd).grade.points, len(attempts_used(student, batch_gd))) == (10, 1)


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
    ids = hand_in(*WRONG, RIGHT)
    Work.objects.update(score=0, uses_attempt=False)
    set_rules(attempt_limit=2)
    batch_gd.refresh_from_db()
    regrade = start_regrade(instructor, batch_gd)
    queue.drain()
    assert changes_in(regrade)[0].after.points < 10
    apply_regrade(instructor, regrade, "The library is there now")
    assert counted() == ids[:2]
