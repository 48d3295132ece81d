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

from .figures import Figure, p95, timed
from .students import CODE, PAGES, Class
from .unit import c_on_every_core

# Connections that are open at the same moment.
AT_ONCE = 1000
KINDS = ["right", "wrong, named", "right", "wrong, double", "wrong, unexplained"]


def burst(members: Class, c: float) -> Iterator[Figure | str]:
    members.use_the_site()
    site, over, side_by_side = members.site, threading.Event(), c_on_every_core()
    codes = [CODE["endless" if n % 20 == 7 else KINDS[n % 5]] for n in range(len(members.tokens))]

    def read() -> list[float]:
        paths, seconds = itertools.cycle(PAGES.values()), []
        while not over.wait(0.2):
            seconds += timed(lambda _: members.browsers[0].open(next(paths)), 1)
        return seconds

    def watch() -> dict[float, dict[str, float]]:
        used = {time.time(): site.cpu_seconds()}
        while not over.wait(0.25):
            used[time.time()] = site.cpu_seconds()
        return used

    with ThreadPoolExecutor() as pool:
        start, watcher, reader = time.time(), pool.submit(watch), pool.submit(read)
        try:
            held_at = asyncio.run(_crowd(site.web.url, members.tokens, codes))
            site.inside("wait_for_first_runs")
        finally:
            over.set()
    seconds, count = p95(held_at) - start, len(codes)
    site.inside("abandon_queue")

    # The machine's speed drifts, so this is measured on both sides of the burst.
    all_in_c = count * (side_by_side + c_on_every_core()) / 2
    target = (0.25 if site.workers else 0.2) * all_in_c / c
    yield Figure(f"{count:,} at once, none refused: 95% of those that end hold their report", seconds, c, target)
    yield f"    That is {seconds / all_in_c:.2f} of the time that {count:,} C take on these cores"
    used = watcher.result()
    before, after = (used[min(used, key=lambda at, when=when: abs(at - when))] for when in (start, start + seconds))
    yield "    CPU seconds until then: " + ", ".join(f"{part} {after[part] - before[part]:.1f}" for part in before)
    yield Figure("A student's page during that burst (p95)", p95(reader.result()), c, 1)


async def _crowd(url: str, tokens: list[str], codes: list[str]) -> list[float]:
    """Returns when each student whose code ends had their report. A thread each would take CPU from the site."""
    ids, held_at, turns = {}, {}, asyncio.Semaphore(AT_ONCE)

    async def student(token: str, code: str) -> None:
        async def ask(request: str, body: str = "") -> dict[str, Any]:
            async with turns:
                return await _ask(url, request, token, body)

        submission = await ask("POST /api/sections/class/exercises/batch-gd/submissions", json.dumps({"code": code}))
        ids[token] = submission["id"]
        while submission["status"] != "graded":
            submission = await ask(f"GET /api/submissions/{submission['id']}?wait=25")
        held_at[submission["id"]] = time.time()

    students = [asyncio.create_task(student(*both)) for both in zip(tokens, codes, strict=True)]
    await asyncio.gather(*(each for each, code in zip(students, codes, strict=True) if code != CODE["endless"]))
    while len(ids) < len(tokens) and not any(each.done() and each.exception() for each in students):
        await asyncio.sleep(0.1)
    return [held_at[ids[token]] for token, code in zip(tokens, codes, strict=True) if code != CODE["endless"]]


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
