"""Notice a block of the store that the disk has zeroed. SQLite keeps no checksums.

A page is one block, so SQLite finds a lost page of a table or an index itself. It cannot find the
last page of a long row, which then ends in zeros.
"""

import sqlite3
from typing import Any

PAGE_SIZE = 4096
FAIL = "abs(-9223372036854775808)"  # an overflow, since only a trigger can raise an error in SQL


def whole(row: tuple[Any, ...]) -> tuple[Any, ...]:
    if any(isinstance(value, str) and value.endswith("\0") for value in row):
        raise sqlite3.DatabaseError("a row ends in zeros")
    return row


def check(connection: sqlite3.Connection) -> None:
    """Reads the whole store."""
    if (fault := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(fault.splitlines()[-1])
