"""The web server: gunicorn, with the site already loaded."""

import socket
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from exercises.lanes import CORES

from .processes import die_with_parent

THREADS = 6


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.site = get_wsgi_application()
        get_resolver().reverse_dict  # noqa: B018  Loads every view now, into memory that the forks share.
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener.fileno()}",
            "workers": min(CORES, 8),
            "threads": THREADS,
            "graceful_timeout": 10,
            "loglevel": "warning",
            "control_socket_disable": True,
            "post_fork": lambda server, worker: die_with_parent(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self.site
