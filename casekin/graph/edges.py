"""The graph's edges. Each has a `relation`, an `origin`, and a `count` of the texts behind it."""

from collections.abc import Iterator
from typing import Any, TypeAlias

Graph: TypeAlias = Any  # a networkx MultiDiGraph, which is too slow to import for a search

# From a case to its law, to other cases, and to its entities; and from an article to its own.
APPLIES, CONCERNS, CITES, STATES = "applies", "concerns", "cites", "states"
PART_OF, IS_A, DEFINED_BY, INDICATES = "part of", "is a", "defined by", "indicates"
SUCCEEDED_BY = "succeeded by"

JUDGMENT = "judgment"  # its citations, charges and cause
COMPLETION = "completion"  # the table of the provisions that define charges
STATUTE = "statute"  # an act's headings and cross-references
# How an old article was linked to today's: by a quotation of it, its text, or a table.
QUOTATION, WORDING, TABLE = "quotation", "wording", "model-written table"
OFFICIAL_TABLE = "official table"
RULES = "rules"
TAXONOMY = "taxonomy"  # the lexicon's hypernyms, the tree of causes, and the act in a citation
CLASSIFIER = "classifier"  # the tree that `train hypernyms` built
REASONING = "reasoning"  # counted from the library's cases
LLM = "llm"

# The rows of the graph's ablation. Each row adds its origins to those of the rows before.
LAYERS = {
    "citations": (JUDGMENT, COMPLETION),
    "hierarchy": (STATUTE, QUOTATION, WORDING, TABLE, OFFICIAL_TABLE),
    "elements": (RULES,),
    "paths": (TAXONOMY, CLASSIFIER, REASONING),
    "llm": (LLM,),
}
WHOLE = "llm"


def origins_up_to(layer: str) -> list[str]:
    rows = list(LAYERS)[: list(LAYERS).index(layer) + 1]
    return [origin for row in rows for origin in LAYERS[row]]


def link(graph: Graph, head: str, relation: str, tail: str, origin: str, count: int = 1) -> None:
    key = key_of(relation, origin)
    if known := graph.get_edge_data(head, tail, key):
        known["count"] += count
    else:
        graph.add_edge(head, tail, key, relation=relation, origin=origin, count=count)


def key_of(relation: str, origin: str) -> str:
    return f"{relation}/{origin}"


def tails(graph: Graph, head: str, *relations: str) -> Iterator[str]:
    for tail, parallel in graph.succ[head].items():
        if any(edge["relation"] in relations for edge in parallel.values()):
            yield tail
