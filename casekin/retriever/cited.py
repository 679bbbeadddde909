"""A precedent matters to a query when the cases closest to that query cite it."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

CLOSEST = 100


def cited_by(closest: Sequence[str], cites: Mapping[str, Collection[str]]) -> dict[str, float]:
    """The case in place r of the whole library gives each that it cites a vote of 1 / √r.

    The signal is the root of a case's votes, so that a famous one does not lead every search.
    """
    votes: defaultdict[str, float] = defaultdict(float)
    for place, citing in enumerate(closest, start=1):
        for cited in cites.get(citing, ()):
            votes[cited] += place**-0.5
    return {case_id: math.sqrt(own) for case_id, own in votes.items()}
