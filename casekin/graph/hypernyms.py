"""A tree of hypernyms: a pair classifier, then Chu-Liu-Edmonds (behaviour-rule inference, 3.2)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from casekin.core.records import Floats
from casekin.graph.trees import Tree, terms_of
from casekin.neural.devices import batch_size, find_device, memory_advice, mixed_precision
from casekin.neural.fitting import Run
from casekin.neural.pretrained import load_transformer

_TOKENS = 96
# A pair is short, so this many take the memory of one window of a judgment.
_PAIRS_A_TEXT = 8
_TRUE_SHARE = 0.3
_REVERSED_SHARE = 0.1


class PairClassifier(torch.nn.Module):
    """Whether the second term is the first one's hypernym."""

    def __init__(self, base: str, is_a: str, glosses: Mapping[str, str], run: Run) -> None:
        super().__init__()
        torch.manual_seed(run.training.seed)
        self.body, self.tokenizer = load_transformer(base, run.training.layers)
        self.head = torch.nn.Linear(self.body.config.hidden_size, 1)
        self.is_a, self.glosses, self.run = is_a, glosses, run
        self.batch = batch_size(run.hardware) * _PAIRS_A_TEXT
        with memory_advice():
            self.to(find_device(run.hardware.device)).eval()

    def forward(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        """A logit each, from `[CLS] a is a b [SEP]`, or `[CLS] a: gloss [SEP] b: gloss [SEP]`."""
        texts: list[Any] = [
            tuple(f"{term}: {self.glosses.get(term, '')}" for term in pair)
            if self.glosses
            else self.is_a.format(*pair)
            for pair in pairs
        ]
        inputs = self.tokenizer(
            texts, padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt"
        )
        with mixed_precision(self.body.device):
            first = self.body(**inputs.to(self.body.device)).last_hidden_state[:, 0]
        logits: torch.Tensor = self.head(first.float())[:, 0]
        return logits

    def learn(self, trees: Sequence[Tree]) -> list[float]:
        """A tree has n - 1 true pairs and about n² false ones, so true ones are favoured."""
        links = [(term, tree) for tree in trees for term in tree]
        size = self.run.training.step_size

        def draw(random: np.random.Generator) -> list[tuple[tuple[str, str], bool]]:
            rows = map(int, random.integers(len(links), size=size))
            return [_draw(*links[row], random) for row in rows]

        def step(drawn: Sequence[tuple[tuple[str, str], bool]]) -> float:
            total = 0.0
            for start in range(0, size, self.batch):
                pairs, truths = zip(*drawn[start : start + self.batch], strict=True)
                logits = self(pairs)
                loss = torch.nn.functional.binary_cross_entropy_with_logits(
                    logits, logits.new_tensor(truths), reduction="sum"
                )
                torch.autograd.backward(loss / size)
                total += loss.item() / size
            return total

        return self.run.fit(self, draw, step)

    def score(self, below: Sequence[str], above: Sequence[str]) -> Floats:
        """(below, above) logits."""
        pairs = [(a, b) for a in below for b in above]
        with torch.inference_mode(), memory_advice():
            logits = [self(pairs[i : i + self.batch]) for i in range(0, len(pairs), self.batch)]
        return torch.cat(logits).reshape(len(below), len(above)).cpu().numpy()


def _draw(term: str, tree: Tree, random: np.random.Generator) -> tuple[tuple[str, str], bool]:
    chance = random.random()
    if chance < _REVERSED_SHARE:
        return (tree[term], term), False
    others = [other for other in terms_of(tree) if other != term]
    true = chance < _REVERSED_SHARE + _TRUE_SHARE
    other = tree[term] if true else others[random.integers(len(others))]
    return (term, other), other == tree[term]
