"""Read an act that is published as JSON, JSON Lines or CSV, with a row for each section."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from casekin.core.errors import InputError
from casekin.core.messages import Message

_NUMBER = ("section", "section_no", "section_number")
_HEADING = ("section_title", "section_name", "heading", "title")
_TEXT = ("section_desc", "description", "text")
_JSON = re.compile(r'(?:\[\s*)?\{\s*"')
_JSON_NUMBER = re.compile(rf'(?i)"(?:{"|".join(_NUMBER)})"\s*:')
_OPENING = 1000
_ENACTING = re.compile(r"(?i)be it enacted")
_AFTERWORD = re.compile(r"\n\s*STATEMENT OF OBJECTS? AND REASONS")
_FOOTNOTE = re.compile(r"(?s)\A\d\. .{0,250}?\bvide notification\b.{0,200}?\bsec\. 3\(i+\)\.")
_DASH_AFTER_NUMBER = re.compile(r"^(\d{1,3}\.)-(?=[A-Z])", re.M)
_DASH_WITHOUT_STOP = re.compile(r"\A(\d{1,3}\. [^.]{3,200}[a-z])-(?=Whoever)")


class Row(NamedTuple):
    number: str
    heading: str
    text: str
    chapter: str
    chapter_title: str


def is_table(text: str) -> bool:
    opening = text[:_OPENING].lstrip("\ufeff \t\r\n")
    if _JSON.match(opening):
        return _JSON_NUMBER.search(opening) is not None
    columns = {name.strip(' "\r') for name in opening.partition("\n")[0].lower().split(",")}
    return bool(columns & {*_NUMBER} and columns & {*_TEXT})


def read_rows(text: str) -> list[Row]:
    try:
        records = list(_records(text))
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(Message("file_damaged")) from error
    return [_row(record) for record in records if isinstance(record, dict)]


def printed_text(rows: Iterable[Row]) -> str | None:
    """The act as it was printed, where the rows are that print cut up; else None.

    Such a cutter takes a footnote for a section, and misses a section with a misprinted heading.
    So the pieces are joined, to be divided again.
    """
    pieces = [_DASH_WITHOUT_STOP.sub(r"\1.-", _FOOTNOTE.sub("", row.text)) for row in rows]
    if not pieces or not (enacting := _ENACTING.search(pieces[0])):
        return None
    body = _AFTERWORD.split("\n".join(pieces)[enacting.start() :])[0]
    return _DASH_AFTER_NUMBER.sub(r"\1 ", body)


def _records(text: str) -> Iterable[object]:
    if text.startswith("["):
        return list(json.loads(text))
    if text.startswith("{"):
        return (json.loads(line) for line in text.split("\n") if line.strip())
    return csv.DictReader(io.StringIO(text, newline=""))


def _row(record: dict[object, object]) -> Row:
    cells = {str(name).strip().lower(): str(cell).strip() for name, cell in record.items() if cell}
    columns = (_NUMBER, _HEADING, _TEXT, ("chapter",), ("chapter_title", "chapter_name"))
    return Row(*(next((cells[n] for n in names if n in cells), "") for names in columns))
