"""Walk folders and zip files, and tell each file's format."""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, NoReturn

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message

HAS_PASSWORD = Message("has_password")
# `zipfile` lets its decompressors' errors through, and those of a wrong offset, name or flag.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
# The entries of its folder to leave out, one a line: LawRefBook's scripts and local regulations.
_IGNORE_FILE = ".lawignore"
_HONEST_SHRINKING = 10
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flag bits of a zip entry


class Text(NamedTuple):
    """What a reader makes of a file that holds one document."""

    text: str
    notes: tuple[str, ...] = ()  # what the user should know, such as a part that was not read
    stated: tuple[tuple[str, str], ...] = ()  # for `Document.stated`, such as ("ocr", "yes")


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip. One that cannot be read raises `InputError` when opened."""

    source: str
    size: int
    opener: Callable[[], IO[bytes]]
    packed_size: int | None = None  # its share of the zip on disk

    @property
    def weight(self) -> int:
        """The bytes that earn it time and memory. A small zip earns little, whatever it holds."""
        packed = self.size if self.packed_size is None else self.packed_size
        return min(self.size, packed * _HONEST_SHRINKING)

    @property
    def name(self) -> PurePosixPath:
        return name_of(self.source)

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @property
    def is_zip(self) -> bool:
        return self.suffix == ".zip" and self.size > 0

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except OSError as error:
            raise InputError(Message("unreadable", cause=error.strerror or error)) from error
        except ZIP_ERRORS as error:
            raise InputError(Message("zip_damaged", cause=error)) from error

    def read(self, limit: int) -> bytes:
        limits.check_bytes(self.size, limit)
        with self.open() as stream:
            return stream.read()


def name_of(source: str) -> PurePosixPath:
    return PurePosixPath(source.replace("\\", "/"))


def file_at(path: Path) -> File:
    # A name that is not valid text can still be shown and stored this way.
    source = os.fsencode(os.path.abspath(path)).decode("utf-8", "backslashreplace")
    try:
        size = path.stat().st_size
    except OSError as error:
        return _unreadable(source, Message("unreadable", cause=error.strerror))
    if not size and path.suffix.lower() == ".zip":
        return _unreadable(source, Message("zip_empty"))
    if not path.is_file():
        return _unreadable(source, Message("not_ordinary"))
    return File(source, size, partial(_open, os.path.realpath(path)))


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def walk(
    paths: Iterable[Path],
    is_library: Callable[[Path], bool],
    suffixes: Collection[str] | None = None,
) -> Iterator[File]:
    """Every file in a fixed order, less hidden files and libraries. Zips are opened.

    With `suffixes`, files of other types inside a folder or a zip are passed over.
    """
    for outer in on_disk(paths, is_library, suffixes):
        yield from (file for file in unpacked(outer, suffixes) if not file.is_zip)


def on_disk(
    paths: Iterable[Path], is_library: Callable[[Path], bool], suffixes: Collection[str] | None
) -> Iterator[File]:
    """None is opened, and each can be sent to a worker."""
    for path in paths:
        found = False
        for file in (
            _folder(path, is_library, suffixes, set()) if path.is_dir() else [file_at(path)]
        ):
            found = True
            yield file
        if not found:
            yield _unreadable(file_at(path).source, _holds_none("folder", suffixes))


def unpacked(
    file: File, suffixes: Collection[str] | None, shunned: Collection[str] = ()
) -> Iterator[File]:
    """A file, and then all that it holds if it is a zip. A `shunned` zip stays closed."""
    return _unpacked(file, _Allowance(limits.zip_allowance(file.size)), suffixes, shunned, depth=0)


def _folder(
    path: Path,
    is_library: Callable[[Path], bool],
    suffixes: Collection[str] | None,
    seen: set[Path],
) -> Iterator[File]:
    if path.resolve() in seen or is_library(path):
        return
    seen.add(path.resolve())
    try:
        ignore_file = path / _IGNORE_FILE
        ignored = _ignored_names(ignore_file.read_bytes()) if ignore_file.is_file() else []
        entries = sorted(
            entry
            for entry in path.iterdir()
            if not _is_hidden(entry.name) and entry.name not in ignored
        )
    except OSError as error:
        yield _unreadable(file_at(path).source, Message("folder_unreadable", cause=error.strerror))
        return
    # A browser saves a page's scripts and pictures in a folder beside it.
    assets = {f"{entry.stem}_files" for entry in entries if entry.suffix in (".html", ".htm")}
    for entry in entries:
        if entry.is_dir():
            if entry.name not in assets:
                yield from _folder(entry, is_library, suffixes, seen)
        elif _is_wanted(entry.name, suffixes):
            yield file_at(entry)


def _ignored_names(content: bytes) -> list[str]:
    return [line.strip(" /") for line in content.decode("utf-8-sig", "replace").splitlines()]


def _is_wanted(name: str, suffixes: Collection[str] | None) -> bool:
    return suffixes is None or PurePosixPath(name).suffix.lower() in (*suffixes, ".zip")


def _holds_none(container: str, suffixes: Collection[str] | None) -> str:
    if suffixes:
        return Message(f"{container}_lacks_types", types=[*filter(None, suffixes)])
    return Message(f"{container}_empty")


@dataclass
class _Allowance:
    """The bytes that a zip, with all the zips inside it, may still unpack to."""

    left: int


def _unpacked(
    file: File,
    allowance: _Allowance,
    suffixes: Collection[str] | None,
    shunned: Collection[str],
    depth: int,
) -> Iterator[File]:
    yield file
    if not file.is_zip or file.source in shunned:
        return
    try:
        if depth >= limits.ZIP_NESTING:
            raise InputError(Message("zip_nested", limit=limits.ZIP_NESTING))
        limits.check_bytes(file.size, limits.STREAM_BYTES)
        with file.open() as stream:
            # Seeking back in a compressed member reads it again from its start.
            archive = zipfile.ZipFile(io.BytesIO(file.read(limits.FILE_BYTES)) if depth else stream)
            size = sum(entry.file_size for entry in archive.infolist())
            limits.check_expansion(size, allowance.left)
            allowance.left -= size
            for member in _members(archive, file, suffixes):
                yield from _unpacked(member, allowance, suffixes, shunned, depth + 1)
    except InputError as error:
        yield _unreadable(file.source, error.args[0])


def _members(
    archive: zipfile.ZipFile, file: File, suffixes: Collection[str] | None
) -> Iterator[File]:
    source, share = file.source, (file.packed_size or file.size) / file.size
    named = [(entry_name(entry), entry) for entry in archive.infolist()]
    ignored = tuple(
        f"{name.removesuffix(_IGNORE_FILE)}{line}/"
        for name, entry in named
        if PurePosixPath(name).name == _IGNORE_FILE
        for line in _ignored_names(archive.read(entry))
    )
    members = [
        (name, entry)
        for name, entry in named
        if not name.endswith("/")
        and not any(map(_is_hidden, name.split("/")))
        and not f"{name}/".startswith(ignored)
        and _is_wanted(name, suffixes)
    ]
    if not members:
        raise InputError(_holds_none("zip", suffixes))
    for name, entry in sorted(members, key=lambda member: member[0]):
        if entry.flag_bits & _ENCRYPTED:
            yield _unreadable(f"{source}/{name}", HAS_PASSWORD)
        else:
            packed = int(share * min(entry.compress_size, file.size))
            yield File(f"{source}/{name}", entry.file_size, partial(archive.open, entry), packed)


def entry_name(entry: zipfile.ZipInfo) -> str:
    """Windows writes names in GBK and macOS in UTF-8, and neither says so."""
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    try:
        return entry.orig_filename.encode("cp437").decode("utf-8")
    except UnicodeDecodeError:
        return entry.orig_filename.encode("cp437").decode("gb18030", "replace")


def _is_hidden(name: str) -> bool:
    hidden = name.startswith((".", "~$")) and name not in (".", "..")
    return hidden or name.lower() in _SYSTEM_FILES


def _unreadable(source: str, cause: str) -> File:
    return File(source, 0, partial(_refuse, cause))


def _refuse(cause: str) -> NoReturn:
    raise InputError(cause)
