"""The web server. uvicorn holds the connections, and Django answers each request once all of it has arrived."""

import asyncio
import io
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from types import FrameType
from typing import IO, Any

import uvicorn
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import Resolver404, get_resolver, resolve
from django.utils import timezone

from exercises.submitting import ARRIVED_AT
from exercises.waiting import CAN_HOLD, HOLD
from graders.sandbox import CORES

from .holding import HeldRequests
from .processes import ask_to_stop
from .wsgi import Answer, Message, Receive, Send, answer_of, environ_of

WEB_PROCESSES = min(CORES, 8)
# Django's threads in each process, by their job. A page never queues behind a deadline's submissions, nor a health
# check behind pages that wait for the database.
THREADS = {"pages": 5, "submissions": 3, "health": 1}
# By the method and the name of the URL. Every other request is a page's.
JOBS = {
    ("POST", "exercise"): "submissions",
    ("POST", "submit_code"): "submissions",
    ("GET", "submission-report"): "submissions",
    ("GET", "read_submission"): "submissions",
    **{(method, name): "health" for method in ("GET", "HEAD") for name in ("healthz", "healthz-grading")},
}
HEALTH_SECONDS = 4
# Longer than a proxy keeps an idle connection, which for Caddy is two minutes. Otherwise we close one as it is reused.
KEEP_ALIVE_SECONDS = 150
# A body that has not all come in this time counts as cut off.
SECONDS_TO_SEND = 600
BODY_BYTES_IN_MEMORY = 2**18
OPEN_FILES = 2**14


class WebServer:
    """Made before forking, so that the web processes share the loaded site."""

    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        # Connections inherit this. Without it, each answer's body would wait 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.site = get_wsgi_application()
        get_resolver().reverse_dict  # noqa: B018  This loads every view.
        self.threads = {job: ThreadPoolExecutor(count) for job, count in THREADS.items()}
        self.held = HeldRequests()
        # The usual limit of 1,024 open files is less than a class's connections.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, OPEN_FILES)), hard))

    def run(self) -> None:
        config = uvicorn.Config(
            self.respond,
            interface="asgi3",
            loop="asyncio",
            # The other parser sets no limit on a request's headers.
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=10,
        )
        _Uvicorn(config).run([self.listener])

    async def respond(self, scope: Message, receive: Receive, send: Send) -> None:
        with SpooledTemporaryFile(BODY_BYTES_IN_MEMORY) as body:
            length = await _read_body(scope, receive, body)
            if length is None:
                return await Answer.plain(400, "The request was cut off, so nothing was saved.").send(send)
            environ, job = environ_of(scope, body, length), _job_of(scope)
            environ |= {ARRIVED_AT: timezone.now(), CAN_HOLD: True}
            answer = await self._answer(environ, job)
        if hold := environ.get(HOLD):
            client_left = asyncio.ensure_future(receive())
            await self.held.wait(hold, client_left)
            if client_left.cancel() and hold.ask_at:
                again = scope | {"method": "GET", "path": hold.ask_at}
                fresh = await self._answer(environ_of(again, io.BytesIO(), 0), job)
                if scope["method"] == "GET":
                    answer = fresh
                elif fresh.status == 200:  # Otherwise the first answer is the only word that a submission was saved.
                    answer = replace(fresh, status=answer.status)
        return await answer.send(send)

    async def _answer(self, environ: dict[str, Any], job: str) -> Answer:
        try:
            async with asyncio.timeout(HEALTH_SECONDS if job == "health" else None):
                return await asyncio.wrap_future(self.threads[job].submit(answer_of, self.site, environ))
        except TimeoutError:
            return Answer.plain(503, f"the database has not answered in {HEALTH_SECONDS} s")


class _Uvicorn(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        ask_to_stop()  # Held requests are then answered at once.
        super().handle_exit(sig, frame)


async def _read_body(scope: Message, receive: Receive, body: IO[bytes]) -> int | None:
    """Returns the body's length, or None if it was cut off. Of one past the limit, Django reads only that length."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if (announced := int(dict(scope["headers"]).get(b"content-length", 0))) > limit:
        return announced
    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS_TO_SEND):
            while (message := await receive())["type"] == "http.request":
                body.write(message.get("body", b""))
                if (length := body.tell()) > limit or not message.get("more_body"):
                    body.seek(0)
                    return length
    return None


def _job_of(scope: Message) -> str:
    try:
        return JOBS.get((scope["method"], resolve(scope["path"]).url_name or ""), "pages")
    except Resolver404:
        return "pages"
