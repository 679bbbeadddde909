"""The fusion paper's model: three signals, weighted by their accuracy, into a shallow network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from casekin.core.records import Floats
from casekin.core.settings import Hardware
from casekin.neural.devices import find_device
from casekin.neural.fitting import Run
from casekin.numerics.bundle import Bundle
from casekin.rerank.groups import Group, accuracies, pairs_of
from casekin.rerank.matcher import group_loss, logit_scale, restore_weights, store_weights
from casekin.rerank.pair_signals import component_jaccard, tfidf_cosines
from casekin.rerank.word_cnn import WordCnn
from casekin.rerank.word_vectors import WordTable

SIGNALS = ("component Jaccard", "word2vec-CNN", "TF-IDF")

# The joiner trains on groups held out from the CNN, which overfits its own training groups.
_HELD_OUT_EVERY = 5
_MOST_HELD_OUT = 3000  # pairs
_HIDDEN = 8
_STEPS, _RATE, _DECAY = 200, 0.02, 1e-3


class Joiner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.centres = nn.Buffer(torch.zeros(len(SIGNALS)))
        self.spreads = nn.Buffer(torch.ones(len(SIGNALS)))
        self.weights = nn.Buffer(torch.ones(len(SIGNALS)) / len(SIGNALS))  # α, β and γ
        self.scale = nn.Buffer(torch.tensor([0.0, 1.0]))
        self.network = nn.Sequential(
            nn.Linear(len(SIGNALS), _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, 1)
        )

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        weighted = self.weights * (signals - self.centres) / self.spreads
        return torch.as_tensor(self.network(weighted)[:, 0])

    def learn(self, signals: torch.Tensor, groups: Sequence[Group]) -> None:
        self.centres.copy_(signals.mean(0))
        self.spreads.copy_(signals.std(0, correction=0).clamp(min=1e-3))
        # Equation 9 says sigmoid, but the weights in the paper's Table III are the softmax.
        accuracy = [accuracies(signal.numpy(), groups).mean() for signal in signals.T]
        self.weights.copy_(torch.tensor(accuracy).softmax(0))
        optimiser = torch.optim.Adam(self.parameters(), _RATE, weight_decay=_DECAY)
        for _ in range(_STEPS):
            optimiser.zero_grad()
            torch.autograd.backward(group_loss(self(signals), groups))
            optimiser.step()
        self.scale.copy_(logit_scale(self(signals).detach(), groups))


class NonlinearFusion:
    def __init__(self, table: WordTable, hardware: Hardware, seed: int = 0) -> None:
        torch.manual_seed(seed)
        self.cnn = WordCnn(table).to(find_device(hardware.device))
        self.joiner = Joiner()

    def learn(self, groups: Sequence[Group], run: Run) -> list[float]:
        most = max(_MOST_HELD_OUT // max(len(group.others) for group in groups), 1)
        held_out = range(0, len(groups), _HELD_OUT_EVERY)[:most]
        train = [group for place, group in enumerate(groups) if place not in held_out]
        losses = self.cnn.learn(train or groups, run)
        unseen = [groups[place] for place in held_out]
        self.joiner.learn(torch.from_numpy(self.signals(unseen)), unseen)
        return losses

    def signals(self, groups: Sequence[Group]) -> Floats:
        """(pairs, SIGNALS)."""
        jaccard = [component_jaccard(a, b) for a, b in pairs_of(groups)]
        tfidf = tfidf_cosines(groups, self.cnn.table.vectors.words)
        return np.stack([jaccard, self.cnn.scores(groups), tfidf], 1, dtype=np.float32)

    def scores(self, groups: Sequence[Group]) -> Floats:
        centre, spread = self.joiner.scale
        logits = self.joiner(torch.from_numpy(self.signals(groups))).detach()
        return np.asarray(((logits - centre) / spread).sigmoid())

    def save(self, folder: Path) -> None:
        bundle = Bundle()
        self.cnn.table.store(bundle)
        store_weights(self.cnn, bundle, "cnn")
        store_weights(self.joiner, bundle, "joiner")
        bundle.save(folder)

    @classmethod
    def restore(cls, folder: Path, hardware: Hardware) -> "NonlinearFusion":
        bundle = Bundle.load(folder)
        fusion = cls(WordTable.restore(bundle), hardware)
        restore_weights(fusion.cnn, bundle, "cnn")
        restore_weights(fusion.joiner, bundle, "joiner")
        return fusion
