"""Trees of terms, each a mapping from a term to its hypernym."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from casekin.core.records import Floats

Tree = Mapping[str, str]

_CANDIDATES = 10  # hypernyms of a term that the search considers
_BRANCH_SIZES = range(4, 51)


def terms_of(tree: Tree) -> list[str]:
    """Sorted, so that their order does not leak the tree."""
    return sorted({*tree, *tree.values()})


def ancestors(tree: Tree, term: str) -> Iterator[str]:
    while term in tree:
        yield (term := tree[term])


def branches(forest: Tree) -> list[Tree]:
    """The largest subtrees of 4 to 50 terms. No two share a term."""
    under: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for term, hypernym in forest.items():
        for above in ancestors(forest, term):
            under[above][term] = hypernym
    fitting = {top: tree for top, tree in under.items() if len(tree) + 1 in _BRANCH_SIZES}
    return [tree for top, tree in fitting.items() if forest.get(top) not in fitting]


def spanning_tree(
    below: Sequence[str], above: Sequence[str], scores: Floats, known: Tree
) -> dict[str, str]:
    """The hypernyms of `below` with the greatest total score, that make one tree with `known`.

    `scores` is (below, above). A term of `above` that is in neither of the others is the root.
    """
    import networkx

    roots = [term for term in above if term not in below and term not in known]
    graph = networkx.DiGraph()
    # A dummy root guarantees a tree. The bonus makes any real edge outweigh a sum of scores.
    bonus = float(np.ptp(scores) + 1) * len(above)
    graph.add_edges_from((((), term) for term in above), weight=1.0)
    graph.add_edges_from(((up, term) for term, up in known.items()), weight=3 * bonus)
    for term, row in zip(below, scores - scores.min(), strict=True):
        for column in [*np.argsort(-row, kind="stable")[:_CANDIDATES], *map(above.index, roots)]:
            if above[column] != term:
                graph.add_edge(above[column], term, weight=bonus + float(row[column]))
    best = networkx.maximum_spanning_arborescence(graph)
    return {term: up for up, term in best.edges if up != () and term not in known}
