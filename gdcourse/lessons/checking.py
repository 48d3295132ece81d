"""What is wrong with a lesson's file, for `gdcourse check`. Needs no database or settings."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from markdown_it.token import Token
from math_core import LatexError

from classroom.courses import Activity, Course, CourseError, read_text
from classroom.markdown import LESSON_LINK, MATH_TOKENS, to_mathml

from .files import cell_file, picture_file
from .parsing import FIGURES, Placement, tokens_of

_ELSEWHERE = re.compile(r"https?://|mailto:|/")


def heading_ids(lesson: Activity) -> set[str]:
    return {str(token.attrs["id"]) for token in tokens_of(read_text(lesson.path)) if token.type == "heading_open"}


def markdown_problems(course: Course, file: Path) -> list[CourseError]:
    """Bad mathematics and broken links in any Markdown file, such as an exercise's prompt."""
    try:
        tokens = tokens_of(read_text(file))
    except CourseError as error:
        return [error]
    return [CourseError(file, cause, line) for line, cause in _in_text(course, tokens)]


def text_problems(course: Course, text: str) -> list[str]:
    """The same for Markdown that is no file of its own, such as a quiz's question."""
    return [cause for _, cause in _in_text(course, tokens_of(text))]


def lesson_problems(course: Course, lesson: Activity) -> list[CourseError]:
    try:
        tokens = tokens_of(read_text(lesson.path))
    except CourseError as error:
        return [error]
    found = sorted([*_in_text(course, tokens), *_in_structure(course, tokens)])
    return [CourseError(lesson.path, cause, line) for line, cause in found]


def _with_lines(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    line = 1
    for token in tokens:
        line = token.map[0] + 1 if token.map else line
        yield line, token
        for child in token.children or []:
            yield line, child
            line += child.content.count("\n") + (child.type in ("softbreak", "hardbreak"))


def _in_text(course: Course, tokens: list[Token]) -> Iterator[tuple[int, str]]:
    own_ids = {str(token.attrs["id"]) for token in tokens if token.type == "heading_open"}
    for line, token in _with_lines(tokens):
        if token.type in MATH_TOKENS:
            try:
                to_mathml(token.content, display=token.type != "math_inline")
            except LatexError as error:
                yield line, f"this formula cannot be typeset: {str(error).partition(': ')[2]}"
        elif token.type == "text" and "$$" in token.content:
            yield line, "this $$ is never closed"
        elif token.type == "text" and token.content.startswith(":::"):
            yield line, "a fold-out starts with `::: details Title` and ends with `:::`, each on a line of its own"
        elif token.type == "link_open" and (cause := _link_problem(course, unquote(str(token.attrs["href"])), own_ids)):
            yield line, cause
        elif token.type == "image" and not picture_file(course, name := unquote(str(token.attrs["src"]))):
            yield line, f"there is no picture {name} in lessons/ (png, jpg, gif, webp or svg)"


def _link_problem(course: Course, address: str, own_ids: set[str]) -> str | None:
    if address.startswith("#"):
        return None if address[1:] in own_ids else f"no heading here has the id {address}"
    if not (link := LESSON_LINK.fullmatch(address)):
        return None if _ELSEWHERE.match(address) else f"{address} leads nowhere; write lesson:NAME, #id or https://…"
    if not (lesson := course.find("lesson", link["name"])):
        return f"there is no lesson named {link['name']}"
    try:
        missing = link["anchor"] and link["anchor"][1:] not in heading_ids(lesson)
    except CourseError:
        return None  # That lesson's own check gives the cause.
    return f"no heading in lesson {lesson.name} has the id {link['anchor']}" if missing else None


def _in_structure(course: Course, tokens: list[Token]) -> Iterator[tuple[int, str]]:
    if not tokens or (tokens[0].type, tokens[0].markup) != ("heading_open", "#"):
        yield 1, "a lesson starts with its title, such as `# Gradient descent`"
    seen: set[str | Placement] = set()
    for line, token in _with_lines(tokens[1:]):
        if token.type == "heading_open":
            if (name := str(token.attrs["id"])) in seen:
                yield line, f"an earlier heading has the id #{name} too"
            seen.add(name)
        elif token.type == "placement":
            placed = token.meta["placement"]
            if cause := _placement_problem(course, placed):
                yield line, cause
            elif placed in seen:
                yield line, f"{placed.kind} {placed.name} is already placed above"
            seen.add(placed)


def _placement_problem(course: Course, placed: Placement) -> str | None:
    match placed.kind:
        case "exercise" | "quiz":
            return None if course.find(placed.kind, placed.name) else f"there is no {placed.kind} named {placed.name}"
        case "figure":
            return None if placed.name in FIGURES else f"there is no figure {placed.name}, only {', '.join(FIGURES)}"
        case "cell":
            return None if cell_file(course, placed.name) else f"there is no file cells/{placed.name}.py"
    return "write ::exercise NAME, ::quiz NAME, ::figure NAME or ::cell NAME, unindented and alone on its line"
