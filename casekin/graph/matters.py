"""Tell a legal matter from small talk, by a text's wording and its evidence for any subject."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from casekin.core.records import Floats

_CHARACTER = re.compile("[一-鿿]")


class MatterDetector(NamedTuple):
    """Two logistic regressions. The first scores the wording, which is one input of the second."""

    weights: Mapping[str, float]  # of terms and characters
    line: Sequence[float]  # the intercept, and the weights of the wording and of the other traits

    def chances(self, texts: Sequence[Iterable[str]], traits: Floats) -> Floats:
        """`texts` are given as their terms, and `traits` has a row for each."""
        wording = [
            sum(map(self.weights.get, cues, repeat(0.0))) * _value(cues)
            for cues in map(_cues, texts)
        ]
        logits = np.column_stack([np.ones(len(texts)), wording, traits]) @ self.line
        chances: Floats = np.exp(-np.logaddexp(0, -logits)).astype(np.float32)
        return chances


def cues_of(terms: Iterable[str]) -> dict[str, float]:
    cues = _cues(terms)
    return dict.fromkeys(cues, _value(cues))


def _cues(terms: Iterable[str]) -> Collection[str]:
    """Single characters, such as 赔 (compensate), speak for words that were never seen."""
    cues = dict.fromkeys(terms)
    cues |= dict.fromkeys(_CHARACTER.findall("".join(dict.fromkeys("".join(cues)))))
    return cues


def _value(cues: Collection[str]) -> float:
    return 1 / math.sqrt(len(cues) + 1)
