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

_BYTE = 255
_AT_ONCE = 1 << 16  # postings, whose working arrays then stay in the processor's cache


@dataclass(frozen=True)
class Postings:
    terms: Numbers  # ascending
    starts: Numbers
    rows: Pieces
    weights: Pieces
    lengths: Floats  # of each row: the sum of its weights
    large: Numbers  # (2, counts that fill their byte): their places in `weights`, and their values

    @staticmethod
    def store(matrix: sparse.csr_array, bundle: Bundle, field: str) -> None:
        """`matrix` is (rows, terms). A count takes one byte."""
        bundle.arrays[f"{field}-lengths"] = matrix.sum(axis=1, dtype=np.float32)
        by_term = matrix.tocsc()
        weights, large = by_term.data, np.zeros((2, 0), np.int64)
        if (weights % 1 == 0).all():
            places = np.flatnonzero(weights >= _BYTE)
            large = np.array([places, weights[places]], np.int64)
            weights = np.minimum(weights, _BYTE).astype(np.uint8)
        bundle.arrays[f"{field}-large"] = large
        terms = np.flatnonzero(np.diff(by_term.indptr)).astype(np.int32)
        bundle.arrays[f"{field}-terms"] = terms
        bundle.arrays[f"{field}-starts"] = np.append(by_term.indptr[terms], by_term.indptr[-1])
        rows = by_term.indices.astype(np.uint16 if matrix.shape[0] <= 1 << 16 else np.int32)
        bundle.large |= {f"{field}-rows": Pieces(rows), f"{field}-weights": Pieces(weights)}

    @classmethod
    def restore(cls, bundle: Bundle, field: str) -> "Postings":
        parts = "terms", "starts", "lengths", "large"
        terms, starts, lengths, large = (bundle.arrays[f"{field}-{part}"] for part in parts)
        rows, weights = (bundle.large[f"{field}-{part}"] for part in ("rows", "weights"))
        return cls(terms, starts, rows, weights, lengths, large)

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
        scores = np.zeros(self.size, np.float32)
        lengths = spans[1] - spans[0]
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // _AT_ONCE)) + 1
        for terms in map(slice, [0, *cuts], [*cuts, None]):
            starts, ends = spans[0][terms], spans[1][terms]
            own, rows = self._weights(starts, ends), self.rows.joined(starts, ends, np.intp)
            if halves is not None:
                totals = halves.take(rows, mode="wrap")  # the quickest mode; none is out of range
                own /= np.add(totals, own, out=totals)
            own *= np.repeat(weights[terms], lengths[terms])
            np.add.at(scores, rows, own)
        return scores

    def _weights(self, starts: Numbers, ends: Numbers) -> Floats:
        own = self.weights.joined(starts, ends, np.float32)
        if self.large.size and (full := np.flatnonzero(own == _BYTE)).size:
            offsets = np.cumsum(ends - starts)
            terms = np.searchsorted(offsets, full, "right")
            places = ends[terms] + full - offsets[terms]
            own[full] = self.large[1, np.searchsorted(self.large[0], places)]
        return own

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
        weights = self.weights.whole().astype(np.float32)
        weights[self.large[0]] = self.large[1]
        parts = weights, self.rows.whole(), np.append(0, np.cumsum(lengths))
        return sparse.csc_array(parts, shape=(self.size, width)).tocsr()
