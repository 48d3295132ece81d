from dataclasses import replace

import pytest

from graders import locating
from graders.grading import grade
from tests.graders.homework import edited


@pytest.fixture
def locate(sandbox, monkeypatch):
    """`locate(exercise, old, new, …)` looks for the fault in the solution so edited, or in `code`."""
    # What is found must not depend on how fast this machine is.
    monkeypatch.setattr(locating, "CPU_SECONDS", 8)

    def locate(exercise, *edits, code=None, runner=sandbox, **options):
        code = edited(code or exercise.solution, *edits)
        limits = replace(exercise.limits, cpu_seconds=0.3)  # Some of these loop for ever.
        report = grade(exercise, code, 1, sandbox, limits).as_json()
        assert report["outcome"] != "passed"
        return locating.locate(exercise, code, 1, runner, report, **options)

    return locate
