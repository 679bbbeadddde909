"""K-BERT's knowledge layer and seeing layer (behaviour-rule inference, 3.3 to 3.5)."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casekin.core.records import Span
from casekin.graph import edges, nodes
from casekin.graph.edges import Graph
from casekin.law import LegalSystem

MOST_BRANCHES = 3  # of one term in the sentence tree

# From a term to its branches: each a relation and its object, in words.
Knowledge = Mapping[str, Sequence[str]]


class SentenceTree(NamedTuple):
    """A text with its branches, flattened. Each branch follows the term that it is about."""

    ids: list[int]
    positions: list[int]  # soft: a branch counts on from its term, and so does the text
    in_trunk: NDArray[np.bool_]
    visible: NDArray[np.bool_]  # (tokens, tokens), equation 3


def graph_knowledge(graph: Graph, law: LegalSystem, *, whole: bool) -> Knowledge:
    """Each element's one hypernym; or, with `whole`, its commonest edges of any relation."""
    knowledge = {}
    for node in (node for node in graph if nodes.kind_of(node) in nodes.ELEMENTS):
        own = [e for e in graph.out_edges(node, True) if whole or e[2]["relation"] == edges.IS_A]
        own.sort(key=lambda edge: (edge[2]["relation"] != edges.IS_A, -edge[2]["count"]))
        branches = (
            law.IS_A.format("", nodes.name_of(tail)).strip()
            if edge["relation"] == edges.IS_A
            else nodes.name_of(tail)
            for _, tail, edge in own
        )
        if own:
            knowledge[nodes.name_of(node)] = list(dict.fromkeys(branches))[:MOST_BRANCHES]
    return knowledge


def query(text: str, knowledge: Knowledge, law: LegalSystem) -> dict[Span, Sequence[str]]:
    """K-Query (equation 1): each known term at its first use, in any spelling that rules know."""
    present = sorted((t for t in knowledge if len(t) > 1 and t in text), key=len, reverse=True)
    pattern = "|".join(map(re.escape, present)) or "(?!)"
    uses = [(Span(*match.span()), match[0]) for match in re.finditer(pattern, text)]
    entities = law.find_entities(text, Span(0, len(text))) if knowledge else []
    uses += [(entity.span, entity.name) for entity in entities if entity.name in knowledge]
    first = {term: span for span, term in sorted(uses, reverse=True)}
    return {span: knowledge[term] for term, span in first.items()}


def inject(
    text: str, found: Mapping[Span, Sequence[str]], tokenizer: Any, most: int
) -> SentenceTree:
    """K-Inject (equation 2), in at most `most` tokens. Branches crowd out the end of the text."""
    trunk = tokenizer(text, truncation=True, max_length=most, return_offsets_mapping=True)
    offsets = [(token, span) for token, span in enumerate(trunk["offset_mapping"]) if span[1]]
    starts, ends = ({span[side]: token for token, span in offsets} for side in (0, 1))
    terms = {
        ends[span.end]: (starts[span.start], branches)
        for span, branches in found.items()
        if span.start in starts and span.end in ends
    }
    ids: list[int] = []
    positions: list[int] = []
    places, groups = [], []  # the trunk's indices; for each branch, the tokens that see it
    *body, closing = trunk["input_ids"]
    for position, token in enumerate(body):
        if len(ids) >= most - 1:
            break
        places.append(len(ids))
        ids.append(token)
        positions.append(position)
        first, branches = terms.get(position, (0, ()))
        for branch in branches:
            tokens = tokenizer(branch, add_special_tokens=False)["input_ids"]
            if len(ids) + len(tokens) < most:
                groups.append([*places[first:], *range(len(ids), len(ids) + len(tokens))])
                ids += tokens
                positions += range(position + 1, position + 1 + len(tokens))
    in_trunk = np.isin(np.arange(len(ids) + 1), [*places, len(ids)])
    visible = np.outer(in_trunk, in_trunk)
    for group in groups:
        visible[np.ix_(group, group)] = True
    return SentenceTree([*ids, closing], [*positions, len(places)], in_trunk, visible)
