"""A library's folder: a manifest, the SQLite store, and generations derived from it.

A change is one SQLite transaction. It writes its models and index to new folders and names them in
that transaction, so a search sees all of it or none, and a kill or a full disk loses nothing that
was there. No file that a search may have open is ever replaced.
"""

import json
import queue
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Protocol

from casekin.backend.store import Store
from casekin.bundle import Bundle
from casekin.errors import InputError, LibraryError

FORMAT = 1
ENCODER, KBERT, RERANKER, FUSION = "encoder", "kbert", "reranker", "fusion"
CHOSEN = (ENCODER, KBERT, RERANKER, FUSION)
PARTS = ("models", "index", *CHOSEN)  # each is a folder that the store names
CHECKPOINTS = "checkpoints"

_MANIFEST = "manifest.json"
_DATABASE = "cases.sqlite"
_SCHEMA = files(__package__).joinpath("schema.sql").read_text("utf-8")
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_WAIT_SECONDS = 1  # for another writer
_READER_WAIT_SECONDS = 60  # for SQLite to recover or tidy its log


class Saveable(Protocol):
    def save(self, folder: Path) -> None: ...


def is_library(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file() and (folder / _DATABASE).is_file()


@contextmanager
def store_in_memory() -> Iterator[Store]:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(_SCHEMA)
        yield Store(connection)


class EmbeddedBackend:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._idle: queue.SimpleQueue[sqlite3.Connection] = queue.SimpleQueue()
        with _explained(folder):
            if not (folder / _MANIFEST).is_file():
                raise LibraryError(
                    f"there is no library at {folder}; make one with `casekin ingest`, "
                    "or name yours with --library"
                )
            try:
                manifest = json.loads((folder / _MANIFEST).read_bytes())
                if int(manifest["format"]) > FORMAT:
                    raise LibraryError(
                        f"the library at {folder} has format {manifest['format']}, and this "
                        f"casekin reads up to format {FORMAT}; upgrade casekin"
                    )
            except (ValueError, KeyError, TypeError) as error:
                raise LibraryError(
                    f"{folder / _MANIFEST} is damaged or not casekin's; restore it from a backup"
                ) from error

    @staticmethod
    def create(folder: Path) -> None:
        """Make an empty library, unless there is one. The manifest comes last."""
        with _explained(folder):
            if (folder / _MANIFEST).exists():
                return
            folder.mkdir(parents=True, exist_ok=True)
            if any(
                not entry.name.startswith((_DATABASE, _MANIFEST, ".")) for entry in folder.iterdir()
            ):
                raise LibraryError(f"{folder} holds other files; give the library a new folder")
            with closing(sqlite3.connect(folder / _DATABASE)) as connection:
                connection.executescript(
                    f"PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} COMMIT;"
                )
            draft = folder / f"{_MANIFEST}.{secrets.token_hex(4)}"
            manifest = {"format": FORMAT, "backend": "embedded"}
            draft.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
            draft.replace(folder / _MANIFEST)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """The store as it is now, whatever is written meanwhile. Any thread may call this."""
        with _explained(self.folder):
            try:
                connection, reusable = self._idle.get_nowait(), True
            except queue.Empty:
                connection, reusable = self._connect_reader()
            try:
                connection.execute("BEGIN")
                yield Store(connection)
            finally:
                connection.rollback()
                (self._idle.put if reusable else sqlite3.Connection.close)(connection)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """The store, for one writer at a time. An error undoes everything."""
        with _explained(self.folder), closing(self._connect(_WAIT_SECONDS)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = FAST")
            connection.execute("PRAGMA cache_size = -131072")
            connection.execute("BEGIN IMMEDIATE")
            try:
                self._sweep(Store(connection))
                yield Store(connection)
                connection.commit()
            finally:
                connection.rollback()
                # Tidying may fail or find another writer at work: the next change does it again.
                with suppress(sqlite3.Error, OSError):
                    connection.execute("BEGIN IMMEDIATE")
                    self._sweep(Store(connection))
                    connection.rollback()
                    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def publish(self, store: Store, part: str, content: Saveable) -> None:
        name = f"{part}-{secrets.token_hex(6)}"
        content.save(self.folder / name)
        store.set_state(part, name)

    def load(self, name: str) -> Bundle:
        return Bundle.load(self.folder / name)

    def copy(self, folder: Path) -> "EmbeddedBackend":
        try:
            shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(CHECKPOINTS))
        except OSError as error:
            raise LibraryError(f"the library cannot be copied to {folder} ({error})") from error
        return EmbeddedBackend(folder)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def _connect(self, wait: float) -> sqlite3.Connection:
        if not (self.folder / _DATABASE).is_file():
            raise LibraryError(f"{self.folder / _DATABASE} is missing; restore it from a backup")
        return sqlite3.connect(
            self.folder / _DATABASE, wait, isolation_level=None, check_same_thread=False
        )

    def _connect_reader(self) -> tuple[sqlite3.Connection, bool]:
        """A connection, and whether it will see later changes.

        Even a reader makes a file beside the store. On a full or read-only disk it cannot, but
        then nobody can write either, and a store with no pending log may be read as it lies.
        """
        connection = self._connect(_READER_WAIT_SECONDS)
        try:
            connection.execute("SELECT count(*) FROM state")
        except sqlite3.OperationalError as error:
            connection.close()
            log = self.folder / f"{_DATABASE}-wal"
            pending = log.exists() and log.stat().st_size
            if pending or not error.sqlite_errorname.startswith(_UNWRITABLE):
                raise
            address = f"{(self.folder / _DATABASE).as_uri()}?immutable=1"
            return sqlite3.connect(address, isolation_level=None, uri=True), False
        return connection, True

    def _sweep(self, store: Store) -> None:
        """Delete other generations. Only a writer may, or it could be one still being written."""
        for part in PARTS:
            for folder in self.folder.glob(f"{part}-{'[0-9a-f]' * 12}"):
                if folder.name != store.state(part):
                    shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what is mapped


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            advice = "is being changed by another process; try again when that has finished"
        elif code.startswith(_UNWRITABLE):
            advice = f"cannot be written ({error}), and is as it was; check disk space and access"
        else:
            advice = f"is damaged ({error}); restore it from a backup, or ingest into a new one"
        raise LibraryError(f"the library at {folder} {advice}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object[:60]!a} is not valid text; check its encoding") from error
    except OSError as error:
        raise LibraryError(
            f"the library at {folder} cannot be used ({error.strerror or error}), and is as it "
            "was; check its path, disk space and access"
        ) from error
