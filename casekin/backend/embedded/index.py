"""The embedded index of cases: SQLite filters and counts, and arrays score."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from casekin.backend.embedded.arrays import Arrays, ArrayScorer, build_arrays
from casekin.backend.embedded.selecting import select
from casekin.backend.embedded.terms import IN_LIST, Terms, as_list
from casekin.backend.interfaces import (
    CITED,
    TAGS,
    TEXT,
    UNKNOWN,
    WORDS,
    Condition,
    Row,
    Schema,
    Scorer,
)
from casekin.backend.store import publish
from casekin.core.manifest import INDEX, Manifest
from casekin.core.records import Features

_CITATIONS = """
    WITH named AS (
        SELECT value, min(id) AS cited FROM fields JOIN cases USING (key)
        WHERE field = :tags AND value IN (SELECT value FROM fields WHERE field = :cites)
        GROUP BY value HAVING count(DISTINCT fingerprint) = 1
    )
    SELECT DISTINCT id, cited FROM named JOIN fields USING (value) JOIN cases USING (key)
    WHERE field = :cites AND id != cited"""


@dataclass(frozen=True)
class EmbeddedIndex:
    connection: sqlite3.Connection
    folder: Path
    manifest: Manifest
    schema: Schema
    terms: Terms
    load: Callable[[Path], Arrays]

    def scorer(self, features: Features, idf_of: Callable[[str], float]) -> Scorer:
        return ArrayScorer(self._arrays, features, self.terms.ids, partial(self._select, "key"))

    def match(self, conditions: Sequence[Condition], most: int | None = None) -> list[str]:
        return self._select("id", conditions, most)

    def count(self, conditions: Sequence[Condition]) -> int:
        return int(self._select("count(*)", conditions)[0])

    def ordered(self, conditions: Sequence[Condition], field: str | None) -> Iterator[str]:
        value = f"(SELECT value FROM fields f WHERE f.key = cases.key AND field = '{field}')"
        order = f"ORDER BY {value} DESC, id" if field else "ORDER BY id"
        return iter(select(self.connection, "id FROM cases", conditions, order))

    def cited(self, ids: Sequence[str]) -> Mapping[str, Collection[str]]:
        arrays = self._arrays
        is_asked = np.zeros(len(arrays.ids), bool)
        is_asked[[arrays.rows[own] for own in ids]] = True
        citing, cited = arrays.links[is_asked[arrays.links[:, 0]]].T
        found = defaultdict(list)
        for row, other in zip(citing.tolist(), cited.tolist(), strict=True):
            found[arrays.ids[row]].append(arrays.ids[other])
        return found

    def aggregate(
        self, fields: Sequence[str], conditions: Sequence[Condition]
    ) -> dict[str, dict[str, int]]:
        among = [as_list(self._select("key", conditions))] if conditions else []
        narrowed = f"AND +key {IN_LIST}" if conditions else ""
        query = f"SELECT value, count(*) FROM fields WHERE field = ? {narrowed} GROUP BY value"
        known = f"SELECT count(DISTINCT key) FROM fields WHERE field = ? {narrowed}"
        sql, total = self.connection.execute, self.count(conditions)
        return {
            field: dict(sql(query, (field, *among)))
            | {UNKNOWN: total - sql(known, (field, *among)).fetchone()[0]}
            for field in fields
        }

    def is_built(self) -> bool:
        return INDEX in self.manifest.folders

    def write(self, batches: Iterable[Sequence[Row]], *, afresh: bool) -> None:
        """Every case's features are kept, so that an update computes only those of its own."""
        sql = self.connection.execute
        if afresh:
            sql("DELETE FROM features")
            sql("DELETE FROM fields")
        for batch in batches:
            for row in batch:
                self._put(row)
        rows = sql("SELECT id, key, fingerprint FROM cases ORDER BY id").fetchall()
        if not rows:
            self.manifest.folders.pop(INDEX, None)
            return
        ids, keys, fingerprints = zip(*rows, strict=True)
        links = sql(_CITATIONS, {"tags": TAGS, "cites": CITED})
        bundle = build_arrays(ids, keys, fingerprints, self.schema, self._matrix, links)
        publish(self.folder, self.manifest, INDEX, bundle)

    def prune(self, words: Set[str], nodes: Set[str], field: str) -> tuple[set[str], set[str]]:
        sql = self.connection.execute
        sql("INSERT INTO tokens (tokens) VALUES ('optimize')")  # until then, deleted ones stay
        bags = [name for name, kind in self.schema.items() if kind in ("bm25", "sparse")]
        query = (
            f"SELECT counts FROM terms UNION ALL SELECT data FROM features WHERE field {IN_LIST}"
        )
        self.terms.keep_only(blob for (blob,) in sql(query, (as_list(bags),)))
        query = f"SELECT DISTINCT value FROM fields WHERE field = ? AND value {IN_LIST}"
        had = {tag for (tag,) in sql(query, (TAGS, as_list(nodes)))}.union(
            self.terms.ids(words | nodes)
        )
        return set(words - had), set(nodes - had)

    @property
    def _arrays(self) -> Arrays:
        return self.load(self.folder / self.manifest.folders[INDEX])

    def _put(self, row: Row) -> None:
        sql, many = self.connection.execute, self.connection.executemany
        [key] = sql("SELECT key FROM cases WHERE id = ?", (row.id,)).fetchone()
        # The text and its words are in the cases' own tables.
        filled = ((f, own) for f, own in row.values.items() if own and f != TEXT)
        values = (
            (key, f, v) for f, own in filled for v in (own if isinstance(own, list) else [own])
        )
        many("INSERT OR IGNORE INTO fields VALUES (?, ?, ?)", values)
        packed = [
            (
                key,
                f,
                self.terms.pack(own) if isinstance(own, Mapping) else own.astype("<f4").tobytes(),
            )
            for f, own in row.features.items()
            if f != WORDS
        ]
        many("INSERT INTO features VALUES (?, ?, ?)", packed)

    def _matrix(self, field: str) -> object:
        """A row for each case, by ascending id."""
        query = "SELECT counts FROM cases JOIN terms USING (key) ORDER BY id"
        if field != WORDS:
            query = "SELECT data FROM cases JOIN features USING (key) WHERE field = :f ORDER BY id"
        blobs = [blob for (blob,) in self.connection.execute(query, {"f": field})]
        if self.schema[field] == "dense":
            return np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), -1)
        return self.terms.stack(blobs)

    def _select(
        self, column: str, conditions: Sequence[Condition], most: int | None = None
    ) -> list[Any]:
        return select(self.connection, f"{column} FROM cases", conditions, f"LIMIT {most or -1}")
