import fcntl
import os
from datetime import timedelta

import pytest
from django.utils import timezone

from classroom.gradebook import own_cell
from classroom.work import attempts_used
from exercises import lanes, queue
from exercises.claims import HOST, claim_next
from exercises.models import Grading
from exercises.submitting import submit
from graders.sandbox import SandboxBusy, SandboxFault, SandboxUnavailable
from graders.sandbox.policy import wall_seconds
from tests.samples import ENDLESS, HALF_GRADIENT, RIGHT, SLOW


def let_leases_run_out():
    Grading.objects.unfinished().update(lease_until=timezone.now() - timedelta(seconds=1))


def fresh(grading):
    return Grading.objects.select_related("submission__work").get(pk=grading.pk)


@pytest.fixture
def break_grader(monkeypatch):
    def break_grader(error):
        def crash(*arguments, **options):
            raise error

        monkeypatch.setattr(queue, "grade", crash)

    return break_grader


def test_a_submission_gets_its_report_and_score(student, batch_gd):
    grading = submit(student, batch_gd, HALF_GRADIENT)
    assert own_cell(student, batch_gd).grade.state == "waiting"
    queue.drain()
    grading = fresh(grading)
    assert (grading.status, grading.outcome, grading.mistakes) == ("graded", "failed", "half-gradient")
    assert 0 < grading.submission.work.score == grading.report["score"] < 1


def test_a_students_second_submission_waits_behind_a_classmates_first(enroll, batch_gd):
    eager, other = enroll(), enroll()
    first, second = submit(eager, batch_gd, RIGHT), submit(eager, batch_gd, HALF_GRADIENT)
    third = submit(other, batch_gd, RIGHT)
    queue.drain()
    assert list(Grading.objects.order_by("finished_at")) == [first, third, second]


def test_nobody_waits_behind_an_endless_loop(enroll, batch_gd):
    endless, right = submit(enroll(), batch_gd, ENDLESS), submit(enroll(), batch_gd, RIGHT)
    assert queue.grade_next() and queue.grade_next()
    assert (fresh(endless).status, fresh(endless).slow, fresh(endless).tries) == ("queued", True, 0)
    assert fresh(right).outcome == "passed"


def test_in_a_rush_slower_code_lets_quick_code_by_and_still_passes(enroll, batch_gd):
    slower, quick = submit(enroll(), batch_gd, SLOW.replace("0.4", "0.12")), submit(enroll(), batch_gd, RIGHT)
    Grading.objects.update(queued_at=timezone.now() - timedelta(seconds=5))
    queue.drain()
    assert list(Grading.objects.filter(outcome="passed").order_by("finished_at")) == [quick, slower]
    assert not fresh(slower).slow


def test_slow_code_passes_in_the_slow_lane(student, batch_gd):
    grading = submit(student, batch_gd, SLOW)
    queue.drain()
    assert (fresh(grading).slow, fresh(grading).outcome) == (True, "passed")


def test_a_full_slow_lane_leaves_workers_for_the_others(enroll, batch_gd):
    slow = submit(enroll(), batch_gd, RIGHT)
    Grading.objects.update(lane=Grading.Lane.SLOW)
    quick = submit(enroll(), batch_gd, RIGHT)
    taken, say_taken = os.pipe()
    leave, say_leave = os.pipe()
    if not (others := os.fork()):
        fcntl.lockf(lanes._places, fcntl.LOCK_EX, lanes.WORKERS // 2)
        os.write(say_taken, b".")
        os.read(leave, 1)
        os._exit(0)
    os.read(taken, 1)
    queue.drain()
    statuses = fresh(slow).status, fresh(quick).status
    os.write(say_leave, b".")
    os.waitpid(others, 0)
    queue.drain()
    assert (*statuses, fresh(slow).status) == ("queued", "graded", "graded")


def test_a_dead_workers_submission_is_graded_when_its_lease_ends(student, batch_gd):
    grading = submit(student, batch_gd, RIGHT)
    claim_next(may_be_slow=True)
    assert not queue.grade_next()
    let_leases_run_out()
    assert queue.grade_next()
    assert fresh(grading).outcome == "passed"


def test_a_restart_hands_back_what_its_dead_workers_held_at_no_cost(enroll, batch_gd):
    dead, live = submit(enroll(), batch_gd, RIGHT), submit(enroll(), batch_gd, RIGHT)
    assert claim_next(may_be_slow=True) and claim_next(may_be_slow=True)
    Grading.objects.filter(pk=dead.pk).update(worker=f"{HOST}:{2**23}")
    queue.hand_back_after_restart()
    queue.drain()
    assert [(fresh(each).status, fresh(each).tries) for each in (dead, live)] == [("graded", 1), ("running", 1)]


def test_a_worker_that_lost_its_claim_saves_nothing(student, batch_gd):
    grading = submit(student, batch_gd, RIGHT)
    stale = claim_next(may_be_slow=True)
    let_leases_run_out()
    claim_next(may_be_slow=True)
    queue._grade(stale)
    assert (fresh(grading).report, fresh(grading).submission.work.score) == (None, None)


def test_a_submission_that_keeps_killing_its_worker_is_set_aside(student, batch_gd):
    grading = submit(student, batch_gd, RIGHT)
    for _ in range(3):
        assert claim_next(may_be_slow=True)
        let_leases_run_out()
    queue.drain()
    assert fresh(grading).status == "fault"


def test_our_fault_posts_no_zero_uses_no_attempt_and_can_be_retried(student, batch_gd, break_grader, monkeypatch):
    grading = submit(student, batch_gd, RIGHT)
    break_grader(SandboxFault("The parent died."))
    for status in ("queued", "queued", "fault"):
        queue.drain()
        assert fresh(grading).status == status
        let_leases_run_out()
    assert own_cell(student, batch_gd).grade.points is None
    assert not attempts_used(student, batch_gd)

    monkeypatch.undo()
    assert queue.retry(Grading.objects.all()) == 1
    queue.drain()
    assert own_cell(student, batch_gd).grade.points == batch_gd.points
    assert len(attempts_used(student, batch_gd)) == 1


def test_starved_code_runs_again_at_normal_priority_then_pauses_and_is_at_last_set_aside(
    student, batch_gd, monkeypatch
):
    def starve(*arguments, low_priority):
        priorities.append("low" if low_priority else "normal")
        raise SandboxBusy("It got no core.")

    grading, priorities = submit(student, batch_gd, RIGHT), []
    Grading.objects.update(lane=Grading.Lane.SLOW)
    monkeypatch.setattr(queue, "grade", starve)
    queue.drain()
    assert (priorities, fresh(grading).status) == (["low", "normal"], "queued")
    for _ in range(5):
        let_leases_run_out()
        queue.drain()
    assert (len(priorities), fresh(grading).status) == (4, "fault")
    assert not attempts_used(student, batch_gd)


def test_a_clock_that_is_set_back_an_hour_strands_nothing(enroll, batch_gd, monkeypatch):
    submit(enroll(), batch_gd, RIGHT), submit(enroll(), batch_gd, RIGHT)
    assert claim_next(may_be_slow=True), "its worker then dies"
    now = timezone.now
    monkeypatch.setattr(timezone, "now", lambda: now() - timedelta(hours=1))
    queue.drain()
    assert Grading.objects.filter(outcome="passed").count() == 2


@pytest.mark.parametrize(
    "breakage",
    ["from graders.gone import anything", "vars(grader).update(draw=None)"],
    ids=["does not load", "fails while grading"],
)
def test_what_is_submitted_to_a_broken_grader_is_graded_by_itself_once_that_is_mended(
    course_copy, student, batch_gd, breakage
):
    file = course_copy / "exercises/batch-gd/grader.py"
    whole = file.read_text()
    file.write_text(f"{whole}\n{breakage}\n")
    grading = submit(student, batch_gd, RIGHT)
    for _ in range(queue.MAX_TRIES):
        queue.drain()
        let_leases_run_out()
    queue.retry_mended_exercises()
    assert fresh(grading).status == "fault"

    file.write_text(whole)
    queue.retry_mended_exercises()
    queue.drain()
    assert own_cell(student, batch_gd).grade.points == batch_gd.points


def test_a_machine_that_cannot_lock_says_so_at_once(student, batch_gd, break_grader):
    grading = submit(student, batch_gd, RIGHT)
    break_grader(SandboxUnavailable("Use Docker Compose."))
    queue.drain()
    assert fresh(grading).status == "fault"
    assert "Docker Compose" in fresh(grading).fault


def give_limits(course, lines):
    with (course / "exercises/batch-gd/grader.py").open("a") as grader:
        grader.write(f"\n{lines}\n")


def test_an_exercises_own_time_limit_decides_the_verdict(course_copy, student, batch_gd):
    give_limits(course_copy, "cpu_seconds = 0.3")
    grading = submit(student, batch_gd, SLOW)
    queue.drain()
    assert fresh(grading).outcome == "timeout"


def test_an_exercise_that_asks_for_more_gets_it_in_the_slow_lane_under_a_lease_to_match(
    course_copy, student, batch_gd, sandbox, monkeypatch
):
    def run(job):
        leases.append(Grading.objects.get().lease_until - timezone.now())
        return really_run(job)

    leases, really_run = [], sandbox.run
    monkeypatch.setattr(sandbox, "run", run)
    give_limits(course_copy, "cpu_seconds = 20\nmemory_mb = 1024")
    grading = submit(student, batch_gd, f"{RIGHT}untouched = np.empty(700 * 2**20, 'uint8')\nprint('It fits')")
    queue.drain()
    assert (fresh(grading).slow, fresh(grading).report["output"]) == (True, "It fits\n")
    assert min(leases).total_seconds() > wall_seconds(20)
