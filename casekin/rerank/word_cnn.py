"""The fusion paper's word2vec-CNN, with its attention by similarity and by position (4 to 8)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import nn

from casekin.core.optional import require
from casekin.rerank.groups import Group, pairs_of
from casekin.rerank.matcher import Matcher
from casekin.rerank.word_vectors import WordTable, padded

_MOST_WORDS = 256
_AT_A_TIME = 256
_KERNELS = (1, 2, 3)
_FILTERS = 96


def position_terms(own: Sequence[str], other: Sequence[str]) -> list[float]:
    """Equation 6: for each shared word, its distance from the other text's word in its place."""
    shared, shorter = set(other), min(len(own), len(other))
    return [
        2 * edit_distance(word, other[place]) / shorter
        if place < shorter and word in shared
        else 0.0
        for place, word in enumerate(own)
    ]


@lru_cache(maxsize=100_000)
def edit_distance(a: str, b: str) -> int:
    require("gensim")
    from gensim.similarities.fastss import editdist

    return int(editdist(a, b))


class Side(NamedTuple):
    """One text of each pair."""

    words: torch.Tensor  # (pairs, words, width)
    positions: torch.Tensor  # (pairs, words)
    mask: torch.Tensor  # (pairs, words)


class Layers(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # The paper's sums over a long text would leave one word with all the attention. So they
        # are means here, and each of the two terms has a trained weight.
        self.attention = nn.Parameter(torch.tensor([0.1, 0.1]))
        self.convolutions = nn.ModuleList(nn.Conv1d(width, _FILTERS, size) for size in _KERNELS)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(1 + len(_KERNELS) * _FILTERS, 1)
        nn.init.zeros_(self.output.weight)

    def forward(self, a: Side, b: Side) -> torch.Tensor:
        x, y = self._features(a, b), self._features(b, a)
        cosine = nn.functional.cosine_similarity(x, y)[:, None] - 0.5
        correction = self.output(torch.cat([4 * cosine, (x - y).abs()], 1))
        return torch.as_tensor((correction + 4 * cosine)[:, 0])

    def _features(self, own: Side, other: Side) -> torch.Tensor:
        words, positions, mask = own
        mean = nn.functional.normalize(other.words, dim=2).sum(1) / other.mask.sum(1, keepdim=True)
        similarity = (nn.functional.normalize(words, dim=2) @ mean[..., None])[..., 0]  # (4), (5)
        logits = 10 * (self.attention[0] * similarity + self.attention[1] * positions)
        weights = logits.masked_fill(~mask, -torch.inf).softmax(1) * mask.sum(1, keepdim=True)
        weighed = (self.dropout(words) * weights[..., None]).mT  # (7), (8)
        windows = [
            convolve(nn.functional.pad(weighed, (0, size - 1))).relu() * mask[:, None]
            for size, convolve in zip(_KERNELS, self.convolutions, strict=True)
        ]
        return torch.cat(windows, 1).amax(2)


class WordCnn(Matcher):
    def __init__(self, table: WordTable) -> None:
        super().__init__(_AT_A_TIME)
        self.table = table
        self.head = Layers(table.width)
        self.eval()

    def forward(self, groups: Sequence[Group]) -> torch.Tensor:
        pairs = [[t.terms[:_MOST_WORDS] or [""] for t in pair] for pair in pairs_of(groups)]
        logits = []
        for start in range(0, len(pairs), _AT_A_TIME):
            a, b = zip(*pairs[start : start + _AT_A_TIME], strict=True)
            logits.append(self.head(self._side(a, b), self._side(b, a)))
        return torch.cat(logits)

    def _side(self, own: Sequence[list[str]], other: Sequence[list[str]]) -> Side:
        device = self.scale.device
        rows = padded([[*map(self.table.row_of, terms)] for terms in own], device)
        lengths = torch.tensor([*map(len, own)], device=device)
        mask = torch.arange(rows.shape[1], device=device) < lengths[:, None]
        return Side(self.table(rows), padded([*map(position_terms, own, other)], device), mask)
