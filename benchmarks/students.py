"""What students do, timed over HTTP on a running site."""

import itertools
import json
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from urllib.parse import urlencode

from gdcourse.folders import BUNDLED_COURSE
from graders.exercise import load_exercise
from graders.sandbox import CORES

from .figures import Figure, p95, timed
from .site import Site, Visitor
from .submissions import submissions
from .unit import c_on_every_core

BATCH_GD = "/sections/class/exercises/batch-gd/"
PAGES = {
    "home": "/sections/class/",
    "lesson 1": "/sections/class/lessons/gradient-descent/",
    "lesson 2": "/sections/class/lessons/stochastic-descent/",
    "quiz": "/sections/class/quizzes/gradient-descent/",
    "exercise": BATCH_GD,
    "profile": "/accounts/profile/",
}
CALLS = ["", "/class", "/class/activities", "/class/exercises/batch-gd", "/class/submissions"]
CODE = submissions(load_exercise(BUNDLED_COURSE / "exercises" / "batch-gd"))
# Up to this many connect at the same moment, and then ask for their reports. More than that only submit, in turn.
AT_ONCE = 1000


def pause_after(sent_at: float) -> float:
    """Before asking for a report again, as in the exercise page's script."""
    return min(time.monotonic() - sent_at + 0.05, 5)


class Browser(Visitor):
    def __init__(self, url: str, session: str) -> None:
        super().__init__(url, Cookie=f"sessionid={session}; csrftoken={'x' * 32}")

    def open(self, path: str, **headers: str) -> bytes:
        status, body = self.ask(path, **headers)
        assert status == 200, (path, status, body[:300])
        return body

    def post(self, path: str, accept: str = "application/json", **fields: object) -> bytes:
        form = {"Content-Type": "application/x-www-form-urlencoded", "X-CSRFToken": "x" * 32, "Accept": accept}
        status, body = self.ask(path, urlencode(fields).encode(), **form)
        assert status in (200, 201), (path, status, body[:300])
        return body

    def report_on(self, code: str) -> None:
        """Asks again as the page's script does."""
        sent_at = time.monotonic()
        report = json.loads(self.post(BATCH_GD, code=code))["report"]
        while again := re.search(r'data-again="([^"]+)"', report):
            time.sleep(pause_after(sent_at))
            report = json.loads(self.open(again[1]))["report"]


class Class:
    """Students take turns, so that none meets the rate limit."""

    def __init__(self, site: Site, students: int) -> None:
        self.site, self.api = site, Visitor(site.web.url)
        self.tokens: list[str] = site.inside("enroll", students)
        self.browsers = [Browser(site.web.url, session) for session in site.inside("sessions", "class", 20)]
        self._turns = itertools.cycle(self.tokens[len(self.browsers) :])

    def by_api(self, code: str, number: int, exercise: str = "batch-gd") -> None:
        assert self.api.graded(next(self._turns), f"{code}# {number}\n", exercise)["status"] == "graded"

    def submitting(self, c: float) -> Iterator[Figure]:
        timed(partial(self.by_api, CODE["right"]), 20)
        for what, code in CODE.items():
            if what != "endless":
                seconds = timed(partial(self.by_api, code), 100)
                yield Figure(f"Submit to report by API, {what} (p95)", p95(seconds), c, 1)
        for what in ("right", "wrong, named"):
            seconds = timed(lambda n, what=what: self.browsers[n % 20].report_on(f"{CODE[what]}# {n}\n"), 100)
            yield Figure(f"Submit to report by page, {what} (p95)", p95(seconds), c, 1)
        for folder in sorted(BUNDLED_COURSE.glob("exercises/*/")):
            send = partial(self.by_api, load_exercise(folder).solution, exercise=folder.name)
            yield Figure(f"Submit to report by API, {folder.name} (p95)", p95(timed(send, 42)[2:]), c, 1)

    def submitting_beside_endless_loops(self, c: float) -> Iterator[Figure]:
        for _ in range(8 * CORES):
            self.api.submit(next(self._turns), CODE["endless"])
        self.site.inside("wait_for_first_runs")
        seconds = timed(partial(self.by_api, CODE["right"]), 100)
        assert self.site.inside("abandon_queue"), "the slow lane emptied before the timing ended"
        yield Figure("Submit to report while endless loops fill the slow lane (p95)", p95(seconds), c, 4)

    def reading(self, c: float) -> Iterator[Figure]:
        browser, bearer = self.browsers[0], {"Authorization": f"Bearer {self.tokens[0]}"}
        for name, path in PAGES.items():
            seconds = timed(lambda _, path=path: browser.open(path), 110)[10:]
            yield Figure(f"Page: {name} (p95)", p95(seconds), c, 1 / 4)
        for path in CALLS:
            seconds = timed(lambda _, path=path: browser.open(f"/api/sections{path}", **bearer), 60)[10:]
            yield Figure(f"API: /sections{path} (p95)", p95(seconds), c)
        seconds = timed(lambda n: browser.post(f"{BATCH_GD}draft/", code="x", tab="t", base=n, revision=n + 1), 50)
        yield Figure("Saving a draft (p95)", p95(seconds), c)
        seconds = timed(lambda _: browser.post(f"{BATCH_GD}run/", code=CODE["right"]), 50)
        yield Figure("Run, on the worked example (p95)", p95(seconds), c)
        for cell in sorted(BUNDLED_COURSE.glob("cells/*.py")):
            run = partial(browser.post, f"/courses/gradient-descent/cells/{cell.stem}/", code=cell.read_text())
            yield Figure(f"Cell: {cell.stem} (p95)", p95(timed(lambda _, run=run: run(), 22)[2:]), c, 6)

    def burst(self, c: float) -> Iterator[Figure]:
        """Everybody submits at once, one in twenty an endless loop, while one student keeps opening pages."""
        kinds = [CODE["right"], CODE["wrong, named"], CODE["right"], CODE["wrong, double"], CODE["wrong, unexplained"]]
        codes = [CODE["endless"] if n % 20 == 7 else kinds[n % 5] for n in range(len(self.tokens))]
        pages: list[float] = []
        over, side_by_side = threading.Event(), c_on_every_core()

        def send(token: str, code: str) -> int:
            visitor, sent_at = Visitor(self.site.web.url, Connection="close"), time.monotonic()
            status, body = visitor.submit(token, code)
            assert status == 201, (status, body)
            submission = json.loads(body)
            while len(codes) <= AT_ONCE and not over.wait(pause_after(sent_at)):
                if visitor.status_of(token, submission["id"])["status"] == "graded":
                    break
            return submission["id"]

        def read() -> None:
            for path in itertools.cycle(PAGES.values()):
                pages.extend(timed(lambda _, path=path: self.browsers[0].open(path), 1))
                if over.wait(0.2):
                    return

        with ThreadPoolExecutor(AT_ONCE + 1) as pool:
            start, reader = time.time(), pool.submit(read)
            sent = [pool.submit(send, token, code) for token, code in zip(self.tokens, codes, strict=True)]
            try:
                wait(each for each, code in zip(sent, codes, strict=True) if code != CODE["endless"])
                self.site.inside("wait_for_first_runs")
            finally:
                over.set()
            ids = [each.result() for each in sent]
            reader.result()
        finished = {row["id"]: row["finished"] for row in self.site.inside("submissions", min(ids))}
        others = [finished[pk] - start for pk, code in zip(ids, codes, strict=True) if code != CODE["endless"]]
        self.site.inside("abandon_queue")
        what = f"{len(ids):,} at once, none refused: 95% of those that end are graded"
        yield Figure(what, p95(others), c, len(ids) * side_by_side / c / 3)
        yield Figure("A student's page during that burst (p95)", p95(pages), c, 2)

    def submit_many(self, count: int) -> None:
        tokens = itertools.islice(self._turns, count)
        with ThreadPoolExecutor(4) as pool:
            sent = pool.map(lambda token: Visitor(self.site.web.url).graded(token, CODE["right"]), tokens)
            assert all(each["status"] == "graded" for each in sent)
