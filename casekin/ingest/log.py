"""An ingest's outcomes and waiting documents, in a temporary file, since there may be millions."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import astuple

from casekin.core.records import Document, Outcome


class Ledger:
    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.executescript(
            "CREATE TABLE outcomes (id, outcome); CREATE INDEX ids ON outcomes (id);"
            "CREATE TABLE waiting (document)"
        )
        self._count = 0

    def add(self, outcome: Outcome) -> None:
        self._file.execute(
            "INSERT INTO outcomes VALUES (?, ?)", (outcome.id, json.dumps(astuple(outcome)))
        )
        self._count += 1

    def postpone(self, document: Document) -> None:
        self._file.execute("INSERT INTO waiting VALUES (?)", (json.dumps(astuple(document)),))

    def resume(self) -> Iterator[Document]:
        for (document,) in self._file.execute("SELECT document FROM waiting ORDER BY rowid"):
            yield Document(*json.loads(document))
        self._file.execute("DELETE FROM waiting")

    def __len__(self) -> int:
        return self._count

    def __contains__(self, case_id: str) -> bool:
        return bool(
            self._file.execute("SELECT 1 FROM outcomes WHERE id = ?", (case_id,)).fetchone()
        )

    def __iter__(self) -> Iterator[Outcome]:
        rows = self._file.execute("SELECT outcome FROM outcomes ORDER BY rowid")
        return (Outcome(*json.loads(outcome)) for (outcome,) in rows)

    def close(self) -> None:
        self._file.close()
