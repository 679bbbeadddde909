"""Infer the law from facts: a linear model from TF-IDF to provisions, and to charges or causes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.core.records import Analysed, Floats
from casekin.graph import nodes
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Vocabulary

# The label of a case that has none of a head's others. It keeps such a case from getting one.
NO_LAW = ""
# Unknown words shorten a text's vector, so that facts unlike any case get no confident answer.
UNKNOWN_WORD_WEIGHT = 0.5
# How much of a label's frequency in the library counts. With none, rare offences do best; with
# all, common ones. Tuned on same-offence@10, by its plain and its per-article mean.
PRIOR_WEIGHT = 0.3
CAUSE_PRIOR_WEIGHT = 0.7  # tuned on same-cause@10
SMOOTHING = 0.5  # added to each label's count of examples
# A few words are thin evidence, though their vector is as long as any. So they count at this power
# of their share of whole facts, and a law's frequency at up to this weight. Tuned on keywords.
WHOLE_FACTS_WORDS, _THIN_POWER, _THIN_PRIOR_WEIGHT = 25, 0.15, 0.8
# The say of the inferred charge or cause in the provisions. Tuned on held-out civil cases.
_USUAL_WEIGHT = 0.3
# Of the square of a law's chance in one part of the facts. Tuned on cases with several charges.
_PART_WEIGHT = 0.6
SUREST = 0.99  # one is kept for law that is stated or assumed


def likeliest(chances: Mapping[str, float], most: int) -> dict[str, float]:
    """The likeliest provisions, and then as many charges or causes."""
    ranked = sorted(chances, key=lambda label: -chances[label])
    provisions = nodes.of_kind(ranked, nodes.PROVISION)
    subjects = [label for label in ranked if nodes.kind_of(label) != nodes.PROVISION]
    return {label: chances[label] for label in provisions[:most] + subjects[:most]}


@dataclass(frozen=True, eq=False)
class LawModel:
    """Two softmax heads over graph nodes: provisions, and subjects (charges and causes)."""

    words: Vocabulary
    heads: Sequence[Sequence[str]]
    weights: sparse.csr_array  # (words, provisions + subjects)
    log_priors: Floats
    usual_provisions: Floats  # (subjects, provisions)
    calibration: Floats  # (heads, 2): the slope and intercept of Platt's scaling

    def infer(self, text: Analysed, most: int) -> dict[str, float]:
        """By the library's cases alone. A search joins this model with the one that ships."""
        rows = self.words.tfidf([text.terms], UNKNOWN_WORD_WEIGHT)
        heads = self.shares(self.evidence(rows), min(1, len(text.terms) / WHOLE_FACTS_WORDS))
        return self.calibrated(heads, most) if rows.nnz else {}

    def calibrated(self, heads: Sequence[Floats], most: int) -> dict[str, float]:
        """From the `shares` of a text, and then of any parts of it."""
        inferred: dict[str, float] = {}
        for labels, shares, line in zip(self.heads, heads, self.calibration, strict=True):
            chances = with_parts(platt(shares, line))
            order = np.lexsort((-shares[0], -chances))[: most + 1]
            best = [i for i in order if labels[i] != NO_LAW][:most]
            inferred |= zip((labels[i] for i in best), chances[best].tolist(), strict=True)
        return inferred

    def evidence(self, rows: sparse.csr_array) -> Floats:
        """(texts, provisions + subjects): the logits, without the priors."""
        evidence: Floats = (rows @ self.weights).toarray()
        return evidence

    def shares(self, evidence: Floats, fullness: float = 1) -> tuple[Floats, Floats]:
        """For each head, (texts, labels) that sum to one. `fullness` is 1 for whole facts."""
        priors = PRIOR_WEIGHT * self.log_priors
        weight = _THIN_PRIOR_WEIGHT + fullness * (PRIOR_WEIGHT - _THIN_PRIOR_WEIGHT)
        for kind in (nodes.PROVISION, nodes.CHARGE) if fullness < 1 else ():
            priors = sharpened(priors, self._kinds == kind, weight / PRIOR_WEIGHT)
        logits = fullness**_THIN_POWER * evidence + priors
        provisions, subjects = map(softmax, np.split(logits, [len(self.heads[0])], axis=1))
        if self.heads[1] == [NO_LAW]:  # the usual provisions would be just the commonest
            return provisions, subjects
        usual = np.einsum("ts,sp->tp", subjects, self.usual_provisions)
        return provisions + _USUAL_WEIGHT * (usual - provisions), subjects

    @cached_property
    def cases_of_subjects(self) -> Floats:
        """How many cases each subject has, read back from its prior. A case's subjects share it."""
        own = slice(len(self.heads[0]), None)
        is_cause, factor = self._kinds[own] == nodes.CAUSE, PRIOR_WEIGHT / CAUSE_PRIOR_WEIGHT
        priors = sharpened(PRIOR_WEIGHT * self.log_priors[own], is_cause, factor) / PRIOR_WEIGHT
        cases: Floats = np.exp(priors) - SMOOTHING - 1  # its description is one more example
        cases[(cases < 0.01) | (self._kinds[own] == NO_LAW)] = 0
        return cases

    @property
    def cases_without_subject(self) -> float:
        return float(np.exp(self.log_priors[len(self.heads[0])])) - SMOOTHING

    @cached_property
    def _kinds(self) -> NDArray[np.str_]:
        return np.array([nodes.kind_of(label) for head in self.heads for label in head])

    def knows_any(self, labels: Collection[str]) -> bool:
        return any(label in head for head in self.heads for label in labels)

    def store(self, bundle: Bundle) -> None:
        self.words.store(bundle, "law-words")
        bundle.values["law-heads"] = self.heads
        bundle.arrays |= {
            "law-weights": self.weights.data.astype(np.float16),
            "law-columns": self.weights.indices.astype(np.uint16),
            "law-starts": self.weights.indptr,
            "law-priors": self.log_priors,
            "law-usual": self.usual_provisions,
            "law-calibration": self.calibration,
        }

    @classmethod
    def restore(cls, bundle: Bundle) -> "LawModel":
        names = "weights", "columns", "starts", "priors", "usual", "calibration"
        values, columns, starts, priors, *rest = (bundle.arrays[f"law-{name}"] for name in names)
        parts = values.astype(np.float32), columns.astype(np.int32), starts
        weights = sparse.csr_array(parts, shape=(len(starts) - 1, len(priors)))
        words = Vocabulary.restore(bundle, "law-words")
        return cls(words, bundle.values["law-heads"], weights, priors, *rest)


def with_parts(chances: Floats) -> Floats:
    """One row, from those of whole facts and of their parts, where a second law is plain."""
    best: Floats = np.maximum(chances[0], _PART_WEIGHT * chances[1:].max(axis=0, initial=0) ** 2)
    return best


def sharpened(logits: Floats, among: NDArray[np.bool_], factor: float) -> Floats:
    """Widen the gaps between some labels. Together they gain nothing on the others."""
    own, result = logits[among], logits.copy()
    if own.size:
        result[among] = factor * own - np.logaddexp.reduce(factor * own) + np.logaddexp.reduce(own)
    return result


def platt(shares: Floats, line: Floats) -> Floats:
    """Several provisions may apply at once, so a share of one is not yet a chance."""
    held = np.clip(shares.astype(np.float64), 1e-9, 1 - 1e-6)
    chances = 1 / (1 + np.exp(-line[0] * np.log(held / (1 - held)) - line[1]))
    capped: Floats = np.minimum(chances, SUREST).astype(np.float32)
    return capped


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances
