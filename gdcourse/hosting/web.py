"""The web server: gunicorn, with the site already loaded."""

import re
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from graders.sandbox import CORES

from .processes import die_with_parent

# gunicorn's threads only hold a connection while it waits for its turn. Django runs in two small pools, so that
# a page never queues behind a deadline's submissions, and database connections stay few.
WAITING, PAGE_THREADS, SUBMISSION_THREADS = 500, 5, 3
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
        is_submitting = SUBMITTING.fullmatch(f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}")
        return (self.submissions if is_submitting else self.pages).submit(self.site, environ, start_response).result()
