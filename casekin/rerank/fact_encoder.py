"""The capsule paper's fact encoder (equations 1 to 12), and its attention (13 to 20)."""

from collections.abc import Sequence

import torch
from torch import nn

DROPOUT = 0.1


def mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(), nn.Linear(outputs, outputs))


class FactEncoder(nn.Module):
    def __init__(self, inputs: int, width: int, kernels: Sequence[int], figures: int) -> None:
        super().__init__()
        self.narrow = nn.Identity() if inputs == width else nn.Linear(inputs, width)
        self.convolutions = nn.ModuleList(nn.Conv1d(width, width // 2, size) for size in kernels)
        self.kernels = kernels
        self.local = nn.Sequential(nn.Linear(len(kernels) * (width // 2), width), nn.ReLU())
        # Two LSTMs, since a bidirectional one would start its backward pass in the padding.
        self.ahead, self.back = (nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))
        self.join = nn.Sequential(mlp(2 * width, width), nn.LayerNorm(width))
        self.figures = nn.Sequential(nn.Linear(figures, width // 4), nn.Tanh())
        self.dropout = nn.Dropout(DROPOUT)
        self.width = width + width // 4

    def forward(self, words: torch.Tensor, mask: torch.Tensor, psi: torch.Tensor) -> torch.Tensor:
        """(texts, tokens, inputs), (texts, tokens), (texts, figures) to (texts, tokens, width)."""
        e = self.dropout(self.narrow(words)) * mask[..., None]
        windows = [
            convolve(nn.functional.pad(e.mT, ((size - 1) // 2, size // 2))).relu()  # (1)
            for size, convolve in zip(self.kernels, self.convolutions, strict=True)
        ]
        local = self.local(torch.cat(windows, 1).mT)  # (2), (3)
        places = torch.arange(e.shape[1], device=e.device)
        rows = torch.arange(len(e), device=e.device)[:, None]
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
        ahead, back = self.ahead(e)[0], self.back(e[rows, mirror])[0][rows, mirror]  # (4) to (10)
        joined = self.join(torch.cat([local, ahead, back], 2))  # (11)
        numbers = self.figures(psi)[:, None].expand(-1, e.shape[1], -1)
        return torch.cat([self.dropout(joined), numbers], 2) * mask[..., None]  # (12)


class CrossAttention(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.join = nn.Sequential(mlp(2 * inputs, width), nn.LayerNorm(width))

    def forward(
        self, own: torch.Tensor, other: torch.Tensor, other_mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """One text's states given the other's (pairs, m, width), and its weights (pairs, m, n)."""
        affinity = own @ other.mT / own.shape[2] ** 0.5  # (13), scaled as a transformer's is
        weights = affinity.masked_fill(~other_mask[:, None], -torch.inf).softmax(2)  # (15)
        return self.join(torch.cat([own, weights @ other], 2)), weights  # (17), (19)
