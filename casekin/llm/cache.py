"""Replies on disk, so that an interrupted ingest resumes and a rerun asks nothing."""

import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from casekin.core.errors import LibraryError

# A file of its own, since it must outlive an ingest that is rolled back.
LLM_CACHE = "llm-cache.sqlite"

_TABLE = """CREATE TABLE IF NOT EXISTS replies (
    request TEXT PRIMARY KEY, outcome TEXT NOT NULL, content TEXT NOT NULL
)"""


class Cache:
    """The outcome and content of each reply, under a hash of its request."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._asked: set[str] = set()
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
            self._asked.add(request)
            query = "SELECT outcome, content FROM replies WHERE request = ?"
            row = self._database.execute(query, (request,)).fetchone()
        return (row[0], row[1]) if row else None

    def put(self, request: str, outcome: str, content: str) -> None:
        with self._access():
            statement = "INSERT OR REPLACE INTO replies VALUES (?, ?, ?)"
            self._database.execute(statement, (request, outcome, content))

    def delete(self, is_unwanted: Callable[[str, str], bool]) -> None:
        """By their requests and contents. The file is rewritten, so that no byte of them stays."""
        with self._access():
            self._database.create_function("is_unwanted", 2, is_unwanted)
            self._database.execute("DELETE FROM replies WHERE is_unwanted(request, content)")
            self._database.execute("VACUUM")

    def prune(self, opening: str) -> None:
        """Delete the replies that start so, and that were not asked for since it was opened."""
        self.delete(lambda key, content: content.startswith(opening) and key not in self._asked)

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


def erase_replies(path: Path, requests: Collection[str], words: Collection[str]) -> None:
    """Those to these requests, and any that holds one of the words: another model may have read."""
    if not path.exists():
        return
    import ahocorasick

    finder = ahocorasick.Automaton()
    for word in words:
        finder.add_word(word, True)
    finder.make_automaton()

    def is_unwanted(request: str, content: str) -> bool:
        return request in requests or bool(words and any(finder.iter(content.lower())))

    with closing(Cache(path)) as cache:
        cache.delete(is_unwanted)
