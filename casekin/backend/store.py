"""A library in one transaction. Its manifest and statutes are in SQLite, wherever its cases are."""

import secrets
import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from casekin.backend.damage import whole
from casekin.backend.interfaces import TAGS, CaseIndex, Cases, Condition, Entry, Key
from casekin.backend.statutes import Statutes
from casekin.core.manifest import Manifest, Part


class Saveable(Protocol):
    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Store:
    connection: sqlite3.Connection
    folder: Path
    manifest: Manifest
    cases: Cases
    index: CaseIndex
    requests: list[Mapping[str, object]]  # that searches have sent to a cluster

    @property
    def statutes(self) -> Statutes:
        return Statutes(self.connection)

    def publish(self, part: Part, content: Saveable) -> None:
        self.manifest.folders[part] = save_anew(self.folder, part, content)

    def entries(self, key: Key, value: str) -> list[Entry]:
        return self.cases.entries({key: [value]})

    def present(self, ids: Collection[str]) -> set[str]:
        return {entry.id for entry in self.cases.entries({"id": ids})}

    def has_tag(self, *tags: str) -> bool:
        return bool(self.index.match([Condition(TAGS, "is", tags)], most=1))

    def held_out(self) -> set[str]:
        """The cases on which the default models are not trained."""
        return {case_id for (case_id,) in self.connection.execute("SELECT id FROM held_out")}

    def hold_out(self, ids: Collection[str]) -> None:
        self.connection.execute("DELETE FROM held_out")
        self.connection.executemany("REPLACE INTO held_out VALUES (?)", zip(ids))


def save_anew(folder: Path, part: Part, content: Saveable) -> str:
    """Under a new name, so that no file which a search may have open is replaced."""
    content.save(folder / (name := f"{part}-{secrets.token_hex(6)}"))
    return name


def read_manifest(connection: sqlite3.Connection) -> Manifest:
    return Manifest.decode(*whole(connection.execute("SELECT value FROM manifest").fetchone()))


def write_manifest(connection: sqlite3.Connection, manifest: Manifest) -> None:
    connection.execute("UPDATE manifest SET value = ?", (manifest.encode(),))
