"""A cluster's search index, which is derived from its index of cases."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from casekin.backend.elastic import documents
from casekin.backend.elastic.cases import ClusterCases
from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.queries import (
    MOST_HITS,
    any_of,
    dot_product,
    meeting,
    term,
    values_only,
)
from casekin.backend.elastic.scorer import ClusterScorer, in_parts, value_of
from casekin.backend.elastic.server import MissingIndexError
from casekin.backend.interfaces import (
    CITED,
    FINGERPRINT,
    ID,
    TAGS,
    UNKNOWN,
    WORDS,
    Condition,
    Row,
    Schema,
    Scorer,
    SupersededError,
)
from casekin.core.manifest import MODELS, Manifest, SearchIndexRecord
from casekin.core.records import Features

_PAGE = 1000
_NO_DATE = -(10**13)  # milliseconds: before any judgment
_MOST_VALUES = 60_000  # a `terms` query takes 65,536
_SEARCHES = 200  # in one request


@dataclass(frozen=True)
class ClusterIndex:
    cases: ClusterCases
    manifest: Manifest
    schema: Schema
    requests: list[Mapping[str, object]]

    def scorer(self, features: Features, idf_of: Callable[[str], float]) -> Scorer:
        index, dialect = self.manifest.search_index, self.cases.server.dialect
        has_vector_search = bool(index and index.has_vector_search)
        return ClusterScorer(self._hits, dialect, self.schema, features, idf_of, has_vector_search)

    def match(self, conditions: Sequence[Condition], most: int | None = None) -> list[str]:
        answers = self._search([values_only({"query": meeting(conditions)}, most or MOST_HITS)])
        return [value_of(hit, ID) for answer in answers for hit in answer["hits"]["hits"]]

    def count(self, conditions: Sequence[Condition]) -> int:
        body = {"query": meeting(conditions), "size": 0, "track_total_hits": True}
        return sum(answer["hits"]["total"]["value"] for answer in self._search([body]))

    def ordered(self, conditions: Sequence[Condition], field: str | None) -> Iterator[str]:
        # A missing date sorts as the least number, which a server cannot take back as a date.
        first = {
            "order": "desc",
            "missing": _NO_DATE if self.schema.get(field or "") == "date" else "_last",
        }
        order = [{field: first}, ID] if field else [ID]
        body = values_only({"query": meeting(conditions), "sort": order}, _PAGE)
        after: Json = {}
        while hits := [
            h for answer in self._search([body | after]) for h in answer["hits"]["hits"]
        ]:
            yield from (value_of(hit, ID) for hit in hits)
            after = {"search_after": hits[-1]["sort"]}

    def cited(self, ids: Sequence[str]) -> Mapping[str, Collection[str]]:
        [hits] = self._hits([values_only({"query": any_of(ID, ids)}, len(ids), CITED)])
        cites = {value_of(hit, ID): hit["fields"].get(CITED, ()) for hit in hits}
        parts = in_parts(sorted({tag for own in cites.values() for tag in own}), _MOST_VALUES)
        bodies = [
            values_only({"query": any_of(TAGS, p)}, MOST_HITS, FINGERPRINT, TAGS) for p in parts
        ]
        found = (hit for own in self._hits(bodies) for hit in own)
        holders: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for hit in sorted(found, key=lambda hit: value_of(hit, ID)):
            for tag in hit["fields"][TAGS]:
                holders[tag].setdefault(value_of(hit, FINGERPRINT), value_of(hit, ID))
        return {
            citing: {i for tag in own if len(holders[tag]) == 1 for i in holders[tag].values()}
            - {citing}
            for citing, own in cites.items()
        }

    def aggregate(
        self, fields: Sequence[str], conditions: Sequence[Condition]
    ) -> dict[str, dict[str, int]]:
        counts: dict[str, dict[str, int]] = {field: {} for field in fields}
        counted = {
            field: {"terms": {"field": field, "size": MOST_HITS, "missing": UNKNOWN}}
            for field in fields
        }
        for answer in self._search([{"query": meeting(conditions), "size": 0, "aggs": counted}]):
            for field, found in answer["aggregations"].items():
                counts[field] = {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}
        return counts

    def is_built(self) -> bool:
        return self.manifest.search_index is not None

    def write(self, batches: Iterable[Sequence[Row]], *, afresh: bool) -> None:
        """Afresh, it fills a new index, and searches use the old one until the writer commits."""
        server, index = self.cases.server, None if afresh else self.manifest.search_index
        for batch in batches:
            index = index or self._create(batch[0].features)
            entries = self.cases.entries({"id": [row.id for row in batch]})
            fingerprints = {entry.id: entry.fingerprint for entry in entries}
            made = (
                documents.search_document(
                    row, fingerprints[row.id], self.schema, index.has_vector_search
                )
                for row in batch
            )
            actions = [documents.action("index", index.name, own[ID], own) for own in made]
            self.cases.check_loader()
            server.write(actions)
        if index:
            self.cases.check_loader()
            server.refresh(index.name)
        self.manifest.search_index = index
        self.manifest.indexed_revision += 1

    def lacking(self) -> Iterator[str]:
        ids = self.cases.ids() if self.cases.count() != self.count([]) else iter(())
        while page := [*islice(ids, MOST_HITS)]:
            [hits] = self._hits([values_only({"query": any_of(ID, page)}, len(page))])
            yield from sorted({*page} - {value_of(hit, ID) for hit in hits})

    def prune(self, words: Set[str], nodes: Set[str], field: str) -> tuple[set[str], set[str]]:
        """The server drops a term with the last case that has it."""
        holders = {
            node: meeting([], [term(TAGS, node), *dot_product(field, [(node, 1)], 1)], 1)
            for node in nodes
        }
        return self._unmatched({w: term(WORDS, w) for w in words}), self._unmatched(holders)

    def _unmatched(self, queries: Mapping[str, Json]) -> set[str]:
        left = set(queries)
        for names in in_parts(sorted(queries), _SEARCHES):
            asked = {"size": 0, "track_total_hits": 1}
            answers = self._search([{"query": queries[name], **asked} for name in names])
            left -= {n for n, a in zip(names, answers, strict=False) if a["hits"]["total"]["value"]}
        return left

    def _create(self, example: Features) -> SearchIndexRecord:
        server, indices = self.cases.server, self.cases.indices
        name = f"{indices.alias}-{secrets.token_hex(6)}"
        meta = indices.meta | {"models": self.manifest.folders[MODELS]}
        body = documents.search_index(self.schema, self.cases.settings.shards, meta)
        if has_vector_search := server.ask(server.dialect.has_vector_search):
            for field in (field for field, kind in self.schema.items() if kind == "dense"):
                server.dialect.add_vector_field(body, field, len(example[field]))
        indices.create(name, body)
        return SearchIndexRecord(name, has_vector_search)

    def _hits(self, bodies: Sequence[Json]) -> list[list[Json]]:
        if index := self.manifest.search_index:
            self.requests.extend({"index": index.name, "body": body} for body in bodies)
        return [answer["hits"]["hits"] for answer in self._search(bodies)]

    def _search(self, bodies: Sequence[Json]) -> list[Json]:
        if not (index := self.manifest.search_index):
            return []
        try:
            return self.cases.server.search(index.name, bodies)
        except MissingIndexError as error:
            raise SupersededError(index.name) from error
