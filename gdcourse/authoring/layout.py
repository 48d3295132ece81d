"""What is wrong with course.toml, and with the names in a course's folder."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import Field

from classroom.courses import NAME, Course, CourseError, in_reading_order, read_text
from classroom.toml_tables import BrokenTable, Table, line_of, parse_table
from gdcourse.folders import course_folders
from gdcourse.lessons.files import PICTURE
from graders.exercise import FILES

EXERCISE_FILES = ("prompt.md", *FILES)
SUFFIXES = {"lessons": ".md", "quizzes": ".toml", "cells": ".py", "exercises": ""}
NAMING = "small letters, digits and hyphens"


class About(Table):
    title: Annotated[str, Field(min_length=1)]
    public: bool = False
    lessons: list[str] = []
    renamed: dict[str, str] = {}
    packages: list[str] = []


def course_in(folder: Path) -> Course:
    """Its activities, even when course.toml is broken, so that their problems show in the same run."""
    return Course(folder.name, folder.name, False, folder, tuple(in_reading_order(folder, [])), {})


def layout_problems(course: Course) -> Iterator[CourseError]:
    if cause := course_name_problem(course.folder):
        yield CourseError(course.folder, cause)
    yield from _in_course_toml(course)
    for entry in _visible(course.folder):
        if entry.is_dir() and entry.name in SUFFIXES:
            yield from _in_subfolder(entry)
        elif entry.is_dir() and (meant := get_close_matches(entry.name.lower(), SUFFIXES, 1, cutoff=0.7)):
            yield CourseError(entry, f"this folder is never read; did you mean {meant[0]}/?")
    if not course.activities:
        yield CourseError(
            course.folder, "there is nothing to do in this course: add a lesson, such as lessons/first.md"
        )


def course_name_problem(folder: Path) -> str | None:
    if not NAME.fullmatch(folder.name):
        return f"a course's folder is named with {NAMING}"
    _bundled, *listed = course_folders()
    if twin := next((each for each in listed if each.name == folder.name and each.resolve() != folder), None):
        return f"the site has another course of this name, in {twin}; give this folder another"
    return None


def exercise_folder_problems(folder: Path) -> Iterator[CourseError]:
    if not NAME.fullmatch(folder.name):
        yield CourseError(folder, f"this is left out of the course: an exercise's folder is named with {NAMING}")
    if missing := [name for name in EXERCISE_FILES if not (folder / name).is_file()]:
        yield CourseError(folder, f"this exercise lacks {' and '.join(missing)}")


def _in_course_toml(course: Course) -> Iterator[CourseError]:
    file = course.folder / "course.toml"
    try:
        text = read_text(file)
        about = parse_table(About, file, text)
    except CourseError as error:
        yield from error.problems if isinstance(error, BrokenTable) else [error]
        return
    for position, name in enumerate(about.lessons):
        if not course.find("lesson", name):
            yield CourseError(file, f"there is no file lessons/{name}.md", line_of(text, ["lessons"]))
        elif name in about.lessons[:position]:
            yield CourseError(file, f"lesson {name} is listed twice", line_of(text, ["lessons"]))
    for old, new in about.renamed.items():
        kinds = [each.kind for each in course.activities if each.name == new]
        if not kinds:
            yield CourseError(file, f"nothing in the course is named {new}", line_of(text, ["renamed", old]))
        elif all(course.find(kind, old) for kind in kinds):
            cause = f"{kinds[0]} {old} still exists, so its grades cannot follow {new}"
            yield CourseError(file, cause, line_of(text, ["renamed", old]))


def _in_subfolder(folder: Path) -> Iterator[CourseError]:
    suffix = SUFFIXES[folder.name]
    for entry in _visible(folder):
        if folder.name == "exercises":
            if entry.is_dir():
                yield from exercise_folder_problems(entry)
            elif entry.stem != "README":
                yield CourseError(entry, "this is left out of the course: each exercise is a folder of its own")
        elif folder.name == "lessons" and PICTURE.fullmatch(entry.name):
            continue
        elif entry.suffix != suffix or not NAME.fullmatch(entry.stem):
            yield CourseError(entry, f"this is left out of the course: a file here is NAME{suffix}, with {NAMING}")


def _visible(folder: Path) -> list[Path]:
    """Without what editors, Python and file managers leave about, and an author's own _drafts."""
    return [
        entry
        for entry in sorted(folder.iterdir())
        if not (entry.name.startswith((".", "_", "#")) or entry.name.endswith(("~", "Thumbs.db", "desktop.ini")))
    ]
