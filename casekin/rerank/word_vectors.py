"""Word2vec for texts outside a library, and the networks' frozen table of word vectors."""

from collections.abc import Sequence

import numpy as np
import torch

from casekin.core.optional import require
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Vocabulary
from casekin.rerank.reading import Reading
from casekin.retriever.dense import StaticEncoder

_DIMENSIONS = 128
_WORDS_READ = 8_000_000  # in all epochs together, so a small corpus gets more epochs
_MOST_EPOCHS = 30


def word2vec(texts: Sequence[Reading]) -> StaticEncoder:
    """Skip-gram, on one worker, or runs would differ."""
    require("gensim")
    from gensim.models import Word2Vec

    sentences = [text.terms or [""] for text in texts]
    epochs = int(np.clip(_WORDS_READ // sum(map(len, sentences)), 1, _MOST_EPOCHS))
    model = Word2Vec(
        sentences, vector_size=_DIMENSIONS, sg=1, min_count=1, epochs=epochs, workers=1, seed=0
    )
    words = Vocabulary.of([set(sentence) for sentence in sentences])
    vectors = model.wv[words.names]
    return StaticEncoder(words, (vectors - vectors.mean(0)).astype(np.float16))


class WordTable(torch.nn.Module):
    """Unit vectors, scaled by the root of each word's idf. Row 0 is for padding, and is zero."""

    def __init__(self, vectors: StaticEncoder) -> None:
        super().__init__()
        self.vectors = vectors
        self.width = vectors.vectors.shape[1]
        directions = torch.nn.functional.normalize(torch.tensor(vectors.vectors).float())
        rarity = torch.tensor(vectors.words.idf / vectors.words.unknown_idf)[:, None].sqrt()
        table = torch.cat([torch.zeros(1, self.width), directions * rarity * self.width**0.5])
        self.table = torch.nn.Buffer(table, persistent=False)

    def row_of(self, term: str) -> int:
        return self.vectors.words.columns.get(term, -1) + 1

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.embedding(rows, self.table)

    def store(self, bundle: Bundle) -> None:
        self.vectors.words.store(bundle, "words")
        bundle.arrays["word-vectors"] = self.vectors.vectors

    @classmethod
    def restore(cls, bundle: Bundle) -> "WordTable":
        words = Vocabulary.restore(bundle, "words")
        return cls(StaticEncoder(words, np.array(bundle.arrays["word-vectors"])))


def padded(rows: Sequence[Sequence[float]], device: torch.device) -> torch.Tensor:
    """(rows, the longest's length), with zeros."""
    tensors = [torch.as_tensor(row) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True).to(device)
