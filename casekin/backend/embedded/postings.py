"""For each term of one field, the rows that have it and their weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.core.records import Floats
from casekin.numerics.bundle import Bundle, Pieces

Numbers = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Postings:
    terms: Numbers  # ascending
    starts: Numbers
    rows: Pieces
    weights: Pieces
    lengths: Floats  # of each row: the sum of its weights

    @staticmethod
    def store(matrix: sparse.csr_array, bundle: Bundle, field: str) -> None:
        """`matrix` is (rows, terms). Whole numbers take as few bytes as they can."""
        bundle.arrays[f"{field}-lengths"] = matrix.sum(axis=1, dtype=np.float32)
        by_term = matrix.tocsc()
        if ((weights := by_term.data) % 1 == 0).all():
            weights = weights.astype(np.min_scalar_type(int(weights.max(initial=0))))
        terms = np.flatnonzero(np.diff(by_term.indptr)).astype(np.int32)
        bundle.arrays[f"{field}-terms"] = terms
        bundle.arrays[f"{field}-starts"] = np.append(by_term.indptr[terms], by_term.indptr[-1])
        rows = by_term.indices.astype(np.uint16 if matrix.shape[0] <= 1 << 16 else np.int32)
        bundle.large |= {f"{field}-rows": Pieces(rows), f"{field}-weights": Pieces(weights)}

    @classmethod
    def restore(cls, bundle: Bundle, field: str) -> "Postings":
        terms, starts = (bundle.arrays[f"{field}-{part}"] for part in ("terms", "starts"))
        rows, weights = (bundle.large[f"{field}-{part}"] for part in ("rows", "weights"))
        return cls(terms, starts, rows, weights, bundle.arrays[f"{field}-lengths"])

    @property
    def size(self) -> int:
        return len(self.lengths)

    def spans(self, terms: Numbers) -> tuple[Numbers, Numbers]:
        """Where each term's postings start and end. They are empty for one that no row has."""
        places = np.searchsorted(self.terms, terms)
        return self.starts[places], self.starts[np.searchsorted(self.terms, terms, "right")]

    def scores(
        self, spans: tuple[Numbers, Numbers], weights: Floats, halves: Floats | None
    ) -> Floats:
        """Each row's sum, which is the same in any segment. With `halves`, counts saturate."""
        own, rows = self.weights.joined(*spans, np.float32), self.rows.joined(*spans, np.int32)
        if halves is not None:
            own /= halves.take(rows) + own
        offsets = np.append(0, np.cumsum(spans[1] - spans[0])).astype(np.int32)
        parts = own, rows, offsets
        scores: Floats = sparse.csc_array(parts, shape=(self.size, len(weights))) @ weights
        return scores

    def counts(self, allowed: NDArray[np.bool_] | None) -> Mapping[int, int]:
        """For each term, how many of these rows, or of all, have it."""
        counts = np.diff(self.starts)
        if allowed is not None and len(counts):
            counts = np.add.reduceat(allowed[self.rows.whole()], self.starts[:-1], dtype=np.int32)
        return dict(zip(self.terms.tolist(), counts.tolist(), strict=True))

    def matrix(self, width: int) -> sparse.csr_array:
        """(rows, terms), as it was stored."""
        lengths = np.zeros(width, np.int64)
        lengths[self.terms] = np.diff(self.starts)
        parts = (
            self.weights.whole().astype(np.float32),
            self.rows.whole(),
            np.append(0, np.cumsum(lengths)),
        )
        return sparse.csc_array(parts, shape=(self.size, width)).tocsr()
