"""Tell whether a folder is a library, and of which format."""

import json
import logging
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import get_args

from casekin.backend import format_2
from casekin.core.errors import LibraryError
from casekin.core.manifest import Part
from casekin.core.messages import Message

FORMAT = 3
_OLDEST_FORMAT = 2  # the first that was released
FORMAT_FILE = "manifest.json"
DATABASE = "cases.sqlite"


def is_library(folder: Path) -> bool:
    """Even one that has lost its format's file."""
    marks = chain(
        folder.glob(FORMAT_FILE), *(part_folders(folder, part) for part in get_args(Part))
    )
    return (folder / DATABASE).is_file() and any(marks)


def part_folders(folder: Path, part: Part) -> Iterator[Path]:
    return folder.glob(f"{part}-{'[0-9a-f]' * 12}")


def read_format(folder: Path) -> int:
    if not (folder / FORMAT_FILE).is_file():
        if not (found := format_of_tables(folder)):
            raise LibraryError(Message("no_library", folder=folder))
        with suppress(OSError):  # on a read-only disk, the tables are asked each time
            write_format(folder, found)
            note = Message("manifest_restored", file=folder / FORMAT_FILE)
            logging.getLogger("casekin").warning("%s", note)
        return found
    try:
        number = int(json.loads((folder / FORMAT_FILE).read_bytes())["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise LibraryError(Message("bad_manifest", file=folder / FORMAT_FILE)) from error
    if not _OLDEST_FORMAT <= number <= FORMAT:
        key = "newer_format" if number > FORMAT else "unreleased_format"
        raise LibraryError(Message(key, folder=folder, number=number, latest=FORMAT))
    return number


def format_of_tables(folder: Path) -> int | None:
    if not (folder / DATABASE).is_file():
        return None
    with closing(sqlite3.connect(folder / DATABASE)) as connection:
        if format_2.is_in(connection):
            return _OLDEST_FORMAT
        found = connection.execute("SELECT 1 FROM sqlite_schema WHERE name = 'manifest'").fetchone()
    return FORMAT if found else None


def write_format(folder: Path, number: int = FORMAT) -> None:
    draft = folder / f"{FORMAT_FILE}.{secrets.token_hex(4)}"
    draft.write_text(json.dumps({"format": number}, indent=2) + "\n", "utf-8")
    draft.replace(folder / FORMAT_FILE)
