"""An ingest's outcomes and waiting documents, in a temporary file, since there may be millions."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import astuple

from casekin.core.messages import LANGUAGES, Message, translate
from casekin.core.records import Document, Outcome


class IngestLog:
    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.executescript(
            "CREATE TABLE outcomes (id, outcome); CREATE INDEX ids ON outcomes (id);"
            "CREATE TABLE waiting (document)"
        )
        self._count = 0

    def add(self, outcome: Outcome) -> None:
        *plain, error, note = vars(outcome).values()
        worded = [own and {n: translate(own, n) for n in LANGUAGES} for own in (error, note)]
        row = outcome.id, json.dumps([*plain, *worded])
        self._file.execute("INSERT INTO outcomes VALUES (?, ?)", row)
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
        for (outcome,) in self._file.execute("SELECT outcome FROM outcomes ORDER BY rowid"):
            source, case_id, status, *worded = json.loads(outcome)
            error, note = (own and Message("worded", text=own) for own in worded)
            yield Outcome(source, case_id, status, error, note)

    def close(self) -> None:
        self._file.close()
