"""Deadline night: everybody submits at once, one in twenty an endless loop, while one student keeps opening pages."""

import asyncio
import itertools
import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from .browser import pause_after
from .figures import Figure, p95, timed
from .students import CODE, PAGES, Class
from .unit import c_on_every_core

# Connections that are open at the same moment.
AT_ONCE = 1000
KINDS = ["right", "wrong, named", "right", "wrong, double", "wrong, unexplained"]


def burst(members: Class, c: float) -> Iterator[Figure | str]:
    site, over, side_by_side = members.site, threading.Event(), c_on_every_core()
    codes = [CODE["endless" if n % 20 == 7 else KINDS[n % 5]] for n in range(len(members.tokens))]

    def read() -> list[float]:
        paths, seconds = itertools.cycle(PAGES.values()), []
        while not over.wait(0.2):
            seconds += timed(lambda _: members.browsers[0].open(next(paths)), 1)
        return seconds

    def watch() -> dict[float, dict[str, float]]:
        used = {time.time(): site.cpu_seconds()}
        while not over.wait(1):
            used[time.time()] = site.cpu_seconds()
        return used

    with ThreadPoolExecutor() as pool:
        start, watcher, reader = time.time(), pool.submit(watch), pool.submit(read)
        try:
            ids = asyncio.run(_crowd(site.web.url, members.tokens, codes))
            site.inside("wait_for_first_runs")
        finally:
            over.set()
    finished = {row["id"]: row["finished"] for row in site.inside("submissions", min(ids))}
    seconds = p95(finished[pk] - start for pk, code in zip(ids, codes, strict=True) if code != CODE["endless"])
    site.inside("abandon_queue")

    # The machine's speed drifts, so this is measured on both sides of the burst.
    all_in_c = len(ids) * (side_by_side + c_on_every_core()) / 2
    yield Figure(f"{len(ids):,} at once, none refused: 95% of those that end are graded", seconds, c, all_in_c / c / 3)
    yield f"    That is {seconds / all_in_c:.2f} of the time that {len(ids):,} C take on these cores"
    used = watcher.result()
    before, after = (used[min(used, key=lambda at, when=when: abs(at - when))] for when in (start, start + seconds))
    yield "    CPU seconds until then: " + ", ".join(f"{part} {after[part] - before[part]:.1f}" for part in before)
    yield Figure("A student's page during that burst (p95)", p95(reader.result()), c, 2)


async def _crowd(url: str, tokens: list[str], codes: list[str]) -> list[int]:
    """The submissions' ids, once all that end have their reports. A thread each would take CPU from the site."""
    ids, turns = {}, asyncio.Semaphore(AT_ONCE)

    async def student(token: str, code: str) -> None:
        async def ask(request: str, body: str = "") -> dict[str, Any]:
            async with turns:
                return await _ask(url, request, token, body)

        sent_at = time.monotonic()
        submission = await ask("POST /api/sections/class/exercises/batch-gd/submissions", json.dumps({"code": code}))
        ids[token] = submission["id"]
        while submission["status"] != "graded":
            await asyncio.sleep(pause_after(sent_at))
            submission = await ask(f"GET /api/submissions/{submission['id']}")

    students = [asyncio.create_task(student(*both)) for both in zip(tokens, codes, strict=True)]
    await asyncio.gather(*(each for each, code in zip(students, codes, strict=True) if code != CODE["endless"]))
    while len(ids) < len(tokens) and not any(each.done() and each.exception() for each in students):
        await asyncio.sleep(0.1)
    return [ids[token] for token in tokens]


async def _ask(url: str, request: str, token: str, body: str) -> dict[str, Any]:
    site = urlsplit(url)
    reader, writer = await asyncio.open_connection(site.hostname, site.port)
    try:
        writer.write(
            f"{request} HTTP/1.1\r\nHost: {site.netloc}\r\nAuthorization: Bearer {token}\r\nIdempotency-Key: once\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode()
        )
        head, _, answer = (await reader.read()).partition(b"\r\n\r\n")
    finally:
        writer.close()
    assert head.startswith((b"HTTP/1.1 200", b"HTTP/1.1 201")), (head, answer)
    return json.loads(answer)
