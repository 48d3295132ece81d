"""Writing a table so that no spreadsheet takes anybody's text for a formula."""

import io
import re
from typing import IO, Any

from defusedcsv import csv

from .layouts import Table, Value

# XML cannot hold some of these, and a tab or line break can hide a formula's "=" from the check for it.
CONTROLS = re.compile("[\x00-\x1f\ufffe\uffff]")


def write_csv(table: Table, file: IO[bytes]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(_tidy, row) for row in table)
    file.write(text.getvalue().encode())


def write_xlsx(table: Table, file: IO[bytes]) -> None:
    # Slow to import, and only this needs it.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Grades")
    sheet.freeze_panes = "B2"
    sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 30

    def as_typed(value: Value) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"
        return cell

    for row in table:
        sheet.append([as_typed(_tidy(value)) for value in row])
    book.save(file)


def _tidy(value: Value) -> Value:
    if isinstance(value, str):
        return CONTROLS.sub(" ", value).strip()
    return value if value is None or value % 1 else int(value)
