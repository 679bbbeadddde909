"""The table of the graph's edges, kept for as long as the library does not change.

It has a file of its own, so that a reader can fill it. Where that fails, it is built each time.
"""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from casekin.backend.packing import compress, decompress
from casekin.backend.store import Store
from casekin.graph.edge_table import EdgeTable

GRAPH_CACHE = "graph-cache.sqlite"


def version_of(store: Store) -> str:
    manifest = store.manifest
    return json.dumps([[*manifest.named()], manifest.indexed_revision, store.cases.count()])


def read_table(folder: Path, version: str) -> EdgeTable | None:
    with suppress(sqlite3.Error), closing(sqlite3.connect(folder / GRAPH_CACHE)) as cache:
        for (packed,) in cache.execute("SELECT edges FROM graph WHERE version = ?", (version,)):
            return EdgeTable.decode(decompress(packed))
    return None


def write_table(folder: Path, version: str, table: EdgeTable) -> None:
    with suppress(sqlite3.Error), closing(sqlite3.connect(folder / GRAPH_CACHE)) as cache, cache:
        cache.execute("CREATE TABLE IF NOT EXISTS graph (version TEXT, edges BLOB)")
        cache.execute("DELETE FROM graph")
        cache.execute("INSERT INTO graph VALUES (?, ?)", (version, compress(table.encode())))
