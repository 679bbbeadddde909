"""Score a ranking's cases again: as whole judgments, or by a cross-encoder on their passages."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from casekin.backend.store import Store
from casekin.core.records import Case, Floats, Ranking
from casekin.graph.similarity import SimilarityModel, likeness
from casekin.law import legal_system

LIKE_DEPTH = 100  # candidates
READING = "cross-encoder"  # the signal
_READING_WEIGHT, _READING_SCALE = 0.5, 4.0  # set, and not tuned


def by_likeness(ranking: Ranking, like: Case, model: SimilarityModel, store: Store) -> Ranking:
    stored = [(case, store.cases.analysed(case).terms) for case in store.cases.read(ranking.ids)]
    own = like, legal_system(store.manifest.jurisdiction).count_words(like.text)
    signals = model.signals(*zip(own, *stored, strict=True))
    return Ranking(ranking.ids, likeness(signals), {**ranking.signals, **signals}).sorted()


def by_reading(
    ranking: Ranking, logits: Callable[[Sequence[str]], Floats], passages: Sequence[str]
) -> Ranking:
    """A case that is asked for by name gains all that any other could."""
    if not passages:
        return ranking
    signal = special.expit(logits(passages) / np.float32(_READING_SCALE))
    scores = ranking.scores + np.float32(_READING_WEIGHT) * (signal + ranking.signals["name"])
    return Ranking(ranking.ids, scores, {**ranking.signals, READING: signal}).sorted()
