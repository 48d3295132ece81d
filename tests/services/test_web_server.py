"""What the real web server does with connections, bodies and requests that wait."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from django.urls import get_resolver

from benchmarks.site import Visitor, running_site
from gdcourse.hosting.web import JOBS, THREADS, WEB_PROCESSES
from tests.samples import RIGHT

SUBMISSIONS = "/api/sections/class/exercises/batch-gd/submissions"


@pytest.fixture(scope="module")
def site():
    with running_site() as site:
        site.token, site.classmates_token, site.revoked_token = site.inside("enroll", 3)
        yield site


def run_sql(site, statement):
    with closing(sqlite3.connect(site.database_file, timeout=30)) as database, database:
        database.execute(statement)


def post_in_chunks(site, chunks):
    connection = Visitor(site.web.url).connection
    headers = {"Authorization": f"Bearer {site.token}", "Content-Type": "application/json"}
    connection.request("POST", SUBMISSIONS, iter(chunks), headers)
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def test_every_url_with_threads_of_its_own_exists():
    site, api = get_resolver(), get_resolver().namespace_dict["api"][1]
    assert all(name in site.reverse_dict or name in api.reverse_dict for _, name in JOBS)


def test_json_may_come_in_chunks_up_to_the_size_limit(site):
    body = json.dumps({"code": RIGHT}).encode()
    status, submission = post_in_chunks(site, [body[:20], body[20:]])
    assert (status, submission["code"]) == (201, RIGHT)
    status, refusal = post_in_chunks(site, [b" " * 2**20] * 17)
    assert (status, "too large" in refusal["detail"]) == (413, True)


def test_an_idle_connection_stays_open_for_a_proxy_to_reuse(site):
    connection = Visitor(site.web.url).connection
    for pause in (2.5, 0):
        connection.request("GET", "/static/fonts/STIXTwoMath-Regular.ttf")
        response = connection.getresponse()
        assert len(response.read()) == int(response.headers["Content-Length"]) > 10**6
        time.sleep(pause)


def never_graded(site, token):
    submission = Visitor(site.web.url).graded(token, RIGHT)
    where = f"WHERE submission_id = {submission['id']}"
    run_sql(site, f"UPDATE exercises_grading SET status='queued', finished_at=NULL, lease_until='2099-01-01' {where}")
    return submission, where


def test_a_held_request_answers_only_whoever_may_read_the_report_by_then(site):
    def ask(token, seconds):
        path = f"/api/submissions/{submission['id']}?wait={seconds}"
        return Visitor(site.web.url).ask(path, Authorization=f"Bearer {token}")[0]

    submission, where = never_graded(site, site.revoked_token)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(ask, site.revoked_token, 25)
        assert pool.submit(ask, site.classmates_token, 25).result(timeout=15) == 404
        assert wait([held], timeout=0.3).not_done
        run_sql(site, f"DELETE FROM api_token WHERE ending = '{site.revoked_token[-4:]}'")
        run_sql(site, f"UPDATE exercises_grading SET lease_until=NULL {where}")
        assert held.result() == 401


def test_more_requests_than_threads_wait_for_a_report_and_all_get_it_when_it_is_there(site):
    def ask(seconds):
        path = f"/api/submissions/{submission['id']}?wait={seconds}"
        return json.loads(Visitor(site.web.url).ask(path, Authorization=f"Bearer {site.token}")[1])["status"]

    submission, where = never_graded(site, site.token)
    many = 2 * WEB_PROCESSES * sum(THREADS.values())
    with ThreadPoolExecutor(many) as pool:
        held = [pool.submit(ask, 25) for _ in range(many)]
        assert ask(1) == "queued"
        assert not any(each.done() for each in held)
        run_sql(site, f"UPDATE exercises_grading SET lease_until=NULL {where}")
        assert not wait(held, timeout=15).not_done
    assert {each.result() for each in held} == {"graded"}
