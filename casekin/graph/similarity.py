"""How alike two whole judgments are, by Doc2Vec and by Hier-SPCNet's embeddings.

A judgment's vectors are worked out from its own words and citations. So one that came after the
training has them too, and the model holds no vector of a case's text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from casekin.core.records import Case, Floats
from casekin.graph import nodes
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Bag, Vocabulary, project, units

TEXT, NETWORK = "doc2vec", "network"  # the signals


@dataclass(frozen=True)
class Embedding:
    """A bag's vector is the sum of its names', less what all judgments have in common."""

    names: Vocabulary
    table: Floats  # (names, dimensions)
    centre: Floats

    @classmethod
    def of(cls, names: Vocabulary, table: Floats, bags: Sequence[Bag]) -> "Embedding":
        plain = cls(names, table, np.zeros(table.shape[1], np.float32))
        return cls(names, table, plain.vectors(bags).mean(axis=0))

    def vectors(self, bags: Sequence[Bag]) -> Floats:
        """Of length one, or zero for a bag of unknown names."""
        sums = units(project(self.names.tfidf(bags), self.table))
        return units((sums - self.centre) * sums.any(axis=1, keepdims=True))


@dataclass(frozen=True)
class SimilarityModel:
    text: Embedding
    network: Embedding

    def signals(self, cases: Sequence[Case], words: Sequence[Bag]) -> dict[str, Floats]:
        """The cosines of the first case with each of the others."""
        found = {
            TEXT: self.text.vectors(words),
            NETWORK: self.network.vectors([*map(cited_by, cases)]),
        }
        return {name: np.einsum("ij,j->i", own[1:], own[0]) for name, own in found.items()}

    def save(self, folder: Path) -> None:
        bundle = Bundle()
        for name, own in (("word", self.text), ("node", self.network)):
            own.names.store(bundle, f"{name}s")
            bundle.arrays[f"{name}-vectors"] = own.table.astype(np.float16)
            bundle.arrays[f"{name}-centre"] = own.centre
        bundle.save(folder)

    @classmethod
    def restore(cls, folder: Path) -> "SimilarityModel":
        bundle = Bundle.load(folder)
        text, network = (
            Embedding(
                Vocabulary.restore(bundle, f"{name}s"),
                bundle.arrays[f"{name}-vectors"],
                bundle.arrays[f"{name}-centre"],
            )
            for name in ("word", "node")
        )
        return cls(text, network)


def likeness(signals: Mapping[str, Floats]) -> Floats:
    """The paper's best way to join them."""
    return (signals[TEXT] + signals[NETWORK]) / np.float32(2)


def cited_by(case: Case) -> dict[str, float]:
    """A judgment's neighbours in the network: the provisions, acts and precedents that it cites."""
    acts = (mention.value for mention in case.mentions if mention.field == "act")
    cited = (
        *(nodes.node(nodes.PROVISION, provision) for provision in case.provisions),
        *(nodes.node(nodes.ACT, act) for act in acts),
        *nodes.precedents_of(case),
    )
    return dict.fromkeys(cited, 1.0)
