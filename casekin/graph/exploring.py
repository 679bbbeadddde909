"""Look at the knowledge graph: its size, a node by any name, and the way between two nodes."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from casekin.core.errors import InputError
from casekin.graph import nodes
from casekin.graph.edge_table import Edge
from casekin.graph.edges import Graph
from casekin.law import LegalSystem, legal_system
from casekin.law.dated import DatedLaw

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def label(graph: Graph, node: str) -> str:
    return shown(node, graph.nodes[node].get("label"), legal_system(graph.graph["jurisdiction"]))


def shown(node: str, given: str | None, law: LegalSystem) -> str:
    return given or nodes.shown(node, DatedLaw(law))


def count(graph: Graph) -> tuple[Counter[str], Counter[tuple[str, str, str, str]]]:
    """Nodes by kind; edges by the head's kind, the relation, the tail's kind and the origin."""
    return Counter(map(nodes.kind_of, graph)), Counter(
        (nodes.kind_of(head), edge["relation"], nodes.kind_of(tail), edge["origin"])
        for head, tail, edge in graph.edges(data=True)
    )


def find(labels: Mapping[str, str | None], name: str, law: LegalSystem) -> str:
    """The node that a user means by its id, a case's id, a law, or any node's name."""
    for node in (name, nodes.node(nodes.CASE, name)):
        if node in labels:
            return node
    meant = {law.name_key(name)} - {""}
    with suppress(InputError):
        node = nodes.find_node(name, law)
        if node in labels:
            return node
        meant = {node}
    found = [
        node
        for node, given in labels.items()
        if not meant.isdisjoint(
            [
                law.name_key(nodes.name_of(node)),
                given and law.name_key(given),
                _unversioned(node),
            ]
        )
    ]
    if len(found) == 1:
        return str(found[0])
    if found:
        raise InputError(f"{name!r} names {len(found)} nodes; give one of {', '.join(found[:8])}")
    raise InputError(
        f"the graph has no node {name!r}; give a case's id, an element, or {law.LAW_EXAMPLES}"
    )


def sample(graph: Graph, node: str, most: int) -> list[Edge]:
    """Up to `most` edges of each relation, by falling count and then by rising degree."""
    seen: Counter[tuple[str, bool]] = Counter()
    kept = []
    for edge in sorted(
        map(Edge._make, (*graph.out_edges(node, True), *graph.in_edges(node, True))),
        key=lambda e: (-e.data["count"], graph.degree[e.tail if e.head == node else e.head]),
    ):
        seen[group := (edge.data["relation"], edge.head == node)] += 1
        if seen[group] <= most:
            kept.append(edge)
    return kept


def path(graph: Graph, start: str, end: str) -> list[Edge]:
    """The cheapest path, where a node costs the log of its degree, so that hubs are avoided."""
    import networkx

    cost = {node: math.log2(2 + degree) for node, degree in graph.degree}
    both_ways = graph.to_undirected(as_view=True)
    try:
        _, way = networkx.bidirectional_dijkstra(
            both_ways, start, end, lambda a, b, _: cost[a] + cost[b]
        )
    except networkx.NetworkXNoPath:
        raise InputError(f"no path joins {start} and {end}") from None
    steps = [(a, b) if graph.has_edge(a, b) else (b, a) for a, b in pairwise(way)]
    return [Edge(a, b, next(iter(graph[a][b].values()))) for a, b in steps]


def export(graph: Graph, file: Path) -> None:
    """GraphML, where each node has its `kind` and `label`."""
    import networkx

    plain = networkx.MultiDiGraph()
    for node, data in graph.nodes(data=True):
        named = data | {"kind": nodes.kind_of(node), "label": label(graph, node)}
        plain.add_node(_NOT_XML.sub("", node), **_xml_safe(named))
    # GraphML wants an edge's id to be unique in the whole file.
    for number, (head, tail, edge) in enumerate(graph.edges(data=True)):
        plain.add_edge(_NOT_XML.sub("", head), _NOT_XML.sub("", tail), number, **_xml_safe(edge))
    networkx.write_graphml(plain, file)


def _xml_safe(data: dict[str, Any]) -> dict[str, Any]:
    return {key: _NOT_XML.sub("", v) if isinstance(v, str) else v for key, v in data.items()}


def _unversioned(node: str) -> str:
    return re.sub("@[^:]*:", ":", node)
