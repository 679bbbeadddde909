"""Replies on disk, so that an interrupted ingest resumes and a rerun asks nothing."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from casekin.core.errors import LibraryError

_TABLE = """CREATE TABLE IF NOT EXISTS replies (
    request TEXT PRIMARY KEY, outcome TEXT NOT NULL, content TEXT NOT NULL
)"""


class Cache:
    """The outcome and content of each reply, under a hash of its request."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        with self._access():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            try:
                self._database.execute(_TABLE)
            except sqlite3.Error:
                self._database.close()  # Windows cannot delete an open file
                raise

    def get(self, request: str) -> tuple[str, str] | None:
        with self._access():
            query = "SELECT outcome, content FROM replies WHERE request = ?"
            row = self._database.execute(query, (request,)).fetchone()
        return (row[0], row[1]) if row else None

    def put(self, request: str, outcome: str, content: str) -> None:
        with self._access():
            statement = "INSERT OR REPLACE INTO replies VALUES (?, ?, ?)"
            self._database.execute(statement, (request, outcome, content))

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")):
                advice = "it is damaged: delete it, and the LLM will be asked afresh"
            else:
                advice = "check that its disk has room and that it is writable, then run again"
            message = f"cannot use the LLM cache {self._path} ({error}); {advice}"
            raise LibraryError(message) from error
