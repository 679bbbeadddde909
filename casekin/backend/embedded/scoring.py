"""Score one query against the segments of a collection."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from casekin.backend.embedded.postings import Postings
from casekin.backend.embedded.segments import Segment, Segments
from casekin.backend.interfaces import Boost, Condition, Schema, Scores, unknown_case
from casekin.core.records import Features, Floats
from casekin.numerics.vocabulary import Bag, lucene_idf
from casekin.retriever.bm25 import B, half_saturations

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_LEAST_DEPTH = 100
_FEW = 0.2  # of the rows: scoring these one by one takes about as long as a scan of all
_ROUNDING = 1e-5  # FAISS and numpy add in different orders


def field_scores(
    postings: Sequence[Postings], bag: Bag, numbers: Mapping[str, int], b: float | None
) -> list[Floats]:
    """Of every row of each segment. With `b` it is BM25, by the statistics of them all."""
    known = [term for term in bag if term in numbers]
    terms = np.array([numbers[term] for term in known], np.int32)
    weights = np.array([bag[term] for term in known], np.float32)
    spans = [own.spans(terms) for own in postings]
    halves: Sequence[Floats | None] = [None] * len(postings)
    if b is not None:
        size = sum(own.size for own in postings)
        frequencies = np.sum([ends - starts for starts, ends in spans], axis=0)
        weights *= lucene_idf(frequencies, size)
        mean = sum(float(own.lengths.sum(dtype=np.float64)) for own in postings) / size
        halves = [half_saturations(own.lengths, mean, b) for own in postings]
    each = zip(postings, spans, halves, strict=True)
    return [own.scores(span, weights, half) for own, span, half in each]


class SegmentScorer:
    """A sparse field is scored for every row at once, and a dense one only where it can matter."""

    seeks_vectors = True

    def __init__(
        self,
        segments: Segments,
        schema: Schema,
        features: Features,
        look_up: Callable[[Collection[str]], Mapping[str, int]],
        keys_meeting: Callable[[Sequence[Condition]], Sequence[int]],
    ) -> None:
        self._segments, self._schema, self._keys_meeting = segments.all, schema, keys_meeting
        self._bags = {f: own for f, own in features.items() if isinstance(own, Mapping)}
        self._vectors = {f: own for f, own in features.items() if not isinstance(own, Mapping)}
        self._scores: dict[str, list[Floats]] = {}
        self._masks: dict[str, list[Mask]] = {}
        posted = (own for field, own in self._bags.items() if schema[field] in ("bm25", "sparse"))
        self._numbers = segments.numbers([term for bag in posted for term in bag], look_up)

    def candidates(
        self, boosts: Sequence[Boost], conditions: Sequence[Condition], depth: int
    ) -> list[str]:
        """Exactly the best. One of the `boosts`, at most, is of a dense field."""
        boosts = [boost for boost in boosts if boost.weight]
        dense = next((boost for boost in boosts if boost.field in self._vectors), None)
        found: list[tuple[float, str]] = []
        for place, segment in enumerate(self._segments):
            total = np.zeros(len(segment.ids), np.float32)
            for boost in (boost for boost in boosts if self._bags.get(boost.field)):
                scores = self._sparse(boost.field)[place]
                if boost.floor is not None:
                    scores = np.maximum(scores - np.float32(boost.floor), 0)
                total += np.float32(boost.weight) * scores
            allowed = self._mask(conditions)[place]
            if dense:
                sums = _Sums(segment, total, dense, self._vectors[dense.field])
                total = sums.of(rows := sums.contenders(allowed, depth))
            else:
                total = total[rows := np.flatnonzero(allowed & (total != 0))]
            order = np.argsort(-total, kind="stable")
            best = order[total[order] != 0][:depth]
            ids = map(segment.ids.__getitem__, rows[best].tolist())
            found += zip((-total[best]).tolist(), ids, strict=True)
        return [case_id for _, case_id in sorted(found)[:depth]]

    def score(
        self, ids: Collection[str], fields: Sequence[str], conditions: Sequence[Condition] = ()
    ) -> Scores:
        left, found, texts = set(ids), list[str](), list[int]()
        parts: dict[str, list[Floats]] = {field: [] for field in fields}
        for place, segment in enumerate(self._segments):
            own = left & segment.rows.keys()
            left -= own
            rows = np.array(sorted(map(segment.rows.__getitem__, own)), np.intp)
            if conditions:
                rows = rows[self._mask(conditions)[place][rows]]
            found += map(segment.ids.__getitem__, rows.tolist())
            texts += segment.texts[rows].tolist()
            for field, part in parts.items():
                if field in self._vectors:
                    part.append(segment.dense[field].scores(self._vectors[field], rows))
                else:
                    part.append(self._sparse(field)[place][rows])
        if left:
            raise unknown_case(min(left))
        order = sorted(range(len(found)), key=found.__getitem__)
        scores = {field: np.concatenate(part)[order] for field, part in parts.items()}
        return Scores([found[row] for row in order], [texts[row] for row in order], scores)

    def _sparse(self, field: str) -> list[Floats]:
        """A field of keywords scores one where it has any of the query's."""
        if field not in self._scores:
            bag, kind = self._bags[field], self._schema[field]
            if not bag:
                scores = [np.zeros(len(segment.ids), np.float32) for segment in self._segments]
            elif kind in ("bm25", "sparse"):
                postings = [segment.postings[field] for segment in self._segments]
                scores = field_scores(postings, bag, self._numbers, B if kind == "bm25" else None)
            else:
                masks = self._mask([Condition(field, "is", [*bag])])
                scores = [mask.astype(np.float32) for mask in masks]
            self._scores[field] = scores
        return self._scores[field]

    def _mask(self, conditions: Sequence[Condition]) -> list[Mask]:
        if (name := repr(conditions)) not in self._masks:  # a search asks more than once
            keys = np.array(self._keys_meeting(conditions), np.int64) if conditions else None
            self._masks[name] = [
                np.ones(len(segment.ids), bool) if keys is None else np.isin(segment.keys, keys)
                for segment in self._segments
            ]
        return self._masks[name]


@dataclass(frozen=True)
class _Sums:
    """In one segment: the sparse fields' scores, to which a dense one's is added where needed."""

    segment: Segment
    sparse: Floats
    boost: Boost
    vector: Floats

    def of(self, rows: Rows) -> Floats:
        dense = self.segment.dense[self.boost.field].scores(self.vector, rows)
        return self.sparse[rows] + np.float32(self.boost.weight) * dense

    def contenders(self, allowed: Mask, n: int) -> Rows:
        """The rows that can be among the best `n`.

        A row needs enough from the sparse fields to reach the n-th score seen, given a bound on
        its dense score. A cosine is at most one, which mostly leaves few. Otherwise the nearest
        vectors are found, and any other row scores lower than the last of those.
        """
        depth = max(n, _LEAST_DEPTH)
        if np.count_nonzero(allowed) <= depth:
            return np.flatnonzero(allowed)
        rest = np.where(allowed, self.sparse, -np.inf)

        def within_reach(seen: Rows, bound: float) -> Rows:
            scores = self.of(seen)
            floor = np.partition(scores, -n)[-n]
            reaches = rest >= floor - self.boost.weight * bound - _ROUNDING
            reaches[seen] = scores >= floor
            return np.flatnonzero(reaches)

        best = np.sort(np.argpartition(rest, -depth)[-depth:])
        if len(rows := within_reach(best, 1.0)) <= _FEW * len(rest):
            return rows
        bound, near = self.segment.dense[self.boost.field].search(self.vector, allowed, depth)
        return within_reach(np.union1d(near, best), bound)
