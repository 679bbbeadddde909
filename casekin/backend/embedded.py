"""Cases in the library's own SQLite tables."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from heapq import nsmallest
from itertools import compress, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casekin.backend.codec import (
    decode_case,
    decode_document,
    decode_extraction,
    encode_case,
    encode_document,
    encode_extraction,
)
from casekin.backend.index import SPARSE_ROW, ArrayIndex, build_index
from casekin.backend.store import (
    CITED_AS,
    CITES,
    FACETS,
    Conditions,
    Entry,
    Featuriser,
    Index,
    Key,
    Source,
    Store,
    Stored,
    shuffle_key,
    unknown_case,
)
from casekin.core.records import Analysed, Case, Document, Extraction, Features, listed
from casekin.core.settings import Device
from casekin.numerics.bundle import Bundle

_IN_LIST = "IN (SELECT value FROM json_each(?))"


class EmbeddedStore(Store):
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        super().__init__(connection, folder)
        self._name_ids: dict[str, int] = {}
        self._names: list[str] = []

    def describe(self) -> dict[str, Any]:
        return {"backend": "embedded"}

    def facets(self, conditions: Conditions) -> dict[str, dict[str, int]]:
        keys = self.matching(conditions)
        paths = ", ".join(f"'$.{'date' if name == 'year' else name}'" for name in FACETS)
        query = f"SELECT json_extract(record, {paths}) FROM texts"
        counts: dict[str, Counter[str]] = {name: Counter() for name in FACETS}
        narrowed = () if keys is None else (json.dumps(keys),)
        for row in self._column(query + f" WHERE key {_IN_LIST}" * len(narrowed), *narrowed):
            for name, value in zip(FACETS, json.loads(row), strict=True):
                counts[name].update(listed(value[:4] if value and name == "year" else value or ()))
        return {name: dict(own) for name, own in counts.items()}

    def sample_ids(self, count: int, hold_out: Collection[str]) -> list[str]:
        return nsmallest(count, set(self.ids()).difference(hold_out), key=shuffle_key)

    def has_tag(self, tag: str) -> bool:
        return bool(self._column("SELECT 1 FROM tags WHERE tag = ? LIMIT 1", tag))

    def ids_with(self, tags: Collection[str]) -> list[str]:
        query = f"SELECT DISTINCT id FROM tags JOIN cases USING (key) WHERE tag {_IN_LIST}"
        return self._column(query, json.dumps(list(tags), ensure_ascii=False))

    def expect(self, keys: Mapping[Key, Collection[str]]) -> None:
        """Every case is at hand."""

    def cases(self, ids: Iterable[str] | None = None) -> Iterator[Case]:
        return map(self.case, self.ids() if ids is None else ids)

    def ids(self) -> list[str]:
        return self._column("SELECT id FROM cases ORDER BY id")

    def count(self) -> int:
        return int(self._column("SELECT count(*) FROM cases")[0])

    def case(self, case_id: str) -> Case:
        query = "SELECT key, text, record FROM cases JOIN texts USING (key) WHERE id = ?"
        if not (row := self._sql(query, (case_id,)).fetchone()):
            raise unknown_case(case_id)
        sources = self._column("SELECT DISTINCT source FROM sources WHERE key = ?", row[0])
        return decode_case(case_id, row[1], row[2], tuple(sources))

    def original(self, case_id: str) -> str:
        return self._document(case_id).text

    def stored(self) -> Iterator[Stored]:
        query = """SELECT key, fingerprint, rules, llm
            FROM cases JOIN extractions USING (key) WHERE id = ?"""
        for case in self.cases():
            key, fingerprint, rules, llm = self._sql(query, (case.id,)).fetchone()
            sources = self._sql("SELECT file, digest, source FROM sources WHERE key = ?", (key,))
            yield Stored(
                case,
                fingerprint,
                self._document(case.id),
                self.analysed(case)._replace(extraction=decode_extraction(rules)),
                self._column("SELECT tag FROM tags WHERE key = ?", key),
                llm and decode_extraction(llm),
                [*map(Source._make, sources)],
            )

    def analysed(self, case: Case) -> Analysed:
        query = "SELECT counts FROM cases JOIN terms USING (key) WHERE id = ?"
        row = np.frombuffer(self._column(query, case.id)[0], SPARSE_ROW)
        names = self._names_of(row["id"])
        terms = dict(zip(names, row["value"].astype(int).tolist(), strict=True))
        return Analysed(case.text, terms, self.extraction(case.id))

    def extraction(self, case_id: str) -> Extraction:
        query = "SELECT rules, llm FROM cases JOIN extractions USING (key) WHERE id = ?"
        if not (row := self._sql(query, (case_id,)).fetchone()):
            raise unknown_case(case_id)
        return decode_extraction(row[0]).joined(decode_extraction(row[1]))

    def put_llm_extraction(self, case_id: str, extraction: Extraction) -> None:
        own = "key = (SELECT key FROM cases WHERE id = ?1)"
        query = f"UPDATE extractions SET llm = ?2 WHERE {own} AND llm IS NOT ?2"
        if self._sql(query, (case_id, encode_extraction(extraction))).rowcount:
            self._sql(f"DELETE FROM features WHERE {own}", (case_id,))

    def count_read_by_llm(self) -> int:
        return int(self._column("SELECT count(llm) FROM extractions")[0])

    def entries(self, key: Key, value: str) -> list[Entry]:
        test = (
            "key IN (SELECT key FROM sources WHERE digest = ?)" if key == "digest" else f"{key} = ?"
        )
        query = f"SELECT key, id, fingerprint, court, case_number FROM cases WHERE {test}"
        files = "SELECT file, source FROM sources WHERE key = ?"
        return [
            Entry(row[1], row[2], row[3], row[4], dict(self._sql(files, (row[0],))))
            for row in self._sql(query + " ORDER BY id", (value,)).fetchall()
        ]

    def tagged(self, tag: str) -> list[int]:
        return self._column("SELECT key FROM tags WHERE tag = ?", tag)

    def citations(self) -> list[tuple[int, int]]:
        """The keys of citing and cited cases. A name that two judgments share cites neither."""
        query = """
            WITH named AS (
                SELECT ?1 || substr(tag, length(?2) + 1) AS tag, min(key) AS cited
                FROM tags JOIN cases USING (key) WHERE tag > ?2 AND tag < ?2 || char(1114111)
                GROUP BY 1 HAVING count(DISTINCT fingerprint) = 1
            )
            SELECT DISTINCT key, cited FROM named JOIN tags USING (tag) WHERE key != cited"""
        return self._sql(query, (CITES, CITED_AS)).fetchall()

    def matching(self, conditions: Conditions) -> list[int] | None:
        """The keys of the cases that meet the conditions; None if there are no conditions."""
        # Searching bytes is several times faster than searching characters.
        found = "(SELECT instr(CAST(text AS BLOB), ?) FROM texts WHERE texts.key = cases.key)"
        tests: list[tuple[str, object]] = [
            ("instr(court, ?)", conditions.court),
            ("court_level = ?", conditions.court_level),
            ("date >= ?", conditions.since and conditions.since.isoformat()[:10]),
            ("date <= ?", conditions.until and conditions.until.isoformat()[:10]),
            *(("key IN (SELECT key FROM tags WHERE tag = ?)", tag) for tag in conditions.tags),
            *((found, phrase.encode()) for phrase in conditions.phrases),
            *((f"NOT {found}", phrase.encode()) for phrase in conditions.without_phrases),
        ]
        if not (tests := [(test, value) for test, value in tests if value]):
            return None
        where = " AND ".join(test for test, _ in tests)
        return self._column(f"SELECT key FROM cases WHERE {where}", *(value for _, value in tests))

    def name_ids(self, names: Collection[str]) -> dict[str, int]:
        """The vocabulary's ids of those names that it has."""
        query = f"SELECT name, id FROM vocabulary WHERE name {_IN_LIST}"
        return dict(self._sql(query, (json.dumps(list(names), ensure_ascii=False),)))

    def vocabulary_size(self) -> int:
        return int(self._column("SELECT coalesce(max(id) + 1, 0) FROM vocabulary")[0])

    def put(self, stored: Stored) -> None:
        case, fingerprint, document, analysed, tags, llm, sources = stored
        self._sql("DELETE FROM cases WHERE id = ?", (case.id,))
        date = case.date and case.date.isoformat()
        values = (case.id, fingerprint, case.court, case.court_level, case.case_number, date)
        key = self._sql("INSERT INTO cases VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid
        self._sql("INSERT INTO texts VALUES (?, ?, ?)", (key, encode_case(case), case.text))
        self._sql("INSERT INTO originals VALUES (?, ?)", (key, encode_document(document)))
        self._sql("INSERT INTO terms VALUES (?, ?)", (key, self._sparse_row(analysed.terms)))
        extractions = encode_extraction(analysed.extraction), llm and encode_extraction(llm)
        self._sql("INSERT INTO extractions VALUES (?, ?, ?)", (key, *extractions))
        self._sql_many("INSERT OR IGNORE INTO tags VALUES (?, ?)", [(key, tag) for tag in tags])
        for source in sources:
            self.add_source(case.id, source)

    def add_source(self, case_id: str, source: Source) -> None:
        query = "REPLACE INTO sources SELECT key, ?, ?, ? FROM cases WHERE id = ?"
        self._sql(query, (*source, case_id))

    def remove(self, case_id: str) -> None:
        if not self._sql("DELETE FROM cases WHERE id = ?", (case_id,)).rowcount:
            raise unknown_case(case_id)

    def clear(self) -> None:
        for table in ("cases", "vocabulary"):
            self._sql(f"DELETE FROM {table}")

    def count_arrivals(self) -> int:
        return len(self._ids_without_features())

    def arrivals(self) -> Iterator[Case]:
        return self.cases(self._ids_without_features())

    def reindex(self, featuriser: Featuriser, *, afresh: bool) -> None:
        if afresh:
            self._sql("DELETE FROM features")
        ids = self._ids_without_features()
        for start in range(0, len(ids), featuriser.batch):
            batch = ids[start : start + featuriser.batch]
            read = (featuriser.at_hand.get(case_id) or self._read(case_id) for case_id in batch)
            cases, texts = zip(*read, strict=True)
            encoded = featuriser.features(cases, texts)
            for case, features in zip(cases, encoded, strict=True):
                self._put_features(case.id, features)
            featuriser.progress("Encoding cases", start + len(cases), len(ids))
        featuriser.progress("Indexing", 0, None)
        self.publish("index", build_index(self))

    def open_index(self, device: Device) -> Index:
        return ArrayIndex(Bundle.load(self.folder / self.state("index")), device)

    def finish(self) -> None:
        """Nothing is held back."""

    def tidy(self) -> None:
        """Its index is a folder, and goes as the models' do."""

    def index_rows(self) -> Iterator[tuple[int, str, str, bytes, bytes, bytes, bytes]]:
        """Each case's key, id, fingerprint, terms, vector, nodes and points, by ascending id."""
        return self._sql(
            "SELECT key, id, fingerprint, counts, vector, nodes, points "
            "FROM cases JOIN terms USING (key) JOIN features USING (key) ORDER BY id"
        )

    def _read(self, case_id: str) -> tuple[Case, Analysed]:
        case = self.case(case_id)
        return case, self.analysed(case)

    def _document(self, case_id: str) -> Document:
        query = "SELECT document FROM cases JOIN originals USING (key) WHERE id = ?"
        if not (found := self._column(query, case_id)):
            raise unknown_case(case_id)
        return decode_document(found[0])

    def _ids_without_features(self) -> list[str]:
        return self._column("SELECT id FROM cases WHERE key NOT IN (SELECT key FROM features)")

    def _put_features(self, case_id: str, features: Features) -> None:
        vector, nodes = features.vector.astype("<f4").tobytes(), self._sparse_row(features.nodes)
        query = "INSERT INTO features SELECT key, ?, ?, ? FROM cases WHERE id = ?"
        self._sql(query, (vector, nodes, self._sparse_row(features.points), case_id))

    def _names_of(self, ids: NDArray[np.int32]) -> Iterator[str]:
        if ids.size and ids.max() >= len(self._names):
            query = "SELECT name FROM vocabulary WHERE id >= ? ORDER BY id"
            self._names += self._column(query, len(self._names))
        return map(self._names.__getitem__, ids.tolist())

    def _sparse_row(self, bag: Mapping[str, float]) -> bytes:
        known, row = self._name_ids, np.empty(len(bag), SPARSE_ROW)
        ids = np.fromiter(map(known.get, bag, repeat(-1)), np.int32, len(bag))
        if unseen := [*compress(bag, (ids < 0).tolist())]:
            known.update(self.name_ids(unseen))
            new = [name for name in unseen if name not in known]
            numbered = list(enumerate(new, start=self.vocabulary_size()))
            self._sql_many("INSERT INTO vocabulary VALUES (?, ?)", numbered)
            known.update((name, number) for number, name in numbered)
            ids[ids < 0] = [known[name] for name in unseen]
        row["id"], row["value"] = ids, np.fromiter(bag.values(), np.float32, len(bag))
        return row.tobytes()
