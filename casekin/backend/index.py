"""The arrays that score embedded cases. Rows are in order of id, which is how ties are broken."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.backend import nearest
from casekin.backend.store import Request, Store, unknown_case
from casekin.core.records import Floats, Ranking
from casekin.core.settings import Device
from casekin.numerics.bundle import Bundle
from casekin.retriever.bm25 import lucene_postings, verbatim
from casekin.retriever.cited import cited_by_best

if TYPE_CHECKING:
    from casekin.backend.embedded import EmbeddedStore

Rows = NDArray[np.intp]
SPARSE_ROW = np.dtype([("id", "<i4"), ("value", "<f4")])

_LEAST_DEPTH = 100
_WIDENING = 2  # leaves room for copies of a text, and again while they crowd the others out
_FEW = 0.2  # of the cases: scoring these by row takes about as long as a scan of all
_ROUNDING = 1e-5  # FAISS and numpy add in different orders


def build_index(store: "EmbeddedStore") -> Bundle:
    keys, ids, fingerprints, counts, vectors, nodes, points = zip(*store.index_rows(), strict=True)
    first_rows: dict[str, int] = {}
    bundle = Bundle({"ids": ids})
    bundle.arrays = {
        "keys": np.array(keys),
        "twins": np.array([first_rows.setdefault(f, row) for row, f in enumerate(fingerprints)]),
        "vectors": np.frombuffer(b"".join(vectors), "<f4").reshape(len(ids), -1),
    }
    if len(ids) >= nearest.APPROXIMATE_FROM:
        bundle.arrays["clusters"] = nearest.cluster(bundle.arrays["vectors"])
    rows = {key: row for row, key in enumerate(keys)}
    citations = sorted((rows[citing], rows[cited]) for citing, cited in store.citations())
    bundle.arrays["citations"] = np.array(citations, np.int32).reshape(-1, 2)
    width = store.vocabulary_size()
    postings = {
        "bm25": lucene_postings(_stack(counts, width)),
        "issue": lucene_postings(_stack(points, width)),
        "graph": _stack(nodes, width).T.tocsr(),
    }
    for name, matrix in postings.items():
        parts = {"scores": matrix.data, "rows": matrix.indices, "starts": matrix.indptr}
        bundle.arrays |= {f"{name}-{part}": array for part, array in parts.items()}
    return bundle


def _stack(blobs: Sequence[bytes], width: int) -> sparse.csr_array:
    entries = np.frombuffer(b"".join(blobs), SPARSE_ROW)
    starts = np.cumsum([0, *map(len, blobs)]) // SPARSE_ROW.itemsize
    starts = starts.astype(np.int32 if len(entries) < 2**31 else np.int64)
    parts = (entries["value"].copy(), entries["id"].copy(), starts)
    return sparse.csr_array(parts, shape=(len(blobs), width))


class ArrayIndex:
    def __init__(self, bundle: Bundle, device: Device) -> None:
        self.ids: list[str] = bundle.values["ids"]
        self.keys = bundle.arrays["keys"]
        self.twins = bundle.arrays["twins"]  # for each row, the first row with the same text
        self.vectors: Floats = bundle.arrays["vectors"]
        self.nearest = nearest.Nearest(self.vectors, bundle.arrays.get("clusters"), device)
        self.citations = bundle.arrays["citations"]  # the citing row and the cited one
        self._name_ids: dict[str, int] = {}  # those that queries have used, out of the vocabulary
        self.postings: dict[str, sparse.csr_array] = {}
        for name in ("bm25", "issue", "graph"):
            parts = tuple(bundle.arrays[f"{name}-{part}"] for part in ("scores", "rows", "starts"))
            self.postings[name] = sparse.csr_array(parts, shape=(len(parts[2]) - 1, len(self.ids)))

    @cached_property
    def rows(self) -> dict[str, int]:
        return {case_id: row for row, case_id in enumerate(self.ids)}

    def rank(self, request: Request, store: Store) -> Ranking:
        tables = cast("EmbeddedStore", store)
        scorer = self.scorer(request, tables)
        allowed = self.mask(tables.matching(request.conditions))
        if request.within is not None:
            rows = self.rows_of(request.within)
            return scorer.score(rows[allowed[rows]]).top(request.k)
        if request.like in self.rows:
            allowed &= self.twins != self.twins[self.rows[request.like]]
        return scorer.candidates(allowed, request.k)

    def rows_of(self, ids: Sequence[str]) -> Rows:
        try:
            return np.unique(np.array([self.rows[case_id] for case_id in ids], np.intp))
        except KeyError as error:
            raise unknown_case(error.args[0]) from None

    def mask(self, keys: Sequence[int] | None) -> NDArray[np.bool_]:
        """Which rows have one of these keys; all of them for None."""
        if keys is None:
            return np.ones(len(self.ids), bool)
        return np.isin(self.keys, keys) if keys else np.zeros(len(self.ids), bool)

    def scorer(self, request: Request, store: "EmbeddedStore") -> "Scorer":
        features, weights = request.features, request.weights
        name_ids, asked = self._name_ids, [*features.terms, *features.nodes, *features.points]
        name_ids.update(store.name_ids([name for name in asked if name not in name_ids]))
        signals = {}
        bags = {"bm25": features.terms, "graph": features.nodes, "issue": features.points}
        for name, bag in (item for item in bags.items() if item[0] in weights):
            known = [term for term in bag if term in name_ids]
            postings = self.postings[name][np.array([name_ids[term] for term in known], np.intp)]
            signals[name] = np.array([bag[term] for term in known], np.float32) @ postings
        rest = np.zeros(len(self.ids), np.float32)
        for name, scores in signals.items():
            rest += np.float32(weights[name]) * scores
        later = {"cited": cited_by_best(rest, self.citations)} if "cited" in weights else {}
        if "verbatim" in weights:
            later["verbatim"] = verbatim(signals["bm25"], request.ceiling, request.mere_likeness)
        named = store.tagged(features.name) if features.name else []
        for name, scores in (later | {"name": self.mask(named).astype(np.float32)}).items():
            signals[name] = scores
            rest += np.float32(weights[name]) * scores
        return Scorer(self, features.vector, np.float32(weights["dense"]), signals, rest)


@dataclass(frozen=True)
class Scorer:
    """One query against the index. All signals but the dense one are known for every case."""

    index: ArrayIndex
    vector: Floats
    dense_weight: np.float32
    signals: Mapping[str, Floats]
    rest: Floats  # the fused score without the dense signal

    def score(self, rows: Rows) -> Ranking:
        """All of these rows, which are in ascending order."""
        dense, fused = self._exact(rows)
        order = np.argsort(-fused, kind="stable")
        rows = rows[order]
        signals = {name: scores[rows] for name, scores in self.signals.items()}
        ids = [self.index.ids[row] for row in rows]
        return Ranking(
            ids, fused[order], {"bm25": signals["bm25"], "dense": dense[order]} | signals
        )

    def candidates(self, allowed: NDArray[np.bool_], n: int) -> Ranking:
        """Exactly the best `n` allowed cases, one of each text, less those matching nothing."""
        depth = n
        while True:
            depth *= _WIDENING
            rows = self._contenders(allowed, depth)
            fused = self._exact(rows)[1]
            order = np.argsort(-fused, kind="stable")
            rows = rows[order[fused[order] != 0][:depth]]
            first_of_text = np.sort(np.unique(self.index.twins[rows], return_index=True)[1])
            if len(first_of_text) >= n or len(rows) < depth:
                return self.score(np.sort(rows[first_of_text[:n]]))

    def _exact(self, rows: Rows) -> tuple[Floats, Floats]:
        # Not a matrix product, whose rounding depends on which other rows are there.
        dense = np.einsum("ij,j->i", self.index.vectors[rows], self.vector)
        return dense, self.rest[rows] + self.dense_weight * dense

    def _contenders(self, allowed: NDArray[np.bool_], n: int) -> Rows:
        """The rows that can be among the best `n`.

        A case needs enough from the other signals to reach the n-th score seen, given a bound on
        its dense score. A cosine is at most one, which mostly leaves few. Otherwise FAISS gives
        the nearest vectors, and any other case scores lower than the last of those.
        """
        depth = max(n, _LEAST_DEPTH)
        if allowed.sum() <= depth:
            return np.flatnonzero(allowed)
        rest = np.where(allowed, self.rest, -np.inf)
        seen = np.sort(np.argpartition(rest, -depth)[-depth:])
        if len(hopeful := self._hopeful(rest, seen, 1.0, n)) <= _FEW * len(rest):
            return hopeful
        bound, near = self.index.nearest.search(self.vector, allowed, depth)
        return self._hopeful(rest, np.union1d(near, seen), bound, n)

    def _hopeful(self, rest: NDArray[np.floating], seen: Rows, bound: float, n: int) -> Rows:
        fused = self._exact(seen)[1]
        floor = np.partition(fused, -n)[-n]
        hopeful = rest >= floor - self.dense_weight * bound - _ROUNDING
        hopeful[seen] = fused >= floor
        return np.flatnonzero(hopeful)
