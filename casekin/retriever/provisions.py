"""Join what the models of charges and causes say of a provision with what its own words say."""

import numpy as np
from numpy.typing import NDArray

from casekin.core.records import Floats
from casekin.graph.inference import SUREST

Chances = NDArray[np.float64]

# A logistic model: its intercept, and the weights of the log-odds by words and by the models, from
# benchmarks/joining.py. A question echoes its article, and whole facts tell only their cause.
FOR_QUESTIONS, FOR_FACTS = (0.69, 1.05, 0.25), (1.01, 0.22, 1.2)
_QUESTION_WORDS, _FACTS_WORDS = 15, 75
_SMOOTHING = 0.01  # keeps one side's silence from ruling an article out
_OTHER_KIND = 0.2  # of the odds, for criminal law in a civil matter, and the other way round
_SURE_POWER = 3  # a charge that is nearly certain brings its article, whatever the words say
# Tuned on STARD's choosing half, with paraphrase-multilingual-MiniLM-L12-v2 as it is and as it is
# after `train questions`, and with mmarco-mMiniLMv2-L12-H384-v1 after `train cross-encoder`.
MEANING_WEIGHT, TUNED_MEANING_WEIGHT = 0.5, 0.8
_READING_WEIGHT = 1.2


def log_odds(chances: Chances) -> Chances:
    return np.log(chances + _SMOOTHING) - np.log1p(-np.minimum(chances, SUREST))


def joined_chances(by_words: Chances, by_models: Chances, fit: Chances, words: int) -> Chances:
    """`fit` is the chance that the matter is of each provision's kind; `words` are the query's."""
    share = np.interp(words, (_QUESTION_WORDS, _FACTS_WORDS), (0, 1))
    intercept, a, b = (1 - share) * np.array(FOR_QUESTIONS) + share * np.array(FOR_FACTS)
    odds = np.exp(intercept + a * log_odds(by_words) + b * log_odds(by_models))
    odds -= np.exp(intercept + (a + b) * np.log(_SMOOTHING))  # so that nothing joins to nothing
    odds *= np.where(fit > 0, np.maximum(np.sqrt(fit), _OTHER_KIND), 0)
    joined: Chances = np.maximum(odds / (1 + odds), by_models**_SURE_POWER)
    return np.minimum(joined, SUREST)


def with_meaning(chances: Floats, cosines: Floats, weight: float) -> Floats:
    """An encoder prefers the articles that are nearer than the others."""
    standard = (cosines - cosines.mean()) / (cosines.std() + 1e-9) if chances.any() else cosines
    return _reordered(chances.astype(np.float64), weight * standard).astype(np.float32)


def with_reading(chances: Chances, logits: Floats) -> Chances:
    return _reordered(chances, _READING_WEIGHT * logits)


def _reordered(chances: Chances, added_logits: Floats) -> Chances:
    """Each place keeps its chance, and so its calibration. No two then tie."""
    order = np.argsort(-(np.log(chances + 1e-30) + added_logits), kind="stable")
    falling = np.sort(chances)[::-1] * (1 - 1e-6 * np.arange(len(chances)))
    moved: Chances = falling[np.argsort(order)]
    return moved
