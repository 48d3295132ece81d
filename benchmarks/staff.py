"""What staff do, timed over HTTP on a running site with a big class."""

import json
import re
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .browser import Browser
from .figures import Figure, timed
from .site import Site
from .students import PAGES, warm_p95

BIG, API = "/sections/big", "/api/sections/big"
# The targets are for a class of this size.
USUAL = 1000


def roster(students: int, prefix: object) -> str:
    return "Name,Email\n" + "".join(f"R {n},r{prefix}-{n}@example.org\n" for n in range(students))


class Staff:
    def __init__(self, site: Site, students: int) -> None:
        self.site, self.students = site, students
        self.pages, token, self.exercise = site.inside("big_class", students)
        sessions = site.inside("sessions", "big", 2)
        self.instructor, self.student = (Browser(site.web.url, session, token) for session in sessions)
        self.ids = [each["id"] for each in json.loads(self.instructor.open(f"{API}/roster?limit=1000"))["items"][1:]]

    def _figure(self, name: str, action: Callable[[int], object], c: float, target: float | None = None) -> Figure:
        seconds = statistics.median(timed(action, 5 if self.students <= USUAL else 3))
        return Figure(f"{name} (median)", seconds, c, target if self.students <= USUAL else None)

    def reading(self, c: float) -> Iterator[Figure]:
        others = {
            "One student's grades": f"{BIG}/gradebook/{self.ids[0]}/",
            "One score": f"{BIG}/gradebook/{self.ids[0]}/{self.exercise}/",
            "Extensions": f"{BIG}/adjustments/{self.exercise}/",
            "Regrade of one exercise": f"{BIG}/regrade/{self.exercise}/",
            "Queue and workers": "/status/",
            "Accounts": "/admin/classroom/user/",
            **{each.title(): f"{BIG}/{each}/" for each in ("people", "rules", "regrade", "log", "settings", "lti")},
            **{f"API: {each}": f"{API}/{each}" for each in ("gradebook", "roster", "extensions")},
        }
        for name, path, target in [*self.pages, *((name, path, None) for name, path in others.items())]:
            yield self._figure(name, lambda _, path=path: self.instructor.open(path), c, target)
        for name in ("home", "lesson 1", "exercise"):
            seconds = warm_p95(lambda _, name=name: self.student.open(PAGES[name].replace("/class/", "/big/")))
            yield Figure(f"Page: {name}, for a student with 50 submissions (p95)", seconds, c, 1 / 4)

    def changing(self, c: float) -> Iterator[Figure]:
        post, why = self.instructor.post, {"reason": "Timing"}

        def extension(number: int) -> dict[str, Any]:
            return {"extended_to": f"2099-01-{number + 1:02}T12:00:00Z"} | why

        def file(number: int, prefix: str) -> dict[str, Any]:
            return {"file": ("roster.csv", roster(self.students, f"{prefix}{number}"))}

        rules, cell = f"{BIG}/rules/edit/?activity={self.exercise}", f"{BIG}/gradebook/{self.ids[0]}/{self.exercise}/"
        actions: dict[str, Callable[[int], object]] = {
            "Overriding a score": lambda n: post(cell, {"override_points": n} | why, 302),
            "Changing a rule": lambda n: post(rules, {"points": n + 1, "optional": False, "policy": "best"} | why, 302),
            f"Extending {len(self.ids):,} by page": lambda n: post(
                f"{BIG}/adjustments/{self.exercise}/", {"student": self.ids} | extension(n), 302
            ),
            f"Extending {len(self.ids):,} by API": lambda n: post(
                f"{API}/extensions", {"name": "batch-gd", "students": self.ids} | extension(n + 10)
            ),
            "Starting and discarding a regrade": self._start_and_discard_regrade,
            f"Previewing a roster of {self.students:,}": lambda n: post(f"{BIG}/people/roster/", file(n, "p")),
            "Importing it by page": lambda n: post(f"{BIG}/people/roster/", file(n, "p") | {"apply": "1"}, 302),
            "Importing one by API": lambda n: post(f"{API}/roster", file(n, "a")),
        }
        for name, action in actions.items():
            yield self._figure(name, action, c)

    def _start_and_discard_regrade(self, _: int) -> None:
        page = f"{BIG}/regrade/{self.exercise}/"
        act = partial(self.instructor.post, f"{page}change/", expected=302)
        act({"action": "start"})
        started = re.search(r'name="regrade" value="(\d+)"', self.instructor.open(page).decode())
        assert started
        act({"action": "discard", "regrade": started[1]})
