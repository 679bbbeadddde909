"""Counts of named things (words, graph nodes) as sparse matrices."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.core.records import Floats
from casekin.numerics.bundle import Bundle

Bag = Mapping[str, float]

# In a large sample, a word of one or two cases is a name or a slip. A small one needs every word.
_CASES_PER_REQUIRED_OCCURRENCE = 1000
_MOST_REQUIRED_OCCURRENCES = 3


def lucene_idf(frequencies: NDArray[np.integer], cases: int) -> Floats:
    idf: Floats = np.log1p((cases - frequencies + 0.5) / (frequencies + 0.5)).astype(np.float32)
    return idf


def units(vectors: Floats) -> Floats:
    """Of length one along the last axis. Zeros stay zeros."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def squared_lengths(matrix: sparse.csr_array) -> Floats:
    """Of the rows. Not by `power`, which first sorts each."""
    sums, is_filled = np.zeros(matrix.shape[0], matrix.dtype), np.diff(matrix.indptr) > 0
    sums[is_filled] = np.add.reduceat(matrix.data**2, matrix.indptr[:-1][is_filled])
    return sums


def unit_rows(matrix: sparse.csr_array, extra: Floats | float = 0.0) -> sparse.csr_array:
    """Rows divided by their length; `extra` is added to each squared length first."""
    lengths = np.sqrt(squared_lengths(matrix) + extra + 1e-12).astype(np.float32)
    return sparse.csr_array(
        (matrix.data / np.repeat(lengths, np.diff(matrix.indptr)), matrix.indices, matrix.indptr),
        shape=matrix.shape,
    )


class Vocabulary:
    """The commoner names in a sample of cases, each with its inverse document frequency."""

    def __init__(self, names: Sequence[str], frequencies: NDArray[np.int32], cases: int) -> None:
        self.names = names
        self.frequencies = frequencies
        self.cases = cases
        self.columns = {name: column for column, name in enumerate(names)}
        self.idf = lucene_idf(frequencies, cases)
        # A name that the sample lacks weighs as one that it has once.
        self.unknown_idf = float(lucene_idf(np.array([1]), max(cases, 1))[0])

    @classmethod
    def of(cls, bags: Sequence[Iterable[str]], most: int | None = None) -> "Vocabulary":
        """With `most`, the rarest names are left out."""
        counts = Counter(chain.from_iterable(bags))
        least = min(1 + len(bags) // _CASES_PER_REQUIRED_OCCURRENCE, _MOST_REQUIRED_OCCURRENCES)
        kept = [name for name, count in counts.items() if count >= least or most is None]
        names = sorted(kept, key=lambda name: (-counts[name], name))[:most]
        return cls(names, np.array([counts[name] for name in names], np.int32), len(bags))

    def without(self, names: Set[str]) -> tuple["Vocabulary", NDArray[np.intp]]:
        """With the columns that are kept."""
        kept = np.flatnonzero([name not in names for name in self.names])
        return Vocabulary(
            [self.names[i] for i in kept.tolist()], self.frequencies[kept], self.cases
        ), kept

    def idf_of(self, name: str) -> float:
        column = self.columns.get(name)
        return self.unknown_idf if column is None else self.idf.item(column)

    def counts(self, bags: Sequence[Bag]) -> sparse.csr_array:
        """(bags, names); unknown names are dropped."""
        found = chain.from_iterable(map(self.columns.get, bag, repeat(-1)) for bag in bags)
        columns = np.fromiter(found, np.int32)
        values = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.float32)
        known = columns >= 0
        starts = np.cumsum([0, *map(len, bags)])
        rows = np.concatenate([[0], np.cumsum(known)])[starts].astype(np.int32)
        shape = (len(bags), len(self.names))
        return sparse.csr_array((values[known], columns[known], rows), shape=shape)

    def tfidf(self, bags: Sequence[Bag], unknown_weight: float = 0.0) -> sparse.csr_array:
        """Rows of log-count times idf, of length one, or less where words are unknown."""
        counts = self.counts(bags)
        unknown = np.array([len(bag) for bag in bags]) - np.diff(counts.indptr)
        return unit_rows(self.weighted(counts), unknown * (unknown_weight * self.unknown_idf) ** 2)

    def weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)

    def store(self, bundle: Bundle, name: str) -> None:
        bundle.values[name] = {"names": self.names, "cases": self.cases}
        bundle.arrays[name] = self.frequencies

    @classmethod
    def restore(cls, bundle: Bundle, name: str) -> "Vocabulary":
        return cls(bundle.values[name]["names"], bundle.arrays[name], bundle.values[name]["cases"])


def project(rows: sparse.csr_array, table: NDArray[np.number]) -> Floats:
    """`rows @ table`, reading only the rows needed of a table that is mapped."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    compact = sparse.csr_array((rows.data, columns, rows.indptr), shape=(rows.shape[0], len(used)))
    product: Floats = compact @ table[used].astype(np.float32)
    return product
