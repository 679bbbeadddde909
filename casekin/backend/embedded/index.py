"""The embedded index of cases: SQLite filters, and segments score and count."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from casekin.backend.embedded.scoring import SegmentScorer
from casekin.backend.embedded.segments import (
    SegmentLoader,
    Segments,
    build_segment,
    merged,
    text_number,
    to_merge,
)
from casekin.backend.embedded.selecting import select
from casekin.backend.embedded.terms import IN_LIST, Terms, as_list
from casekin.backend.interfaces import CITED, TAGS, UNKNOWN, Condition, Row, Schema, Scorer
from casekin.backend.store import save_anew
from casekin.core.manifest import INDEX, Manifest
from casekin.core.records import Features
from casekin.numerics.bundle import Bundle

# The postings that count facets. A term is a field and one of its values, or the field alone.
_FACETS = "facets"
_CITATIONS = f"""
    WITH citing AS MATERIALIZED (
        SELECT id, value FROM cases CROSS JOIN fields USING (key) WHERE id {IN_LIST} AND field = ?
    ), named AS MATERIALIZED (
        SELECT value, min(id) AS cited FROM fields CROSS JOIN cases USING (key)
        WHERE field = ? AND value IN (SELECT value FROM citing)
        GROUP BY value HAVING count(DISTINCT fingerprint) = 1
    )
    SELECT DISTINCT id, cited FROM citing JOIN named USING (value) WHERE id != cited"""


@dataclass(frozen=True)
class EmbeddedIndex:
    connection: sqlite3.Connection
    folder: Path
    manifest: Manifest
    schema: Schema
    terms: Terms
    loader: SegmentLoader

    def scorer(self, features: Features, idf_of: Callable[[str], float]) -> Scorer:
        keys_meeting = partial(self._select, "key")
        return SegmentScorer(self._segments, self.schema, features, self.terms.ids, keys_meeting)

    def match(self, conditions: Sequence[Condition], most: int | None = None) -> list[str]:
        return self._select("id", conditions, most)

    def count(self, conditions: Sequence[Condition]) -> int:
        return int(self._select("count(*)", conditions)[0])

    def ordered(self, conditions: Sequence[Condition], field: str | None) -> Iterator[str]:
        value = f"(SELECT value FROM fields f WHERE f.key = cases.key AND field = '{field}')"
        order = f"ORDER BY {value} DESC, id" if field else "ORDER BY id"
        return iter(select(self.connection, "id FROM cases", conditions, order))

    def cited(self, ids: Sequence[str]) -> Mapping[str, Collection[str]]:
        found = defaultdict(list)
        for citing, cited in self.connection.execute(_CITATIONS, (as_list(ids), CITED, TAGS)):
            found[citing].append(cited)
        return found

    def aggregate(
        self, fields: Sequence[str], conditions: Sequence[Condition]
    ) -> dict[str, dict[str, int]]:
        keys = np.array(self._select("key", conditions), np.int64) if conditions else None
        total, counts = self._segments.size if keys is None else len(keys), Counter[int]()
        for segment in self._segments.all:
            allowed = None if keys is None else np.isin(segment.keys, keys)
            counts.update(segment.postings[_FACETS].counts(allowed))
        found = {field: {UNKNOWN: total} for field in fields}
        for number, name in self.terms.names([*+counts]).items():
            field, has_value, value = name.partition("\t")[2].partition("\t")
            if field in found and has_value:
                found[field][value] = counts[number]
            elif field in found:
                found[field][UNKNOWN] -= counts[number]
        return found

    def is_built(self) -> bool:
        return bool(self.manifest.segments)

    def write(self, batches: Iterable[Sequence[Row]], *, afresh: bool) -> None:
        """An update writes only its own cases, and any segment that has lost one."""
        sql, manifest = self.connection.execute, self.manifest
        if afresh:
            sql("DELETE FROM fields")
            manifest.segments = []
        if gone := [key for (key,) in sql("SELECT key FROM departed")]:
            for name, segment in self._segments.by_name.items():
                if np.isin(segment.keys, gone).any():
                    self._replace([name], merged([segment], gone, len(self.terms)))
        if fresh := self._segment_of(batches):
            manifest.segments.append(save_anew(self.folder, INDEX, fresh))
        last = to_merge([len(segment.ids) for segment in self._segments.all])
        if last > 1:
            bundle = merged(self._segments.all[-last:], (), len(self.terms))
            self._replace(manifest.segments[-last:], bundle)
        sql("DELETE FROM departed")
        sql("DELETE FROM unindexed")

    def lacking(self) -> Iterator[str]:
        return iter(())  # one transaction stores a case and indexes it

    def prune(self, words: Set[str], nodes: Set[str], field: str) -> tuple[set[str], set[str]]:
        sql = self.connection.execute
        sql("INSERT INTO tokens (tokens) VALUES ('optimize')")  # until then, deleted ones stay
        self.terms.keep_only(own.terms for s in self._segments.all for own in s.postings.values())
        query = f"SELECT DISTINCT value FROM fields WHERE field = ? AND value {IN_LIST}"
        had = {tag for (tag,) in sql(query, (TAGS, as_list(nodes)))}.union(
            self.terms.ids(words | nodes)
        )
        return set(words - had), set(nodes - had)

    @property
    def _segments(self) -> Segments:
        return self.loader.get(self.manifest.segments)

    def _replace(self, old: Sequence[str], new: Bundle | None) -> None:
        """`old` are neighbours."""
        first = self.manifest.segments.index(old[0])
        saved = [save_anew(self.folder, INDEX, new)] if new else []
        self.manifest.segments[first : first + len(old)] = saved

    def _segment_of(self, batches: Iterable[Sequence[Row]]) -> Bundle | None:
        """The rows come in order of id."""
        cases: list[tuple[str, int, int]] = []
        parts: defaultdict[str, list[Any]] = defaultdict(list)
        for batch in batches:
            cases += map(self._put, batch)
            parts[_FACETS].append(self.terms.matrix([*map(self._facets, batch)]))
            for field in batch[0].features:
                own: list[Any] = [row.features[field] for row in batch]
                is_dense = self.schema[field] == "dense"
                parts[field].append(np.array(own, "<f4") if is_dense else self.terms.matrix(own))
        if not cases:
            return None
        fields = {field: self._joined(field, parts.pop(field)) for field in [*parts]}
        ids, keys, texts = zip(*cases, strict=True)
        return build_segment(ids, keys, texts, fields)

    def _joined(self, field: str, parts: Sequence[Any]) -> Any:
        if self.schema.get(field) == "dense":
            return np.concatenate(parts)
        for part in parts:
            part.resize(part.shape[0], parts[-1].shape[1])  # the later ones know more terms
        return sparse.vstack(parts, "csr")

    def _put(self, row: Row) -> tuple[str, int, int]:
        query = "SELECT key, fingerprint FROM cases WHERE id = ?"
        key, fingerprint = self.connection.execute(query, (row.id,)).fetchone()
        values = ((key, field, value) for field, value in self._values(row))
        self.connection.executemany("INSERT OR IGNORE INTO fields VALUES (?, ?, ?)", values)
        return row.id, key, text_number(fingerprint)

    def _facets(self, row: Row) -> dict[str, float]:
        """They start with a tab, as no word or node does."""
        counted = [own for own in self._values(row) if self.schema[own[0]] == "facet"]
        return {
            name: 1 for field, value in counted for name in (f"\t{field}", f"\t{field}\t{value}")
        }

    def _select(
        self, column: str, conditions: Sequence[Condition], most: int | None = None
    ) -> list[Any]:
        return select(self.connection, f"{column} FROM cases", conditions, f"LIMIT {most or -1}")

    def _values(self, row: Row) -> Iterator[tuple[str, str]]:
        """The text is in the cases' own tables."""
        for field, own in row.values.items():
            if own and self.schema[field] not in ("text", "shown"):
                yield from ((field, value) for value in (own if isinstance(own, list) else [own]))
