"""Copy a library's folder as it was at one moment, while others read and write it."""

import os
import re
import shutil
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO

from casekin.backend.folder import Folder, explained
from casekin.backend.formats import DATABASE, FORMAT_FILE
from casekin.backend.store import Store
from casekin.core.errors import LibraryError
from casekin.core.messages import Message

_ATTEMPTS = 10
_CACHES = "*-cache.sqlite"


def copy_folder(source: Folder, target: Path) -> None:
    """A writer deletes the folders that it replaces, so all their files are opened first."""
    try:
        target.mkdir(0o700, parents=True)
    except OSError as error:
        raise LibraryError(f"the library cannot be copied to {target} ({error})") from error
    try:
        if not any(_copied(source, target) for _ in range(_ATTEMPTS)):
            raise LibraryError(Message("library_busy", folder=source.folder))
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise


def write_zip(folder: Path, file: Path) -> None:
    """Its entries unpack as their owner's alone."""
    file.touch(0o600)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
            archive.write(path, path.relative_to(folder))
    with file.open("rb+") as written:
        os.fsync(written.fileno())


def _copied(source: Folder, target: Path) -> bool:
    with source.reading() as store, ExitStack() as stack:
        opened: dict[Path, BinaryIO] = {}
        try:
            for file in _derived_files(store):
                opened[file] = stack.enter_context(file.open("rb"))
        except FileNotFoundError:
            return False
        with source.reading() as now:
            if now.manifest.named() != store.manifest.named():
                return False
        with explained(target):
            for file, stream in opened.items():
                (copy := target / file.relative_to(store.folder)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                with copy.open("wb") as out:
                    shutil.copyfileobj(stream, out)
            _copy_database(store.connection, target / DATABASE)
            for cache in store.folder.glob(_CACHES):
                with closing(sqlite3.connect(cache, 30)) as connection:
                    _copy_database(connection, target / cache.name)
            shutil.copyfile(store.folder / FORMAT_FILE, target / FORMAT_FILE)
    return True


def _derived_files(store: Store) -> Iterator[Path]:
    """A library from someone else may name, or link to, files that are not its own."""
    for name in store.manifest.named():
        if re.fullmatch("[a-z-]+-[0-9a-f]{12}", name) and not (store.folder / name).is_symlink():
            for folder, _, names in os.walk(store.folder / name):
                yield from (f for n in names if not (f := Path(folder, n)).is_symlink())


def _copy_database(connection: sqlite3.Connection, file: Path) -> None:
    with closing(sqlite3.connect(file)) as copy:
        connection.backup(copy)
