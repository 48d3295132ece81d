"""Reads a number as people type it, and asks back where two readings are possible."""

import math
import re

MAX_LENGTH = 60
_SIGNS = str.maketrans(dict.fromkeys("−–—‐‑‒﹣－", "-") | dict.fromkeys("⁄∕", "/"))
_NUMBER = re.compile(r"(?P<sign>[+-]?)\s*(?P<digits>\d+[.,]?\d*|[.,]\d+)(?P<exponent>e[+-]?\d+)?", re.IGNORECASE)
# The site itself writes decimal points, so 1.250 is read as it would be printed. Nobody writes 1 as 1.000, though.
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}(,\d{3}|\.000)")
_GROUPED = re.compile(r"[+-]?\d{1,3}([\s.,'’_]\d{2,3})+([.,]\d+)?")


class Unclear(Exception):
    """An answer that cannot be marked as it stands. The message asks for it again."""


def read_number(typed: str) -> float:
    if len(typed) > MAX_LENGTH:
        raise Unclear(f"That is too long. A number may have at most {MAX_LENGTH} characters.")
    above, slash, below = typed.translate(_SIGNS).partition("/")
    dividend, divisor = _decimal(above.strip()), _decimal(below.strip()) if slash else 1
    if not divisor:
        raise Unclear("That divides by zero.")
    if not math.isfinite(dividend / divisor):
        raise Unclear("That number is too large.")
    return dividend / divisor


def _decimal(text: str) -> float:
    if not (number := _NUMBER.fullmatch(text)):
        if _GROUPED.fullmatch(text):
            raise Unclear("Please leave out the separators between thousands, as in 12345.6.")
        raise Unclear("Please type one number, such as 0.5, 0,5, 1/2 or 5e-1.")
    sign, digits, exponent = number.groups("")
    if _THOUSANDS_OR_DECIMALS.fullmatch(digits) and not exponent:
        whole, part = re.split("[.,]", sign + digits)
        decimal = f"{whole}.{part}".rstrip("0").rstrip(".")
        raise Unclear(f"Does {text} mean {whole}{part} or {decimal}? Please type the one that you mean.")
    return float(sign + digits.replace(",", ".") + exponent)
