"""BM25 in Lucene's variant and with its defaults, so that a cluster would agree."""

import numpy as np
from scipy import sparse

from casekin.numerics.vocabulary import Bag, Vocabulary, lucene_idf

K1 = 1.2
B = 0.75


def lucene_postings(counts: sparse.csr_array, b: float = B) -> sparse.csr_array:
    """From (cases, words) counts to (words, cases) scores: a query's score is their sum."""
    lengths = counts.sum(axis=1)
    saturation = K1 * (1 - b + b * lengths / max(lengths.sum() / max(len(lengths), 1), 1e-9))
    postings = counts.T.tocsr()
    frequencies = np.diff(postings.indptr)
    postings.data /= postings.data + saturation.astype(np.float32)[postings.indices]
    postings.data *= np.repeat(lucene_idf(frequencies, counts.shape[0]), frequencies)
    return postings


def ceiling(terms: Bag, words: Vocabulary) -> float:
    """The score that a case would approach by repeating every word of the query."""
    return sum(count * words.idf_of(term) for term, count in terms.items())
