"""A library's folder: a manifest, the SQLite store, and generations derived from it.

A change is one SQLite transaction. It writes its models and index to new folders and names them in
that transaction, so a search sees all of it or none, and a kill or a full disk loses nothing that
was there. No file that a search may have open is ever replaced. The state also says whether the
cases are here or in a cluster, so that a move is one transaction too.
"""

import json
import queue
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from casekin.backend.elastic.server import Servers
from casekin.backend.elastic.store import CLUSTER, IDENTITY, ClusterStore, settle
from casekin.backend.embedded import EmbeddedStore
from casekin.backend.store import Store
from casekin.core.errors import InputError, LibraryError
from casekin.core.records import Progress
from casekin.core.settings import Cluster
from casekin.numerics.bundle import Bundle

FORMAT = 2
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


def is_library(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file() and (folder / _DATABASE).is_file()


@contextmanager
def store_in_memory() -> Iterator[Store]:
    with (
        closing(sqlite3.connect(":memory:")) as connection,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        connection.executescript(_SCHEMA)
        yield EmbeddedStore(connection, Path(folder))


class Folder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._servers = Servers()
        self._idle: queue.SimpleQueue[sqlite3.Connection] = queue.SimpleQueue()
        with _explained(folder):
            if not (folder / _MANIFEST).is_file():
                raise LibraryError(
                    f"there is no library at {folder}; make one with `casekin ingest`, "
                    "or name yours with --library"
                )
            try:
                manifest = json.loads((folder / _MANIFEST).read_bytes())
                self.format = int(manifest["format"])
                if self.format > FORMAT:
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
            _write_manifest(folder)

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
        with self._transaction(tidy_first=True) as connection:
            yield (store := self._store(connection))
            store.finish()

    def upgrade(self, work: Callable[[Store], None]) -> None:
        """The manifest follows the commit, so the tables say whether `work` is still to do."""
        with self._transaction(tidy_first=True) as connection:
            columns = [row[1] for row in connection.execute("PRAGMA table_info(features)")]
            if "points" not in columns:
                connection.execute("ALTER TABLE features ADD COLUMN points BLOB")
                work(store := self._store(connection))
                store.finish()
        with _explained(self.folder):
            _write_manifest(self.folder)
        self.format = FORMAT

    @contextmanager
    def moving(self, cluster: Cluster | None, progress: Progress) -> Iterator[Store]:
        """A writer's store, in which the cases have come to this cluster, or from one to here.

        A cluster that they leave is not changed. They still have to be indexed.
        """
        with _explained(self.folder), closing(self._connect(_WAIT_SECONDS)) as connection:
            # On record before an index is made, so that a rerun knows that index as its own.
            new = json.dumps(secrets.token_hex(8))
            connection.execute("INSERT OR IGNORE INTO state VALUES (?, ?)", (IDENTITY, new))
        with self._transaction(tidy_first=False) as connection:
            old = self._store(connection)
            old.set_state(CLUSTER, cluster and settle(cluster, old))
            store = self._store(connection)
            if isinstance(store, ClusterStore):
                store.claim(is_new=not isinstance(old, ClusterStore))
            else:  # a copy, which must never take the indices of its original for its own
                store.set_state(IDENTITY, secrets.token_hex(8))
            moves = type(store) is not type(old)
            if moves and (total := old.count()):
                for done, stored in enumerate(old.stored(), start=1):
                    store.put(stored)
                    progress("Moving cases", done, total)
                if store.count() != total:
                    raise LibraryError(
                        f"only {store.count():,} of {total:,} cases arrived; try again"
                    )
                store.set_state("index", None)
            yield store
            store.finish()
            if moves and isinstance(old, EmbeddedStore):
                old.clear()
        if moves and cluster:
            with suppress(sqlite3.Error), closing(self._connect(_WAIT_SECONDS)) as connection:
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def load(self, name: str) -> Bundle:
        return Bundle.load(self.folder / name)

    def copy(self, folder: Path) -> "Folder":
        try:
            shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(CHECKPOINTS))
        except OSError as error:
            raise LibraryError(f"the library cannot be copied to {folder} ({error})") from error
        return Folder(folder)

    def close(self) -> None:
        self._servers.close()
        while not self._idle.empty():
            self._idle.get().close()

    @contextmanager
    def _transaction(self, *, tidy_first: bool) -> Iterator[sqlite3.Connection]:
        with _explained(self.folder), closing(self._connect(_WAIT_SECONDS)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = FAST")
            connection.execute("PRAGMA cache_size = -131072")
            connection.execute("BEGIN IMMEDIATE")
            try:
                if tidy_first:
                    self._sweep(self._store(connection))
                yield connection
                connection.commit()
            except BaseException:
                connection.rollback()
                self._sweep_after(connection, failed=True)
                raise
            self._sweep_after(connection, failed=False)

    def _sweep_after(self, connection: sqlite3.Connection, *, failed: bool) -> None:
        """It may fail or find another writer at work: the next change does it again."""
        with suppress(sqlite3.Error, OSError, LibraryError):
            connection.execute("BEGIN IMMEDIATE")
            self._sweep(self._store(connection), with_server=not failed)
            connection.rollback()
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _store(self, connection: sqlite3.Connection) -> Store:
        store = EmbeddedStore(connection, self.folder)
        return (
            ClusterStore(connection, self.folder, self._servers) if store.state(CLUSTER) else store
        )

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

    def _sweep(self, store: Store, *, with_server: bool = True) -> None:
        """Delete other generations. Only a writer may, or it could be one still being written."""
        for part in PARTS:
            for folder in self.folder.glob(f"{part}-{'[0-9a-f]' * 12}"):
                if folder.name != store.state(part):
                    shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what is mapped
        if with_server:
            store.tidy()


def _write_manifest(folder: Path) -> None:
    draft = folder / f"{_MANIFEST}.{secrets.token_hex(4)}"
    draft.write_text(json.dumps({"format": FORMAT}, indent=2) + "\n", "utf-8")
    draft.replace(folder / _MANIFEST)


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
