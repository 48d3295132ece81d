"""Whether a response to a question is right, and what it shows if not."""

from collections.abc import Sequence
from dataclasses import dataclass

from .asking import Asked
from .typed_numbers import Unclear, read_number


@dataclass(frozen=True)
class Mark:
    response: list[str]
    right: bool
    # Positions among the question's options. A typed number that matches none has none.
    chosen: list[int]
    misconceptions: list[str]


def mark(asked: Asked, response: Sequence[str]) -> Mark:
    """`response` is the typed number, or the chosen options' positions. Raises `Unclear`."""
    options = dict(enumerate(asked.options))
    if asked.type == "numeric":
        typed = response[0] if len(response) == 1 else ""
        number = read_number(typed)
        chosen = [index for index, each in options.items() if abs(number - each.value) <= asked.margin(each.value)]
        response = [typed.strip()]
    else:
        chosen = [index for index in options if str(index) in response]
        if not chosen or len(chosen) < len(set(response)) or (asked.type == "single" and len(chosen) > 1):
            raise Unclear("Choose one option first." if asked.type == "single" else "Tick at least one option first.")
        response = [str(index) for index in chosen]
    right = chosen == [index for index, option in options.items() if option.right]
    return Mark(list(response), right, chosen, sorted({options[index].misconception for index in chosen} - {""}))
