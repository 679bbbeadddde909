"""The dense retriever's encoder. Queries and cases share it, and meet by dot product."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from casekin.core.records import Analysed, Case, Floats, Span
from casekin.numerics.vocabulary import Vocabulary, project, units


class Encoder(Protocol):
    def encode(self, texts: Sequence[Analysed], *, queries: bool = False) -> Floats:
        """(texts, dimensions): a unit vector for each text, or zeros if it cannot read it."""


@dataclass(frozen=True)
class StaticEncoder:
    """The TF-IDF-weighted sum of word vectors. Every word counts, however long the text."""

    words: Vocabulary
    vectors: NDArray[np.int8 | np.float16]  # (words, dimensions)

    def encode(self, texts: Sequence[Analysed], *, queries: bool = False) -> Floats:
        sums = project(self.words.tfidf([text.terms for text in texts]), self.vectors)
        return units(sums)


def facts_first(case: Case) -> str:
    """The heading goes last, for an encoder that reads only a text's first windows."""
    start = case.sections.get("facts", Span(0, 0)).start
    return f"{case.text[start:]}\n{case.text[:start]}".strip()
