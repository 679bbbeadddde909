"""Notice a block of the store that the disk has zeroed. SQLite keeps no checksums.

A page is one block, so SQLite finds a lost page of a table or an index itself. It cannot find the
last page of a long row, which then ends in zeros. Damage to part of a page shows only in a check
of the whole store.
"""

import sqlite3
from typing import Any

PAGE_SIZE = 4096
_CHECKED_BYTES = 16_000_000  # a store that takes some hundredths of a second to check
_ZEROS = "\0" * 16


def whole(row: tuple[Any, ...]) -> tuple[Any, ...]:
    if any(isinstance(own, str) and (own.endswith("\0") or _ZEROS in own) for own in row):
        raise sqlite3.DatabaseError("part of a row is zeroed")
    return row


def check_if_small(connection: sqlite3.Connection) -> None:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    if connection.execute(query).fetchone()[0] <= _CHECKED_BYTES:
        check(connection)


def check(connection: sqlite3.Connection) -> None:
    """Reads the whole store."""
    if (fault := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(fault.splitlines()[-1])
