"""Cases in a cluster, read and written a page at a time.

A cluster has no transactions. So each case carries the number of the change that wrote it, and the
library's state has the last number that was indexed. Whatever a broken change leaves behind is
thus an arrival for the next one.
"""

import os
import secrets
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from casekin.backend import codec
from casekin.backend.elastic import documents, queries
from casekin.backend.elastic.case_index import PAGE, Truth
from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.documents import action
from casekin.backend.elastic.index import ClusterIndex
from casekin.backend.elastic.indices import Indices, check_name
from casekin.backend.elastic.queries import EVERY_CASE, MOST_HITS
from casekin.backend.elastic.server import MissingIndexError, Server, Servers, nodes_of
from casekin.backend.store import (
    FACETS,
    Conditions,
    Entry,
    Featuriser,
    Index,
    Key,
    Source,
    Store,
    Stored,
    SupersededError,
    unknown_case,
)
from casekin.core.errors import InputError, LibraryError
from casekin.core.records import Analysed, Case, Extraction
from casekin.core.settings import Cluster, Device

CLUSTER, IDENTITY = "cluster", "identity"  # states: where the cases are, and whose they are

_REVISION, _HAS_VECTORS = "indexed revision", "vector search"


def settle(cluster: Cluster, store: Store) -> Json:
    """The state for a library that is given this cluster. Its index keeps the name that it has."""
    known = store.state(CLUSTER) or {}
    index = cluster.index or known.get("index") or f"casekin-{store.state(IDENTITY)[:8]}"
    check_name(index)
    if index != known.get("index", index):
        raise InputError(f"the library's index is {known['index']!r}, and cannot be renamed")
    url = ",".join(nodes_of(cluster.url))
    kept = known.get("ca") if url.startswith("https:") else None
    ca = os.path.abspath(os.path.expanduser(cluster.ca)) if cluster.ca else kept
    return {
        "url": url,
        "index": index,
        "shards": cluster.shards or known.get("shards", 1),
        "ca": ca,
    }


class ClusterStore(Store):
    def __init__(self, connection: sqlite3.Connection, folder: Path, servers: Servers) -> None:
        super().__init__(connection, folder)
        self._servers, self._settings = servers, self.state(CLUSTER)
        self._identity = self.state(IDENTITY)
        self._removed: list[str] = []

    @cached_property
    def server(self) -> Server:
        return self._servers.at(self._settings["url"], self._settings["ca"])

    @cached_property
    def _indices(self) -> Indices:
        return Indices(self.server, self._settings["index"], self._identity)

    @cached_property
    def _truth(self) -> Truth:
        return Truth(self.server, self._indices.cases)

    def claim(self, *, is_new: bool) -> None:
        """What a broken move has left is deleted, since the cases may have changed since."""
        indices = self._indices
        if is_new:
            if indices.is_in_use():
                raise LibraryError(
                    f"a copy of this library has the index {indices.alias!r}; "
                    "choose another name with --index"
                )
            for name in indices.own():
                indices.delete(name)
            indices.create(
                indices.cases, documents.cases_index(self._settings["shards"], indices.meta)
            )
        elif indices.cases not in indices.own():
            raise LibraryError(f"the server at {self.server.url} lacks the index {indices.cases!r}")

    def describe(self) -> dict[str, Any]:
        has_vectors = self.state(_HAS_VECTORS) if self.state("index") else None
        about = {"server": str(self.server.dialect), "vector_search": has_vectors}
        return {"backend": "elastic", **self._settings, **about}

    def count(self) -> int:
        self._send()
        return self._truth.count()

    def count_read_by_llm(self) -> int:
        return self._truth.count(queries.term("read_by_llm", True))

    def facets(self, conditions: Conditions) -> dict[str, dict[str, int]]:
        if not (index := self.state("index")):
            return {name: {} for name in FACETS}
        counted = {name: {"terms": {"field": name, "size": MOST_HITS}} for name in FACETS}
        body = {"query": {"bool": queries.allowed(conditions)}, "size": 0, "aggs": counted}
        try:
            [answer] = self.server.search(index, [body])
        except MissingIndexError as error:
            raise SupersededError(index) from error
        buckets = {name: answer["aggregations"][name]["buckets"] for name in FACETS}
        return {name: {b["key"]: b["doc_count"] for b in own} for name, own in buckets.items()}

    def ids(self) -> list[str]:
        return list(self._truth.ids())

    def sample_ids(self, count: int, hold_out: Collection[str]) -> list[str]:
        return list(islice((i for i in self._truth.ids("shuffle") if i not in hold_out), count))

    def has_tag(self, tag: str) -> bool:
        return bool(
            self._truth.hits({"query": queries.term("tags", tag), "size": 1, "_source": False})
        )

    def ids_with(self, tags: Collection[str]) -> list[str]:
        return list(self._truth.ids(query=queries.any_of("tags", tags))) if tags else []

    def expect(self, keys: Mapping[Key, Collection[str]]) -> None:
        self._truth.expect(keys)

    def entries(self, key: Key, value: str) -> list[Entry]:
        found = map(documents.entry_of, self._truth.entries(key, value))
        return sorted(found, key=lambda entry: entry.id)

    def case(self, case_id: str) -> Case:
        return documents.case_of(self._truth.document(case_id))

    def cases(self, ids: Iterable[str] | None = None) -> Iterator[Case]:
        if ids is None:
            yield from map(documents.case_of, self._truth.scan())
            return
        wanted = iter(ids)
        while page := list(islice(wanted, PAGE)):
            if gone := self._truth.fetch(page):
                raise SupersededError(gone[0])
            yield from map(self.case, page)

    def analysed(self, case: Case) -> Analysed:
        return documents.analysed_of(self._truth.document(case.id))

    def extraction(self, case_id: str) -> Extraction:
        return documents.extraction_of(self._truth.document(case_id))

    def original(self, case_id: str) -> str:
        self._send()
        if not (hits := self._truth.hits({"query": queries.term("id", case_id)})):
            raise unknown_case(case_id)
        return documents.stored_of(hits[0]["_source"]).document.text

    def stored(self) -> Iterator[Stored]:
        return map(documents.stored_of, self._truth.scan(whole=True))

    def put(self, stored: Stored) -> None:
        self._truth.put(documents.case_document(stored, self._revision))

    def add_source(self, case_id: str, source: Source) -> None:
        [entry] = self._truth.entries("id", case_id)
        if source not in (old := documents.sources_of(entry)):
            sources = [*(other for other in old if other[:2] != source[:2]), source]
            self._truth.update(case_id, {"sources": [each._asdict() for each in sources]})

    def put_llm_extraction(self, case_id: str, extraction: Extraction) -> None:
        if (encoded := codec.encode_extraction(extraction)) != self._truth.document(case_id)["llm"]:
            fields = {"llm": encoded, "read_by_llm": True, "revision": self._revision}
            self._truth.update(case_id, fields)

    def remove(self, case_id: str) -> None:
        if not self.entries("id", case_id):
            raise unknown_case(case_id)
        self._removed.append(case_id)

    def count_arrivals(self) -> int:
        return self._truth.count(self._arrived)

    def arrivals(self) -> Iterator[Case]:
        return map(documents.case_of, self._truth.scan(self._arrived))

    def reindex(self, featuriser: Featuriser, *, afresh: bool) -> None:
        """Afresh, it fills a new index, and searches use the old one until the writer commits."""
        indices, index = self._indices, self.state("index")
        if afresh or index not in indices.own():
            index = None
            has_vectors = self.server.ask(self.server.dialect.has_vector_search)
            self.set_state(_HAS_VECTORS, has_vectors)
        query = self._arrived if index else EVERY_CASE
        total, done, found = self._truth.count(query), 0, self._truth.scan(query)
        while page := list(islice(found, min(featuriser.batch, PAGE))):
            cases = [*map(documents.case_of, page)]
            features = featuriser.features(cases, [*map(documents.analysed_of, page)])
            index = index or self._new_index(len(features[0].vector))
            with_vector = self.state(_HAS_VECTORS)
            made = (
                documents.search_document(*each, with_vector)
                for each in zip(page, cases, features, strict=True)
            )
            self.server.write([action("index", index, own["id"], own) for own in made])
            featuriser.progress("Indexing cases", done := done + len(page), total)
        self.server.refresh(index)
        self.set_state("index", index)
        self.set_state(_REVISION, self._revision)

    def open_index(self, device: Device) -> Index:
        return ClusterIndex(self.state("index"), self.state(_HAS_VECTORS))

    def finish(self) -> None:
        self._send()

    def tidy(self) -> None:
        self._indices.keep_only(self.state("index"))
        self.server.refresh(self._indices.cases)  # a broken change may have left that undone

    @property
    def _revision(self) -> int:
        return int(self.state(_REVISION) or 0) + 1

    @property
    def _arrived(self) -> Json:
        return {"range": {"revision": {"gte": self._revision}}}

    def _new_index(self, dimensions: int) -> str:
        name = f"{self._indices.alias}-{secrets.token_hex(6)}"
        meta = self._indices.meta | {"models": self.state("models")}
        body = documents.search_index(self._settings["shards"], meta)
        if self.state(_HAS_VECTORS):
            self.server.dialect.add_vector_field(body, dimensions)
        self._indices.create(name, body)
        return name

    def _send(self) -> None:
        """A case leaves the search index first, so that no hit lacks its text.

        Before that it is made an arrival, so that it is indexed again if it goes no further.
        """
        if self._removed:
            for case_id in self._removed:
                self._truth.update(case_id, {"revision": self._revision})
            self._truth.send()
            if (index := self.state("index")) in self._indices.own():
                self.server.write([action("delete", index, case_id) for case_id in self._removed])
                self.server.refresh(index)
            self._truth.delete(self._removed)
            self._removed = []
        self._truth.send()
