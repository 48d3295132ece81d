"""A course's TOML files, checked against a model, with the line of each problem."""

import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .courses import CourseError

Keys = Sequence[str | int]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


T = TypeVar("T", bound=Table)


class BrokenTable(CourseError):
    """A TOML file that does not fit its model. Its message is the first of its `problems`."""

    def __init__(self, file: Path, causes: list[tuple[str, int]]) -> None:
        super().__init__(file, *causes[0])
        self.problems = [CourseError(file, *cause) for cause in causes]


def parse_table(model: type[T], file: Path, text: str) -> T:
    try:
        data = tomllib.loads(text)
        return model.model_validate(data)
    except tomllib.TOMLDecodeError as error:
        raise BrokenTable(file, [_syntax_problem(error, text)]) from None
    except ValidationError as error:
        # A value of the wrong type fails once for each type that it could have had. One of those is enough.
        errors = {(_present(data, each["loc"]), _cause(each, data, model)): None for each in error.errors()}
        causes = [(cause, line_of(text, keys)) for keys, cause in errors]
        raise BrokenTable(file, sorted(causes, key=lambda each: each[1])) from None


def line_of(text: str, keys: Keys) -> int:
    """Returns the keys' line. tomllib keeps no positions, so this finds the shortest start that holds them."""
    lines = text.split("\n")
    wanted = _present(tomllib.loads(text), keys)

    def holds_them(count: int) -> bool:
        for end in range(count, len(lines) + 1):  # A cut inside a long value moves on to that value's end.
            with suppress(tomllib.TOMLDecodeError):
                return _present(tomllib.loads("\n".join(lines[:end])), wanted) == wanted
        return True

    return bisect_left(range(len(lines)), True, lo=1, key=holds_them)


def _syntax_problem(error: tomllib.TOMLDecodeError, text: str) -> tuple[str, int]:
    cause, _, place = str(error).rpartition(" (at ")
    lines = text.split("\n")
    line, column = [int(number) for number in re.findall(r"\d+", place)] or [len(lines), 1]
    if "\\" in cause or "hex" in cause:
        cause += "; text with LaTeX in it goes in 'single quotes'"
    elif not (found := lines[line - 1][column - 1 : column]).isascii():
        cause += f"; column {column} has a {unicodedata.name(found, 'strange character').lower()}, so type it afresh"
    return f"not TOML: {cause}", line


def _present(data: Any, keys: Keys) -> tuple[str | int, ...]:
    """Returns the longest start of `keys` that exists in the data."""
    for depth, key in enumerate(keys):
        if not isinstance(data, dict | list) or key not in (data if isinstance(data, dict) else range(len(data))):
            return tuple(keys[:depth])
        data = data[key]  # type: ignore[index]
    return tuple(keys)


def _cause(error: Any, data: dict, model: type[Table]) -> str:
    key = error["loc"][-1] if error["loc"] else ""
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "missing":
        return f"`{key}` is missing here"
    if error["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        known = {name for table in (schema, *schema.get("$defs", {}).values()) for name in table["properties"]}
        if key in known:
            return f"`{key}` belongs to another table; a key goes with the nearest [header] above it"
        return f"`{key}` is not a key" + "".join(
            f"; did you mean `{each}`?" for each in get_close_matches(key, known, 1)
        )
    present = _present(data, error["loc"])
    name = next(each for each in reversed(present) if isinstance(each, str))
    if present != error["loc"]:
        return f"`{name}` has a value of the wrong type"
    if error["type"] == "model_type":
        return f"each `{name}` should be a table"
    return f"`{name}` {re.sub(r'^(Input|String|List) | after validation', '', error['msg'])}"
