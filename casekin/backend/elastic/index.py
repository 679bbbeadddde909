"""Search a cluster: one round trip finds candidates, and one gives them every signal's score."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

import numpy as np

from casekin.backend.elastic import queries
from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.documents import unpack
from casekin.backend.elastic.queries import MOST_HITS, any_of, values_only
from casekin.backend.elastic.server import MissingIndexError, Server
from casekin.backend.store import Request, Store, SupersededError, unknown_case
from casekin.core.errors import InputError
from casekin.core.records import Ranking
from casekin.retriever.bm25 import verbatim
from casekin.retriever.cited import CLOSEST

if TYPE_CHECKING:
    from casekin.backend.elastic.store import ClusterStore

Item = TypeVar("Item")

# With the filters, these stay under 1,024 clauses, the least that a server allows.
_CANDIDATE_WORDS, _CANDIDATE_NODES, _SCORED_WORDS = 64, 100, 500
_LEAST_DEPTH = 200
_QUOTED_DEPTH = 20  # by words alone, for a case that is quoted and is under other law
_GRAPH_FOR_DENSE = 0.2  # tuned on the overlap with the embedded top ten
_MOST_KEYS = 60_000  # a `terms` query takes 65,536
_SIGNALS = ("bm25", "dense", "graph", "issue", "cited", "verbatim", "name")


class _Scored(NamedTuple):
    fingerprint: str
    signals: dict[str, float]
    cites: Sequence[str]


@dataclass(frozen=True)
class ClusterIndex:
    name: str
    has_vectors: bool

    def rank(self, request: Request, store: Store) -> Ranking:
        if request.within is None and request.k > MOST_HITS // 2:
            raise InputError(f"a cluster gives at most {MOST_HITS // 2:,} hits; lower k")
        try:
            return _Search(self, request, store, cast("ClusterStore", store).server).ranking()
        except MissingIndexError as error:
            raise SupersededError(self.name) from error


@dataclass(frozen=True)
class _Search:
    index: ClusterIndex
    request: Request
    store: Store
    server: Server

    def ranking(self) -> Ranking:
        request = self.request
        votes = self._votes() if "cited" in request.weights else {}
        allowed = queries.allowed(request.conditions)
        if request.within is not None:
            scored = self._score(request.within, allowed, must_exist=True)
        else:
            if request.like and (own := self.store.entries("id", request.like)):
                twin = queries.term("fingerprint", own[0].fingerprint)
                allowed["must_not"] = [*allowed.get("must_not", ()), twin]
            scored = self._score({*self._candidates(allowed), *votes}, allowed)
        names = [name for name in _SIGNALS if name in request.weights]
        ids = sorted(scored)
        for case_id in ids:
            scored[case_id].signals["cited"] = math.sqrt(votes.get(case_id, 0))
        signals = {
            n: np.array([scored[i].signals.get(n, 0) for i in ids], np.float32) for n in names
        }
        if "verbatim" in names:
            signals["verbatim"] = verbatim(signals["bm25"], request.ceiling, request.mere_likeness)
        fused = np.sum([np.float32(request.weights[n]) * signals[n] for n in names], axis=0)
        order = np.argsort(-fused, kind="stable").tolist()
        if request.within is None:
            first = {scored[ids[row]].fingerprint: row for row in reversed(order) if fused[row]}
            order = [row for row in order if first.get(scored[ids[row]].fingerprint) == row]
        order = order[: request.k]
        return Ranking(
            [ids[row] for row in order], fused[order], {n: signals[n][order] for n in names}
        )

    def _candidates(self, allowed: Mapping[str, list[Json]]) -> list[str]:
        features, weights = self.request.features, self.request.weights
        depth = max(2 * self.request.k, _LEAST_DEPTH)
        by_vector = self.index.has_vectors and weights["dense"] and features.vector.any()
        should = self._likely(for_dense=not by_vector)
        if features.name:
            should.append(queries.constant(queries.term("tags", features.name), weights["name"]))
        best = {"bool": {"should": should, "minimum_should_match": 1, **allowed}}
        bodies = [values_only({"query": best}, depth)] if should else []
        if weights.get("verbatim") and (words := self._keywords(features.terms)):
            quoted = {"should": queries.bm25("words", words, 1), "minimum_should_match": 1}
            bodies.append(values_only({"query": {"bool": {**quoted, **allowed}}}, _QUOTED_DEPTH))
        if by_vector:
            dialect, vector = self.server.dialect, features.vector.tolist()
            only = {"bool": dict(allowed)} if allowed else queries.EVERY_CASE
            bodies.append(values_only(dialect.nearest(vector, depth, only), depth))
        answers = self._send(bodies)
        # Cases that share no word or law with the query may still be near it in meaning.
        if not by_vector and max(map(len, answers), default=0) < depth:
            answers += self._send([values_only({"query": {"bool": dict(allowed)}}, depth)])
        return [_id_of(hit) for hits in answers for hit in hits]

    def _likely(self, *, for_dense: bool = False) -> list[Json]:
        """BM25 on the weightiest words, and the graph: the fused score without the dense signal.

        The dense signal follows the law more than the words, so the graph stands in for it.
        """
        features, weights, idf_of = self.request.features, self.request.weights, self.request.idf_of
        words, points = self._keywords(features.terms), self._keywords(features.points)
        nodes = dict(nlargest(_CANDIDATE_NODES, features.nodes.items(), lambda node: abs(node[1])))
        factor = self.server.dialect.bm25_factor
        lexical = weights["bm25"] / factor
        legal = weights["graph"] + for_dense * _GRAPH_FOR_DENSE * weights["dense"]
        if for_dense and not lexical:
            lexical = weights["dense"] / (sum(n * idf_of(w) for w, n in words) or 1)
        return [
            *queries.bm25("words", words if lexical else (), lexical),
            *queries.bm25("points", points, weights.get("issue", 0) / factor),
            *queries.graph(nodes if legal else {}, legal),
        ]

    def _keywords(self, bag: Mapping[str, float]) -> list[tuple[str, float]]:
        idf_of = self.request.idf_of
        return nlargest(_CANDIDATE_WORDS, bag.items(), lambda word: word[1] * idf_of(word[0]))

    def _score(
        self, ids: Collection[str], allowed: Mapping[str, list[Json]], *, must_exist: bool = False
    ) -> dict[str, _Scored]:
        """Of those that are allowed. The server gives BM25, and the features for the others."""
        features = self.request.features
        words, points = (
            [queries.bm25(field, part, 1) for part in _parts([*bag.items()], _SCORED_WORDS)]
            for field, bag in (("words", features.terms), ("points", features.points))
        )
        named = [queries.term("tags", features.name)] if features.name else []
        bodies = []
        for part in _parts(sorted(set(ids)), MOST_HITS):
            among = any_of("id", part)
            kept = {**allowed, "filter": [among, *allowed.get("filter", ())]}
            every = {"query": {"bool": {"filter": [among]}}}
            bodies.append(
                ("features", values_only(every, len(part), "fingerprint", "packed", "cites"))
            )
            clauses = [("bm25", kept | {"should": own}) for own in words or [[]]]
            clauses += [("issue", kept | {"should": own}) for own in points]
            clauses += [("name", {"filter": [among, *named]})] * bool(named)
            bodies += [
                (kind, values_only({"query": {"bool": q}}, len(part))) for kind, q in clauses
            ]
        hits: defaultdict[str, list[Json]] = defaultdict(list)
        for (kind, _), own in zip(bodies, self._send([body for _, body in bodies]), strict=True):
            hits[kind] += own
        stored = {_id_of(hit): hit["fields"] for hit in hits["features"]}
        if must_exist and (unknown := [case_id for case_id in ids if case_id not in stored]):
            raise unknown_case(unknown[0])
        lexical, issue = (self._bm25(hits[kind]) for kind in ("bm25", "issue"))
        by_name = {_id_of(hit) for hit in hits["name"]}
        scored = {}
        for case_id in lexical.keys() & stored.keys():
            fields = stored[case_id]
            vector, nodes = unpack(fields["packed"][0], len(features.vector))
            signals = {
                "bm25": lexical[case_id],
                "dense": float(vector @ features.vector),
                "graph": sum(own * features.nodes.get(node, 0) for node, own in nodes.items()),
                "issue": issue[case_id],
                "name": float(case_id in by_name),
            }
            scored[case_id] = _Scored(fields["fingerprint"][0], signals, fields.get("cites", ()))
        return scored

    def _bm25(self, hits: Sequence[Json]) -> defaultdict[str, float]:
        sums: defaultdict[str, float] = defaultdict(float)
        for hit in hits:
            sums[_id_of(hit)] += hit["_score"] / self.server.dialect.bm25_factor
        return sums

    def _votes(self) -> dict[str, float]:
        """As `cited_by_best`, in three more round trips."""
        weights = self.request.weights
        if not (should := self._likely()):
            return {}
        [hits] = self._send([values_only({"query": {"bool": {"should": should}}}, 3 * CLOSEST)])
        scored = self._score([_id_of(hit) for hit in hits], {})
        rest = {
            i: sum(weights[n] * s.signals[n] for n in ("bm25", "graph", "issue") if n in weights)
            for i, s in scored.items()
        }
        closest = sorted((i for i in rest if rest[i] > 0), key=lambda i: (-rest[i], i))[:CLOSEST]
        keys = sorted({key for case_id in closest for key in scored[case_id].cites})
        bodies = [
            values_only({"query": any_of("tags", part)}, MOST_HITS, "fingerprint", "tags")
            for part in _parts(keys, _MOST_KEYS)
        ]
        holders: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for hit in sorted((hit for own in self._send(bodies) for hit in own), key=_id_of):
            for tag in hit["fields"]["tags"]:
                holders[tag].setdefault(hit["fields"]["fingerprint"][0], _id_of(hit))
        votes: defaultdict[str, float] = defaultdict(float)
        for place, case_id in enumerate(closest, start=1):
            found = [holders[key] for key in scored[case_id].cites if len(holders[key]) == 1]
            for cited in {cited for holder in found for cited in holder.values()} - {case_id}:
                votes[cited] += place**-0.5
        return dict(votes)

    def _send(self, bodies: Sequence[Json]) -> list[list[Json]]:
        self.store.requests += [{"index": self.index.name, "body": body} for body in bodies]
        return [answer["hits"]["hits"] for answer in self.server.search(self.index.name, bodies)]


def _id_of(hit: Json) -> str:
    return str(hit["fields"]["id"][0])


def _parts(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
