"""Deadline night."""

import itertools
import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from .browser import pause_after
from .figures import Figure, p95, timed
from .site import Visitor
from .students import CODE, PAGES, Class
from .unit import c_on_every_core

# Up to this many connect at the same moment, and then ask for their reports. More than that only submit, in turn.
AT_ONCE = 1000


def burst(members: Class, c: float) -> Iterator[Figure | str]:
    """Everybody submits at once, one in twenty an endless loop, while one student keeps opening pages."""
    kinds = [CODE["right"], CODE["wrong, named"], CODE["right"], CODE["wrong, double"], CODE["wrong, unexplained"]]
    codes = [CODE["endless"] if n % 20 == 7 else kinds[n % 5] for n in range(len(members.tokens))]
    pages: list[float] = []
    over, side_by_side = threading.Event(), c_on_every_core()

    def send(token: str, code: str) -> int:
        visitor, sent_at = Visitor(members.site.web.url, Connection="close"), time.monotonic()
        status, body = visitor.submit(token, code)
        assert status == 201, (status, body)
        submission = json.loads(body)
        while len(codes) <= AT_ONCE and not over.wait(pause_after(sent_at)):
            if visitor.status_of(token, submission["id"])["status"] == "graded":
                break
        return submission["id"]

    def read() -> None:
        for path in itertools.cycle(PAGES.values()):
            pages.extend(timed(lambda _, path=path: members.browsers[0].open(path), 1))
            if over.wait(0.2):
                return

    def watch() -> dict[float, dict[str, float]]:
        used = {time.time(): members.site.cpu_seconds()}
        while not over.wait(1):
            used[time.time()] = members.site.cpu_seconds()
        return used

    with ThreadPoolExecutor(AT_ONCE + 2) as pool:
        start, watcher, reader = time.time(), pool.submit(watch), pool.submit(read)
        sent = [pool.submit(send, token, code) for token, code in zip(members.tokens, codes, strict=True)]
        try:
            wait(each for each, code in zip(sent, codes, strict=True) if code != CODE["endless"])
            members.site.inside("wait_for_first_runs")
        finally:
            over.set()
        ids = [each.result() for each in sent]
        reader.result()
    finished = {row["id"]: row["finished"] for row in members.site.inside("submissions", min(ids))}
    others = [finished[pk] - start for pk, code in zip(ids, codes, strict=True) if code != CODE["endless"]]
    members.site.inside("abandon_queue")
    # The machine's speed drifts, so this is measured on both sides of the burst.
    all_in_c = len(ids) * (side_by_side + c_on_every_core()) / 2
    what = f"{len(ids):,} at once, none refused: 95% of those that end are graded"
    yield Figure(what, p95(others), c, all_in_c / c / 3)
    yield f"    That is {p95(others) / all_in_c:.2f} of the time that {len(ids):,} C take on these cores"
    used = watcher.result()
    before, after = (used[min(used, key=lambda at, when=when: abs(at - when))] for when in (start, start + p95(others)))
    yield "    CPU seconds until then: " + ", ".join(f"{part} {after[part] - before[part]:.1f}" for part in before)
    yield Figure("A student's page during that burst (p95)", p95(pages), c, 2)
