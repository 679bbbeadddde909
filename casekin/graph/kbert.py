"""K-BERT: from facts, with knowledge injected, to provisions (behaviour-rule inference, 3)."""

import json
import threading
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch.nn import functional

from casekin.core.errors import InputError
from casekin.core.settings import Hardware, Loss
from casekin.graph.inference import PRIOR_WEIGHT, SUREST
from casekin.graph.injection import Knowledge, SentenceTree, inject, query
from casekin.graph.mixing import EVEN, Line
from casekin.law import LegalSystem
from casekin.neural.devices import batch_size, find_device, memory_advice, mixed_precision
from casekin.neural.fitting import Run, by_length
from casekin.neural.prepared import Prepared
from casekin.neural.pretrained import check_tokens, first_position, load_transformer
from casekin.numerics.bundle import DamagedError

_SETTINGS, _HEAD = "casekin.json", "head.safetensors"
_MOST_LABELS = 1600
# These are set, and not tuned. Descriptions are drawn this often, as a share of the cases.
_DESCRIPTION_SHARE, _DESCRIPTION_WEIGHT = 0.25, 0.5
_DESCRIBED = 160  # characters
_CENTRED_ON = 64  # cases

Example = tuple[str, Collection[str]]


@dataclass(frozen=True)
class Task:
    labels: Sequence[str]  # graph nodes: provisions, charges and causes
    knowledge: Knowledge
    tokens: int
    loss: Loss
    lines: Sequence[Line] = (EVEN, EVEN)  # by which it is mixed with the default models
    cases: Sequence[int] = ()  # of each label


def labels_of(examples: Sequence[Example], described: Collection[str]) -> list[str]:
    counts = Counter(label for _, labels in examples for label in labels) + Counter([*described])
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
        self.queries = Prepared(self._chances)
        self._at_once = batch_size(hardware)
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

    def pooled(self, trees: Sequence[SentenceTree]) -> torch.Tensor:
        """(texts, 2 × hidden): the mean and the maximum over each text's own tokens."""
        with mixed_precision(self.body.device):
            states = self.states(trees).float()
        trunks = (s[np.flatnonzero(tree.in_trunk)] for s, tree in zip(states, trees, strict=True))
        pooled = torch.stack([torch.cat([trunk.mean(0), trunk.amax(0)]) for trunk in trunks])
        # Each half is centred: the maxima are all positive, which would slow the head's learning.
        halves = pooled.view(len(trees), 2, -1)
        return functional.layer_norm(halves, halves.shape[2:]).flatten(1)

    def learn(
        self, cases: Sequence[Example], descriptions: Mapping[str, str], run: Run
    ) -> list[float]:
        """A label's description starts its row of the head, and is one more example of it."""
        labels, size = self.task.labels, run.training.step_size
        described = {n: descriptions[n][:_DESCRIBED] for n in labels if n in descriptions}
        examples = [*cases, *((text, [label]) for label, text in described.items())]
        truths = torch.tensor([[label in own for label in labels] for _, own in examples]).float()
        chances = np.ones(len(examples))
        chances[len(cases) :] = _DESCRIPTION_SHARE * len(cases) / max(len(described), 1)
        chances /= chances.sum()
        priors = (torch.from_numpy(chances).float() @ truths).logit(1e-5).to(self.body.device)
        self._start_head([text for text, _ in cases[:_CENTRED_ON]], described, priors)

        def draw(random: np.random.Generator) -> list[tuple[list[SentenceTree], torch.Tensor]]:
            rows = random.choice(len(examples), size, p=chances).tolist()
            batches = self._batches(sorted(rows, key=lambda row: len(examples[row][0])))
            return [([self.tree(examples[row][0]) for row in own], truths[own]) for own in batches]

        def step(batches: Sequence[tuple[list[SentenceTree], torch.Tensor]]) -> float:
            total = 0.0
            for trees, own in batches:
                loss = self._loss(self.head(self.pooled(trees)), own.to(self.body.device)) / size
                torch.autograd.backward(loss)
                total += loss.item()
            return total

        losses = run.fit(self, draw, step)
        # As in the default model, a label's frequency counts in part, or rare offences vanish.
        self.head.bias.data += (1 - PRIOR_WEIGHT) * (priors.max() - priors)
        return losses

    @property
    def cases(self) -> Sequence[int]:
        return self.task.cases

    @property
    def labels(self) -> Sequence[str]:
        return self.task.labels

    @property
    def lines(self) -> Sequence[Line]:
        return self.task.lines

    def _chances(self, texts: Sequence[str]) -> list[list[float]]:
        with torch.inference_mode():
            logits = self.head(self._read(texts))
        # Under `ce`, a case's provision and its charge share one softmax.
        chances = logits.sigmoid() if self.task.loss == "bce" else 2 * logits.softmax(1)
        listed: list[list[float]] = chances.clamp(max=SUREST).tolist()
        return listed

    def _read(self, texts: Sequence[str]) -> torch.Tensor:
        return by_length(texts, self._at_once, lambda own: [*map(self.tree, own)], self.pooled)

    def _batches(self, rows: list[int]) -> list[list[int]]:
        return [rows[start : start + self._at_once] for start in range(0, len(rows), self._at_once)]

    def _start_head(
        self, facts: Sequence[str], described: Mapping[str, str], priors: torch.Tensor
    ) -> None:
        """For facts like the usual ones, it starts as the most-frequent baseline."""
        weight = self.head.weight.data.zero_()
        if described:
            vectors = self._read([*described.values()])
            rows = [self.task.labels.index(label) for label in described]
            weight[rows] = _DESCRIPTION_WEIGHT * functional.normalize(vectors - vectors.mean(0))
        self.head.bias.data.copy_(priors - weight @ self._read(facts).mean(0))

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
