import json
import sys

import psutil

from benchmarks.faults import is_grader, is_sandbox
from benchmarks.programs import has_ended, succeeds, wait_until
from benchmarks.site import Visitor, gdcourse, running_site
from tests.samples import ENDLESS, RIGHT, SLOW


def test_work_in_hand_finishes_or_is_handed_back_on_sigterm(either_site):
    site, visitor = either_site, Visitor(either_site.web.url)
    (token,) = site.inside("enroll", 1)
    submission = json.loads(visitor.submit(token, SLOW.replace("0.4", "1.5"))[1])
    wait_until(lambda: visitor.status_of(token, submission["id"])["status"] == "running")

    graders = site.workers or [site.web]
    family = [process for program in graders for process in program.family()]
    for program in graders:
        program.process.terminate()
    assert [program.process.wait(30) for program in graders] == [0] * len(graders)
    wait_until(lambda: all(map(has_ended, family)), 5)
    (row,) = site.inside("submissions")
    assert (row["statuses"], row["score"]) in [(["graded"], 1), (["queued"], None)]


def test_two_celery_workers_share_one_queue(needs_services):
    with running_site(celery_workers=2) as site:
        visitor, (token,) = Visitor(site.web.url), site.inside("enroll", 1)
        ping = [sys.executable, "-m", "celery", "--broker", site.redis.url, "inspect", "ping", "--destination"]
        wait_until(lambda: succeeds(*ping, "celery@worker0") and succeeds(*ping, "celery@worker1"))
        for number in range(20):
            assert visitor.graded(token, f"{RIGHT}# {number}")["report"]["outcome"] == "passed"
        graded_by = {int(row["worker"].split(":")[-1]) for row in site.inside("submissions")}
        assert all(graded_by & {each.pid for each in worker.family()} for worker in site.workers)


def test_commands_print_links_to_the_port_that_the_site_is_served_on():
    with running_site() as site:
        site.inside("enroll", 1)
        another_terminal = site.environment | {"GDCOURSE_URL": ""}
        email = gdcourse(another_terminal, "export", "class").stdout.splitlines()[1].split(",")[1]
        assert gdcourse(another_terminal, "login", email).stdout.startswith(f"{site.web.url}/link/")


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
