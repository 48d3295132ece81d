"""One measured row, as a ratio to C and beside its target."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    seconds: float
    c: float
    # In C.
    target: float | None = None

    def __str__(self) -> str:
        verdict = ""
        if self.target:
            verdict = f"target {in_c(self.target)}" + "  MISSED" * (self.seconds > self.target * self.c)
        return f"  {self.what:66}{self.seconds * 1e3:9.1f} ms{in_c(self.seconds / self.c):>9}  {verdict}"


def in_c(ratio: float) -> str:
    return f"C/{1 / ratio:.1f}" if ratio < 0.95 else f"{ratio:.1f} C"


def timed(action: Callable[[int], object], repeats: int) -> list[float]:
    seconds = []
    for number in range(repeats):
        start = time.perf_counter()
        action(number)
        seconds.append(time.perf_counter() - start)
    return seconds


def p95(seconds: Iterable[float]) -> float:
    ordered = sorted(seconds)
    return ordered[math.ceil(0.95 * len(ordered)) - 1]
