"""`gdcourse grade` with every core busy, against new interpreters that run side by side on the same cores."""

import json
import subprocess
import time
from collections.abc import Iterator

from .site import GDCOURSE, scratch_folder
from .students import CODE
from .submissions import varied
from .unit import c_on_every_core

FILES = 1000


def grading_on_every_core() -> Iterator[str]:
    samples = [each for each in varied() if each.exercise == "batch-gd"]
    # An endless loop costs whatever its limit is.
    outcomes = _grade([each.code for each in samples])[1]
    ending = [each for each, outcome in zip(samples, outcomes, strict=True) if outcome != "timeout"]
    kinds = {
        "right (target 12)": [CODE["right"]],
        "wrong, named (target 9)": [CODE["wrong, named"]],
        "wrong, unexplained": [CODE["wrong, unexplained"]],
        "varied, right": [each.code for each in ending if each.passes],
        "varied, wrong": [each.code for each in ending if not each.passes],
    }
    before = c_on_every_core()
    for what, codes in kinds.items():
        # A new statement in each draws new cases.
        seconds, _ = _grade([f"{codes[number % len(codes)]}\nversion = {number}\n" for number in range(FILES)])
        after = c_on_every_core()
        rate, cold_rate = FILES / seconds, 2 / (before + after)
        yield f"  {what:30}{rate:5.0f} a second, {rate / cold_rate:4.1f} times new interpreters' {cold_rate:.1f}"
        before = after


def _grade(codes: list[str]) -> tuple[float, list[str]]:
    """Returns the command's seconds, with its start, and each file's outcome."""
    with scratch_folder() as folder:
        files = [folder / f"{number}.py" for number in range(len(codes))]
        for file, code in zip(files, codes, strict=True):
            file.write_text(code)
        start = time.perf_counter()
        done = subprocess.run([GDCOURSE, "grade", "batch-gd", "--json", *files], capture_output=True, check=False)
        seconds = time.perf_counter() - start
    outcomes = [json.loads(line)["outcome"] for line in done.stdout.splitlines()]
    assert len(outcomes) == len(codes), done.stderr
    return seconds, outcomes
