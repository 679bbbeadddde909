"""Score a judgment by its best passage, with BM25 on pairs of characters.

Pairs do not depend on where a segmenter cuts, so 花店 is found in 开花店. Their postings would be
larger than the texts, so passages are scored from the texts of the candidates.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from casekin.core.records import Case, Floats, Span
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import lucene_idf
from casekin.retriever.bm25 import K1

Pairs = NDArray[np.uint32]

_STRIDE = 300  # a passage is the sentences that start within two strides
_LEAST_CASES = 3  # a rarer pair is not kept, since it may be one person's name
_RARE = 20
_MOST_SAMPLED = 2000
_ENDS = np.array([ord(mark) for mark in "。；？\n"], np.uint16)
_FIRST_HAN, _LAST_HAN = 0x4E00, 0x9FFF
# How much a passage counts, by who speaks in it.
_COURT, _FINDINGS, _CLAIMS, _OTHER = 1.0, 0.9, 0.8, 0.5


@dataclass(frozen=True)
class PairFrequencies:
    """In how many of a sample's cases each pair occurs."""

    pairs: Pairs  # ascending
    counts: NDArray[np.uint16]
    cases: int

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        sample = texts[:_MOST_SAMPLED]
        own = [np.unique(_words_only(_codes(text))) for text in sample]
        pairs, counts = np.unique(
            np.concatenate([np.zeros(0, np.uint32), *own]), return_counts=True
        )
        kept = counts >= _LEAST_CASES
        return cls(pairs[kept], counts[kept].astype(np.uint16), len(sample))

    def idf(self, pairs: Pairs) -> Floats:
        counts = np.ones(len(pairs), np.int64)
        _, asked, known = np.intersect1d(pairs, self.pairs, True, True)
        counts[asked] = self.counts[known]
        return np.asarray(lucene_idf(counts, max(self.cases, 1)), np.float32)

    def without(self, words: Iterable[str]) -> Self:
        """Less the rare pairs of these words."""
        is_theirs = np.isin(self.pairs, _words_only(_codes(" ".join(words))))
        kept = ~is_theirs | (self.counts > _RARE)
        return replace(self, pairs=self.pairs[kept], counts=self.counts[kept])

    def store(self, bundle: Bundle) -> None:
        bundle.arrays.update({"pairs": self.pairs, "pair-counts": self.counts})
        bundle.values["pair_cases"] = self.cases

    @classmethod
    def restore(cls, bundle: Bundle) -> Self:
        return cls(
            bundle.arrays["pairs"], bundle.arrays["pair-counts"], bundle.values["pair_cases"]
        )


class PassageScorer:
    """Scores are shares of what a passage would get by repeating every pair of the query."""

    def __init__(self, query: str, frequencies: PairFrequencies) -> None:
        self._pairs = np.unique(_words_only(_codes(query)))
        weights = frequencies.idf(self._pairs)
        self._weights = weights / (weights.sum() or 1)
        self._is_first, self._is_second = np.zeros((2, 1 << 16), bool)
        self._is_first[self._pairs >> 16] = self._is_second[self._pairs & 0xFFFF] = True

    def score(self, case: Case) -> float:
        scores = self._scores(case.text)
        return float((scores * _voices(case, len(scores))).max())

    def best(self, case: Case) -> str:
        scores = self._scores(case.text)
        return self._from(case.text, scores * _voices(case, len(scores)))[: 2 * _STRIDE]

    def from_best(self, text: str) -> str:
        """The text, with what comes before its best passage put last."""
        rest = self._from(text, self._scores(text))
        return rest + text[: len(text) - len(rest)]

    def _from(self, text: str, scores: Floats) -> str:
        starts = _sentence_starts(_codes(text))
        return text[starts[np.searchsorted(starts, scores.argmax() * _STRIDE)] :]

    def _scores(self, text: str) -> Floats:
        """Of each passage, up to the last that matches."""
        if not self._pairs.size:
            return np.zeros(1, np.float32)
        codes = _codes(text)
        places = np.flatnonzero(self._is_first[codes[:-1]] & self._is_second[codes[1:]])
        found = codes[places].astype(np.uint32) << 16 | codes[places + 1]
        columns = np.minimum(np.searchsorted(self._pairs, found), len(self._pairs) - 1)
        is_asked = self._pairs[columns] == found
        if not is_asked.any():
            return np.zeros(1, np.float32)
        places, columns = places[is_asked], columns[is_asked]
        starts = _sentence_starts(codes)
        rows = starts[np.searchsorted(starts, places, "right") - 1] // _STRIDE
        shape = (int(rows[-1]) + 2, len(self._pairs))
        cells = rows * shape[1] + columns
        counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        counts = counts[:-1] + counts[1:]
        scores: Floats = (counts / (counts + K1)) @ self._weights
        return scores


def _sentence_starts(codes: NDArray[np.uint16]) -> NDArray[np.intp]:
    return np.append(0, np.flatnonzero(np.isin(codes, _ENDS)) + 1)


def _voices(case: Case, passages: int) -> Floats:
    """Each passage has the voice that speaks in its middle."""
    weights = np.full(passages, _OTHER, np.float32)

    def give(spans: Iterable[Span | None], weight: float) -> None:
        for start, end in filter(None, spans):
            weights[max(start // _STRIDE - 1, 0) : max(end // _STRIDE, 1)] = weight

    give([case.sections.get("facts")], _FINDINGS)
    give(case.claims, _CLAIMS)
    give(map(case.sections.get, ("reasoning", "holding")), _COURT)
    return weights


def _codes(text: str) -> NDArray[np.uint16]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    return np.asarray(np.minimum(codes, 0xFFFF), np.uint16)


def _words_only(codes: NDArray[np.uint16]) -> Pairs:
    is_han = (codes >= _FIRST_HAN) & (codes <= _LAST_HAN)
    pairs = np.asarray(codes[:-1].astype(np.uint32) << 16 | codes[1:], np.uint32)
    return pairs[is_han[:-1] & is_han[1:]]
