"""Vectors for documents: node2vec and metapath2vec from the network, Doc2Vec from the text."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from casekin.core.optional import require
from casekin.core.records import Floats
from casekin.graph.citations import DOCUMENT
from casekin.graph.edges import Graph

Vectors = dict[str, Floats]

_SEED = 0
_DOCUMENTS_READ = 20_000  # by Doc2Vec, so that a small library gets more epochs
_WALKS, _WALK_LENGTH = 10, 80  # node2vec's defaults, which the paper keeps
_WALKS_A_METAPATH = 40
# A shared precedent or section says more than a shared act, so those two are walked more often.
# This, the epochs and the centring were chosen by how well text and network agree.
_DIRECT_REPEATS = 4
# The paper names six of its fourteen. These are the types between the two documents.
METAPATHS = tuple(
    (*between.split(), DOCUMENT)
    for between in (
        "document",
        "section",
        "act",
        "section section",
        "section act",
        "act section",
        "section topic section",
        "section chapter section",
        "section part section",
        "section act section",
        "section topic chapter topic section",
        "section topic part topic section",
        "section chapter part chapter section",
        "section chapter act chapter section",
    )
)


def node2vec(network: Graph, roots: Sequence[str]) -> Vectors:
    """With p = q = 1, as in the paper, a step goes to any neighbour with the same chance."""
    around = {node: [*network.succ[node], *network.pred[node]] for node in network}
    seeded = random.Random(_SEED)
    walks = []
    for root in [root for root in roots if around[root]] * _WALKS:
        walk = [root]
        while len(walk) < _WALK_LENGTH:
            walk.append(seeded.choice(around[walk[-1]]))
        walks.append(walk)
    return _skip_gram(walks, roots, dimensions=128, window=10, epochs=1)


def metapath2vec(network: Graph, roots: Sequence[str]) -> Vectors:
    return _skip_gram(
        list(metapath_walks(network, roots)), roots, dimensions=200, window=6, epochs=3
    )


def metapath_walks(network: Graph, roots: Sequence[str]) -> Iterator[list[str]]:
    """Walks that follow a metapath to its end. On PCNet only the first has any."""
    around: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for head, tail in network.edges:
        around[head, network.nodes[tail]["type"]].append(tail)
        around[tail, network.nodes[head]["type"]].append(head)
    seeded = random.Random(_SEED)
    for root in roots:
        for metapath in (METAPATHS[:2] * _DIRECT_REPEATS + METAPATHS) * _WALKS_A_METAPATH:
            walk = [root]
            for kind in metapath:
                if not (choices := around.get((walk[-1], kind))):
                    break
                walk.append(seeded.choice(choices))
            else:
                yield walk


def doc2vec(documents: Mapping[str, Mapping[str, int]]) -> Vectors:
    """The distributed bag of words, which needs each document's word counts and not their order."""
    require("gensim")
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    seeded = random.Random(_SEED)
    tagged = []
    for name, counts in documents.items():
        words = [word for word, count in counts.items() for _ in range(count)]
        seeded.shuffle(words)  # gensim reads only the first 10,000
        tagged.append(TaggedDocument(words, [name]))
    least = 5 if len(documents) > 100 else 1
    model = Doc2Vec(
        tagged,
        dm=0,
        vector_size=200,
        min_count=least,
        sample=1e-4,
        epochs=min(max(_DOCUMENTS_READ // len(documents), 10), 100),
        workers=1,
        seed=_SEED,
    )
    return _centred({name: model.dv[name] for name in documents})


def _skip_gram(
    walks: list[list[str]], roots: Sequence[str], dimensions: int, window: int, epochs: int
) -> Vectors:
    """A root that no walk has reached gets no vector. One worker, or runs would differ."""
    require("gensim")
    from gensim.models import Word2Vec

    if not walks:
        return {}
    random.Random(_SEED).shuffle(walks)
    model = Word2Vec(
        walks,
        vector_size=dimensions,
        window=window,
        epochs=epochs,
        sg=1,
        min_count=1,
        workers=1,
        seed=_SEED,
    )
    return _centred({root: model.wv[root] for root in roots if root in model.wv})


def _centred(vectors: Vectors) -> Vectors:
    """Negative sampling gives all vectors a common component, which inflates every cosine."""
    mean = np.mean(list(vectors.values()), axis=0)
    return {name: vector - mean for name, vector in vectors.items()}
