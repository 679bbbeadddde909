"""Prefer the cases whose verdicts are like the one that the query's facts would get.

The first stage sees a case's facts and law, and not how grave the court found it. Ridge regression
learns that from the library's sentences. Nothing here imports torch.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from casekin.core.errors import InputError
from casekin.core.records import DEATH, LIFE, Case, Floats, custody
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Vocabulary
from casekin.rerank.groups import Group
from casekin.rerank.reading import Reading
from casekin.retriever import sentencing

_LONGEST_MONTHS = {LIFE: 300, DEATH: 400}
_MOST_WORDS, _MOST_TRAITS = 20_000, 5000
_FEWEST_CASES = 10
_NEUTRAL = 0.5  # of a case without custody, so that an acquittal is not buried
# Tuned on the choosing half of `casekin eval sentences`.
_RIDGE, _TRAIT_SIZE = 2.5, 0.5
_SCALE = 0.7  # nearness falls by a factor of e when two sentences' logarithms differ by this much


@dataclass(frozen=True)
class VerdictModel:
    words: Vocabulary
    traits: Vocabulary
    word_weights: Floats
    trait_weights: Floats
    mean: float

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "VerdictModel":
        from scipy.sparse.linalg import lsqr

        known = [(own, size) for own in readings if own.case and (size := severity(own.case))]
        if len(known) < _FEWEST_CASES:
            raise InputError(
                f"only {len(known)} of the library's cases give a term of custody, and this model "
                f"needs {_FEWEST_CASES}; it is for criminal libraries"
            )
        bags, stated = [own.counts for own, _ in known], [_traits(own) for own, _ in known]
        words, traits = Vocabulary.of(bags, _MOST_WORDS), Vocabulary.of(stated, _MOST_TRAITS)
        inputs = sparse.hstack([words.tfidf(bags), traits.counts(stated)], "csr")
        sizes = np.array([size for _, size in known])
        weights = lsqr(inputs, sizes - sizes.mean(), _RIDGE**0.5)[0].astype(np.float32)
        of_words, of_traits = np.split(weights, [len(words.names)])
        return cls(words, traits, of_words, of_traits, float(sizes.mean()))

    def expected(self, facts: Reading) -> float:
        """The `severity` that such facts get."""
        by_words = self.words.tfidf([facts.counts]) @ self.word_weights
        return self.mean + float(
            (by_words + self.traits.counts([_traits(facts)]) @ self.trait_weights)[0]
        )

    def scores(self, groups: Sequence[Group]) -> Floats:
        """All are zero unless the query tells of one offender's offence."""
        found = []
        for group in groups:
            own, others = self._severity(group.query), map(self._severity, group.others)
            found += [_NEUTRAL if own and not other else nearness(own, other) for other in others]
        return np.array(found, np.float32)

    def _severity(self, text: Reading) -> float | None:
        if text.case:
            return severity(text.case)
        is_of_one = text.is_offence and not text.law.tells_of_several(text.text)
        return self.expected(text) if is_of_one else None

    def save(self, folder: Path) -> None:
        arrays = {"word-vectors": self.word_weights, "trait-weights": self.trait_weights}
        bundle = Bundle({"mean": self.mean}, {**arrays})
        self.words.store(bundle, "words")
        self.traits.store(bundle, "traits")
        bundle.save(folder)

    @classmethod
    def restore(cls, folder: Path) -> "VerdictModel":
        bundle = Bundle.load(folder)
        return cls(
            Vocabulary.restore(bundle, "words"),
            Vocabulary.restore(bundle, "traits"),
            bundle.arrays["word-vectors"],
            bundle.arrays["trait-weights"],
            bundle.values["mean"],
        )


def severity(case: Case) -> float | None:
    """The logarithm of one more than the months of the heaviest sentence, if that is custody."""
    months = custody(case.sentence)
    return math.log1p(_LONGEST_MONTHS.get(months, months)) if months else None


def nearness(one: float | None, other: float | None) -> float:
    return math.exp(-abs(one - other) / _SCALE) if one and other else 0.0


def _traits(facts: Reading) -> dict[str, float]:
    """Amounts and circumstances, alone and under the main provision. None is a case's own word."""
    law, main = facts.law, next(iter(facts.provisions), "")
    traits = dict.fromkeys([main, *law.stated_circumstances(facts.text)], 1.0)
    for kind, value in law.stated_amounts(facts.text).items():
        # One for each step that the amount has reached, so that any rising curve can be learnt.
        for step in sentencing.steps_up_to(kind, value):
            traits[f"{kind}/{step}"] = traits[f"{main}/{kind}/{step}"] = 1.0
    return {name: _TRAIT_SIZE * value for name, value in traits.items()}
