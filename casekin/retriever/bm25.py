"""BM25 in Lucene's variant and with its defaults, so that a cluster would agree."""

import numpy as np
from scipy import sparse

from casekin.core.records import Floats
from casekin.numerics.vocabulary import Bag, Vocabulary, lucene_idf

K1 = 1.2
B = 0.75


def half_saturations(lengths: Floats, mean: float, b: float = B) -> Floats:
    """For each text, the count at which a word gets half of its idf."""
    halves: Floats = np.float32(K1 * (1 - b)) + np.float32(K1 * b / max(mean, 1e-9)) * lengths
    return halves


def lucene_postings(counts: sparse.csr_array, b: float = B) -> sparse.csr_array:
    """From (cases, words) counts to (words, cases) scores: a query's score is their sum."""
    lengths = counts.sum(axis=1)
    halves = half_saturations(lengths, lengths.sum() / max(len(lengths), 1), b)
    postings = counts.T.tocsr()
    postings.data /= postings.data + halves[postings.indices]
    frequencies = np.diff(postings.indptr)
    postings.data *= np.repeat(lucene_idf(frequencies, counts.shape[0]), frequencies)
    return postings


def ceiling(terms: Bag, words: Vocabulary) -> float:
    """The score that a case would approach by repeating every word of the query."""
    return sum(count * words.idf_of(term) for term, count in terms.items())
