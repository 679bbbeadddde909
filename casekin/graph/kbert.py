"""K-BERT: from facts, with knowledge injected, to provisions (behaviour-rule inference, 3)."""

import json
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch.nn import functional

from casekin.core.errors import InputError
from casekin.core.records import Analysed
from casekin.core.settings import Hardware, Loss
from casekin.graph.inference import SUREST, likeliest
from casekin.graph.injection import Knowledge, SentenceTree, inject, query
from casekin.law import LegalSystem
from casekin.neural.devices import find_device, memory_advice, mixed_precision
from casekin.neural.fitting import Run
from casekin.neural.pretrained import check_tokens, first_position, load_transformer
from casekin.numerics.bundle import DamagedError

_SETTINGS, _HEAD = "casekin.json", "head.safetensors"
_MOST_LABELS = 1600

Example = tuple[str, Collection[str]]


@dataclass(frozen=True)
class Task:
    labels: Sequence[str]  # graph nodes: provisions, charges and causes
    knowledge: Knowledge
    tokens: int
    loss: Loss


def labels_of(examples: Sequence[Example]) -> list[str]:
    counts = Counter(label for _, labels in examples for label in labels)
    return sorted(counts, key=lambda label: (-counts[label], label))[:_MOST_LABELS]


class KBert(torch.nn.Module):
    def __init__(
        self, base: str, layers: int | None, task: Task, law: LegalSystem, hardware: Hardware
    ) -> None:
        super().__init__()
        self.body, self.tokenizer = load_transformer(base, layers)
        check_tokens(self.body, task.tokens, base)
        self.head = torch.nn.Linear(2 * self.body.config.hidden_size, len(task.labels))
        self.task, self.law = task, law
        self._lock = threading.Lock()  # for the tokenizer
        with memory_advice():
            self.to(find_device(hardware.device)).eval()

    def tree(self, text: str) -> SentenceTree:
        with self._lock:
            found = query(text, self.task.knowledge, self.law)
            return inject(text, found, self.tokenizer, self.task.tokens)

    def states(self, trees: Sequence[SentenceTree]) -> torch.Tensor:
        """The mask-transformer (equations 4 to 6): (texts, tokens, hidden)."""
        device, width = self.body.device, max(len(tree.ids) for tree in trees)
        ids, positions = torch.zeros(2, len(trees), width, dtype=torch.long)
        visible = torch.eye(width, dtype=torch.bool).repeat(len(trees), 1, 1)
        for row, tree in enumerate(trees):
            size = len(tree.ids)
            ids[row, :size], positions[row, :size] = torch.tensor([tree.ids, tree.positions])
            visible[row, :size, :size] = torch.from_numpy(tree.visible)
        states: torch.Tensor = self.body(
            input_ids=ids.to(device),
            position_ids=positions.to(device) + first_position(self.body),
            attention_mask=torch.where(visible[:, None].to(device), 0.0, -torch.inf),
        ).last_hidden_state
        return states

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        """(texts, labels) logits, from the mean and the maximum over the text's own tokens."""
        trees = [self.tree(text) for text in texts]
        with mixed_precision(self.body.device):
            states = self.states(trees).float()
        trunks = (s[np.flatnonzero(tree.in_trunk)] for s, tree in zip(states, trees, strict=True))
        pooled = torch.stack([torch.cat([trunk.mean(0), trunk.amax(0)]) for trunk in trunks])
        # Each half is centred: the maxima are all positive, which would slow the head's learning.
        halves = pooled.view(len(texts), 2, -1)
        logits: torch.Tensor = self.head(functional.layer_norm(halves, halves.shape[2:]).flatten(1))
        return logits

    def learn(self, examples: Sequence[Example], run: Run) -> list[float]:
        truths = torch.tensor([[n in own for n in self.task.labels] for _, own in examples]).float()
        with torch.no_grad():  # it starts as the most-frequent baseline
            self.head.weight.zero_()
            self.head.bias.copy_(truths.mean(0).logit(1e-4))
        size, at_once = run.training.step_size, run.hardware.batch_size

        def step(random: np.random.Generator) -> float:
            drawn = sorted(
                random.integers(len(examples), size=size), key=lambda i: len(examples[i][0])
            )
            total = 0.0
            for rows in (drawn[start : start + at_once] for start in range(0, size, at_once)):
                logits = self([examples[row][0] for row in rows])
                loss = self._loss(logits, truths[rows].to(logits.device)) / size
                torch.autograd.backward(loss)
                total += loss.item()
            return total

        return run.fit(self, step)

    def infer(self, text: Analysed, most: int) -> dict[str, float]:
        with torch.inference_mode(), memory_advice():
            [logits] = self([text.text])
        chances = logits.sigmoid() if self.task.loss == "bce" else logits.softmax(0)
        scores = zip(self.task.labels, chances.clamp(max=SUREST).tolist(), strict=True)
        # A label is blank once its last case has been removed.
        return likeliest({label: chance for label, chance in scores if label}, most)

    def knows_any(self, labels: Collection[str]) -> bool:
        return any(label in self.task.labels for label in labels)

    def save(self, folder: Path) -> None:
        self.body.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / _HEAD)
        (folder / _SETTINGS).write_text(json.dumps(asdict(self.task)), "utf-8")

    @classmethod
    def restore(cls, folder: Path, law: LegalSystem, hardware: Hardware) -> "KBert":
        find_device(hardware.device)
        try:
            task = Task(**json.loads((folder / _SETTINGS).read_bytes()))
            model = cls(str(folder), None, task, law, hardware)
            model.head.load_state_dict(load_file(folder / _HEAD))
        except (FileNotFoundError, ValueError, InputError, SafetensorError) as error:
            raise DamagedError(folder) from error
        return model

    def _loss(self, logits: torch.Tensor, truths: torch.Tensor) -> torch.Tensor:
        if self.task.loss == "bce":
            return functional.binary_cross_entropy_with_logits(logits, truths, reduction="sum")
        shares = truths / truths.sum(1, keepdim=True).clamp(min=1)
        return functional.cross_entropy(logits, shares, reduction="sum")
