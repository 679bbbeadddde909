"""A library's folder: the SQLite store, and the models and indices derived from it.

A change is one SQLite transaction. It writes its models and index to new folders and names them in
that transaction, so a search sees all of it or none, and a kill or a full disk loses nothing that
was there. No file that a search may have open is ever replaced. The manifest also says whether the
cases are here or in a cluster, so that a move is one transaction too.
"""

import json
import queue
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import get_args

from casekin.backend import format_2
from casekin.backend.elastic.cases import ClusterCases, cluster_record
from casekin.backend.elastic.index import ClusterIndex
from casekin.backend.elastic.server import Servers
from casekin.backend.embedded.arrays import Arrays
from casekin.backend.embedded.cases import EmbeddedCases
from casekin.backend.embedded.index import EmbeddedIndex
from casekin.backend.embedded.terms import Terms
from casekin.backend.interfaces import Schema
from casekin.backend.store import Store, read_manifest, write_manifest
from casekin.core.errors import InputError, LibraryError
from casekin.core.manifest import INDEX, Manifest, Part
from casekin.core.messages import Message
from casekin.core.records import Progress
from casekin.core.settings import Cluster, Device
from casekin.numerics.bundle import Bundle, Latest

FORMAT = 3
CHECKPOINTS = "checkpoints"

_OLDEST_FORMAT = 2  # the first that was released
_FORMAT_FILE = "manifest.json"
_DATABASE = "cases.sqlite"
_SCHEMA = files(__package__).joinpath("schema.sql").read_text("utf-8")
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_WAIT_SECONDS = 1  # for another writer
_READER_WAIT_SECONDS = 60  # for SQLite to recover or tidy its log


def is_library(folder: Path) -> bool:
    return (folder / _FORMAT_FILE).is_file() and (folder / _DATABASE).is_file()


class Folder:
    def __init__(self, folder: Path, schema: Schema, device: Device) -> None:
        self.folder, self._schema, self._device = folder, schema, device
        self._servers = Servers()
        self._idle: queue.SimpleQueue[sqlite3.Connection] = queue.SimpleQueue()
        self._arrays: Latest[Arrays] = Latest()
        with _explained(folder):
            self.format = _read_format(folder)

    @staticmethod
    def create(folder: Path) -> None:
        """Make an empty library, unless there is one. The manifest comes last."""
        with _explained(folder):
            if (folder / _FORMAT_FILE).exists():
                return
            folder.mkdir(parents=True, exist_ok=True)
            if any(
                not entry.name.startswith((_DATABASE, _FORMAT_FILE, "."))
                for entry in folder.iterdir()
            ):
                raise LibraryError(Message("folder_in_use", folder=folder))
            with closing(sqlite3.connect(folder / _DATABASE)) as connection:
                connection.executescript(
                    f"PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} COMMIT;"
                )
            _write_format(folder)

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
                yield self._store(connection)
            finally:
                connection.rollback()
                (self._idle.put if reusable else sqlite3.Connection.close)(connection)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """The store, for one writer at a time. An error undoes all but what a cluster has taken."""
        with self._transaction() as connection, self._changing(connection) as store:
            yield store

    def migrate(self, work: Callable[[Store], None]) -> None:
        """The format's file follows the commit, so the tables say whether `work` is still to do."""
        with self._transaction() as connection:
            if format_2.is_in(connection):
                format_2.convert(connection, _SCHEMA)
                with self._changing(connection) as store:
                    work(store)
        with _explained(self.folder):
            _write_format(self.folder)
        self.format = FORMAT

    @contextmanager
    def moving(self, cluster: Cluster | None, progress: Progress) -> Iterator[Store]:
        """A writer's store, in which the cases have come to this cluster, or from one to here.

        A cluster that they leave is not changed. They still have to be indexed.
        """
        with _explained(self.folder), closing(self._connect(_WAIT_SECONDS)) as connection:
            # On record before an index is made, so that a rerun knows that index as its own.
            connection.execute("BEGIN IMMEDIATE")
            manifest = read_manifest(connection)
            manifest.identity = manifest.identity or secrets.token_hex(8)
            write_manifest(connection, manifest)
            connection.commit()
        with self._transaction() as connection:
            old, manifest = self._store(connection), read_manifest(connection)
            moves = bool(cluster) != bool(manifest.cluster)
            manifest.cluster = cluster_record(cluster, manifest) if cluster else None
            store = self._store(connection, manifest)
            if isinstance(store.cases, ClusterCases):
                store.cases.claim(is_new=moves)
            else:  # a copy, which must never take the indices of its original for its own
                manifest.identity = secrets.token_hex(8)
            if moves:
                _move_cases(old, store, progress)
            yield store
            _save(store)
            if moves and cluster:
                connection.execute("DELETE FROM cases")
                connection.execute("DELETE FROM vocabulary")
        if moves and cluster:
            with suppress(sqlite3.Error), closing(self._connect(_WAIT_SECONDS)) as connection:
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def describe(self, store: Store) -> dict[str, object]:
        """Where the cases are."""
        if not isinstance(cases := store.cases, ClusterCases):
            return {"backend": "embedded"}
        index = store.manifest.search_index
        about = {
            "server": str(cases.server.dialect),
            "vector_search": index and index.has_vector_search,
        }
        settings = dict(zip(("url", "index", "shards", "ca"), cases.settings, strict=True))
        return {"backend": "elastic", **settings, **about}

    def copy(self, folder: Path) -> None:
        try:
            shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(CHECKPOINTS))
        except OSError as error:
            raise LibraryError(f"the library cannot be copied to {folder} ({error})") from error

    def close(self) -> None:
        self._servers.close()
        self._arrays.clear()
        while not self._idle.empty():
            self._idle.get().close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with _explained(self.folder), closing(self._connect(_WAIT_SECONDS)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = FAST")
            connection.execute("PRAGMA cache_size = -131072")
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            except BaseException:
                connection.rollback()
                self._sweep_after(connection, failed=True)
                raise
            self._sweep_after(connection, failed=False)

    @contextmanager
    def _changing(self, connection: sqlite3.Connection) -> Iterator[Store]:
        self._sweep(store := self._store(connection))
        yield store
        _save(store)

    def _sweep_after(self, connection: sqlite3.Connection, *, failed: bool) -> None:
        """It may fail or find another writer at work: the next change does it again."""
        with suppress(sqlite3.Error, OSError, LibraryError):
            connection.execute("BEGIN IMMEDIATE")
            self._sweep(self._store(connection), with_server=not failed)
            connection.rollback()
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _store(self, connection: sqlite3.Connection, manifest: Manifest | None = None) -> Store:
        manifest = manifest or read_manifest(connection)
        requests: list[Mapping[str, object]] = []
        if manifest.cluster:
            cases = ClusterCases(manifest.cluster, manifest, self._servers)
            index = ClusterIndex(cases, manifest, self._schema, requests)
            return Store(connection, self.folder, manifest, cases, index, requests)
        terms = Terms(connection)
        embedded = EmbeddedIndex(
            connection, self.folder, manifest, self._schema, terms, self._load_arrays
        )
        return Store(
            connection, self.folder, manifest, EmbeddedCases(connection, terms), embedded, requests
        )

    def _load_arrays(self, folder: Path) -> Arrays:
        return self._arrays.get(folder, lambda _: Arrays(Bundle.load(folder), self._device))

    def _connect(self, wait: float) -> sqlite3.Connection:
        if not (self.folder / _DATABASE).is_file():
            raise LibraryError(Message("file_missing", file=self.folder / _DATABASE))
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
            connection.execute("SELECT count(*) FROM sqlite_schema")
        except sqlite3.OperationalError as error:
            connection.close()
            log = self.folder / f"{_DATABASE}-wal"
            pending = log.exists() and log.stat().st_size
            if pending or not error.sqlite_errorname.startswith(_UNWRITABLE):
                raise
            address = f"{(self.folder / _DATABASE).as_uri()}?immutable=1"
            return sqlite3.connect(address, isolation_level=None, uri=True), False
        return connection, True

    def _sweep(self, store: Store, *, with_server: bool = True) -> None:
        """Delete what the manifest does not name. A reader might delete work in progress."""
        for part in get_args(Part):
            for folder in self.folder.glob(f"{part}-{'[0-9a-f]' * 12}"):
                if folder.name != store.manifest.folders.get(part):
                    shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what is mapped
        if with_server and isinstance(store.cases, ClusterCases):
            store.cases.prune()


def _save(store: Store) -> None:
    if isinstance(store.cases, ClusterCases):
        store.cases.flush()
    write_manifest(store.connection, store.manifest)


def _move_cases(old: Store, new: Store, progress: Progress) -> None:
    total = old.cases.count()
    for done, stored in enumerate(old.cases.export(), start=1):
        new.cases.put(stored)
        progress("Moving cases", done, total)
    if (arrived := new.cases.count()) != total:
        raise LibraryError(f"only {arrived:,} of {total:,} cases arrived; try again")
    new.manifest.folders.pop(INDEX, None)
    new.manifest.search_index = None


def _read_format(folder: Path) -> int:
    if not (folder / _FORMAT_FILE).is_file():
        raise LibraryError(Message("no_library", folder=folder))
    try:
        number = int(json.loads((folder / _FORMAT_FILE).read_bytes())["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise LibraryError(Message("bad_manifest", file=folder / _FORMAT_FILE)) from error
    if not _OLDEST_FORMAT <= number <= FORMAT:
        key = "newer_format" if number > FORMAT else "unreleased_format"
        raise LibraryError(Message(key, folder=folder, number=number, latest=FORMAT))
    return number


def _write_format(folder: Path) -> None:
    draft = folder / f"{_FORMAT_FILE}.{secrets.token_hex(4)}"
    draft.write_text(json.dumps({"format": FORMAT}, indent=2) + "\n", "utf-8")
    draft.replace(folder / _FORMAT_FILE)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            key = "library_busy"
        else:
            key = "library_unwritable" if code.startswith(_UNWRITABLE) else "library_damaged"
        raise LibraryError(Message(key, folder=folder, cause=error)) from error
    except UnicodeEncodeError as error:
        raise InputError(Message("not_unicode", text=error.object[:60])) from error
    except OSError as error:
        cause = error.strerror or error
        raise LibraryError(Message("library_unusable", folder=folder, cause=cause)) from error
