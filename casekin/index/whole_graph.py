"""The knowledge graph of a whole library, which is built on request."""

from collections.abc import Iterator

from casekin.core.errors import InputError
from casekin.core.records import Case, Extraction, Progress
from casekin.graph import edges
from casekin.graph.edge_table import EdgeTable
from casekin.graph.knowledge import knowledge_graph
from casekin.index import graph_cache
from casekin.index.snapshot import Snapshot

_MOST_IN_GRAPH = 500_000


def whole_graph(snapshot: Snapshot, progress: Progress) -> edges.Graph:
    store = snapshot.store
    if (total := store.cases.count()) > _MOST_IN_GRAPH:
        raise InputError(
            f"the graph is built in memory, of at most {_MOST_IN_GRAPH:,} cases, and this "
            f"library has {total:,}; ingest a part of them into another"
        )

    def extracted() -> Iterator[tuple[Case, Extraction]]:
        for done, case in enumerate(store.cases.read(), start=1):
            yield case, store.cases.extraction(case.id)
            progress("Building the graph", done, total)

    return knowledge_graph(extracted(), store.statutes, store.manifest.hypernyms, snapshot.law)


def whole_table(snapshot: Snapshot, progress: Progress) -> EdgeTable:
    folder, version = snapshot.store.folder, graph_cache.version_of(snapshot.store)
    if not (table := graph_cache.read_table(folder, version)):
        table = EdgeTable.of(whole_graph(snapshot, progress))
        graph_cache.write_table(folder, version, table)
    return table
