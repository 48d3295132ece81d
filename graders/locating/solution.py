"""What the solution makes of a case. Courses are trusted, so it runs in this process, which saves starting one."""

import ast
import copy
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

from graders.exercise import ExercisePart
from graders.files import process_state
from graders.grader import Case, Function
from graders.locating.edits.edit import Subject
from graders.locating.program import Program
from graders.locating.tracing import Trace, observing
from graders.locating.usage import Usage
from graders.reference import Reference
from graders.sandbox.job import OBSERVE
from graders.sandbox.observed import Observed, Observer
from graders.sandbox.replies import as_received

# The solution reports its values to this. Whoever uses it holds `process_state`.
observer = Observer()


@lru_cache(maxsize=64)
def read_solution(source: str, entry_points: frozenset[str]) -> Usage:
    return Usage(Program(source), entry_points)


def result_on(part: ExercisePart, case: Case) -> tuple[Any, float]:
    """Returns the value as a trial would give it, and the CPU seconds that it took."""
    with part.working_folder.entered():
        started = time.thread_time()
        value = as_received(_call(part.reference, case), part.job(""))
        return value, time.thread_time() - started


def traced_on(solution: Usage, part: ExercisePart, case: Case, source: str) -> Subject:
    reporting, nodes = _reporting(solution)
    with process_state:
        function = cast(Reference, part.reference).edited({source: reporting})
        observer.seen.clear()
        _call(function, case)
        seen = {number: (count, [Observed(*each) for each in kept]) for number, count, kept in observer.seen.values()}
    trace = Trace(solution.program)
    trace.add(nodes, seen)
    return Subject(solution, trace, part.graded_names)


@lru_cache(maxsize=64)
def _reporting(solution: Usage) -> tuple[str, list[ast.AST]]:
    statements, nodes = observing(solution.program, solution.program.tree.body)
    statements.insert(0, f"from {__name__} import observer as {OBSERVE}")
    return "\n".join(sorted(statements, key=lambda each: not each.startswith("from __future__"))), nodes


def _call(function: Function, case: Case) -> Any:
    with suppress(Exception):  # A grader that judges by itself may have cases which the solution refuses.
        return function(*map(copy.deepcopy, case.arguments))
    return None
