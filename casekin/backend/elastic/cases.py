"""Cases in a cluster, read and written a page at a time.

A cluster has no transactions. So each case carries the number of the change that wrote it, and the
manifest has the last number that was indexed. Whatever a broken change leaves behind is thus
unindexed for the next one. Each loader, which is another client that adds cases, has a range of
such numbers to itself.
"""

import os
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice

from casekin.backend import codec
from casekin.backend.elastic import documents, queries
from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.indices import Indices, check_name
from casekin.backend.elastic.pages import PAGE, CasePages
from casekin.backend.elastic.server import Server, Servers, nodes_of
from casekin.backend.interfaces import (
    Entry,
    Key,
    Original,
    Source,
    Stored,
    Subset,
    SupersededError,
    unknown_case,
)
from casekin.core.errors import InputError, LibraryError
from casekin.core.home import allow, is_allowed
from casekin.core.manifest import ClusterRecord, Manifest
from casekin.core.messages import Message
from casekin.core.records import Analysed, Case, Extraction
from casekin.core.settings import Cluster, PathLike

REVISIONS = 1 << 32  # in the range of each client


def cluster_record(cluster: Cluster, manifest: Manifest) -> ClusterRecord:
    """For a library that is given this cluster. Its index keeps the name that it has."""
    known = manifest.cluster or ClusterRecord(
        "", cluster.index or f"casekin-{str(manifest.identity)[:8]}", 1, None
    )
    check_name(cluster.index or known.alias)
    if cluster.index and cluster.index != known.alias:
        raise InputError(f"the library's index is {known.alias!r}, and cannot be renamed")
    url = ",".join(nodes_of(cluster.url))
    is_own = known.ca and all(is_allowed("cluster", n, known.ca) for n in nodes_of(known.url))
    kept = known.ca if is_own and url.startswith("https:") else None
    ca = allow_cluster(url, cluster.ca or kept)
    return ClusterRecord(url, known.alias, cluster.shards or known.shards, ca)


def allow_cluster(url: str, certificate: PathLike | None) -> str | None:
    """For an address that the user has given. Returns the certificate's full path."""
    ca = os.path.abspath(os.path.expanduser(certificate)) if certificate else None
    for node in nodes_of(url):
        allow("cluster", node, ca)
    return ca


class ClusterCases:
    def __init__(self, settings: ClusterRecord, manifest: Manifest, servers: Servers) -> None:
        self.settings, self._manifest, self._servers = settings, manifest, servers
        self._removed: list[str] = []
        self.on_departure: Callable[[Case, Analysed], None] | None = None

    @cached_property
    def server(self) -> Server:
        url, _, _, ca = self.settings
        if not all(is_allowed("cluster", node, ca) for node in nodes_of(url)):
            options = shlex.join(["--server", url, *(["--ca", ca] if ca else [])])
            raise LibraryError(Message("address_not_allowed", url=url, options=options))
        return self._servers.at(url, ca)

    @cached_property
    def indices(self) -> Indices:
        return Indices(self.server, self.settings.alias, str(self._manifest.identity))

    @cached_property
    def _pages(self) -> CasePages:
        return CasePages(self.server, self.indices.cases)

    def claim(self, *, is_new: bool) -> None:
        """What a broken move has left is deleted, since the cases may have changed since."""
        indices = self.indices
        if is_new:
            if indices.is_in_use():
                raise LibraryError(
                    f"a copy of this library has the index {indices.alias!r}; "
                    "choose another name with --index"
                )
            for name in indices.own():
                indices.delete(name)
            indices.create(indices.cases, documents.cases_index(self.settings.shards, indices.meta))
        elif indices.cases not in indices.own():
            raise LibraryError(f"the server at {self.server.url} lacks the index {indices.cases!r}")

    def count(self, subset: Subset = "all") -> int:
        self.flush()
        return self._pages.count(self._query(subset))

    def ids(self, subset: Subset = "all") -> Iterator[str]:
        return self._pages.ids(query=self._query(subset))

    def sample_ids(self, count: int, hold_out: Collection[str]) -> list[str]:
        return list(islice((i for i in self._pages.ids("shuffle") if i not in hold_out), count))

    def entries(self, keys: Mapping[Key, Collection[str]]) -> list[Entry]:
        return [*map(documents.entry_of, self._pages.entries(keys))]

    def get(self, case_id: str) -> Case:
        return documents.case_of(self._pages.document(case_id))

    def read(self, ids: Iterable[str] | None = None) -> Iterator[Case]:
        if ids is None:
            yield from map(documents.case_of, self._pages.scan())
            return
        wanted = iter(ids)
        while page := list(islice(wanted, PAGE)):
            if gone := self._pages.fetch(page):
                raise SupersededError(gone[0])
            yield from map(self.get, page)

    def analysed(self, case: Case) -> Analysed:
        return documents.analysed_of(self._pages.document(case.id))

    def extraction(self, case_id: str) -> Extraction:
        return documents.extraction_of(self._pages.document(case_id))

    def originals(self, case_id: str | None = None) -> Iterator[Original]:
        if case_id is not None and not self.entries({"id": [case_id]}):
            raise unknown_case(case_id)
        query = queries.EVERY_CASE if case_id is None else queries.term("id", case_id)
        return map(documents.original_of, self._pages.scan(query, whole=True))

    def export(self) -> Iterator[Stored]:
        return map(documents.stored_of, self._pages.scan(whole=True))

    def put(self, stored: Stored) -> None:
        if self.on_departure and self.entries({"id": [stored.case.id]}):
            self._depart(stored.case.id)
        is_shared = self._manifest.loader or self._manifest.loaders
        is_new = bool(is_shared) and not self.entries({"id": [stored.case.id]})
        self._pages.put(documents.case_document(stored, self._revision), is_new=is_new)

    def add_source(self, case_id: str, source: Source) -> None:
        [entry] = self._pages.entries({"id": [case_id]})
        if source not in (old := documents.sources_of(entry)):
            sources = [*(other for other in old if other[:2] != source[:2]), source]
            self._pages.update(case_id, {"sources": [each._asdict() for each in sources]})

    def put_llm_extraction(self, case_id: str, extraction: Extraction) -> None:
        if (encoded := codec.encode_extraction(extraction)) != self._pages.document(case_id)["llm"]:
            fields = {"llm": encoded, "read_by_llm": True, "revision": self._revision}
            self._pages.update(case_id, fields)

    def remove(self, case_id: str) -> None:
        if not self.entries({"id": [case_id]}):
            raise unknown_case(case_id)
        self._depart(case_id)
        self._removed.append(case_id)

    def flush(self) -> None:
        """A removed case leaves the search index first, so that no hit lacks its text.

        Before that it is marked as unindexed, so that it is indexed again if it goes no further.
        """
        if self._removed:
            for case_id in self._removed:
                self._pages.update(case_id, {"revision": self._revision})
            self._pages.send()
            if (index := self._manifest.search_index) and index.name in self.indices.own():
                self.server.write(
                    [documents.action("delete", index.name, i) for i in self._removed]
                )
                self.server.refresh(index.name)
            self._pages.delete(self._removed)
            self._removed = []
        self._pages.send()

    def prune(self) -> None:
        """Delete the search indices that the manifest does not name. Only a writer may."""
        index = self._manifest.search_index
        if self._manifest.loader:
            self.check_loader()
        elif not self.indices.keep_only(index.name if index else None):
            self._manifest.search_index = None
        self.server.refresh(self.indices.cases)  # a broken change may have left that undone

    def check_loader(self) -> None:
        """A loader's models are those of one search index. Any other is newer, or will be."""
        index = self._manifest.search_index
        if self._manifest.loader and self.indices.own() != {
            self.indices.cases,
            index and index.name,
        }:
            raise LibraryError(Message("loader_outdated"))

    def _depart(self, case_id: str) -> None:
        if self._manifest.loader:
            raise LibraryError(Message("loader_only_adds"))
        if self.on_departure:
            self.on_departure(case := self.get(case_id), self.analysed(case))

    @property
    def _revision(self) -> int:
        return self._manifest.indexed_revision + 1

    def _query(self, subset: Subset) -> Json:
        if subset == "unindexed":
            end = (self._revision // REVISIONS + 1) * REVISIONS
            return {"range": {"revision": {"gte": self._revision, "lt": end}}}
        return queries.EVERY_CASE if subset == "all" else queries.term("read_by_llm", True)
