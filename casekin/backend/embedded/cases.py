"""Cases in the library's own SQLite tables."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from heapq import nsmallest
from typing import Any

from casekin.backend import codec
from casekin.backend.damage import whole
from casekin.backend.embedded.terms import IN_LIST, Terms, as_list
from casekin.backend.interfaces import (
    Entry,
    Key,
    Original,
    Source,
    Stored,
    Subset,
    shuffle_key,
    unknown_case,
)
from casekin.backend.packing import pack, pack_original, unpack, unpack_original
from casekin.backend.tokens import PARTS, parts_of, tokens
from casekin.core.records import Analysed, Case, Extraction, Span

_SUBSETS: dict[Subset, str] = {
    "all": "cases",
    "unindexed": "unindexed CROSS JOIN cases USING (key)",
    "read by llm": "cases JOIN extractions USING (key) WHERE llm IS NOT NULL",
}
_TOKENISED_AT_ONCE = 100  # cases
# The index keeps no copy of a text, so it is told the tokens again in order to delete them.
_TOKENS = (
    f"INSERT INTO tokens (tokens, rowid, {', '.join(PARTS)}) VALUES (?, ?{', ?' * len(PARTS)})"
)


def _tokens(text: str, sections: Mapping[str, Span]) -> Iterator[str]:
    return map(tokens, parts_of(text, sections).values())


class EmbeddedCases:
    def __init__(self, connection: sqlite3.Connection, terms: Terms) -> None:
        self._connection, self._sql, self._terms = connection, connection.execute, terms
        self._untokenised: list[tuple[int | None, Case]] = []
        self.on_departure: Callable[[Case, Analysed], None] | None = None

    def count(self, subset: Subset = "all") -> int:
        return int(self._sql(f"SELECT count(*) FROM {_SUBSETS[subset]}").fetchone()[0])

    def ids(self, subset: Subset = "all") -> Iterator[str]:
        rows = self._sql(f"SELECT id FROM {_SUBSETS[subset]} ORDER BY id").fetchall()
        return (case_id for (case_id,) in rows)

    def sample_ids(self, count: int, hold_out: Collection[str]) -> list[str]:
        return nsmallest(count, set(self.ids()).difference(hold_out), key=shuffle_key)

    def entries(self, keys: Mapping[Key, Collection[str]]) -> list[Entry]:
        by_digest = f"key IN (SELECT key FROM sources WHERE digest {IN_LIST})"
        where = " OR ".join(by_digest if key == "digest" else f"{key} {IN_LIST}" for key in keys)
        query = f"SELECT id, fingerprint, court, case_number, key FROM cases WHERE {where}"
        rows = sorted(self._sql(query, [*map(as_list, keys.values())]))
        files = "SELECT file, source FROM sources WHERE key = ?"
        return [Entry._make([*row, dict(self._sql(files, (key,)))]) for *row, key in rows]

    def get(self, case_id: str) -> Case:
        key, text, record = self._row("key, text, record", "texts", case_id)
        sources = self._sql("SELECT DISTINCT source FROM sources WHERE key = ?", (key,))
        listed = tuple(source for (source,) in sources)
        return codec.decode_case(case_id, unpack(text), unpack(record), listed)

    def read(self, ids: Iterable[str] | None = None) -> Iterator[Case]:
        return map(self.get, self.ids() if ids is None else ids)

    def analysed(self, case: Case) -> Analysed:
        terms = self._terms.unpack_counts(*self._row("counts", "terms", case.id))
        return Analysed(case.text, terms, self.extraction(case.id))

    def extraction(self, case_id: str) -> Extraction:
        rules, llm = map(codec.decode_extraction, self._row("rules, llm", "extractions", case_id))
        return rules.joined(llm)

    def originals(self, case_id: str | None = None) -> Iterator[Original]:
        tables = "originals USING (key) JOIN texts USING (key) JOIN extractions"
        for own in self.ids() if case_id is None else [case_id]:
            key, packed, text, llm = self._row("key, document, text, llm", tables, own)
            sources = self._sql("SELECT file, digest, source FROM sources WHERE key = ?", (key,))
            document = unpack_original(packed, text := unpack(text))
            found = llm and codec.decode_extraction(llm)
            yield Original(own, document, text, found, [*map(Source._make, sources)])

    def export(self) -> Iterator[Stored]:
        for case_id, document, _, llm, sources in self.originals():
            case = self.get(case_id)
            fingerprint, rules = self._row("fingerprint, rules", "extractions", case_id)
            analysed = self.analysed(case)._replace(extraction=codec.decode_extraction(rules))
            yield Stored(case, fingerprint, document, analysed, llm, sources)

    def put(self, stored: Stored) -> None:
        case, fingerprint, document, analysed, llm, sources = stored
        if self._has(case.id):
            self.remove(case.id)
        values = (case.id, fingerprint, case.court, case.case_number)
        key = self._sql("INSERT INTO cases VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
        record, original = pack(codec.encode_case(case)), pack_original(document, case.text)
        self._sql("INSERT INTO texts VALUES (?, ?, ?)", (key, record, pack(case.text)))
        self._sql("INSERT INTO originals VALUES (?, ?)", (key, original))
        self._sql("INSERT INTO terms VALUES (?, ?)", (key, self._terms.pack_counts(analysed.terms)))
        self._sql("INSERT INTO unindexed VALUES (?)", (key,))
        found = codec.encode_extraction(analysed.extraction), llm and codec.encode_extraction(llm)
        self._sql("INSERT INTO extractions VALUES (?, ?, ?)", (key, *found))
        self._untokenised.append((key, case))
        if len(self._untokenised) >= _TOKENISED_AT_ONCE:
            self.flush()
        for source in sources:
            self.add_source(case.id, source)

    def flush(self) -> None:
        """FTS5 writes out what it holds before most other statements, so it gets many at once."""
        rows = ((None, key, *_tokens(own.text, own.sections)) for key, own in self._untokenised)
        self._connection.executemany(_TOKENS, rows)
        self._untokenised = []

    def add_source(self, case_id: str, source: Source) -> None:
        query = "REPLACE INTO sources SELECT key, ?, ?, ? FROM cases WHERE id = ?"
        self._sql(query, (*source, case_id))

    def put_llm_extraction(self, case_id: str, extraction: Extraction) -> None:
        own = "key = (SELECT key FROM cases WHERE id = ?1)"
        query = f"UPDATE extractions SET llm = ?2 WHERE {own} AND llm IS NOT ?2"
        if self._sql(query, (case_id, codec.encode_extraction(extraction))).rowcount:
            self._sql(f"DELETE FROM fields WHERE {own}", (case_id,))
            for table in ("departed", "unindexed"):
                self._sql(f"REPLACE INTO {table} SELECT key FROM cases WHERE id = ?", (case_id,))

    def remove(self, case_id: str) -> None:
        if not self._has(case_id):
            raise unknown_case(case_id)
        if self.on_departure:
            self.on_departure(case := self.get(case_id), self.analysed(case))
        [key] = self._row("key", "texts", case_id)
        self._untokenised = [own for own in self._untokenised if own[0] != key]
        if self._sql("SELECT 1 FROM tokens WHERE rowid = ?", (key,)).fetchone():  # not in format 2
            case = self.get(case_id)
            self._sql(_TOKENS, ("delete", key, *_tokens(case.text, case.sections)))
        self._sql("REPLACE INTO departed VALUES (?)", (key,))
        self._sql("DELETE FROM cases WHERE id = ?", (case_id,))

    def _has(self, case_id: str) -> bool:
        return bool(self._sql("SELECT 1 FROM cases WHERE id = ?", (case_id,)).fetchone())

    def _row(self, columns: str, table: str, case_id: str) -> Any:
        query = f"SELECT {columns} FROM cases JOIN {table} USING (key) WHERE id = ?"
        if not (row := self._sql(query, (case_id,)).fetchone()):
            if self._has(case_id):
                raise sqlite3.DatabaseError(f"part of the case {case_id!r} is missing")
            raise unknown_case(case_id)
        return whole(row)
