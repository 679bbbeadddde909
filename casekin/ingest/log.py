"""An ingest's outcomes and waiting documents, in a temporary file, since there may be millions."""

import json
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Literal

from casekin.core.messages import LANGUAGES, Message, translate
from casekin.core.records import Document, IngestStatus, Outcome

Until = Literal["end of file", "end of ingest"]


def join_notes(notes: Iterable[str]) -> str | None:
    found = [*notes]
    return reduce(lambda a, b: Message("two_notes", first=a, second=b), found) if found else None


class IngestLog:
    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.executescript(
            "CREATE TABLE outcomes (id, outcome); CREATE INDEX ids ON outcomes (id);"
            "CREATE TABLE waiting (until, document); CREATE INDEX untils ON waiting (until)"
        )
        self._count = 0
        self.acts: dict[str, IngestStatus] = {}  # what became of each act that was read

    def add(self, outcome: Outcome) -> None:
        *plain, error, note = vars(outcome).values()
        worded = [own and {n: translate(own, n) for n in LANGUAGES} for own in (error, note)]
        row = outcome.id, json.dumps([*plain, *worded])
        self._file.execute("INSERT INTO outcomes VALUES (?, ?)", row)
        self._count += 1

    def postpone(self, file: str, document: Document, until: Until) -> None:
        row = until, pickle.dumps((file, document))
        self._file.execute("INSERT INTO waiting VALUES (?, ?)", row)

    def resume(self, until: Until) -> Iterator[tuple[str, Document]]:
        query = "SELECT document FROM waiting WHERE until = ? ORDER BY rowid"
        for (waiting,) in self._file.execute(query, (until,)):
            yield pickle.loads(waiting)
        self._file.execute("DELETE FROM waiting WHERE until = ?", (until,))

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
