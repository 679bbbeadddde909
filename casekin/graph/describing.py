"""Describe the key paths in words (G-DPR, algorithm 1, step 5). A hit's reasons show them."""

from collections.abc import Callable, Sequence

from casekin.graph import edges, nodes
from casekin.graph.edges import Graph, tails

# From sentences, each with the names that it must keep, to better ones, or None for no better.
Reworder = Callable[[Sequence[tuple[str, Sequence[str]]]], Sequence[str | None]]

_MOST_REWORDED = 50


def describe_paths(graph: Graph, reword: Reworder | None = None) -> None:
    """A key path runs from an entity to the law that it indicates, and one step on from there."""
    paths = [path for path in graph.edges(data=True) if path[2]["relation"] == edges.INDICATES]
    paths.sort(key=lambda path: (-path[2]["count"], path[:2]))
    drafts = []
    for entity, law, edge in paths:
        names = [nodes.name_of(entity), nodes.name_of(law)]
        onward = ""
        if definition := next(tails(graph, law, edges.DEFINED_BY), None):
            onward = f", which {nodes.name_of(definition)} defines"
        cases = f"{edge['count']:,} of the {round(edge['count'] / edge['share']):,} cases with it"
        edge["description"] = f"{names[0]} points to {names[1]}{onward}, in {cases}"
        edge["described_by"] = "template"
        drafts.append((edge["description"], [*names, f"{edge['count']:,}"]))
    reworded = reword(drafts[:_MOST_REWORDED]) if reword else []
    for (_, _, edge), sentence in zip(paths, reworded, strict=False):
        if sentence:
            edge.update(description=sentence, described_by=edges.LLM)
