"""What a course folder holds. Plain Python, so that commands can use it without Django."""

import glob
import re
import tomllib
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

# A lesson places something with a line of its own, such as "::exercise momentum optional".
PLACEMENT = re.compile(r"^::(?P<kind>[a-z]+) +(?P<name>\S+)(?P<optional> +optional)? *$", re.MULTILINE)
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,79}")
# A Mac types one when Option is still down from the #, and Markdown would see no heading.
_NO_BREAK_HEADING = re.compile("^(#{1,6})\N{NO-BREAK SPACE}", re.MULTILINE)
FILES = {"lesson": "lessons/*.md", "quiz": "quizzes/*.toml", "exercise": "exercises/*/prompt.md"}


class CourseError(Exception):
    """A broken course file, with its name, line and cause."""

    def __init__(self, file: Path, cause: str, line: int | None = None) -> None:
        super().__init__(f"{file}:{line}: {cause}" if line else f"{file}: {cause}")


@dataclass(frozen=True)
class Activity:
    kind: str
    name: str
    title: str
    # A lesson's or quiz's file, or an exercise's folder.
    path: Path
    # The name of the lesson that places it.
    lesson: str | None = None
    optional: bool = False


@dataclass(frozen=True)
class Course:
    name: str
    title: str
    public: bool
    folder: Path
    # In reading order: each lesson, then what it places. What no lesson places comes last.
    activities: tuple[Activity, ...]
    # Old name to new, so that grades and rules follow a renamed activity.
    renamed: dict[str, str]

    def find(self, kind: str, name: str) -> Activity | None:
        return next((each for each in self.activities if (each.kind, each.name) == (kind, name)), None)

    def all(self, kind: str) -> list[Activity]:
        return [each for each in self.activities if each.kind == kind]

    def with_only(self, kinds_and_names: Container[tuple[str, str]]) -> "Course":
        kept = [each for each in self.activities if (each.kind, each.name) in kinds_and_names]
        return replace(self, activities=tuple(kept))


def read_text(file: Path) -> str:
    try:
        return _NO_BREAK_HEADING.sub(r"\1 ", file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CourseError(file, error.strerror or "cannot be read") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CourseError(file, "this is not UTF-8 text; save the file as UTF-8", line) from error


def read_toml(file: Path) -> dict:
    try:
        return tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(file, str(error)) from error


def load_course(folder: Path) -> Course:
    """Reads names, titles and order alone, so one broken activity leaves the others usable."""
    file = folder / "course.toml"
    about = read_toml(file)
    title, public, order = about.get("title"), about.get("public", False), about.get("lessons", [])
    if not (isinstance(title, str) and isinstance(public, bool) and isinstance(order, list)):
        raise CourseError(file, 'needs title = "…", and may have public = true and lessons = ["first", "second"]')
    if not isinstance(renamed := about.get("renamed", {}), dict):
        raise CourseError(file, '[renamed] is a table of lines like old-name = "new-name"')
    name = folder.resolve().name
    if not NAME.fullmatch(name):
        raise CourseError(folder, "a course's folder is named with small letters, digits and hyphens")
    activities = tuple(in_reading_order(folder, [str(each) for each in order]))
    return Course(name, title, public, folder, activities, renamed)


def last_changes(folder: Path) -> tuple[tuple[str, int, int, int], ...]:
    """Differs whenever `load_course` could give another result, and takes a tenth of its time."""
    changes = []
    for pattern in ("course.toml", *FILES.values()):
        for name in glob.glob(pattern, root_dir=folder):  # noqa: PTH207
            with suppress(OSError):
                file = (folder / name).stat()
                changes.append((name, file.st_ino, file.st_ctime_ns, file.st_size))
    return tuple(changes)


def in_reading_order(folder: Path, order: list[str]) -> Iterator[Activity]:
    files = {
        (kind, name): file
        for kind, pattern in FILES.items()
        for file in sorted(folder.glob(pattern))
        if NAME.fullmatch(name := file.parent.name if kind == "exercise" else file.stem)
    }
    for lesson in [*order, *(name for kind, name in files if kind == "lesson")]:
        if file := files.pop(("lesson", lesson), None):
            yield _activity("lesson", lesson, file)
            for placed in PLACEMENT.finditer(_skim(file)):
                kind, name = placed["kind"], placed["name"]
                if kind != "lesson" and (kind, name) in files:
                    yield _activity(kind, name, files.pop((kind, name)), lesson, bool(placed["optional"]))
    for (kind, name), file in files.items():
        yield _activity(kind, name, file)


def _activity(kind: str, name: str, file: Path, lesson: str | None = None, optional: bool = False) -> Activity:
    pattern = r"""^title *= *["'](.+)["']""" if kind == "quiz" else r"^# +(.+?) *$"
    title = re.search(pattern, _skim(file), re.MULTILINE)
    path = file.parent if kind == "exercise" else file
    return Activity(kind, name, title[1][:200] if title else name, path, lesson, optional)


def _skim(file: Path) -> str:
    try:
        return read_text(file)
    except CourseError:
        return ""  # Whoever opens the activity reports the cause.
