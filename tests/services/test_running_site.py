import json
import shutil
import sqlite3
import sys
import time
from contextlib import closing

import psutil
import pytest

from benchmarks.browser import Browser
from benchmarks.programs import frozen, has_ended, succeeds, wait_until
from benchmarks.site import Visitor, gdcourse, is_grader, is_sandbox, running_site
from tests.samples import ENDLESS, HALF_GRADIENT, RIGHT, SLOW


def terminate_while_grading(site, token):
    visitor = Visitor(site.web.url)
    submission = json.loads(visitor.submit(token, SLOW.replace("0.4", "1.5"))[1])
    wait_until(lambda: visitor.status_of(token, submission["id"])["status"] == "running")

    graders = site.workers or [site.web]
    family = [process for program in graders for process in program.family()]
    for program in graders:
        program.process.terminate()
    assert [program.process.wait(30) for program in graders] == [0] * len(graders)
    wait_until(lambda: all(map(has_ended, family)), 5)


def assert_nothing_was_lost(site):
    *earlier, last = site.inside("submissions")
    assert (last["statuses"], last["score"]) in [(["graded"], 1), (["queued"], None)]
    return earlier


@pytest.mark.drill
def test_the_server_finishes_or_hands_back_its_work_on_sigterm_and_links_keep_its_port(folder, empty_site):
    with running_site(prepare=lambda site: shutil.copytree(empty_site, site.database_file.parent)) as site:
        terminate_while_grading(site, *site.inside("enroll", 1))
        # First, since any program that opens and closes the database moves its log into the file.
        with closing(sqlite3.connect(shutil.copy(site.database_file, folder))) as copy:
            assert copy.execute("SELECT count(*) FROM exercises_submission").fetchone() == (1,), "all is in one file"
        assert_nothing_was_lost(site)
        another_terminal = site.environment | {"GDCOURSE_URL": ""}
        assert gdcourse(another_terminal, "login", "s0@example.org").stdout.startswith(f"{site.web.url}/link/")


@pytest.mark.drill
def test_two_celery_workers_share_one_queue_and_stop_cleanly_on_sigterm(needs_services):
    with running_site(celery_workers=2) as site:
        visitor, (token,) = Visitor(site.web.url), site.inside("enroll", 1)
        ping = [sys.executable, "-m", "celery", "--broker", site.redis.url, "inspect", "ping", "--destination"]
        wait_until(lambda: succeeds(*ping, "celery@worker0") and succeeds(*ping, "celery@worker1"))
        for number in range(20):
            assert visitor.graded(token, f"{RIGHT}# {number}")["report"]["outcome"] == "passed"
        families = [{each.pid for each in worker.family()} for worker in site.workers]
        terminate_while_grading(site, token)
        graded_by = {int(row["worker"].split(":")[-1]) for row in assert_nothing_was_lost(site)}
        assert all(graded_by & family for family in families)


@pytest.mark.drill
def test_either_kind_of_worker_finds_the_faulty_line(either_site):
    (token,) = either_site.inside("enroll", 1)
    location = Visitor(either_site.web.url).located(token, HALF_GRADIENT)["report"]["location"]
    assert (location["lines"], "fix" in location) == ([7], False)


@pytest.mark.drill
def test_a_frozen_postgresql_fails_both_health_checks_without_hanging_them(needs_services):
    with running_site(celery_workers=1) as site:
        with frozen(site.postgres.family()):
            time.sleep(1)
            assert [Visitor(site.web.url).ask(path)[0] for path in ("/healthz", "/healthz/grading")] == [503, 503]
        wait_until(site.web.is_ready)


@pytest.mark.drill
def test_the_status_page_does_not_count_a_frozen_worker():
    with running_site() as site:
        site.inside("big_class", 1)
        staff = Browser(site.web.url, *site.inside("sessions", "big", 1))
        assert b"built-in workers run" in staff.open("/status/")
        first, *others = filter(is_grader, site.processes())
        with frozen([first]):
            wait_until(lambda: f"{len(others)} of {len(others) + 1} built-in".encode() in staff.open("/status/"), 10)


@pytest.mark.drill
def test_no_sandbox_process_outlives_its_worker():
    with running_site() as site:
        visitor, (token,) = Visitor(site.web.url), site.inside("enroll", 1)
        submission = json.loads(visitor.submit(token, ENDLESS)[1])

        def spinning():
            try:
                sandboxes = [each for each in site.processes() if is_sandbox(each) and is_sandbox(each.parent())]
                return [each for each in sandboxes if each.cpu_times().user > 0.5]
            except psutil.NoSuchProcess:
                return []

        wait_until(spinning)
        (loop,) = spinning()
        # Stopped, it can no longer end by reaching its CPU limit.
        loop.suspend()
        for worker in filter(is_grader, site.processes()):
            worker.kill()
        wait_until(lambda: has_ended(loop), 2)
        assert visitor.status_of(token, submission["id"])["status"] == "running"
