import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from classroom.models import Assignment, Work
from exercises import searching, usage
from exercises.models import Grading, Usage
from exercises.queue import drain
from exercises.regrade import apply_regrade, start_regrade
from exercises.searching import search_next
from exercises.submitting import submit
from gdcourse.api.tokens import new_token
from graders.locating import Interrupted, Location
from tests.samples import HALF_GRADIENT, RIGHT, UNPARSABLE

FOUND = Location([7], "A number is wrong.", RIGHT, "constant")


def graded(student, assignment, code=HALF_GRADIENT):
    grading = submit(student, assignment, code)
    drain()
    return fresh(grading)


def fresh(grading):
    return Grading.objects.get(pk=grading.pk)


def search_all():
    while search_next():
        pass


@pytest.fixture
def searched(monkeypatch):
    """Stands in for the search itself, and lists the seeds of what was searched."""
    seeds = []
    monkeypatch.setattr(searching, "locate", lambda exercise, code, seed, *_, **__: seeds.append(seed) or FOUND)
    return seeds


def test_the_verdict_comes_first_and_the_location_then_changes_no_score(student, batch_gd):
    before = graded(student, batch_gd)
    assert (before.outcome, before.location_status, before.location) == ("failed", "pending", None)
    scores = list(Work.objects.values())
    assert search_next()
    after = fresh(before)
    assert (after.location_status, after.location["lines"], after.fix_kind) == ("found", [7], after.location["kind"])
    assert (after.report, list(Work.objects.values())) == (before.report, scores)


@pytest.mark.parametrize("code", [RIGHT, UNPARSABLE], ids=["right", "unparsable"])
def test_what_passed_or_did_not_run_is_not_searched(student, batch_gd, code):
    assert graded(student, batch_gd, code).location_status == "not-sought"


def test_only_a_students_latest_submission_is_searched(student, batch_gd, searched):
    earlier, latest = graded(student, batch_gd), graded(student, batch_gd, f"{HALF_GRADIENT}other = 1")
    search_all()
    assert searched == [latest.submission.seed]
    assert fresh(earlier).location_status == "not-sought"


def test_a_report_that_somebody_has_open_goes_first(enroll, batch_gd, searched, client):
    first, second, third = (graded(enroll(), batch_gd) for _ in range(3))
    token = new_token(third.submission.work.enrollment.user, "test")
    read = client.get(f"/api/submissions/{third.submission_id}", headers={"Authorization": f"Bearer {token}"})
    assert read.json()["locating"]
    Grading.objects.filter(pk=second.pk).update(opened_at=timezone.now() - timedelta(hours=1))
    search_all()
    assert searched == [each.submission.seed for each in (third, first, second)]


def test_an_activity_that_turns_it_off_is_not_searched_even_if_it_was_waiting(enroll, batch_gd, searched):
    graded(enroll(), batch_gd)
    Assignment.objects.update(shows_location=False)
    assert graded(enroll(), batch_gd).location_status == "not-sought"
    search_all()
    assert not searched


def test_a_student_past_their_budget_waits_for_it_and_holds_up_nobody(student, enroll, batch_gd, searched):
    for _ in range(21):
        usage.count_search(student.pk, timedelta(seconds=3))
    eager, other = graded(student, batch_gd), graded(enroll(), batch_gd)
    search_all()
    assert (fresh(eager).location_status, fresh(other).location_status) == ("pending", "found")
    assert fresh(eager).lease_until < timezone.now() + timedelta(minutes=1)
    Usage.objects.update(search_budget_full_at=timezone.now())
    Grading.objects.update(lease_until=timezone.now())
    search_all()
    assert fresh(eager).location_status == "found"


def test_a_repeat_shares_the_location_of_its_first_copy(student, batch_gd, searched):
    graded(student, batch_gd)
    second = graded(student, batch_gd)
    search_all()
    third = graded(student, batch_gd)
    assert [(each.location, each.fix_kind) for each in (fresh(second), third)] == [(FOUND.as_json(), "constant")] * 2
    assert len(searched) == Grading.objects.filter(own_location__isnull=False).count() == 1


def test_a_search_gives_way_to_a_grading_and_starts_again_later(transactional_db, enroll, batch_gd, monkeypatch):
    def search_until_stopped(*arguments, should_stop, low_priority):
        submit(other, batch_gd, RIGHT)
        connection.close()
        for _ in range(1000):
            if should_stop():
                raise Interrupted
            threading.Event().wait(0.01)

    wrong, other = graded(enroll(), batch_gd), enroll()
    monkeypatch.setattr(searching, "locate", search_until_stopped)
    assert search_next()
    assert (fresh(wrong).search_tries, list(searching.waiting_searches())) == (0, [wrong])


def test_a_dead_workers_search_is_taken_over_but_not_for_ever(enroll, batch_gd, monkeypatch):
    def die(*arguments, **options):
        raise SystemExit

    def search_and_die():
        with pytest.raises(SystemExit):
            search_next()
        assert not search_next()
        Grading.objects.update(lease_until=timezone.now())

    monkeypatch.setattr(searching, "locate", die)
    deadly = graded(enroll(), batch_gd)
    for _ in range(searching.MAX_TRIES):
        search_and_die()
    search_all()
    unlucky = graded(enroll(), batch_gd)
    search_and_die()
    monkeypatch.setattr(searching, "locate", lambda *_, **__: FOUND)
    search_all()
    assert (fresh(deadly).location_status, fresh(unlucky).location_status) == ("not-sought", "found")


def test_a_search_that_raises_leaves_the_report_as_it_is(student, batch_gd, monkeypatch):
    monkeypatch.setattr(searching, "locate", lambda *_, **__: 1 / 0)
    before = graded(student, batch_gd)
    search_all()
    assert (fresh(before).location_status, fresh(before).report) == ("not-found", before.report)


def test_a_regrade_is_searched_only_once_it_counts(student, instructor, batch_gd, searched):
    graded(student, batch_gd)
    search_all()
    regrade = start_regrade(instructor, batch_gd)
    drain()
    assert not search_next()
    apply_regrade(instructor, regrade, "A test")
    search_all()
    assert Grading.objects.get(is_current=True).location == FOUND.as_json()
