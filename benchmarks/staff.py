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
# The targets are for a class of this size. In a larger one, a page has this many C, and an export has no target.
USUAL, PAGE_TARGET, LARGE_PAGE_TARGET = 1000, 2, 8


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
        if self.students > USUAL:
            target = LARGE_PAGE_TARGET if target == PAGE_TARGET else None
        return Figure(f"{name} (median)", seconds, c, target)

    def reading(self, c: float) -> Iterator[Figure]:
        others = {
            "Queue and workers": "/status/",
            "Accounts": "/admin/classroom/user/",
            **{f"API: {each}": f"{API}/{each}" for each in ("gradebook", "roster", "extensions")},
        }
        for name, path, target in [*self.pages, *((name, path, None) for name, path in others.items())]:
            yield self._figure(name, lambda _, path=path: self.instructor.open(path), c, target)
        own = {name: PAGES[name].replace("/class/", "/big/") for name in ("home", "lesson 1", "exercise")}
        own |= {"history": f"{own['exercise']}history/", "report": f"{BIG}/submissions/{self._own_work()}/"}
        for name, path in own.items():
            seconds = warm_p95(lambda _, path=path: self.student.open(path))
            yield Figure(f"Page: {name}, for a student with 50 submissions (p95)", seconds, c, 1 / 4)

    def _own_work(self) -> int:
        history = self.student.open(f"{BIG}/exercises/batch-gd/history/").decode()
        return int(re.findall(r"/submissions/(\d+)/", history)[0])

    def marking(self, c: float) -> Iterator[Figure]:
        post, marking = self.instructor.post, f"{BIG}/marking/{self.exercise}/"
        question, text = f"{BIG}/questions/{self._own_work()}/", "Is $\\theta - \\eta g$ the step? See `path`. "
        forms = self._mark_forms()

        def rubric(number: int) -> dict[str, Any]:
            return {"rubric_points": 3, "starting_points": (number + 1) / 10}

        actions: dict[str, Callable[[int], object]] = {
            "Saving a mark, and taking the next": lambda n: post(
                forms[n][0], forms[n][1] | {"line-0": text, "line-1": text}, 302
            ),
            "Changing a rubric, and so every mark": lambda n: post(f"{marking}rubric/", rubric(n), 302),
            "Asking a question": lambda n: self.student.post(question, {"text": f"{text}{n}"}, 302),
            "The same, ten times as long": lambda n: self.student.post(question, {"text": f"{text * 10}{n}"}, 302),
            "Reading that conversation": lambda _: self.instructor.open(question),
            "Answering it": lambda n: post(question, {"text": f"{text}{n}", "last_read": 10**17}, 302),
            "gdcourse similar": lambda _: self.site.command("similar", "big", "batch-gd").check_returncode(),
        }
        for name, action in actions.items():
            yield self._figure(name, action, c)

    def _mark_forms(self) -> list[tuple[str, dict[str, Any]]]:
        """The addresses of the first few students who are to be marked, each with its form's hidden fields."""
        marking, forms = f"{BIG}/marking/{self.exercise}/", []
        for path in re.findall(rf'href="({marking}\d+/)"', self.instructor.open(f"{marking}?show=unmarked").decode())[
            :5
        ]:
            page = self.instructor.open(path).decode()
            forms.append((path, dict(re.findall(r'name="(work|revision|newest_work_seen)" value="(\d+)"', page))))
        return forms

    def changing(self, c: float) -> Iterator[Figure]:
        post, why = self.instructor.post, {"reason": "Timing"}

        def extension(number: int) -> dict[str, Any]:
            return {"extended_to": f"2099-01-{number + 1:02}T12:00:00Z"} | why

        def file(number: int, prefix: str) -> dict[str, Any]:
            return {"file": ("roster.csv", roster(self.students, f"{prefix}{number}"))}

        rules = f"{BIG}/rules/edit/?activity={self.exercise}"
        activities = re.findall(r'name="activity" value="(\d+)"', self.instructor.open(f"{BIG}/rules/").decode())
        all_rules = f"{BIG}/rules/edit/?activity={'&activity='.join(activities)}"
        actions: dict[str, Callable[[int], object]] = {
            "Overriding a score": lambda n: post(
                f"{BIG}/gradebook/{self.ids[n]}/{self.exercise}/", {"override_points": 10} | why, 302
            ),
            "Changing a rule of every activity": lambda n: post(all_rules, {"grace_minutes": n + 1} | why, 302),
            "Changing a rule": lambda n: post(rules, {"points": 10, "penalty_percent": 9 - n} | why, 302),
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
