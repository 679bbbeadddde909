"""Rank cases, on any backend: ask for candidates, score every signal, fuse, and fold copies."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from casekin.backend.interfaces import WORDS, Boost, Condition, Index, Scorer
from casekin.core.records import Floats, Ranking
from casekin.index.fields import NODES, PROCEDURAL, SIGNAL_FIELDS, STAGE
from casekin.retriever.cited import CLOSEST, cited_by
from casekin.retriever.fusion import Fusion

_WIDENING = 2  # leaves room for copies of a text, and again while they crowd the others out
_PASSAGE_DEPTH = 50  # three times as many found no more, in benchmarks/own_issue.py
_GRAPH_FOR_DENSE = 0.2  # tuned on a cluster's overlap with the embedded top ten
_VOTING = ("bm25", "graph", "issue")  # the signals that say which cases are closest, for `cited`


@dataclass(frozen=True)
class Ranker:
    index: Index
    scorer: Scorer
    fusion: Fusion
    passages: Callable[[Sequence[str]], Floats]  # the scores of these cases' best passages
    also: Collection[str] = ()  # candidates that no signal may find

    def best(self, k: int, conditions: Sequence[Condition]) -> Ranking:
        """One case of each text, and none that matches nothing. Ties go to the lower id."""
        cited, boosts = self._cited(), self._boosts()
        depth = max(k, _PASSAGE_DEPTH // _WIDENING) if "passage" in self.fusion.weights else k
        while True:
            depth *= _WIDENING
            found = self.scorer.candidates(boosts, conditions, depth)
            # The candidates have met the conditions already.
            ids = {*found, *cited, *self.also}
            ranking, texts, procedural = self._score(ids, conditions if cited else (), cited)
            if len(found) >= depth and procedural:
                merits = [*conditions, Condition(STAGE, "is", [PROCEDURAL], negated=True)]
                ids.update(self.scorer.candidates(boosts, merits, depth))
                ranking, texts, procedural = self._score(ids, conditions if cited else (), cited)
            if len(found) < depth or len({texts[own] for own in found if own in texts}) >= k:
                break
        if "passage" in self.fusion.weights:
            # A cluster gives more candidates than were asked for, and each text must be fetched.
            kept = [p for p, own in enumerate(ranking.ids) if p < depth or own in self.also]
            ranking = self._with_passages(ranking.take(kept), procedural)
        first: dict[object, int] = {}
        for place in np.flatnonzero(ranking.scores).tolist():
            first.setdefault(texts[ranking.ids[place]], place)
        return ranking.take([*first.values()][:k])

    def among(self, ids: Collection[str], conditions: Sequence[Condition]) -> Ranking:
        ranking, _, procedural = self._score(ids, conditions, self._cited())
        has_passages = "passage" in self.fusion.weights
        return self._with_passages(ranking, procedural) if has_passages else ranking

    def _with_passages(self, ranking: Ranking, procedural: Collection[str]) -> Ranking:
        ranking = ranking.take(sorted(range(len(ranking.ids)), key=ranking.ids.__getitem__))
        signals = {**ranking.signals, "passage": self.passages(ranking.ids)}
        return self._fused(ranking.ids, signals, procedural)

    def _fused(
        self, ids: Sequence[str], signals: Mapping[str, Floats], procedural: Collection[str]
    ) -> Ranking:
        """`ids` are in ascending order."""
        signals = {name: signals[name] for name in self.fusion.weights if name in signals}
        scores = self.fusion.fuse(signals)
        scores[[own in procedural for own in ids]] *= self.fusion.procedural_share
        return Ranking(ids, scores, signals).take(np.argsort(-scores, kind="stable").tolist())

    def _score(
        self, ids: Collection[str], conditions: Sequence[Condition], cited: Mapping[str, float]
    ) -> tuple[Ranking, dict[str, object], set[str]]:
        """Without passages; each case's fingerprint; and the rulings that are to come later."""
        weights = self.fusion.weights
        fields = {name: field for name, (field, _) in SIGNAL_FIELDS.items() if name in weights}
        found = self.scorer.score(ids, [*fields.values(), STAGE], conditions)
        signals = {name: found.fields[field] for name, field in fields.items()}
        if "cited" in weights:
            signals["cited"] = np.array([cited.get(own, 0) for own in found.ids], np.float32)
        if "verbatim" in weights:
            signals["verbatim"] = self.fusion.verbatim(signals["bm25"])
        # One that is asked for by name, or is quoted at length, keeps its place.
        is_sought = signals["name"] + weights.get("verbatim", 0) * signals.get("verbatim", 0) >= 1
        procedural = {*compress(found.ids, (found.fields[STAGE] > 0) & ~is_sought)}
        texts = dict(zip(found.ids, found.fingerprints, strict=True))
        return self._fused(found.ids, signals, procedural), texts, procedural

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
