"""The requests that one web process holds until their reports or locations are there."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import Error, connection

from exercises.waiting import Hold, still_waiting

from .processes import is_stopping

LONGEST_PAUSE = 0.1
# Many new requests mean a queue, in which a few milliseconds matter less than the CPU that each look takes.
PAUSE_FOR_EACH_NEW_HOLD = 0.004
NEW_FOR_SECONDS = 1


class HeldRequests:
    """One query watches for all of them. It needs no message from a worker, so it works across machines."""

    def __init__(self) -> None:
        self._news: dict[asyncio.Future[None], Hold] = {}
        self._thread = ThreadPoolExecutor(1)
        self._arrival = asyncio.Event()
        self._arrived_at: dict[asyncio.Future[None], float] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def wait(self, hold: Hold, client_left: asyncio.Future) -> None:
        """Returns when there is news, the time is up, the client has left, or the server is stopping."""
        news = asyncio.get_running_loop().create_future()
        self._news[news], self._arrived_at[news] = hold, time.monotonic()
        self._arrival.set()
        self._watcher = self._watcher or asyncio.create_task(self._watch())
        try:
            await asyncio.wait([news, client_left], timeout=hold.seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._news[news], self._arrived_at[news]

    async def _watch(self) -> None:
        while True:
            # Most reports come within milliseconds, so look often just after a request has arrived.
            pause = min(min(self._ages()) / 5, LONGEST_PAUSE) if self._news else None
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrival.wait(), pause)
            self._arrival.clear()
            new_holds = sum(age < NEW_FOR_SECONDS for age in self._ages())
            await asyncio.sleep(min(new_holds * PAUSE_FOR_EACH_NEW_HOLD, LONGEST_PAUSE))
            watched = dict(self._news)
            waiting = await asyncio.get_running_loop().run_in_executor(self._thread, _look, set(watched.values()))
            for news, hold in watched.items():
                if hold not in waiting and not news.done():
                    news.set_result(None)

    def _ages(self) -> list[float]:
        now = time.monotonic()
        return [now - arrived_at for arrived_at in self._arrived_at.values()]


def _look(holds: set[Hold]) -> set[Hold]:
    if is_stopping():
        return set()
    try:
        return still_waiting(holds)
    except Error:  # They go on waiting, for the database too.
        connection.close()
        return holds
