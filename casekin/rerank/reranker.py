"""Rescore a ranking with the models that read two texts together. Nothing here imports torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from casekin.core.records import Floats, Ranking
from casekin.rerank.groups import Group

CAPSULE, PAIRS, VERDICT = "capsule", "fusion", "verdict"  # the signals that the models give
DEPTH = 30  # candidates; more where more hits are asked for
USUAL_WEIGHT = 0.1  # of a model's signal, where no validation has chosen one
_LEAST_LAW = 0.1  # for cases that state none


class PairModel(Protocol):
    def scores(self, groups: Sequence[Group]) -> Floats:
        """From 0 to 1, for each of the groups' others in turn."""

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Reranker:
    """`weights` are those of the models' signals, and what `graph` gains beside them."""

    models: Mapping[str, PairModel]
    weights: Mapping[str, float]

    def rescore(self, ranking: Ranking, group: Group) -> Ranking:
        used = (name for name in self.models if self.weights.get(name) and group.others)
        signals = {**ranking.signals, **{name: self.models[name].scores([group]) for name in used}}
        scores = mixed(ranking.scores, signals, self.weights)
        return Ranking(ranking.ids, scores, signals).sorted()


def mixed(first: Floats, signals: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """Like facts count as far as the law is alike, so a model's signal is scaled by the graph's.

    A case that is asked for by name gains all that any other could, and so stays ahead.
    """
    scores, law = first.copy(), signals["graph"].clip(_LEAST_LAW, 1)
    for name in (name for name in weights if name in signals):
        own = signals[name] if name == "graph" else signals[name] * law
        scores += np.float32(weights[name]) * (own + signals["name"])
    return scores
