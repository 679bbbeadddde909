"""Postings and vectors that score a collection. Rows are in order of id, which breaks ties."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.backend.embedded import nearest
from casekin.backend.interfaces import Boost, Condition, Schema, Scores, unknown_case
from casekin.core.records import Features, Floats
from casekin.core.settings import Device
from casekin.numerics.bundle import Bundle
from casekin.retriever.bm25 import lucene_postings

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_PARTS = ("scores", "rows", "starts")  # of a matrix of postings
_LEAST_DEPTH = 100
_FEW = 0.2  # of the rows: scoring these one by one takes about as long as a scan of all
_ROUNDING = 1e-5  # FAISS and numpy add in different orders


def build_arrays(
    ids: Sequence[str],
    keys: Sequence[int],
    fingerprints: Sequence[str],
    schema: Schema,
    matrix_of: Callable[[str], Any],
    links: Iterable[tuple[str, str]] = (),
) -> Bundle:
    """`matrix_of` gives a field's (rows, terms) or (rows, dimensions), one field at a time."""
    first_rows: dict[str, int] = {}
    copies = [first_rows.setdefault(own, row) for row, own in enumerate(fingerprints)]
    arrays = {"keys": np.array(keys), "copies": np.array(copies)}
    rows = {own: row for row, own in enumerate(ids)}
    arrays["links"] = np.array(sorted((rows[a], rows[b]) for a, b in links), np.int32).reshape(
        -1, 2
    )
    for field, kind in schema.items():
        if kind == "dense":
            arrays[field] = matrix_of(field)
            if len(ids) >= nearest.APPROXIMATE_FROM:
                arrays[f"{field}-clusters"] = nearest.cluster(arrays[field])
        elif kind in ("bm25", "sparse"):
            matrix = matrix_of(field)
            postings = lucene_postings(matrix) if kind == "bm25" else matrix.T.tocsr()
            parts = postings.data, postings.indices, postings.indptr
            arrays |= {f"{field}-{name}": part for name, part in zip(_PARTS, parts, strict=True)}
    return Bundle({"ids": ids, "schema": schema}, arrays)


class Arrays:
    def __init__(self, bundle: Bundle, device: Device) -> None:
        arrays = bundle.arrays
        self.ids: list[str] = bundle.values["ids"]
        self.keys = arrays["keys"]
        self.copies = arrays["copies"]  # for each row, the first row with the same text
        self.links = arrays["links"]  # a citing row and a cited one
        self.term_ids: dict[str, int] = {}  # those that queries have used
        self.postings: dict[str, sparse.csr_array] = {}
        self.dense: dict[str, nearest.Nearest] = {}
        for field, kind in bundle.values["schema"].items():
            if kind == "dense":
                clusters = arrays.get(f"{field}-clusters")
                self.dense[field] = nearest.Nearest(arrays[field], clusters, device)
            elif kind in ("bm25", "sparse"):
                parts = tuple(arrays[f"{field}-{part}"] for part in _PARTS)
                shape = (len(parts[2]) - 1, len(self.ids))
                self.postings[field] = sparse.csr_array(parts, shape=shape)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {own: row for row, own in enumerate(self.ids)}


class ArrayScorer:
    """A sparse field is scored for every row at once, and a dense one only where it can matter."""

    seeks_vectors = True

    def __init__(
        self,
        arrays: Arrays,
        features: Features,
        term_ids: Callable[[Collection[str]], Mapping[str, int]],
        keys_meeting: Callable[[Sequence[Condition]], Sequence[int]],
    ) -> None:
        self._arrays, self._keys_meeting = arrays, keys_meeting
        self._bags = {f: own for f, own in features.items() if isinstance(own, Mapping)}
        self._vectors = {f: own for f, own in features.items() if not isinstance(own, Mapping)}
        self._scores: dict[str, Floats] = {}
        self._masks: dict[str, Mask] = {}
        known = arrays.term_ids
        asked = (term for field in arrays.postings for term in self._bags.get(field, ()))
        known.update(term_ids([term for term in asked if term not in known]))

    def candidates(
        self, boosts: Sequence[Boost], conditions: Sequence[Condition], depth: int
    ) -> list[str]:
        """Exactly the best. One of the `boosts`, at most, is of a dense field."""
        total, dense = np.zeros(len(self._arrays.ids), np.float32), None
        for boost in (boost for boost in boosts if boost.weight):
            if boost.field in self._vectors:
                dense = boost
            elif self._bags[boost.field]:
                scores = self._sparse(boost.field)
                if boost.floor is not None:
                    scores = np.maximum(scores - np.float32(boost.floor), 0)
                total += np.float32(boost.weight) * scores
        allowed = self._mask(conditions)
        if dense:
            rows = self._contenders(total, dense, allowed, depth)
            total = self._with_dense(total, dense, rows)
        else:
            rows = np.flatnonzero(allowed & (total != 0))
            total = total[rows]
        order = np.argsort(-total, kind="stable")
        return [self._arrays.ids[row] for row in rows[order[total[order] != 0][:depth]].tolist()]

    def score(
        self, ids: Collection[str], fields: Sequence[str], conditions: Sequence[Condition] = ()
    ) -> Scores:
        arrays = self._arrays
        try:
            rows = np.array(sorted({arrays.rows[own] for own in ids}), np.intp)
        except KeyError as error:
            raise unknown_case(error.args[0]) from None
        if conditions:
            rows = rows[self._mask(conditions)[rows]]
        scores = {
            field: self._dense(field, rows) if field in self._vectors else self._sparse(field)[rows]
            for field in fields
        }
        return Scores(
            [arrays.ids[row] for row in rows.tolist()], arrays.copies[rows].tolist(), scores
        )

    def score_all(self) -> dict[str, Floats]:
        """Every row, in every field of the query."""
        dense = {f: self._arrays.dense[f].vectors @ own for f, own in self._vectors.items()}
        return {field: self._sparse(field) for field in self._bags} | dense

    def _sparse(self, field: str) -> Floats:
        """A field of keywords scores one where it has any of the query's."""
        if field not in self._scores:
            bag, known = self._bags[field], self._arrays.term_ids
            if not bag:
                scores = np.zeros(len(self._arrays.ids), np.float32)
            elif field in self._arrays.postings:
                terms = [term for term in bag if term in known]
                postings = self._arrays.postings[field][
                    np.array([known[t] for t in terms], np.intp)
                ]
                scores = np.array([bag[term] for term in terms], np.float32) @ postings
            else:
                scores = self._mask([Condition(field, "is", [*bag])]).astype(np.float32)
            self._scores[field] = scores
        return self._scores[field]

    def _dense(self, field: str, rows: Rows) -> Floats:
        # Not a matrix product, whose rounding depends on which other rows are there.
        vectors = self._arrays.dense[field].vectors[rows]
        scores: Floats = np.einsum("ij,j->i", vectors, self._vectors[field])
        return scores

    def _with_dense(self, total: Floats, dense: Boost, rows: Rows) -> Floats:
        return total[rows] + np.float32(dense.weight) * self._dense(dense.field, rows)

    def _mask(self, conditions: Sequence[Condition]) -> Mask:
        if not conditions:
            return np.ones(len(self._arrays.ids), bool)
        if (name := repr(conditions)) not in self._masks:  # a search asks more than once
            self._masks[name] = np.isin(self._arrays.keys, self._keys_meeting(conditions))
        return self._masks[name]

    def _contenders(self, total: Floats, dense: Boost, allowed: Mask, n: int) -> Rows:
        """The rows that can be among the best `n`.

        A row needs enough from the sparse fields to reach the n-th score seen, given a bound on
        its dense score. A cosine is at most one, which mostly leaves few. Otherwise FAISS gives
        the nearest vectors, and any other row scores lower than the last of those.
        """
        depth = max(n, _LEAST_DEPTH)
        if np.count_nonzero(allowed) <= depth:
            return np.flatnonzero(allowed)
        rest = np.where(allowed, total, -np.inf)

        def within_reach(seen: Rows, bound: float) -> Rows:
            scores = self._with_dense(total, dense, seen)
            floor = np.partition(scores, -n)[-n]
            reaches = rest >= floor - dense.weight * bound - _ROUNDING
            reaches[seen] = scores >= floor
            return np.flatnonzero(reaches)

        best = np.sort(np.argpartition(rest, -depth)[-depth:])
        if len(rows := within_reach(best, 1.0)) <= _FEW * len(rest):
            return rows
        vector = self._vectors[dense.field]
        bound, near = self._arrays.dense[dense.field].search(vector, allowed, depth)
        return within_reach(np.union1d(near, best), bound)
