"""The paths that a user gives, and writing to them."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from casekin.core.errors import InputError
from casekin.core.settings import PathLike

_SEARCHED_BYTES = 16_000_000


def path_of(given: PathLike) -> Path:
    """With `~` expanded, as a shell would have done."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"{given!r} is no path; give each one on its own, as in add(*paths)")
    return Path(os.path.expanduser(given))


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}); choose another") from error


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A draft to write, with the same ending. The file is then whole, or as it was."""
    file = Path(os.path.realpath(file))
    draft = file.with_name(f".draft-{secrets.token_hex(4)}{file.suffix}")
    with writing(file):
        try:
            yield draft
            if file.exists():
                shutil.copymode(file, draft)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def check_replaceable(file: Path, mark: bytes) -> None:
    """A command overwrites only an earlier result of its own, which holds the `mark`."""
    with writing(file):
        if file.is_file():
            with file.open("rb") as stream:
                content = stream.read(_SEARCHED_BYTES)
            if content and mark not in content:
                raise InputError(f"{file} exists, and is no result of this command; choose another")
