"""The knowledge graph: G-DPR's first algorithm, from the extractions of its step 1."""

from collections.abc import Iterable, Mapping

from casekin.core.records import Case, Extraction
from casekin.graph import edges
from casekin.graph.building import Statutes, build_graph
from casekin.graph.cleaning import merge_aliases, remove_redundancy
from casekin.graph.describing import Reworder, describe_paths
from casekin.graph.edges import Graph
from casekin.graph.enriching import add_hypernyms, add_reasoned_paths, complete_links
from casekin.law import LegalSystem


def knowledge_graph(
    cases: Iterable[tuple[Case, Extraction]],
    statutes: Statutes,
    hypernyms: Mapping[str, str],
    law: LegalSystem,
    layer: str = edges.WHOLE,
    reword: Reworder | None = None,
) -> Graph:
    """With a `layer`, the graph has the edges of that row of the ablation, and no later row's."""
    origins = edges.origins_up_to(layer)
    graph = build_graph(cases, statutes, law)
    _keep(graph, origins)
    merge_aliases(graph, law)
    remove_redundancy(graph)
    complete_links(graph, law)
    if edges.TAXONOMY in origins:
        add_hypernyms(graph, law, hypernyms)
        add_reasoned_paths(graph)
        describe_paths(graph, reword)
    return graph


def _keep(graph: Graph, origins: list[str]) -> None:
    if origins != edges.origins_up_to(edges.WHOLE):
        found = graph.edges(keys=True, data="origin")
        graph.remove_edges_from([edge[:3] for edge in found if edge[3] not in origins])
        alone = [node for node, degree in graph.degree if not degree]
        graph.remove_nodes_from([node for node in alone if "label" not in graph.nodes[node]])
