"""The capsule network's input: a text's tokens, with their places and starting weights."""

import threading
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from casekin.core.records import Floats
from casekin.neural.devices import mixed_precision
from casekin.neural.pretrained import check_tokens, load_transformer
from casekin.rerank.reading import Reading
from casekin.rerank.word_vectors import WordTable

# Equation 21: the claims, the facts and grounds as pleaded, and what the court found.
PART_WEIGHTS = np.array([0.11, 0.26, 0.63], np.float32)
_TOKENIZING = threading.Lock()  # a fast tokenizer serves one thread at a time


class Tokens(NamedTuple):
    ids: NDArray[np.int64]
    starts: NDArray[np.int64]  # of each token's word in the text
    weights: Floats


def _truncate(reading: Reading, found: list[tuple[int, int]], most: int) -> Tokens:
    """From (id, start) pairs. A long text keeps its findings first, and an empty one one token."""
    ids, starts = np.array(found or [(0, 0)], np.int64).T
    weights = PART_WEIGHTS[np.searchsorted(reading.law.parts(reading.text), starts, "right")]
    kept = np.sort(np.argsort(-weights, kind="stable")[:most])
    return Tokens(ids[kept], starts[kept], weights[kept])


class StaticTokens(torch.nn.Module):
    def __init__(self, table: WordTable, most: int) -> None:
        super().__init__()
        self.table, self.most, self.width = table, most, table.width

    def split(self, reading: Reading) -> Tokens:
        rows = ((self.table.row_of(w.term), w.span.start) for w in reading.telling_words())
        return _truncate(reading, [found for found in rows if found[0]], self.most)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        vectors: torch.Tensor = self.table(ids)
        return vectors


class BertTokens(torch.nn.Module):
    def __init__(self, name: str, layers: int | None, most: int) -> None:
        super().__init__()
        self.body, self.tokenizer = load_transformer(name, layers)
        check_tokens(self.body, most, name)
        self.most, self.width = most, self.body.config.hidden_size

    def split(self, reading: Reading) -> Tokens:
        words = reading.telling_words()
        written = [word.span.of(reading.text) for word in words] or [""]
        with _TOKENIZING:
            pieces = self.tokenizer(written, is_split_into_words=True, add_special_tokens=False)
        starts = (words[word].span.start for word in pieces.word_ids())
        found = _truncate(reading, [*zip(pieces.input_ids, starts, strict=True)], self.most - 2)
        ends = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        return Tokens(
            np.pad(found.ids, 1, constant_values=ends),
            np.pad(found.starts, 1, "edge"),
            np.pad(found.weights, 1, "edge"),
        )

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # Scores are in float32, since bfloat16 would round them by the shape of their batch.
        with mixed_precision(ids.device, self.training):
            states = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        return torch.as_tensor(states).float()

    def save(self, folder: Path) -> None:
        self.body.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
