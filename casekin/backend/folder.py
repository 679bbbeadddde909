"""A library's folder: the SQLite store, and the models and indices derived from it.

A change is one SQLite transaction. It writes its models and index to new folders and names them in
that transaction, so a search sees all of it or none, and a kill or a full disk loses nothing that
was there. No file that a search may have open is ever replaced. The manifest also says whether the
cases are here or in a cluster, so that a move is one transaction too.
"""

import queue
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import get_args

from casekin.backend import damage, format_2
from casekin.backend.elastic.cases import REVISIONS, ClusterCases, cluster_record
from casekin.backend.elastic.index import ClusterIndex
from casekin.backend.elastic.server import Servers
from casekin.backend.embedded.cases import EmbeddedCases
from casekin.backend.embedded.index import EmbeddedIndex
from casekin.backend.embedded.segments import SegmentLoader
from casekin.backend.embedded.selecting import add_functions
from casekin.backend.embedded.terms import Terms
from casekin.backend.formats import (
    DATABASE,
    FORMAT,
    FORMAT_FILE,
    format_of_tables,
    part_folders,
    read_format,
    write_format,
)
from casekin.backend.interfaces import Schema
from casekin.backend.store import Store, read_manifest, write_manifest
from casekin.core.errors import CasekinError, InputError, LibraryError
from casekin.core.manifest import Manifest, Part
from casekin.core.messages import Message
from casekin.core.records import Progress
from casekin.core.settings import Cluster, Device
from casekin.numerics.bundle import DamagedError

CHECKPOINTS = "checkpoints"

_SCHEMA = files(__package__).joinpath("schema.sql").read_text("utf-8")
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_READER_CACHE = 16_384  # KiB, for the indices of terms and fields
_WAIT_SECONDS = 1  # for another writer
_READER_WAIT_SECONDS = 60  # for SQLite to recover or tidy its log
_ERASER_WAIT_SECONDS = 10  # for readers of an earlier state


class Folder:
    def __init__(self, folder: Path, schema: Schema, device: Device) -> None:
        self.folder, self._schema = folder, schema
        self._servers = Servers()
        self._idle: queue.SimpleQueue[sqlite3.Connection] = queue.SimpleQueue()
        self._reading: list[int] = []  # a thread's id for each open reader
        self._segments = SegmentLoader(folder, device)
        with explained(folder):
            self.format = read_format(folder)

    @staticmethod
    def create(folder: Path) -> None:
        """Make an empty library, unless there is one. It is its owner's alone."""
        with explained(folder):
            if (folder / FORMAT_FILE).exists() or format_of_tables(folder):
                return
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if any(
                not entry.name.startswith((DATABASE, FORMAT_FILE, "."))
                for entry in folder.iterdir()
            ):
                raise LibraryError(Message("folder_in_use", folder=folder))
            with suppress(PermissionError):  # the folder is another's, or its disk has no modes
                folder.chmod(0o700)
            with closing(sqlite3.connect(folder / DATABASE)) as connection:
                connection.execute(f"PRAGMA page_size = {damage.PAGE_SIZE}")
                connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} COMMIT;")
            write_format(folder)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """The store as it is now, whatever is written meanwhile. Any thread may call this."""
        with explained(self.folder):
            try:
                connection, reusable = self._idle.get_nowait(), True
            except queue.Empty:
                connection, reusable = self._connect_reader()
            self._reading.append(thread := threading.get_ident())
            try:
                connection.execute("BEGIN")
                with _suspecting_damage(connection):
                    yield self._store(connection)
            finally:
                self._reading.remove(thread)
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
                connection.commit()
                _shrink_pages(connection)
        with explained(self.folder):
            write_format(self.folder)
        self.format = FORMAT

    @contextmanager
    def moving(self, cluster: Cluster | None, progress: Progress) -> Iterator[Store]:
        """A writer's store, in which the cases have come to this cluster, or from one to here.

        A cluster that they leave is not changed. They still have to be indexed.
        """
        with explained(self.folder), closing(self._connect(_WAIT_SECONDS)) as connection:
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
                manifest.loader = manifest.loaders = 0
            if moves:
                _move_cases(old, store, progress)
            yield store
            _save(store)
            if moves and cluster:
                connection.execute("DELETE FROM cases")
                connection.execute("INSERT INTO tokens (tokens) VALUES ('delete-all')")
                connection.execute("DELETE FROM vocabulary")
        if moves and cluster:
            with suppress(sqlite3.Error), closing(self._connect(_WAIT_SECONDS)) as connection:
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def make_loader(self, number: int) -> None:
        with self._transaction() as connection:
            manifest = read_manifest(connection)
            manifest.loader, manifest.loaders = number, 0
            manifest.indexed_revision = number * REVISIONS
            write_manifest(connection, manifest)

    def check(self) -> None:
        with self.reading() as store:
            damage.check_if_small(store.connection)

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

    def compact(self) -> None:
        """Leave no deleted row in any file, or raise an error that says why not.

        `secure_delete` is not enough: it misses the copies left where rows moved between pages.
        """
        wait = 0 if threading.get_ident() in self._reading else _ERASER_WAIT_SECONDS
        try:
            with closing(self._connect(wait)) as connection:
                _empty_log(connection)  # first, or a reader would keep a second copy of all in it
                connection.execute("VACUUM")
                _empty_log(connection)
                connection.execute("BEGIN IMMEDIATE")
                self._sweep(store := self._store(connection), with_server=False)
                # Windows keeps the arrays that a reader has mapped. They hold no word.
                for folder in self._unnamed(store):
                    if any(file.suffix != ".npy" for file in folder.iterdir()):
                        raise LibraryError(Message("still_there", name=folder.name))
        except sqlite3.Error as error:
            raise LibraryError(str(error)) from error

    def expunge(self) -> tuple[Message, ...]:
        """Ask a cluster to drop deleted cases from its disks. Returns what to tell the user."""
        with self.reading() as store:
            if not isinstance(store.cases, ClusterCases):
                return ()
            try:
                store.cases.indices.expunge()
            except LibraryError as error:
                return (Message("cluster_not_expunged", cause=error),)
        return (Message("cluster_expunging"),)

    def close(self) -> None:
        self._servers.close()
        self._segments.clear()
        while not self._idle.empty():
            self._idle.get().close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self.folder), closing(self._connect(_WAIT_SECONDS)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA journal_mode = WAL")  # `_shrink_pages` may have been killed
            connection.execute("PRAGMA cache_size = -131072")
            connection.execute("BEGIN IMMEDIATE")
            try:
                with _suspecting_damage(connection):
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
            connection, self.folder, manifest, self._schema, terms, self._segments
        )
        return Store(
            connection, self.folder, manifest, EmbeddedCases(connection, terms), embedded, requests
        )

    def _connect(self, wait: float) -> sqlite3.Connection:
        if not (self.folder / DATABASE).is_file():
            raise LibraryError(Message("file_missing", file=self.folder / DATABASE))
        return _open(self.folder / DATABASE, wait)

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
            log = self.folder / f"{DATABASE}-wal"
            pending = log.exists() and log.stat().st_size
            if pending or not error.sqlite_errorname.startswith(_UNWRITABLE):
                raise
            address = f"{(self.folder / DATABASE).as_uri()}?immutable=1"
            return _open(address, 0), False
        connection.execute(f"PRAGMA cache_size = -{_READER_CACHE}")
        return connection, True

    def _sweep(self, store: Store, *, with_server: bool = True) -> None:
        """Delete what the manifest does not name. A reader might delete work in progress."""
        for folder in self._unnamed(store):
            shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what is mapped
        if with_server and isinstance(store.cases, ClusterCases):
            store.cases.prune()

    def _unnamed(self, store: Store) -> list[Path]:
        found = (folder for part in get_args(Part) for folder in part_folders(self.folder, part))
        return [folder for folder in found if folder.name not in store.manifest.named()]


def _open(database: Path | str, wait: float) -> sqlite3.Connection:
    """A string is a URI."""
    connection = sqlite3.connect(
        database, wait, isolation_level=None, check_same_thread=False, uri=isinstance(database, str)
    )
    add_functions(connection)
    return connection


def _empty_log(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise LibraryError(Message("still_read"))


def _shrink_pages(connection: sqlite3.Connection) -> None:
    """Format 2 had larger pages. Their size can change only while no other has the store open."""
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = DELETE")
        connection.execute(f"PRAGMA page_size = {damage.PAGE_SIZE}")
    with suppress(sqlite3.OperationalError):
        connection.execute("VACUUM")
    connection.execute("PRAGMA journal_mode = WAL")


@contextmanager
def _suspecting_damage(connection: sqlite3.Connection) -> Iterator[None]:
    """An error that nothing raises on purpose may come from a store that is damaged."""
    try:
        yield
    except (CasekinError, DamagedError, OSError, UnicodeEncodeError, sqlite3.Error):
        raise
    except Exception:
        damage.check(connection)
        raise


def _save(store: Store) -> None:
    store.cases.flush()
    write_manifest(store.connection, store.manifest)


def _move_cases(old: Store, new: Store, progress: Progress) -> None:
    total = old.cases.count()
    for done, stored in enumerate(old.cases.export(), start=1):
        new.cases.put(stored)
        progress("Moving cases", done, total)
    if (arrived := new.cases.count()) != total:
        raise LibraryError(f"only {arrived:,} of {total:,} cases arrived; try again")
    new.manifest.segments = []
    new.manifest.search_index = None


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            key = "library_busy"
        else:
            key = "library_unwritable" if code.startswith(_UNWRITABLE) else "library_damaged"
        fault = str(error).partition(" with text ")[0]  # or it would quote the judgment
        raise LibraryError(Message(key, folder=folder, cause=fault)) from error
    except UnicodeEncodeError as error:
        raise InputError(Message("not_unicode", text=error.object[:60])) from error
    except OSError as error:
        cause = error.strerror or error
        raise LibraryError(Message("library_unusable", folder=folder, cause=cause)) from error
