"""The cells of an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest.files import HAS_PASSWORD
from casekin.ingest.office import ZIP_FILE, check_password, open_office_zip

# A cell that is only formatted closes its own tag. A sheet's stated dimension cannot be trusted.
_FILLED_CELL = re.compile(
    rb"""<(?:\w{1,20}:)?c\s(?:[^<>]{0,200}?\s)?r=["']([A-Z]{1,3})([0-9]{1,9})["'][^<>]*+(?<!/)>"""
)


def read_sheets(data: bytes) -> Mapping[str, Sequence[Sequence[object]]]:
    import python_calamine as calamine

    check_password(data)
    if data.startswith(ZIP_FILE):
        with open_office_zip(data) as archive:
            _check_empty_cells(archive)
    try:
        book = calamine.load_workbook(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except calamine.PasswordError as error:
        raise InputError(HAS_PASSWORD) from error
    except calamine.CalamineError as error:
        raise InputError(Message("not_excel", cause=error)) from error
    if not sheets:
        raise InputError(Message("no_sheets"))
    return sheets


def _check_empty_cells(archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, so one stray cell far away would exhaust memory."""
    empty = 0
    for name in archive.namelist():
        if not (name.startswith("xl/worksheets/") and name.endswith(".xml")):
            continue
        filled, last_row, columns = 0, 0, {b"A"}
        for cell in _FILLED_CELL.finditer(archive.read(name)):
            filled, last_row = filled + 1, max(last_row, int(cell[2]))
            columns.add(cell[1])
        last_column = max(columns, key=_column_number)
        empty += max(0, _column_number(last_column) * last_row - filled)
        if empty > limits.EMPTY_CELLS:
            corner = f"{last_column.decode()}{last_row}"
            raise InputError(Message("sheet_too_large", cell=corner, limit=limits.EMPTY_CELLS))


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
