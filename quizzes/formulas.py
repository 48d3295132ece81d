"""The Python expressions in a quiz file. A course is trusted like the program itself, so they are simply evaluated."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from statistics import mean
from types import CodeType
from typing import Any

# Braces and dollars belong to LaTeX, so a text shows a value with <<expression>>.
PLACEHOLDER = re.compile(r"<<(.+?)>>", re.DOTALL)
FUNCTIONS = {name: getattr(math, name) for name in ("ceil", "exp", "floor", "log", "pi", "sqrt")}
FUNCTIONS |= {"math": math, "mean": mean}


@lru_cache(maxsize=4096)
def compiled(formula: str) -> CodeType:
    try:
        return compile(f"({formula}\n)", "<quiz>", "eval")
    except SyntaxError as error:
        raise ValueError(f"`{formula}` is not a Python expression: {error.msg}") from None


def evaluate(formula: str, numbers: dict[str, Any]) -> Any:
    return tidy(eval(compiled(formula), FUNCTIONS | numbers))


def fill(text: str, numbers: dict[str, Any]) -> str:
    return PLACEHOLDER.sub(lambda found: show(evaluate(found[1], numbers)), text).strip()


def tidy(value: Any) -> Any:
    """Drops floating-point dust, so that 0.1 * 3 is 0.3 both on the page and in a comparison."""
    return round(float(f"{value:.12g}"), 12) + 0.0 if isinstance(value, float) else value


def show(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"({', '.join(show(each) for each in value)})"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return f"{Decimal(str(tidy(float(value)))).normalize():f}".replace("-", "−")
