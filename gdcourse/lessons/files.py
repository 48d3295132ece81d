"""The files that a lesson refers to by name."""

import re
from pathlib import Path

from classroom.courses import NAME, Course

PICTURE = re.compile(r"\w[\w. -]{0,100}\.(?:png|jpe?g|gif|webp|svg)", re.IGNORECASE)


def cell_file(course: Course, name: str) -> Path | None:
    file = course.folder / "cells" / f"{name}.py"
    return file if NAME.fullmatch(name) and file.is_file() else None


def picture_file(course: Course, name: str) -> Path | None:
    file = course.folder / "lessons" / name
    return file if PICTURE.fullmatch(name) and len(name.encode()) < 200 and file.is_file() else None
