"""Rank cases, on any backend: ask for candidates, score every signal, fuse, and fold copies."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from casekin.backend.interfaces import WORDS, Boost, Condition, Index, Scorer
from casekin.core.records import Ranking
from casekin.index.fields import NODES, SIGNAL_FIELDS
from casekin.retriever.cited import CLOSEST, cited_by
from casekin.retriever.fusion import Fusion

_WIDENING = 2  # leaves room for copies of a text, and again while they crowd the others out
_GRAPH_FOR_DENSE = 0.2  # tuned on a cluster's overlap with the embedded top ten
_VOTING = ("bm25", "graph", "issue")  # the signals that say which cases are closest, for `cited`


@dataclass(frozen=True)
class Ranker:
    index: Index
    scorer: Scorer
    fusion: Fusion

    def best(self, k: int, conditions: Sequence[Condition]) -> Ranking:
        """One case of each text, and none that matches nothing. Ties go to the lower id."""
        cited, boosts, depth = self._cited(), self._boosts(), k
        while True:
            depth *= _WIDENING
            found = self.scorer.candidates(boosts, conditions, depth)
            # The candidates have met the conditions already.
            ranking, texts = self._score({*found, *cited}, conditions if cited else (), cited)
            if len(found) < depth or len({texts[own] for own in found if own in texts}) >= k:
                break
        first: dict[object, int] = {}
        for place in np.flatnonzero(ranking.scores).tolist():
            first.setdefault(texts[ranking.ids[place]], place)
        return ranking.take([*first.values()][:k])

    def among(self, ids: Collection[str], conditions: Sequence[Condition]) -> Ranking:
        return self._score(ids, conditions, self._cited())[0]

    def _score(
        self, ids: Collection[str], conditions: Sequence[Condition], cited: Mapping[str, float]
    ) -> tuple[Ranking, dict[str, object]]:
        """And each case's fingerprint."""
        weights = self.fusion.weights
        fields = {name: field for name, (field, _) in SIGNAL_FIELDS.items() if name in weights}
        found = self.scorer.score(ids, [*fields.values()], conditions)
        signals = {name: found.fields[field] for name, field in fields.items()}
        if "cited" in weights:
            signals["cited"] = np.array([cited.get(own, 0) for own in found.ids], np.float32)
        if "verbatim" in weights:
            signals["verbatim"] = self.fusion.verbatim(signals["bm25"])
        signals = {name: signals[name] for name in weights}
        ranking = Ranking(found.ids, self.fusion.fuse(signals), signals)
        order = np.argsort(-ranking.scores, kind="stable").tolist()
        return ranking.take(order), dict(zip(found.ids, found.fingerprints, strict=True))

    def _boosts(self) -> list[Boost]:
        """The fused score without `cited`, in the backend's terms."""
        fusion = self.fusion
        weights = {
            field: fusion.weights.get(name, 0.0) for name, (field, _) in SIGNAL_FIELDS.items()
        }
        if not self.scorer.seeks_vectors:
            # The dense signal follows the law more than the words, so the graph stands in for it.
            weights[NODES] += _GRAPH_FOR_DENSE * fusion.weights["dense"]
            weights[WORDS] = weights[WORDS] or fusion.weights["dense"] / (fusion.ceiling or 1)
        boosts = [Boost(field, weight) for field, weight in weights.items()]
        if verbatim := fusion.weights.get("verbatim"):
            floor = fusion.quotation_threshold * fusion.ceiling
            boosts.append(Boost(WORDS, verbatim / fusion.ceiling, floor))
        return boosts

    def _cited(self) -> dict[str, float]:
        weights = self.fusion.weights
        if "cited" not in weights:
            return {}
        fields = {name: SIGNAL_FIELDS[name][0] for name in _VOTING if name in weights}
        boosts = [Boost(field, weights[name]) for name, field in fields.items()]
        found = self.scorer.score(
            self.scorer.candidates(boosts, (), 3 * CLOSEST), [*fields.values()]
        )
        fused = self.fusion.fuse({name: found.fields[field] for name, field in fields.items()})
        order = np.argsort(-fused, kind="stable")[:CLOSEST]
        closest = [found.ids[row] for row in order[fused[order] > 0].tolist()]
        return cited_by(closest, self.index.cited(closest))
