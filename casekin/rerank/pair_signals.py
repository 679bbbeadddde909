"""The fusion paper's two statistical signals, and the bigram baseline."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from casekin.core.records import Floats
from casekin.numerics.vocabulary import Vocabulary
from casekin.rerank.groups import Group, pairs_of
from casekin.rerank.reading import Reading, dot

_CACHED_TEXTS = 500
_LEAST_SHARED = 3  # Algorithm 2; its prose says more than three


def tfidf_cosines(groups: Sequence[Group], words: Vocabulary) -> Floats:
    """Equation 1, whose divisor cancels in a cosine. The idf is Lucene's, never below zero."""

    @lru_cache(maxsize=_CACHED_TEXTS)
    def unit(text: Reading) -> dict[str, float]:
        weights = {term: count * words.idf_of(term) for term, count in text.counts.items()}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    return np.fromiter((dot(unit(a), unit(b)) for a, b in pairs_of(groups)), np.float32)


def component_jaccard(a: Reading, b: Reading) -> float:
    """Equations 2 and 3. As published, α is 2 for one word in the same role, and then falls."""
    shared = a.counts.keys() & b.counts.keys()
    alike = sum(t in a.components and a.components[t] == b.components.get(t) for t in shared)
    alpha = (alike + 1) / alike if alike and len(shared) >= _LEAST_SHARED else 1.0
    return alpha * _jaccard(a.counts.keys(), b.counts.keys())


def bigram_jaccard(a: Reading, b: Reading) -> float:
    return _jaccard(set(pairwise(a.text)), set(pairwise(b.text)))


def _jaccard(a: Collection[object], b: Collection[object]) -> float:
    shared = len(set(a).intersection(b))
    return shared / (len(a) + len(b) - shared or 1)
