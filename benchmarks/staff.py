"""What staff and whoever hosts the site do, timed on a running site with a big class."""

import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .figures import Figure, p95, timed
from .site import GDCOURSE, Site
from .students import CODE, PAGES, Browser


def staff_pages(site: Site, students: int, pages: list[Any], token: str, c: float) -> Iterator[Figure]:
    instructor, student = (Browser(site.web.url, session) for session in site.inside("sessions", "big", 2))
    pages += [(f"API: {each}", f"/api/sections/big/{each}", None) for each in ("gradebook", "roster", "extensions")]
    pages += [(each.title(), f"/sections/big/{each}/", None) for each in ("people", "rules", "regrade", "log")]
    repeats = 5 if students <= 1000 else 1
    for name, path, target in [*pages, ("Queue and workers", "/status/", None)]:
        seconds = timed(lambda _, path=path: instructor.open(path, Authorization=f"Bearer {token}"), repeats)
        # The targets are for a class of 1,000.
        yield Figure(f"{name} (median)", statistics.median(seconds), c, target if students <= 1000 else None)
    for name in ("home", "lesson 1", "exercise"):
        seconds = timed(lambda _, name=name: student.open(PAGES[name].replace("/class/", "/big/")), 60)[10:]
        yield Figure(f"Page: {name}, for a student with 50 submissions (p95)", p95(seconds), c, 1 / 4)


def commands(site: Site, students: int, c: float) -> Iterator[Figure]:
    folder = site.web.log.parent
    files = [Path(folder, f"{number}.py") for number in range(students)]
    for number, file in enumerate(files):
        file.write_text(f"{CODE['right']}# {number}\n")
    (folder / "roster.csv").write_text("Name,Email\n" + "".join(f"R {n},r{n}@example.org\n" for n in range(students)))
    environment = site.environment | {"GDCOURSE_TOKEN": site.command("token", "s30@example.org").stdout.strip()}
    runs = {
        "grade, one file": ["grade", "batch-gd", "0.py"],
        f"grade, {students:,} files": ["grade", "batch-gd", "--json", *(file.name for file in files)],
        "submit": ["submit", "class", "batch-gd", "0.py"],
        "token": ["token", "s30@example.org"],
        "login": ["login", "s30@example.org"],
        f"roster, {students:,} rows": ["roster", "class", "roster.csv"],
        "export": ["export", "big"],
        "backup": ["backup", "backup.sqlite3"],
        "doctor": ["doctor"],
    }
    for name, arguments in runs.items():
        options = {"env": environment, "cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        (seconds,) = timed(lambda _, call=[GDCOURSE, *arguments], how=options: subprocess.run(call, **how), 1)
        yield Figure(f"gdcourse {name}", seconds, c)
