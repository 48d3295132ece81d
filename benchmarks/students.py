"""What students do, timed over HTTP on a running site."""

import itertools
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from gdcourse.folders import BUNDLED_COURSE
from graders.exercise import load_exercise
from graders.sandbox import CORES
from graders.source import as_notebook

from .browser import Browser
from .figures import Figure, p95, timed
from .site import Site, Visitor
from .submissions import submissions, varied

BATCH_GD = "/sections/class/exercises/batch-gd/"
PAGES = {
    "home": "/sections/class/",
    "lesson 1": "/sections/class/lessons/gradient-descent/",
    "lesson 2": "/sections/class/lessons/stochastic-descent/",
    "quiz": "/sections/class/quizzes/gradient-descent/",
    "exercise": BATCH_GD,
    "profile": "/accounts/profile/",
}
LESSER_PAGES = {
    "history": f"{BATCH_GD}history/",
    "starter notebook": f"{BATCH_GD}starter.ipynb",
    "sections": "/sections/",
    "tokens": "/accounts/tokens/",
}
PUBLIC_PAGES = {
    "front page": "/",
    "sign-in": "/accounts/login/",
    "public lesson": "/courses/gradient-descent/lessons/gradient-descent/",
    "public quiz": "/courses/gradient-descent/quizzes/gradient-descent/",
}
CALLS = ["", "/class", "/class/activities", "/class/exercises/batch-gd", "/class/submissions"]
CODE = submissions(load_exercise(BUNDLED_COURSE / "exercises" / "batch-gd"))
SIGNED_IN = 20


def warm_p95(action: Callable[[int], object], repeats: int = 50) -> float:
    """Without the first few, which each web process spends on loading templates."""
    return p95(timed(action, repeats + repeats // 10)[repeats // 10 :])


class Class:
    """Students take turns, so that none meets the rate limit."""

    def __init__(self, site: Site, students: int) -> None:
        self.site, self.api = site, Visitor(site.web.url)
        self.tokens: list[str] = site.inside("enroll", students)
        sessions = site.inside("sessions", "class", SIGNED_IN)
        self.browsers = [Browser(site.web.url, *both) for both in zip(sessions, self.tokens, strict=False)]
        self._turns = itertools.cycle(self.tokens[SIGNED_IN:])

    def use_the_site(self) -> None:
        """Makes it a site in mid-term: its lessons' cells have run, and its templates are loaded."""
        for browser, path in itertools.product(self.browsers[:4], PAGES.values()):
            browser.open(path)
        self.site.wait_until_idle()

    def by_api(self, code: str, number: int, exercise: str = "batch-gd") -> None:
        assert self.api.graded(next(self._turns), f"{code}# {number}\n", exercise)["status"] == "graded"

    def by_page(self, code: str, number: int) -> None:
        self.browsers[number % SIGNED_IN].report_on(BATCH_GD, f"{code}# {number}\n")

    def submitting(self, c: float) -> Iterator[Figure]:
        for what, code in CODE.items():
            if what != "endless":
                yield Figure(
                    f"Submit to report by API, {what} (p95)", warm_p95(partial(self.by_api, code), 100), c, 1 / 3
                )
        for what in ("right", "wrong, named"):
            seconds = warm_p95(partial(self.by_page, CODE[what]), 100)
            yield Figure(f"Submit to report by page, {what} (p95)", seconds, c, 1 / 3)
        for folder in sorted(BUNDLED_COURSE.glob("exercises/*/")):
            send = partial(self.by_api, load_exercise(folder).solution, exercise=folder.name)
            yield Figure(f"Submit to report by API, {folder.name} (p95)", warm_p95(send, 40), c, 1)
        samples = varied()
        seconds = timed(lambda n: self.by_api(samples[n].code, n, samples[n].exercise), len(samples))
        yield Figure(f"Submit to report by API, {len(samples)} varied submissions (p95)", p95(seconds), c, 1)

    def locating(self, c: float) -> Iterator[Figure | str]:
        """From sending wrong code until its sender holds the location, or hears that there is none."""
        self.site.inside("abandon_searches")
        wrong, answers = [each for each in varied() if not each.passes][::3], []
        seconds = timed(
            lambda n: answers.append(self.api.located(next(self._turns), wrong[n].code, wrong[n].exercise)), len(wrong)
        )
        found = [took for took, answer in zip(seconds, answers, strict=True) if answer["report"]["location"]]
        yield Figure(f"Submit to location, the {len(found)} found of {len(wrong)} varied (median)", median(found), c, 2)
        yield Figure("The same for all, with those not found and endless loops (p95)", p95(seconds), c)

    def submitting_beside_endless_loops(self, c: float) -> Iterator[Figure]:
        for _ in range(8 * CORES):
            self.api.submit(next(self._turns), CODE["endless"])
        self.site.inside("wait_for_first_runs")
        seconds = timed(partial(self.by_api, CODE["right"]), 100)
        assert self.site.inside("abandon_queue"), "the slow lane emptied before the timing ended"
        yield Figure("Submit to report while endless loops fill the slow lane (p95)", p95(seconds), c, 1 / 3)

    def reading(self, c: float) -> Iterator[Figure]:
        student, visitor = self.browsers[0], Browser(self.site.web.url)
        latest = json.loads(student.open("/api/sections/class/submissions"))["items"][0]["id"]
        own = PAGES | LESSER_PAGES | {"submission": f"/sections/class/submissions/{latest}/"}
        for reader, pages in ((student, own), (visitor, PUBLIC_PAGES)):
            for name, path in pages.items():
                seconds = warm_p95(lambda _, reader=reader, path=path: reader.open(path), 100)
                yield Figure(f"Page: {name} (p95)", seconds, c, 1 / 4)
        yield Figure("Export: own data (p95)", warm_p95(lambda _: student.open("/accounts/profile/data/")), c, 10)
        for path in [*(f"/sections{call}" for call in CALLS), f"/submissions/{latest}"]:
            yield Figure(f"API: {path} (p95)", warm_p95(lambda _, path=path: student.open(f"/api{path}")), c)

    def working(self, c: float) -> Iterator[Figure]:
        student, notebook = self.browsers[0], ("answer.ipynb", as_notebook(CODE["right"]))
        actions: dict[str, Callable[[int], object]] = {
            "Saving a draft": lambda n: student.post(
                f"{BATCH_GD}draft/", {"code": "x", "tab": "t", "base": n, "revision": n + 1}
            ),
            "Run, on the worked example": lambda _: student.post(f"{BATCH_GD}run/", {"code": CODE["right"]}),
            "Uploading a notebook": lambda _: student.post(f"{BATCH_GD}upload/", {"file": notebook}),
            "Finishing a lesson, or undoing that": lambda n: student.post(
                f"{PAGES['lesson 1']}finished/", {"undo": ""} if n % 2 else {}, 302
            ),
        }
        for name, action in actions.items():
            yield Figure(f"{name} (p95)", warm_p95(action), c)
        answers = [partial(each.post, PAGES["quiz"], form) for each in self.browsers for form in _quiz_forms(each)]
        yield Figure("Answering a quiz question (p95)", p95(timed(lambda n: answers[n](), len(answers))), c, 1 / 4)
        for cell in sorted(BUNDLED_COURSE.glob("cells/*.py")):
            run = partial(student.post, f"/courses/gradient-descent/cells/{cell.stem}/", {"code": cell.read_text()})
            yield Figure(f"Cell: {cell.stem} (p95)", warm_p95(lambda _, run=run: run(), 20), c, 6)


def _quiz_forms(student: Browser) -> list[dict[str, object]]:
    """An answer to each question: its second option, or the number 1."""
    seen = re.findall(r'name="seen" value="(\w+)"', student.open(PAGES["quiz"]).decode())
    return [{"attempt": 1, "position": position, "seen": each, "response": 1} for position, each in enumerate(seen)]
