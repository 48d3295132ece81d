"""What goes into the sandbox, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Ending = Literal["finished", "cpu-limit", "wall-limit", "out-of-memory", "crashed"]


class SandboxFault(Exception):
    """Our failure, never the student's: no verdict may follow from it."""


class SandboxBusy(SandboxFault):
    """The job got too little of a busy machine, or lost its parent. The code is not the cause, so it can run again."""


class SandboxUnavailable(SandboxFault):
    """This machine cannot lock a process, so it runs no code."""


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 3.0
    memory_bytes: int = 512 * 2**20
    output_bytes: int = 64 * 2**10


@dataclass(frozen=True)
class Job:
    """Run `code`, then call `function` once with each tuple of arguments. With no function it is a lesson's cell."""

    code: str
    function: str | None = None
    calls: Sequence[tuple[Any, ...]] = ()
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    low_priority: bool = False


@dataclass(frozen=True)
class Raised:
    """An exception, with only the student's own lines in `traceback`."""

    kind: str
    message: str
    line: int | None
    traceback: str


@dataclass(frozen=True)
class Opaque:
    """Stands in for a returned object that is not plain data."""

    type_name: str


@dataclass(frozen=True)
class Call:
    """One finished call.

    `value` is None, a bool, int, float or str, a NumPy array of numbers, an `Opaque`, or a list of those. A returned
    tuple or list stays a list at the top level; below that, a regular nest of numbers arrives as one array.
    Numbers are real: a complex one, like a value too large to send, is `Opaque`.
    """

    value: Any = None
    raised: Raised | None = None
    changed_arguments: tuple[int, ...] = ()


@dataclass(frozen=True)
class Run:
    """Everything here was written by the submitted code's process, except `ending`, so it is data and no verdict."""

    ending: Ending
    # The first thing that the file's top level raised, a syntax error included. Unless this is a cell, the statements
    # after it still run, and calls are made if the function exists.
    top_level: Raised | None = None
    function_found: bool = False
    # In order, and short of the job's calls when the run ended early.
    calls: Sequence[Call] = ()
    output: str = ""
    output_cut: bool = False
    # A cell's matplotlib figures, as PNG.
    plots: Sequence[bytes] = ()
