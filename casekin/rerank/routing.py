"""Capsules with position correlation: the capsule paper's Algorithm 1, for both texts at once."""

from typing import NamedTuple

import torch
from torch import nn

# The paper gives neither τ nor η. With these a quarter of the starting weight is left.
POSITION_ROUNDS = 2
POSITION_STEP = 0.5


class Side(NamedTuple):
    """One text of each pair."""

    states: torch.Tensor  # E: (pairs, tokens, width)
    weights: torch.Tensor  # p: (pairs, tokens), zero in the padding
    attention: torch.Tensor  # T: (pairs, tokens, the other's tokens)


def document_vector(states: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return nn.functional.normalize((weights[:, None] @ states)[:, 0])  # (22)


def squash(capsules: torch.Tensor) -> torch.Tensor:
    squared = capsules.square().sum(-1, keepdim=True)
    return capsules * (squared + 1e-12).sqrt() / (1 + squared)  # (28)


class PositionCorrelation(nn.Module):
    """Lines 1 to 6."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bilinear = nn.Parameter(torch.eye(width))

    def forward(
        self, states: torch.Tensor, weights: torch.Tensor, mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The updated weights (pairs, tokens), and the document vector (pairs, width)."""
        for _ in range(POSITION_ROUNDS):
            document = document_vector(states, weights)
            similarity = (states @ (document @ self.bilinear.T)[..., None])[..., 0]
            low = similarity.masked_fill(~mask, torch.inf).amin(1, keepdim=True)
            high = similarity.masked_fill(~mask, -torch.inf).amax(1, keepdim=True)
            scaled = (similarity - low) / (high - low).clamp(min=1e-3) * mask  # (23)
            weights = weights + POSITION_STEP * (scaled - weights)  # (24)
        return weights, document


class Routing(nn.Module):
    """Lines 7 to 22.

    The predictions u = W E would be the largest tensor by far, and are never made: each sum over
    them is W times a sum over E, and each product with a capsule v is one of E with Wᵀ v.
    """

    def __init__(self, width: int, capsules: int, size: int, rounds: int, cross: bool) -> None:
        super().__init__()
        # Small, or a sum over hundreds of tokens would start where squashing is flat.
        self.transform = nn.Parameter(torch.randn(capsules, size, width) / width / size**0.5)
        self.mix = nn.Parameter(torch.tensor([1.0, 0.5, 0.5]).repeat(capsules, 1))
        self.rounds, self.cross = rounds, cross

    def forward(self, a: Side, b: Side) -> list[torch.Tensor]:
        """Each text's capsules: (pairs, capsules, size)."""
        sides = a, b
        logits = [s.states.new_zeros(*s.weights.shape, len(self.transform)) for s in sides]
        capsules = [self._capsules(side, own) for side, own in zip(sides, logits, strict=True)]
        for _ in range(self.rounds - 1):
            back = [torch.einsum("pcs,csw->pwc", v, self.transform) for v in capsules]
            for own, other in ((0, 1), (1, 0)):
                agreement = sides[own].states @ back[own]  # h1: (pairs, tokens, capsules)
                if self.cross:
                    h2 = sides[own].states @ back[other]
                    # The paper's token i of the other text is taken as what token i attends to.
                    h3 = sides[own].attention @ (sides[other].states @ back[own])
                    agreement = (torch.stack([agreement, h2, h3], 3) * self.mix).sum(3)  # (34)
                logits[own] = logits[own] + agreement  # (35)
            capsules = [self._capsules(side, own) for side, own in zip(sides, logits, strict=True)]
        return capsules

    def _capsules(self, side: Side, logits: torch.Tensor) -> torch.Tensor:
        shares = logits.softmax(2) * side.weights[..., None]
        return squash(torch.einsum("pcw,csw->pcs", shares.mT @ side.states, self.transform))  # (30)
