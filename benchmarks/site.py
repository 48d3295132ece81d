"""A whole site of real processes in a scratch folder, in either set-up."""

import http.client
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from .programs import Program, free_port, postgres, redis

ROOT = Path(__file__).parent.parent
GDCOURSE = str(Path(sys.executable).with_name("gdcourse"))
SITE_VARIABLES = ("GDCOURSE_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")


def clean_environment(**variables: object) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(SITE_VARIABLES)}
    return kept | {name: str(value) for name, value in variables.items()}


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="gdcourse-") as name:
        Path(name).chmod(0o711)
        yield Path(name)


class Visitor:
    """One kept-alive connection. `requests` would cost more than the server that it is measuring."""

    def __init__(self, url: str, **headers: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        self.headers = headers

    def ask(self, path: str, body: bytes | None = None, **headers: str) -> tuple[int, bytes]:
        """The status is 0 when no answer came."""
        for reused in (self.connection.sock is not None, False):
            try:
                self.connection.request("GET" if body is None else "POST", path, body, self.headers | headers)
                response = self.connection.getresponse()
                return response.status, response.read()
            except (OSError, http.client.HTTPException):
                self.connection.close()
                if not reused:
                    break
        return 0, b""

    def submit(self, token: str, code: str, key: str = "", exercise: str = "batch-gd") -> tuple[int, bytes]:
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": key or secrets.token_hex(8)}
        path = f"/api/sections/class/exercises/{exercise}/submissions"
        return self.ask(path, json.dumps({"code": code}).encode(), **headers, **{"Content-Type": "application/json"})

    def status_of(self, token: str, submission: int, query: str = "") -> dict[str, Any]:
        status, body = self.ask(f"/api/submissions/{submission}{query}", Authorization=f"Bearer {token}")
        return json.loads(body) if status == 200 else {"status": "unknown"}

    def graded(self, token: str, code: str, exercise: str = "batch-gd") -> dict[str, Any]:
        status, body = self.submit(token, code, exercise=exercise)
        assert status == 201, (status, body)
        submission = json.loads(body)
        for _ in range(8):
            if submission["status"] in ("queued", "running"):
                submission = self.status_of(token, submission["id"], "?wait=25")
        return submission

    def located(self, token: str, code: str, exercise: str = "batch-gd") -> dict[str, Any]:
        submission = self.graded(token, code, exercise)
        for _ in range(8):
            if submission["locating"]:
                submission = self.status_of(token, submission["id"], "?wait=25&until=location")
        return submission


@dataclass
class Site:
    environment: dict[str, str]
    web: Program
    workers: list[Program] = field(default_factory=list)
    postgres: Program | None = None
    redis: Program | None = None

    @property
    def database_file(self) -> Path:
        return Path(self.environment["GDCOURSE_DATA_DIR"], "gdcourse.sqlite3")

    def command(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return gdcourse(self.environment, *arguments)

    def inside(self, function: str, *arguments: object) -> Any:
        return inside(self.environment, function, *arguments)

    def processes(self) -> list[psutil.Process]:
        return [process for program in (self.web, *self.workers) for process in program.family()]

    def cpu_seconds(self) -> dict[str, float]:
        """So far, by part."""
        parts: dict[str, float] = defaultdict(float, {"load generator": time.process_time()})
        services = [process for program in (self.postgres, self.redis) if program for process in program.family()]
        for process in self.processes() + services:
            with suppress(psutil.Error):
                part = "PostgreSQL and Redis" if process in services else part_of(process)
                parts[part] += sum(process.cpu_times()[:4])
        return parts

    def wait_until_idle(self) -> None:
        before = 0.0
        while (used := sum(self.cpu_seconds().values())) - before > 0.1:
            before = used
            time.sleep(0.5)


def part_of(process: psutil.Process) -> str:
    return "sandbox" if is_sandbox(process) else "workers" if is_grader(process) else "web"


def is_sandbox(process: psutil.Process) -> bool:
    return "graders" in " ".join(process.cmdline())


def is_grader(process: psutil.Process) -> bool:
    return process.name() in ("gdcourse-grader", "gdcourse-celery")


def gdcourse(environment: dict[str, str], *arguments: object) -> subprocess.CompletedProcess[str]:
    command = [GDCOURSE, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def inside(environment: dict[str, str], function: str, *arguments: object) -> Any:
    """Calls a function of `inside.py` on that site's database."""
    command = [sys.executable, "-m", "benchmarks.inside", function, json.dumps(arguments)]
    return json.loads(subprocess.check_output(command, env=environment, cwd=ROOT))


@contextmanager
def running_site(celery_workers: int = 0, prepare: Callable[[Site], object] = lambda site: None) -> Iterator[Site]:
    """With no Celery workers it is the default set-up, on SQLite. `prepare` runs before it starts."""
    with ExitStack() as stack:
        folder, port = stack.enter_context(scratch_folder()), free_port()
        url = f"http://127.0.0.1:{port}"
        environment = clean_environment(GDCOURSE_DATA_DIR=folder / "data", GDCOURSE_URL=url)
        options = {"env": environment, "cwd": folder}
        serve = [GDCOURSE, "serve", "--port", str(port)]
        web = Program(serve, folder / "web.log", lambda: Visitor(url).ask("/healthz")[0] == 200, url, options)
        site = Site(environment, web)
        if celery_workers:
            site.postgres, site.redis = stack.enter_context(postgres(folder)), stack.enter_context(redis(folder))
            environment["DATABASE_URL"], environment["REDIS_URL"] = site.postgres.url, site.redis.url
            environment["GDCOURSE_SECRET_KEY"] = secrets.token_hex(32)
        prepare(site)
        stack.enter_context(web)
        for number in range(celery_workers):
            site.workers.append(stack.enter_context(_worker(f"worker{number}", folder, options)))
        yield site


def _worker(name: str, folder: Path, options: dict[str, Any]) -> Program:
    log = folder / f"{name}.log"
    return Program([GDCOURSE, "worker", "--name", name], log, lambda: "Grading with" in log.read_text(), "", options)
