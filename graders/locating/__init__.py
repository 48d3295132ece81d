"""Finds the faulty line of code that did not pass, for any exercise, from its solution alone.

A small edit that makes the code pass proves where the fault is. docs/locating.md has the method.
"""

import logging
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from graders.exercise import Exercise
from graders.grading import Runner
from graders.locating.budget import Budget, Interrupted, OutOfBudget
from graders.locating.experiments import Experiments
from graders.locating.kinds import KIND_TITLES
from graders.locating.location import Location, location_of_fix
from graders.locating.observation import observation
from graders.locating.reading import syntax_error
from graders.locating.search import Search
from graders.locating.unproved import location_without_fix
from graders.sandbox.job import SandboxFault

__all__ = ["KIND_TITLES", "Interrupted", "Location", "locate"]

log = logging.getLogger(__name__)

CPU_SECONDS = 1.7


@np.errstate(all="ignore")  # Wrong answers overflow.
def locate(
    exercise: Exercise,
    code: str,
    seed: int,
    sandbox: Runner,
    report: dict[str, Any],
    should_stop: Callable[[], bool] = lambda: False,
    low_priority: bool = False,
) -> Location | None:
    """`report` is the code's own, as JSON. `should_stop` is asked before each run, and a yes raises `Interrupted`."""
    if report["outcome"] in ("passed", "rejected"):
        return None
    parts = [part for finding in report["findings"] if finding["mistake"] and (part := finding.get("part"))]
    right_parts = [each for each in exercise.parts if exercise.has_parts and report["criteria"].get(each.name)]
    search = location = None
    try:
        # Code that lacks a library or the function was not graded, and must learn nothing of its results.
        if not report["uses_attempt"] and not syntax_error(code):
            return None
        with warnings.catch_warnings(action="ignore"):  # Python warns of much that an edit writes.
            budget = Budget(sandbox, CPU_SECONDS, should_stop, low_priority)
            search = Search(Experiments(exercise, seed, budget), parts)
            if fix := search.find_fix(code, right_parts):
                location = location_of_fix(fix)
                location = replace(location, observed=observation(fix, search.experiments, search.leads))
    except (OutOfBudget, RecursionError, MemoryError):
        pass  # The last two come of code that is nested more deeply than Python's own tools can follow.
    except (Interrupted, SandboxFault):
        raise
    except Exception:  # Code can report any values on its way, and its verdict must not be lost for that.
        log.exception("The search for a faulty line in %s failed", exercise.name)
    return location or location_without_fix(code, report, search)
