"""BM25 in Lucene's variant and with its defaults, so that a cluster would agree."""

import numpy as np
from scipy import sparse

from casekin.numerics.vocabulary import Bag, Vocabulary, lucene_idf

K1 = 1.2
B = 0.75


def saturations(counts: sparse.csr_array, b: float = B, mean: float = 0) -> sparse.csr_array:
    """(cases, words): the part of a score that is not idf. `mean` is the cases' own by default."""
    lengths = counts.sum(axis=1)
    mean = mean or max(lengths.sum() / max(len(lengths), 1), 1e-9)
    half = np.repeat((K1 * (1 - b + b * lengths / mean)).astype(np.float32), np.diff(counts.indptr))
    parts = counts.data / (counts.data + half), counts.indices, counts.indptr
    return sparse.csr_array(parts, shape=counts.shape)


def lucene_postings(counts: sparse.csr_array, b: float = B) -> sparse.csr_array:
    """From (cases, words) counts to (words, cases) scores: a query's score is their sum."""
    postings = saturations(counts, b).T.tocsr()
    frequencies = np.diff(postings.indptr)
    postings.data *= np.repeat(lucene_idf(frequencies, counts.shape[0]), frequencies)
    return postings


def ceiling(terms: Bag, words: Vocabulary) -> float:
    """The score that a case would approach by repeating every word of the query."""
    return sum(count * words.idf_of(term) for term, count in terms.items())
