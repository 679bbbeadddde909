"""Score in a cluster: one round trip finds candidates, and one gives every field's score."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import TypeVar

import numpy as np

from casekin.backend.elastic import queries
from casekin.backend.elastic.dialects import Dialect, Json
from casekin.backend.elastic.documents import PACKED, unpack
from casekin.backend.elastic.queries import MOST_HITS, any_of, meeting, values_only
from casekin.backend.interfaces import (
    FINGERPRINT,
    ID,
    Boost,
    Condition,
    Schema,
    Scores,
    unknown_case,
)
from casekin.core.errors import InputError
from casekin.core.records import Features

Item = TypeVar("Item")

# With the filters, these stay under 1,024 clauses, the least that a server allows.
_CANDIDATE_WORDS, _CANDIDATE_NODES, _SCORED_WORDS = 64, 100, 500
_LEAST_DEPTH = 200  # since only the weightiest words are sought
_FLOORED_DEPTH = 20  # a server has no floor, so such a field's best are asked for apart


@dataclass(frozen=True)
class ClusterScorer:
    send: Callable[[Sequence[Json]], list[list[Json]]]  # from searches to their hits
    dialect: Dialect
    schema: Schema
    features: Features
    idf_of: Callable[[str], float]
    has_vector_search: bool

    @property
    def seeks_vectors(self) -> bool:
        vectors = (own for own in self.features.values() if not isinstance(own, Mapping))
        return self.has_vector_search and all(vector.any() for vector in vectors)

    def candidates(
        self, boosts: Sequence[Boost], conditions: Sequence[Condition], depth: int
    ) -> list[str]:
        if depth > MOST_HITS:
            raise InputError(f"a cluster gives at most {MOST_HITS // 2:,} hits; lower k")
        depth, bodies, summed = max(depth, _LEAST_DEPTH), [], []
        is_blind = False
        for field, weight, floor in (boost for boost in boosts if boost.weight):
            if isinstance(own := self.features[field], Mapping):
                if floor is None:
                    summed += self._weightiest(field, own, weight)
                elif should := self._weightiest(field, own, 1):
                    bodies.append(
                        values_only({"query": meeting(conditions, should, 1)}, _FLOORED_DEPTH)
                    )
            elif self.seeks_vectors:
                nearest = self.dialect.nearest(field, own.tolist(), depth, meeting(conditions))
                bodies.append(values_only(nearest, depth))
            else:
                is_blind = True
        if summed:
            bodies.insert(0, values_only({"query": meeting(conditions, summed, 1)}, depth))
        answers = self.send(bodies)
        # Cases that share no word or law with the query may still be near it in meaning.
        if is_blind and max(map(len, answers), default=0) < depth:
            answers += self.send([values_only({"query": meeting(conditions)}, depth)])
        return list(dict.fromkeys(value_of(hit, ID) for hits in answers for hit in hits))

    def score(
        self, ids: Collection[str], fields: Sequence[str], conditions: Sequence[Condition] = ()
    ) -> Scores:
        """The server gives BM25, and the stored features from which the others are computed."""
        asked: list[tuple[str, Json]] = []
        for part in in_parts(sorted(set(ids)), MOST_HITS):
            among = [Condition(ID, "is", part)]
            asked.append(
                (PACKED, values_only({"query": meeting(among)}, len(part), FINGERPRINT, PACKED))
            )
            if conditions:
                asked.append(
                    (ID, values_only({"query": meeting([*among, *conditions])}, len(part)))
                )
            asked += [
                (field, values_only({"query": meeting(among, should, 1)}, len(part)))
                for field in fields
                for should in self._whole(field)
            ]
        hits: defaultdict[str, list[Json]] = defaultdict(list)
        for (field, _), own in zip(asked, self.send([body for _, body in asked]), strict=True):
            hits[field] += own
        stored = {value_of(hit, ID): hit for hit in hits[PACKED]}
        if unknown := [own for own in ids if own not in stored]:
            raise unknown_case(unknown[0])
        kept = sorted(
            {value_of(hit, ID) for hit in hits[ID]} & stored.keys() if conditions else stored
        )
        features = [unpack(value_of(stored[own], PACKED)) for own in kept]
        scores = {}
        for field in fields:
            if self.schema[field] in ("sparse", "dense"):
                found = [self._dot(field, own) for own in features]
            else:
                sums: defaultdict[str, float] = defaultdict(float)
                factor = self.dialect.bm25_factor if self.schema[field] == "bm25" else 1
                for hit in hits[field]:
                    sums[value_of(hit, ID)] += hit["_score"] / factor
                found = [sums[own] for own in kept]
            scores[field] = np.array(found, np.float32)
        return Scores(kept, [value_of(stored[own], FINGERPRINT) for own in kept], scores)

    def _weightiest(self, field: str, bag: Mapping[str, float], weight: float) -> list[Json]:
        if self.schema[field] == "bm25":
            words = nlargest(_CANDIDATE_WORDS, bag.items(), lambda w: w[1] * self.idf_of(w[0]))
            return queries.bm25(field, words, weight / self.dialect.bm25_factor)
        if self.schema[field] == "sparse":
            nodes = nlargest(_CANDIDATE_NODES, bag.items(), lambda node: abs(node[1]))
            return queries.dot_product(field, nodes, weight)
        return [queries.constant(any_of(field, bag), weight)] if bag else []

    def _whole(self, field: str) -> list[list[Json]]:
        """The clauses of the searches whose scores add up to the field's."""
        bag = self.features[field]
        if not (isinstance(bag, Mapping) and bag) or self.schema[field] == "sparse":
            return []
        if self.schema[field] == "bm25":
            return [
                queries.bm25(field, part, 1) for part in in_parts([*bag.items()], _SCORED_WORDS)
            ]
        return [self._weightiest(field, bag, 1)]

    def _dot(self, field: str, stored: Features) -> float:
        ours, theirs = self.features[field], stored[field]
        if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
            return sum(weight * ours.get(node, 0) for node, weight in theirs.items())
        return float(np.asarray(theirs) @ np.asarray(ours))


def value_of(hit: Json, field: str) -> str:
    return str(hit["fields"][field][0])


def in_parts(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
