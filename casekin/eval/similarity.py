"""Hier-SPCNet's two tables: Pearson's r with legal experts' scores for pairs of judgments."""

import csv
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Progress
from casekin.core.settings import SimilarityTraining
from casekin.eval.experiment import DEFAULT, Row, scratch_copy
from casekin.graph import citations, embedding, nodes
from casekin.graph.edges import Graph
from casekin.ingest.reading import read_plain
from casekin.law import legal_system
from casekin.library import Library
from casekin.numerics import metrics
from casekin.numerics.metrics import Scores
from casekin.numerics.vocabulary import Vocabulary

PCNET, HIER_SPCNET, COMBINED = "PCNet", "Hier-SPCNet", "text and network"
TRAINED = "after `train similarity`"

_COUNTING = {
    "bibliographic coupling": citations.bibliographic_coupling,
    "co-citation": citations.cocitation,
    "dispersion": citations.dispersion,
}
_WALKING = {"node2vec": embedding.node2vec, "metapath2vec": embedding.metapath2vec}
# From the paper's tables and text. Its pairs may not be the ones at hand.
_PUBLISHED = {
    PCNET: {"node2vec": 0.448, "metapath2vec": 0.215},
    HIER_SPCNET: {"node2vec": 0.586, "metapath2vec": 0.674},
    COMBINED: {"Doc2Vec": 0.734, "average": 0.754},
}


@dataclass(frozen=True)
class Pairs:
    names: Sequence[tuple[str, str]]
    scores: Scores
    files: dict[str, Path]

    @classmethod
    def load(cls, folder: Path) -> "Pairs":
        """`similarity_scores.csv`, whose lines are `name,name,score`, and `documents/NAME.txt`."""
        file = folder / "similarity_scores.csv"
        names, scores = [], []
        for number, row in enumerate(csv.reader(read_plain(file).splitlines()), start=1):
            if not any(cells := [cell.strip() for cell in row]):
                continue
            try:
                a, b, score = *cells[:2], float(cells[2])
                if any(cells[3:]) or not (a and b) or not math.isfinite(score):
                    raise ValueError(score)
            except (ValueError, IndexError):
                raise InputError(f"{file}, line {number}: expected `name,name,score`") from None
            names.append((a, b))
            scores.append(score)
        if len(set(scores)) < 2:
            raise InputError(f"{file} needs pairs with at least two different scores")
        files = {name: folder / "documents" / f"{name}.txt" for pair in names for name in pair}
        return cls(names, np.array(scores), files)


def evaluate_similarity(library: Library, pairs: Pairs, progress: Progress) -> list[Row]:
    """The library's cases and the pairs' make the graph. Nothing is fitted to the scores."""
    law = legal_system(library.jurisdiction)
    with scratch_copy(library) as copy:
        outcomes = copy.add(*pairs.files.values(), progress=progress)
        if refused := next((outcome for outcome in outcomes if outcome.error), None):
            raise InputError(f"{refused.source}: {refused.error}")
        ids = {Path(outcome.source).stem: str(outcome.id) for outcome in outcomes}
        cases = [(ids[a], ids[b]) for a, b in pairs.names]
        network = citations.hier_spcnet(copy.graph(progress=progress))
        words = {_node(case.id): law.count_words(case.text) for case in copy.cases()}
        copy.drop("similarity")
        searched = {DEFAULT: _searched(copy, cases)}
        copy.fine_tune(SimilarityTraining(), progress=progress)
        searched[TRAINED] = _searched(copy, cases)
    ends = [(_node(a), _node(b)) for a, b in cases]
    networks = {PCNET: citations.pcnet(network), HIER_SPCNET: network}
    tables = {name: _measures(net, list(words), ends, progress) for name, net in networks.items()}
    progress("Training Doc2Vec", 0, None)
    text = _cosines(embedding.doc2vec(words), ends)
    linked = tables[HIER_SPCNET]["metapath2vec"]
    networked = [tables[HIER_SPCNET][name] for name in ("bibliographic coupling", *_WALKING)]
    vocabulary = Vocabulary.of(list(words.values()))
    left, right = (vocabulary.tfidf([words[pair[side]] for pair in ends]) for side in (0, 1))
    tables[COMBINED] = {
        "TF-IDF": (left * right).sum(axis=1),
        "Doc2Vec": text,
        "metapath2vec": linked,
        "max": np.maximum(text, linked),
        "average": (text + linked) / 2,
        "average of z-scores": _standard(text) + _standard(np.sum([*map(_standard, networked)], 0)),
        **searched,
    }
    rows = []
    for protocol, table in tables.items():
        own = [_row(system, protocol, values, pairs.scores) for system, values in table.items()]
        if protocol in networks:
            own[0] = replace(own[0], details=_census(networks[protocol], ends))
        rows += own + [
            Row(f"{system} (published)", protocol, {"pearson": value}, published=True)
            for system, value in _PUBLISHED[protocol].items()
        ]
    return rows


def _node(case_id: str) -> str:
    return nodes.node(nodes.CASE, case_id)


def _searched(library: Library, pairs: Sequence[tuple[str, str]]) -> Scores:
    """The sum of the scores that `search --like` gives each for the other."""

    def score(query: str, other: str) -> float:
        return float(library.rank(library.get(query), within=[other]).scores[0])

    return np.array([score(a, b) + score(b, a) for a, b in pairs])


def _measures(
    network: Graph, cases: Sequence[str], ends: Sequence[tuple[str, str]], progress: Progress
) -> dict[str, Scores]:
    table = {
        name: np.array([measure(network, *pair) for pair in ends])
        for name, measure in _COUNTING.items()
    }
    for name, embed in _WALKING.items():
        progress(f"Training {name}", 0, None)
        table[name] = _cosines(embed(network, cases), ends)
    return table


def _cosines(vectors: embedding.Vectors, ends: Sequence[tuple[str, str]]) -> Scores:
    """Zero for a document with no vector."""
    units = {name: vector / (np.linalg.norm(vector) or 1) for name, vector in vectors.items()}
    return np.array([float(units[a] @ units[b]) if {a, b} <= units.keys() else 0 for a, b in ends])


def _standard(values: Scores) -> Scores:
    standard: Scores = (values - values.mean()) / (values.std() or 1)
    return standard


def _row(system: str, protocol: str, values: Scores, expert: Scores) -> Row:
    interval = metrics.pearson_interval(values, expert)
    return Row(
        system, protocol, {"pearson": metrics.pearson(values, expert)}, {"pearson": interval}
    )


def _census(network: Graph, ends: Sequence[tuple[str, str]]) -> dict[str, int]:
    import networkx

    types = network.nodes(data="type")
    links = Counter(
        "hierarchy edges" if link == "hierarchy" else f"{types[head]} cites {types[tail]}"
        for head, tail, link in network.edges(data="link")
    )
    parts = networkx.weakly_connected_components(network)
    part_of = {node: number for number, part in enumerate(parts) for node in part}
    return {
        **Counter(f"{kind} nodes" for _, kind in types),
        "documents absent from the library": len(nodes.of_kind(network, nodes.PRECEDENT)),
        **links,
        "pairs": len(ends),
        "pairs connected": sum(part_of[a] == part_of[b] for a, b in ends),
        "pairs citing something in common": sum(
            bool(citations.bibliographic_coupling(network, *pair)) for pair in ends
        ),
    }
