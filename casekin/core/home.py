"""What belongs to a user and to no library: the server's token, and the addresses they named.

A library may come from anyone, so an address that it holds is not one that its user chose.
"""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal

from casekin.core.errors import InputError
from casekin.core.messages import Message

Service = Literal["llm", "cluster"]


def home() -> Path:
    return Path(os.path.expanduser(os.environ.get("CASEKIN_HOME") or "~/.casekin"))


def token_file() -> Path:
    return home() / "token"


def own_token() -> str:
    """Made once, so that API clients outlive a restart. One that others can read is replaced."""
    file = token_file()
    with suppress(OSError, UnicodeError):
        is_private = os.name == "nt" or not file.stat().st_mode & 0o077
        if is_private and (token := file.read_text("ascii").strip()):
            return token
    _write(file, token := secrets.token_hex(24))
    return token


def allow(service: Service, url: str, ca: str | None = None) -> None:
    if not is_allowed(service, url, ca):
        _write(_address_file(service, url, ca), " ".join(filter(None, (service, url, ca))))


def is_allowed(service: Service, url: str, ca: str | None = None) -> bool:
    """The certificate counts too: whoever chooses it can pose as the server."""
    return os.path.isfile(_address_file(service, url, ca))


def _address_file(service: Service, url: str, ca: str | None) -> Path:
    """A file for each, so that two commands never write the same one."""
    return home() / "allowed" / hashlib.sha256(ascii((service, url, ca)).encode()).hexdigest()[:32]


def _write(file: Path, line: str) -> None:
    draft = file.with_suffix(f".{secrets.token_hex(4)}")
    try:
        for folder in (home(), file.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        draft.touch(0o600, exist_ok=False)
        draft.write_bytes(os.fsencode(f"{line}\n"))
        draft.replace(file)
    except OSError as error:
        raise InputError(Message("home_unwritable", folder=home(), cause=error.strerror)) from error
