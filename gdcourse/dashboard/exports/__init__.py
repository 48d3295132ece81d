"""The gradebook and the code as files. Staff's previews and dropped students are never in them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from classroom.models import Section

from .code import write_code
from .layouts import canvas_table, moodle_table, plain_table
from .sheets import write_csv, write_xlsx


@dataclass(frozen=True)
class Format:
    suffix: str
    write: Callable[[Section, IO[bytes]], None]


FORMATS = {
    "csv": Format("grades.csv", lambda section, file: write_csv(plain_table(section), file)),
    "xlsx": Format("grades.xlsx", lambda section, file: write_xlsx(plain_table(section), file)),
    "canvas": Format("canvas.csv", lambda section, file: write_csv(canvas_table(section), file)),
    "moodle": Format("moodle.csv", lambda section, file: write_csv(moodle_table(section), file)),
    "zip": Format("code.zip", write_code),
}
