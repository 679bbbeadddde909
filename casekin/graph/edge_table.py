"""The graph as one table of edges, which loads at once and tells any node's neighbours."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casekin.graph.edges import Graph


class Edge(NamedTuple):
    head: str
    tail: str
    data: dict[str, Any]


@dataclass(frozen=True)
class EdgeTable:
    labels: Mapping[str, str | None]  # of every node; few have one
    data: Sequence[dict[str, Any]]  # each distinct relation, origin and count
    rows: NDArray[np.int32]  # (3, edges): the places of the head, the tail and the data

    @classmethod
    def of(cls, graph: Graph) -> "EdgeTable":
        places = {node: place for place, node in enumerate(graph)}
        kinds: dict[tuple[Any, ...], int] = {}
        rows = [
            (places[head], places[tail], kinds.setdefault((*data.items(),), len(kinds)))
            for head, tail, data in graph.edges(data=True)
        ]
        table = np.array(rows, "<i4").reshape(-1, 3).T
        return cls(dict(graph.nodes(data="label")), [*map(dict, kinds)], table)

    def neighbours(self, node: str) -> list[Edge]:
        """Outgoing edges before incoming ones, each by falling count."""
        names = [*self.labels]
        own = self.rows[:, (self.rows[:2] == names.index(node)).any(axis=0)]
        found = (Edge(names[a], names[b], self.data[data]) for a, b, data in own.T.tolist())
        return sorted(found, key=lambda edge: (edge.head != node, -edge.data["count"]))

    def encode(self) -> bytes:
        return json.dumps([self.labels, self.data]).encode() + b"\n" + self.rows.tobytes()

    @classmethod
    def decode(cls, encoded: bytes) -> "EdgeTable":
        header, _, rows = encoded.partition(b"\n")
        labels, data = json.loads(header)
        return cls(labels, data, np.frombuffer(rows, "<i4").reshape(3, -1))
