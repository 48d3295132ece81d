"""Each `gdcourse` command, timed once beside a running site with a big class."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from .figures import Figure, timed
from .site import GDCOURSE, Site, clean_environment
from .staff import roster
from .students import CODE


def commands(site: Site, students: int, c: float) -> Iterator[Figure]:
    folder = site.web.log.parent
    files = [Path(folder, f"{number}.py") for number in range(students)]
    for number, file in enumerate(files):
        file.write_text(f"{CODE['right']}# {number}\n")
    (folder / "roster.csv").write_text(roster(students, "command"))
    on_this_site = {
        "grade, one file": ["grade", "batch-gd", "0.py"],
        f"grade, {students:,} files": ["grade", "batch-gd", "--json", *(file.name for file in files)],
        "submit": ["submit", "class", "batch-gd", "0.py"],
        "token": ["token", "s30@example.org"],
        "login": ["login", "s30@example.org"],
        f"roster, {students:,} rows": ["roster", "class", "roster.csv"],
        "export": ["export", "big"],
        "person export": ["person", "export", "s31@example.org"],
        "person erase": ["person", "erase", "--yes", "s31@example.org"],
        "backup": ["backup", "backup.sqlite3"],
        "doctor": ["doctor"],
        "new": ["new", "course", "timed"],
        "check, of that course": ["check", "timed"],
    }
    on_an_empty_site = {"restore, into SQLite": ["restore", "backup.sqlite3"]}
    token = site.command("token", "s30@example.org").stdout.strip()
    for environment, runs in [
        (site.environment | {"GDCOURSE_TOKEN": token}, on_this_site),
        (clean_environment(GDCOURSE_DATA_DIR=folder / "restored"), on_an_empty_site),
        (clean_environment(GDCOURSE_DATA_DIR=folder / "demo"), {"demo": ["demo"]}),
    ]:
        options = {"env": environment, "cwd": folder, "check": True, "capture_output": True}
        for name, arguments in runs.items():
            (seconds,) = timed(lambda _, call=[GDCOURSE, *arguments], how=options: subprocess.run(call, **how), 1)
            yield Figure(f"gdcourse {name}", seconds, c)
