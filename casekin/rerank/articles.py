"""The capsule paper's law branch: a text's three articles, and attention over them (40 to 42)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import nn

from casekin.core.optional import require
from casekin.core.records import Floats
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Vocabulary, project, units
from casekin.rerank.reading import Reading

_TOP_K = 3
DIMENSIONS = 100
_MOST_FACTS = 2000
_MOST_WORDS = 20_000
_EPOCHS = 10
_RIDGE = 3.0  # times the curvature's mean. Tuned on finding the articles on loans for loan suits


@dataclass(frozen=True)
class Articles:
    """Doc2Vec (the distributed bag of words), trained on articles and facts together.

    gensim infers a text's vector by random steps, so that no two runs agree. This takes one Newton
    step from zero on the same objective, whose curvature there is that of the noise words alone.
    That is a sum over the text's words, and `table` has each word's share.
    """

    names: Sequence[str]
    words: Vocabulary
    table: Floats  # (words, dimensions)
    vectors: Floats  # (articles, dimensions)

    @classmethod
    def of(cls, articles: Mapping[str, Reading], facts: Sequence[Reading]) -> "Articles":
        require("gensim")
        from gensim.models.doc2vec import Doc2Vec, TaggedDocument

        texts = [*articles.values(), *facts[:_MOST_FACTS]]
        tagged = [TaggedDocument(text.terms or [""], [tag]) for tag, text in enumerate(texts)]
        model = Doc2Vec(
            tagged, dm=0, vector_size=DIMENSIONS, min_count=1, epochs=_EPOCHS, workers=1, seed=0
        )
        words = Vocabulary.of([set(document.words) for document in tagged], _MOST_WORDS)
        outputs = model.syn1neg[[model.wv.key_to_index[name] for name in words.names]]
        noise = words.frequencies**0.75 / (words.frequencies**0.75).sum()
        outputs -= noise @ outputs
        curvature = outputs.T @ (outputs * noise[:, None])
        curvature += np.eye(DIMENSIONS) * (_RIDGE * curvature.diagonal().mean() + 1e-12)
        table = (outputs @ np.linalg.inv(curvature)).astype(np.float32)
        return cls(list(articles), words, table, _infer(list(articles.values()), words, table))

    def read(self, text: Reading, *, cited: bool) -> Floats:
        """The text's vector, and then its articles': (1 + _TOP_K, dimensions)."""
        [own] = _infer([text], self.words, self.table)
        stated = [self._rows[name] for name in text.provisions if cited and name in self._rows]
        rows = stated or np.argsort(-(self.vectors @ own), kind="stable")
        return np.vstack([own, self.vectors[np.resize(rows[:_TOP_K], _TOP_K)]])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def store(self, bundle: Bundle) -> None:
        self.words.store(bundle, "article-words")
        bundle.values["articles"] = self.names
        bundle.arrays |= {"article-table": self.table, "article-vectors": self.vectors}

    @classmethod
    def restore(cls, bundle: Bundle) -> "Articles":
        arrays = bundle.arrays["article-table"], bundle.arrays["article-vectors"]
        return cls(bundle.values["articles"], Vocabulary.restore(bundle, "article-words"), *arrays)


def _infer(texts: Sequence[Reading], words: Vocabulary, table: Floats) -> Floats:
    sums = project(words.tfidf([text.counts for text in texts]), table)
    return units(sums)


class ArticleAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weigh = nn.Linear(2 * DIMENSIONS, 1)

    def forward(self, read: torch.Tensor) -> torch.Tensor:
        """(texts, 1 + _TOP_K, dimensions) to (texts, dimensions)."""
        own, articles = read[:, :1], read[:, 1:]
        # Beside the articles, as (40) has it, the text would cancel in the softmax of (41).
        weights = self.weigh(torch.cat([own * articles * DIMENSIONS**0.5, articles], 2)).softmax(1)
        return torch.as_tensor((weights * articles).sum(1))  # (42)
