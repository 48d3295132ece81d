"""Exercises with parts and drivers, and lesson 3, timed on a running site at the usual size and at ten times that."""

import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from gdcourse.folders import BUNDLED_COURSE
from graders.exercise import load_exercise

from .figures import Figure, timed
from .site import GDCOURSE
from .students import SIGNED_IN, Class, warm_p95

WITH_PARTS = ("gradient-check", "line-search", "regressor-class")
LESSON = "/sections/class/lessons/better-steps/"
PUBLIC_LESSON = "/courses/gradient-descent/lessons/better-steps/"
REPEATS = 9

MANY_PARTS = """\
import numpy as np

from graders.grader import Case
from graders.parts import Part, Parts
from graders.values import Values


def tables(rng):
    return [Case(f"table {{m}}", (rng.normal(size=(m, 4)),)) for m in ({rows}, {rows} // 2, 2)]


part = Values(tables, example=(np.eye(2),), driver="centre")
grader = Parts(*(Part(f"part {{number}}", 1, part) for number in range({parts})))
"""
CENTRING = {
    "prompt.md": "# Centring\n\nSubtract each column's mean, in place.\n",
    "drivers.py": "def centre(code, X):\n    code.centre(X)\n    return X\n",
    "starter.py": "def centre(X):\n    pass\n",
    "solution.py": "def centre(X):\n    X -= X.mean(axis=0)\n",
}
# The seconds from using each slider and preset to having laid the figure out again.
USE_CONTROLS = """async (figure) => {
  const seconds = [];
  for (const control of figure.querySelectorAll("input[type=range], [data-preset]")) {
    for (const share of [0.1, 0.5, 0.9]) {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      if (control.type === "range") control.value = +control.min + share * (control.max - control.min);
      control.dispatchEvent(new Event(control.type === "range" ? "input" : "click", { bubbles: true }));
      figure.getBoundingClientRect();
      seconds.push((performance.now() - start) / 1000);
    }
  }
  return seconds;
}"""


def ten_times_as_long(code: str) -> str:
    """Adds nine renamed copies, as a student does who keeps their earlier tries."""
    return "\n\n".join([code, *(re.sub(r"(?m)^(def|class) \w+", rf"\g<0>_{n}", code) for n in range(9))])


def submitting_parts(members: Class, c: float) -> Iterator[Figure]:
    for name in WITH_PARTS:
        exercise = load_exercise(BUNDLED_COURSE / "exercises" / name)
        wrong = exercise.solution.replace(" - ", " + ")
        for what, code in {"right": exercise.solution, "wrong": wrong, "wrong, long": ten_times_as_long(wrong)}.items():
            ways = {"API": partial(members.by_api, code, exercise=name), "page": partial(_by_page, members, name, code)}
            for way, send in ways.items():
                yield Figure(f"{name} by {way}, {what} (median)", statistics.median(timed(send, REPEATS)), c, 1)
                members.site.inside("abandon_searches")
        run = partial(members.browsers[0].post, f"/sections/class/exercises/{name}/run/", {"code": exercise.solution})
        yield Figure(f"{name}: Run (median)", statistics.median(timed(lambda _, run=run: run(), REPEATS)), c)


def _by_page(members: Class, exercise: str, code: str, number: int) -> None:
    browser = members.browsers[(number + hash(code)) % SIGNED_IN]
    browser.report_on(f"/sections/class/exercises/{exercise}/", f"{code}# {number}\n")


def grading_parts(members: Class, c: float) -> Iterator[Figure]:
    for parts, rows in ((3, 100), (30, 100), (3, 1000)):
        folder = Path(members.site.web.log.parent, f"centring-{parts}-{rows}")
        folder.mkdir()
        for name, text in (CENTRING | {"grader.py": MANY_PARTS.format(parts=parts, rows=rows)}).items():
            (folder / name).write_text(text)
        for what, file, status in (("right", "solution.py", 0), ("wrong", "starter.py", 1)):
            command = [GDCOURSE, "grade", str(folder), str(folder / file)]
            seconds = timed(lambda _, command=command, status=status: _run(command, status), 3)
            yield Figure(f"gdcourse grade, {parts} parts of {rows:,} rows, {what}", statistics.median(seconds), c)


def _run(command: list[str], status: int) -> None:
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == status, ended


def reading_lesson(members: Class, c: float) -> Iterator[Figure]:
    yield Figure("Page: lesson 3 (p95)", warm_p95(lambda _: members.browsers[0].open(LESSON)), c, 1 / 4)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page()
        page.goto(members.site.web.url + PUBLIC_LESSON)
        for number, figure in enumerate(page.locator("figure.figure").all(), 1):
            figure.scroll_into_view_if_needed()
            figure.locator("svg, canvas").first.wait_for()
            yield Figure(
                f"Lesson 3: using a control of figure {number} (slowest)", max(figure.evaluate(USE_CONTROLS)), c
            )
