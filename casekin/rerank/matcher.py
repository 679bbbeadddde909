"""What the networks that compare two texts share: their loss, their training and their scores."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch.nn import functional

from casekin.core.records import Floats
from casekin.neural.devices import memory_advice
from casekin.neural.fitting import Run
from casekin.numerics.bundle import Bundle
from casekin.rerank.groups import Group, readings_of
from casekin.rerank.reading import Reading

_DRAWN = 4  # of a group's others in one step: five encoded texts then give six triplets
_CALIBRATED_ON = 16  # times as many groups as go through the network at once


class Matcher(torch.nn.Module):
    """`forward` takes groups, and gives one logit for each of their others in turn."""

    def __init__(self, at_a_time: int) -> None:
        super().__init__()
        self.at_a_time = at_a_time  # texts
        self.scale = torch.nn.Buffer(torch.tensor([0.0, 1.0]))  # the logits' centre and spread

    def learn(self, groups: Sequence[Group], run: Run) -> list[float]:
        size = run.training.step_size

        def draw(random: np.random.Generator) -> list[Group]:
            drawn = [_draw(groups[row], random) for row in random.integers(len(groups), size=size)]
            self.tokenise(readings_of(drawn))
            return drawn

        def step(drawn: Sequence[Group]) -> float:
            total = 0.0
            for batch in self._batches(drawn):
                loss = group_loss(self(batch), batch) * len(batch) / size
                torch.autograd.backward(loss)
                total += loss.item()
            return total

        losses = run.fit(self, draw, step)
        random = np.random.default_rng(0)
        count = min(len(groups), _CALIBRATED_ON * max(self.at_a_time // (_DRAWN + 1), 1))
        sample = [_draw(groups[row], random) for row in random.permutation(len(groups))[:count]]
        self.scale.copy_(logit_scale(self.logits(sample), sample))
        return losses

    def tokenise(self, texts: Sequence[Reading]) -> None:
        """Work out what `forward` needs of these, where that takes time."""

    def logits(self, groups: Sequence[Group]) -> torch.Tensor:
        with torch.no_grad(), memory_advice():
            return torch.cat([self(batch) for batch in self._batches(groups)]).cpu()

    def scores(self, groups: Sequence[Group]) -> Floats:
        """From 0 to 1. A pair's score does not depend on what is scored with it."""
        centre, spread = self.scale.cpu()
        return np.asarray(((self.logits(groups) - centre) / spread).sigmoid())

    def _batches(self, groups: Sequence[Group]) -> Iterator[list[Group]]:
        batch: list[Group] = []
        texts = 0
        for group in groups:
            if batch and texts + 1 + len(group.others) > self.at_a_time:
                yield batch
                batch, texts = [], 0
            batch.append(group)
            texts += 1 + len(group.others)
        yield batch


def group_loss(logits: torch.Tensor, groups: Sequence[Group]) -> torch.Tensor:
    """Binary cross-entropy (equation 46): of a pair's label, or of which of two is the closer.

    A triplet weighs by how far its gains differ, and each group weighs the same.
    """
    gains = logits.new_tensor([*chain.from_iterable(group.gains for group in groups)])
    if len(gains) == len(groups):
        return functional.binary_cross_entropy_with_logits(logits, gains)
    owners = owners_of(groups, logits.device)
    gaps = (gains[:, None] - gains).clamp(min=0) * (owners[:, None] == owners)  # (others, others)
    totals = gaps.new_zeros(len(groups)).index_add(0, owners, gaps.sum(1))
    weights = gaps / totals[owners, None].clamp(min=1e-9)
    return (weights * functional.softplus(logits - logits[:, None])).sum() / len(groups)


def owners_of(groups: Sequence[Group], device: torch.device) -> torch.Tensor:
    """For each of the others, the place of its group."""
    owners = [place for place, group in enumerate(groups) for _ in group.others]
    return torch.tensor(owners, device=device)


def logit_scale(logits: torch.Tensor, groups: Sequence[Group]) -> torch.Tensor:
    """Pairs train log-odds. Triplets fix only differences, so their logits are z-scored."""
    if len(logits) == len(groups):
        return torch.tensor([0.0, 1.0])
    return torch.stack([logits.mean(), logits.std().clamp(min=1e-3)])


def store_weights(module: torch.nn.Module, bundle: Bundle, name: str) -> None:
    for key, tensor in module.state_dict().items():
        bundle.arrays[f"{name}.{key}"] = tensor.cpu().numpy()


def restore_weights(module: torch.nn.Module, bundle: Bundle, name: str) -> None:
    module.load_state_dict(
        {key: torch.tensor(bundle.arrays[f"{name}.{key}"]) for key in module.state_dict()}
    )


def _draw(group: Group, random: np.random.Generator) -> Group:
    """A few of its others, two of which differ in gain."""
    if len(group.others) <= _DRAWN:
        return group
    rows = random.permutation(len(group.others)).tolist()
    unlike = next(row for row in rows if group.gains[row] != group.gains[rows[0]])
    rows = list(dict.fromkeys([unlike, *rows]))[:_DRAWN]
    return Group(group.query, [group.others[r] for r in rows], [group.gains[r] for r in rows])
