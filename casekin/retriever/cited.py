"""A precedent matters to a query when the cases closest to that query cite it."""

import numpy as np
from numpy.typing import NDArray

from casekin.core.records import Floats

CLOSEST = 100


def cited_by_best(scores: Floats, citations: NDArray[np.int32]) -> Floats:
    """The case in place r of the whole library gives each that it cites a vote of 1 / √r.

    The signal is the root of a case's votes, so that a famous one does not lead every search.
    """
    best = np.argsort(-scores, kind="stable")[:CLOSEST]
    votes = np.zeros(len(scores))
    votes[best] = (scores[best] > 0) / np.sqrt(np.arange(1, len(best) + 1))
    received = np.bincount(citations[:, 1], votes[citations[:, 0]], len(scores))
    return np.sqrt(received).astype(np.float32)
