"""The web server: gunicorn, with the site already loaded."""

import re
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from django.utils import timezone
from gunicorn.app.base import BaseApplication

from exercises.submitting import ARRIVED_AT
from graders.sandbox import CORES

from .processes import die_with_parent

# gunicorn's threads only hold a connection while it waits for its turn. Django runs in two small pools, so that
# a page never queues behind a deadline's submissions, and database connections stay few.
WAITING, PAGE_THREADS, SUBMISSION_THREADS = 750, 5, 3
BODY_BYTES_IN_MEMORY = 2**18
SUBMITTING = re.compile(r"POST .*/exercises/[^/]+/(submissions)?|GET .*/submissions/\d+(/report/)?")


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.site = get_wsgi_application()
        self.pages, self.submissions = ThreadPoolExecutor(PAGE_THREADS), ThreadPoolExecutor(SUBMISSION_THREADS)
        get_resolver().reverse_dict  # noqa: B018  Loads every view now, into memory that the forks share.
        # The usual limit of 1,024 open files is less than a class's connections.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8 * WAITING)), hard))
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener.fileno()}",
            "workers": min(CORES, 8),
            "threads": WAITING,
            "worker_connections": 4 * WAITING,
            "graceful_timeout": 10,
            "loglevel": "warning",
            "control_socket_disable": True,
            "post_fork": lambda server, worker: die_with_parent(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self.respond

    def respond(self, environ: Any, start_response: Any) -> Any:
        length = int(environ.get("CONTENT_LENGTH") or 0)
        if not 0 < length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:  # Django refuses a larger one unread.
            return self._in_turn(environ, start_response)
        # Read here, so that a slow connection holds up nobody else, and its request is timed only once it is whole.
        with SpooledTemporaryFile(BODY_BYTES_IN_MEMORY) as body:
            copyfileobj(environ["wsgi.input"], body)
            if body.tell() < length:
                start_response("400 Bad Request", [("Content-Type", "text/plain")])
                return [b"The request was cut off, so nothing was saved."]
            body.seek(0)
            return self._in_turn(environ | {"wsgi.input": body, ARRIVED_AT: timezone.now()}, start_response)

    def _in_turn(self, environ: Any, start_response: Any) -> Any:
        is_submitting = SUBMITTING.fullmatch(f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}")
        return (self.submissions if is_submitting else self.pages).submit(self.site, environ, start_response).result()
