"""Where courses and data are. No Django here: `gdcourse grade` needs the courses too."""

import os
from pathlib import Path

BUNDLED_COURSE = Path(__file__).parent / "content" / "gradient-descent"


def course_folders() -> list[Path]:
    listed = os.environ.get("GDCOURSE_COURSES", "").split(os.pathsep)
    return [BUNDLED_COURSE, *(Path(folder).expanduser().resolve() for folder in listed if folder)]


def data_folder() -> Path:
    return Path(os.environ.get("GDCOURSE_DATA_DIR") or "data").expanduser().resolve()
