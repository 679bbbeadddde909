"""Merge aliases, and remove what is redundant (G-DPR, algorithm 1, step 3)."""

from collections import defaultdict

from casekin.graph import edges, nodes
from casekin.graph.edges import Graph, link
from casekin.law import LegalSystem

# In a graph of this many cases, an entity that one text alone states will never join two.
_LARGE = 1000


def merge_aliases(graph: Graph, law: LegalSystem) -> None:
    """醉驾 becomes 醉酒驾驶; a cited judgment becomes one node, the library's own if it has it."""
    from_llm = {tail for _, tail, origin in graph.edges(data="origin") if origin == edges.LLM}
    spellings = {n: nodes.standard(n, law) for n in sorted(from_llm) if not _from_rules(graph, n)}
    for alias, node in (spellings | _same_judgments(graph)).items():
        if alias != node:
            graph.add_node(node)
            for head, tail, edge in [*graph.in_edges(alias, True), *graph.out_edges(alias, True)]:
                head, tail = (node if end == alias else end for end in (head, tail))
                link(graph, head, edge["relation"], tail, edge["origin"], edge["count"])
            graph.remove_node(alias)


def remove_redundancy(graph: Graph) -> None:
    """Loops, an LLM's edges that the rules found too, and entities that link nothing."""
    graph.remove_edges_from(
        [
            (head, tail, key)
            for head, tail, key, edge in graph.edges(keys=True, data=True)
            if head == tail
            or (
                edge["origin"] == edges.LLM
                and graph.has_edge(head, tail, edges.key_of(edge["relation"], edges.RULES))
            )
        ]
    )
    if sum(nodes.kind_of(node) == nodes.CASE for node in graph) >= _LARGE:
        entities = [node for node in graph if nodes.kind_of(node) in nodes.ELEMENTS]
        graph.remove_nodes_from([node for node in entities if _texts_stating(graph, node) < 2])


def _from_rules(graph: Graph, node: str) -> bool:
    return any(origin == edges.RULES for _, _, origin in graph.in_edges(node, "origin"))


def _texts_stating(graph: Graph, entity: str) -> int:
    return sum(nodes.kind_of(head) in (nodes.CASE, nodes.PROVISION) for head in graph.pred[entity])


def _same_judgments(graph: Graph) -> dict[str, str]:
    """From each precedent to the node that it merges into. Removes the nodes' `keys`.

    A precedent joins one that is cited more, and never a chain of them: through one misprinted
    citation a chain would merge different judgments.
    """
    keys = {node: data.pop("keys") for node, data in graph.nodes(data=True) if "keys" in data}
    cases: defaultdict[str, list[str]] = defaultdict(list)
    for node in keys:
        for key in keys[node] if nodes.kind_of(node) == nodes.CASE else ():
            cases[key].append(node)
    owners = {key: claimants[0] for key, claimants in cases.items() if len(claimants) == 1}
    precedents = [node for node in keys if nodes.kind_of(node) == nodes.PRECEDENT]
    same = {}
    for node in sorted(precedents, key=lambda node: (-len(graph.pred[node]), node)):
        claims = [owners[key] for key in keys[node] if key in owners]
        same[node] = min(claims, key=lambda n: nodes.kind_of(n) != nodes.CASE, default=node)
        if same[node] == node or nodes.kind_of(same[node]) == nodes.CASE:
            owners |= {key: same[node] for key in keys[node] if key not in owners}
    return same
