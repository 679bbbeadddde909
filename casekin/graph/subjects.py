"""The model that ships: from any text to its kind of matter, and to its charge, cause or section.

It is linear in the TF-IDF of words and pairs of characters. `scripts/subject_weights.py` fits it.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from types import ModuleType
from typing import IO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casekin.core.records import KINDS, Analysed, Floats
from casekin.graph import nodes
from casekin.graph.inference import WHOLE_FACTS_WORDS, platt, softmax
from casekin.graph.matters import MatterDetector
from casekin.law import LegalSystem
from casekin.numerics.vocabulary import Bag, Vocabulary, squared_lengths

WEIGHTS_FILE = "subjects.npz"
# Unknown terms shorten a text's vector, so that one legal word amid others counts for little.
UNKNOWN_TERM_WEIGHT = 0.5
# Strong evidence for a subject is strong for its neighbours too, so it grows as a logarithm from
# here. Tuned on the likelihood of held-out facts.
_FLATTENS_FROM = 2.0
# A rare subject needs more evidence to make a legal matter. Tuned on model-written questions.
_PRIOR_IN_DETECTOR = 0.4
_STEP = 1 / 8  # weights are stored in whole steps
_PAIRS = re.compile("(?=([一-鿿]{2}))")


class Scaling(NamedTuple):
    """How evidence becomes chances."""

    evidence: float
    prior: float  # the power at which a subject's share of all cases counts
    slope: float  # of Platt's scaling
    intercept: float
    crime: float = 0.0  # added to the logit of every criminal subject
    naming: float = 0.0  # added to the logit of a charge that the text names
    ceiling: float = 0.0  # of the log prior, which is zero for the commonest subject


def terms_of(text: Analysed) -> Counter[str]:
    """Pairs of characters find slang and names that the segmenter cuts apart, such as 跑分."""
    terms = Counter(_PAIRS.findall(text.text))
    terms.update(text.terms)
    return terms


@dataclass(frozen=True)
class SubjectModel:
    terms: Vocabulary
    labels: Sequence[str]  # graph nodes
    kinds: NDArray[np.str_]  # of matter, for each label; empty for one that arises in any
    weights: sparse.csr_array  # (terms, labels + kinds): a kind's weight is added to all its labels
    biases: Floats
    log_priors: Floats
    # For each label, its defining provisions, each with its chance of applying in such a matter.
    definitions: Sequence[Mapping[str, float]]
    scalings: Sequence[Scaling]  # for a few words, and for whole facts
    names: Mapping[str, int]  # what charges are called, with their columns
    detector: MatterDetector

    @cached_property
    def columns(self) -> dict[str, int]:
        return {label: column for column, label in enumerate(self.labels)}

    @cached_property
    def has_charges(self) -> bool:
        return bool(nodes.of_kind(self.labels, nodes.CHARGE))

    @cached_property
    def provisions(self) -> list[str]:
        """Those that define any subject."""
        return list(dict.fromkeys(node for own in self.definitions for node in own))

    def shares(self, texts: Sequence[Analysed], fullness: float, kind: str | None = None) -> Floats:
        """(texts, labels). What a row lacks of one is the chance of no legal matter.

        `fullness` runs from 0 for a few words to 1 for whole facts.
        """
        scaling = self.scaling(fullness)
        bags = [terms_of(text) for text in texts]
        evidence, traits = self.evidence(bags, kind)
        is_legal = self.detector.chances(bags, traits)[:, None]
        priors = np.minimum(self.log_priors - self.log_priors.max(), scaling.ceiling)
        priors = scaling.prior * priors + scaling.crime * self._members[KINDS.index("criminal")]
        logits = scaling.evidence * _flattened(evidence) + priors
        whole = "\n".join(text.text for text in texts)
        names = [*filter(whole.__contains__, self.names)]
        for own, text in zip(logits, texts, strict=True):
            own[[self.names[name] for name in names if name in text.text]] += scaling.naming
        shares: Floats = is_legal * softmax(logits)
        return shares

    def evidence(self, bags: Sequence[Bag], kind: str | None = None) -> tuple[Floats, Floats]:
        """(texts, labels), and each text's traits: its best evidence, length and known part."""
        rows = self.terms.tfidf(bags, UNKNOWN_TERM_WEIGHT)
        own, by_kind = np.split((rows @ self.weights).toarray(), [len(self.labels)], axis=1)
        evidence = own + self.biases + np.einsum("tk,kl->tl", by_kind, self._members)
        if kind:
            evidence[:, (self.kinds != kind) & (self.kinds != "")] = -np.inf
        priors = _PRIOR_IN_DETECTOR * (self.log_priors - self.log_priors.max())
        lengths = np.log1p([min(len(bag), WHOLE_FACTS_WORDS) for bag in bags])
        best = _flattened((evidence + priors).max(axis=1))
        return evidence, np.column_stack([best, lengths, squared_lengths(rows)])

    def chances(self, shares: Floats, fullness: float) -> Floats:
        """Courts choose among near subjects on more than the facts, so a share overstates."""
        scaling, is_legal = self.scaling(fullness), shares.sum(axis=1, keepdims=True) + 1e-30
        line = np.array([scaling.slope, scaling.intercept], np.float32)
        chances: Floats = np.minimum(shares, is_legal * platt(shares / is_legal, line))
        return chances

    def scaling(self, fullness: float) -> Scaling:
        pairs = zip(*self.scalings, strict=True)
        return Scaling(*(few + fullness * (whole - few) for few, whole in pairs))

    def defined(self, shares: Floats) -> Floats:
        """(texts, provisions): the chances of the provisions that define these subjects."""
        chances: Floats = shares[:, : len(self.labels)] @ self._defining
        return chances

    @cached_property
    def _members(self) -> Floats:
        """(kinds, labels)"""
        members: Floats = (self.kinds == np.array(KINDS)[:, None]).astype(np.float32)
        return members

    @cached_property
    def _defining(self) -> sparse.csr_array:
        return Vocabulary(self.provisions, np.zeros(0, np.int32), 0).counts(self.definitions)

    def save(self, file: IO[bytes]) -> None:
        values = {
            "terms": self.terms.names,
            "texts": self.terms.cases,
            "labels": self.labels,
            "definitions": self.definitions,
            "scalings": self.scalings,
            "names": self.names,
            "detector": self.detector,
        }
        np.savez_compressed(
            file,
            values=np.frombuffer(json.dumps(values, ensure_ascii=False).encode(), np.uint8),
            frequencies=self.terms.frequencies,
            kinds=self.kinds,
            biases=self.biases,
            log_priors=self.log_priors,
            weights=np.round(self.weights.data / _STEP).astype(np.int16),
            columns=self.weights.indices.astype(np.uint16),
            lengths=np.diff(self.weights.indptr).astype(np.uint16),
        )

    @classmethod
    def load(cls, file: IO[bytes]) -> "SubjectModel":
        with np.load(file) as arrays:
            values = json.loads(arrays["values"].tobytes())
            starts = np.concatenate([[0], arrays["lengths"]]).cumsum(dtype=np.int32)
            weights = arrays["weights"] * np.float32(_STEP), arrays["columns"], starts
            shape = len(values["terms"]), len(values["labels"]) + len(KINDS)
            return cls(
                Vocabulary(values["terms"], arrays["frequencies"], values["texts"]),
                values["labels"],
                arrays["kinds"],
                sparse.csr_array(weights, shape=shape),
                arrays["biases"],
                arrays["log_priors"],
                values["definitions"],
                [Scaling(*own) for own in values["scalings"]],
                values["names"],
                MatterDetector(*values["detector"]),
            )


def _flattened(evidence: Floats) -> Floats:
    flattened: Floats = _FLATTENS_FROM * np.arcsinh(evidence / _FLATTENS_FROM)
    return flattened


def shipped_model(law: LegalSystem) -> SubjectModel:
    return _load(cast(ModuleType, law))


@cache
def _load(package: ModuleType) -> SubjectModel:
    with files(package).joinpath(WEIGHTS_FILE).open("rb") as file:
        return SubjectModel.load(file)
