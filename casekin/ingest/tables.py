"""The records of a file that holds many: CSV, TSV, Excel, JSON and JSON Lines."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest import markup
from casekin.ingest.columns import Columns, Record, check_columns, column_key, holds_text, keyed
from casekin.ingest.decoding import decode, decode_lines
from casekin.ingest.files import File
from casekin.ingest.office import COMPOUND_FILE, ZIP_FILE
from casekin.ingest.workbooks import read_sheets

# A record's place in its file (empty if it is the whole file), and the record or its fault.
Row = tuple[str, Record | InputError]

_HEAD_BYTES = 100
_HEADER_REACH = 30  # rows of titles and notes above a header
_LONGEST_NOTE = 200
_JSON_WRAPPERS = 4


def _delimited(file: File, columns: Columns) -> Iterator[Row]:
    limits.check_bytes(file.size, limits.STREAM_BYTES)
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_FILE_BYTES))
    with file.open() as stream:
        lines = decode_lines(stream)
        top = list(islice(lines, _HEADER_REACH))
        delimiter = max(",\t;|", key=lambda mark: _fit(top, mark, columns))
        yield from _under_header(_csv_rows(chain(top, lines), delimiter), columns, "")


def _fit(lines: list[str], delimiter: str, columns: Columns) -> tuple[int, int]:
    """The width of the header that a delimiter finds, or failing that, of the first line."""
    rows = [next(csv.reader([line[:10_000]], delimiter=delimiter), []) for line in lines]
    header = next((row for row in rows if holds_text(row, columns)), [])
    return len(header), len(rows[0]) if rows else 0


def _csv_rows(lines: Iterable[str], delimiter: str) -> Iterator[Sequence[object] | InputError]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    while True:
        first = reader.line_num + 1
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield InputError(
                Message("broken_quotes", first=first, last=reader.line_num, cause=error)
            )


def _workbook(file: File, columns: Columns) -> Iterator[Row]:
    """A web site's `.xls` is often an HTML table, or text with tabs."""
    with file.open() as stream:
        head = stream.read(_HEAD_BYTES)
    if head.startswith((ZIP_FILE, COMPOUND_FILE)) or file.suffix != ".xls":
        sheets: Mapping[str, Sequence[Sequence[object]]] = read_sheets(file.read(limits.FILE_BYTES))
    elif markup.is_page(head):
        found = markup.tables(markup.source(file.read(limits.FILE_BYTES)))
        sheets = {f"table {number}": rows for number, rows in enumerate(found, start=1)}
        if not sheets:
            raise InputError(Message("no_table"))
    else:
        yield from _delimited(file, columns)
        return
    # A sheet of notes or totals is no fault, but one of long texts under an unknown name is.
    tables = [name for name, rows in sheets.items() if _may_hold_judgments(rows, columns)]
    for name in tables or [max(sheets, key=lambda name: len(sheets[name]))]:
        try:
            yield from _under_header(sheets[name], columns, f"{name} " if len(tables) > 1 else "")
        except InputError as error:
            yield f"sheet {name}", error


def _may_hold_judgments(rows: Sequence[Sequence[object]], columns: Columns) -> bool:
    top = rows[:_HEADER_REACH]
    long_text = any(len(str(cell)) > _LONGEST_NOTE for row in top for cell in row)
    return long_text or any(holds_text(row, columns) for row in top)


def _under_header(
    rows: Iterable[Sequence[object] | InputError], columns: Columns, sheet: str
) -> Iterator[Row]:
    numbered = enumerate(rows, start=1)
    header: Sequence[object] = []
    for _, row in islice(numbered, _HEADER_REACH):
        if isinstance(row, InputError):
            continue
        if holds_text(row, columns):
            header = row
            break
        header = max(header, row, key=lambda cells: sum(map(_is_filled, cells)))
    check_columns(header, columns)
    names = [column_key(name) for name in header]
    for number, row in numbered:
        place = f"{sheet}row {number}"
        if isinstance(row, InputError):
            yield place, row
        elif any(map(_is_filled, row[len(names) :])):
            yield place, InputError(Message("extra_cells"))
        elif any(map(_is_filled, row)) and row != header:
            yield place, keyed(zip(names, row, strict=False))


def _is_filled(cell: object) -> bool:
    return bool(str(cell).strip())


def _json(file: File, columns: Columns) -> Iterator[Row]:
    """One record, a list of them, a list under some key, or JSON Lines by another name."""
    text = decode(file.read(limits.FILE_BYTES))
    try:
        value = json.loads(text, strict=False, object_pairs_hook=keyed)
    except (ValueError, RecursionError) as error:
        if not str(error).startswith("Extra data"):
            raise InputError(Message("bad_json", cause=error)) from error
        yield from _lines(text.split("\n"), columns)
        return
    records = value if isinstance(value, list) else _records(value, columns, depth=0) or [value]
    places = ("" if record is value else f"record {n}" for n, record in enumerate(records, start=1))
    yield from _checked(zip(places, records, strict=True), columns)


def _records(value: object, columns: Columns, depth: int) -> list[object]:
    """The records in an answer such as `{"data": {"list": [...]}}`."""
    if isinstance(value, list):
        return value if any(isinstance(item, dict) for item in value) else []
    if not isinstance(value, dict) or depth > _JSON_WRAPPERS:
        return []
    if holds_text(
        [key for key, item in value.items() if not isinstance(item, list | dict)], columns
    ):
        return [value]
    groups = [_records(item, columns, depth + 1) for item in value.values()]
    texts = [
        group
        for group in groups
        if any(isinstance(r, dict) and holds_text(r, columns) for r in group)
    ]
    return list(chain.from_iterable(texts)) or max(groups, key=len, default=[])


def _json_lines(file: File, columns: Columns) -> Iterator[Row]:
    limits.check_bytes(file.size, limits.STREAM_BYTES)
    with file.open() as stream:
        lines = decode_lines(stream)
        first = next(lines, "")
        if first.lstrip().startswith("["):  # a JSON list by another name
            yield from _json(file, columns)
        else:
            yield from _lines(chain([first], lines), columns)


def _lines(lines: Iterable[str], columns: Columns) -> Iterator[Row]:
    return _checked(((f"line {n}", value) for n, value in parse_lines(lines)), columns)


def parse_lines(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    """Each filled line's number, with its JSON value or an `InputError`."""
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                yield number, json.loads(line, strict=False, object_pairs_hook=keyed)
            except (ValueError, RecursionError) as error:
                yield number, InputError(Message("bad_json", cause=error))


def _checked(values: Iterable[tuple[str, object]], columns: Columns) -> Iterator[Row]:
    for place, value in values:
        try:
            if not isinstance(value, dict):
                raise (
                    value
                    if isinstance(value, InputError)
                    else InputError(Message("no_json_object"))
                )
            check_columns(list(value), columns)
            yield place, value
        except InputError as error:
            yield place, error


TABLE_READERS: dict[str, Callable[[File, Columns], Iterator[Row]]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".xlsx": _workbook,
    ".xlsm": _workbook,
    ".xls": _workbook,
    ".json": _json,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}
