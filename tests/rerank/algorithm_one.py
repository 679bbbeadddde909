"""The capsule paper's Algorithm 1 for one pair, loop by loop, as a reference."""

import torch

from casekin.rerank.routing import (
    POSITION_ROUNDS,
    POSITION_STEP,
    PositionCorrelation,
    Routing,
    Side,
)


def batched(position, routing, texts, starts, attention):
    """The product's own, on lists over the pairs of (a, b)."""
    sides, documents = [], []
    for own in (0, 1):
        states, weights = (
            torch.nn.utils.rnn.pad_sequence([pair[own] for pair in each], batch_first=True)
            for each in (texts, starts)
        )
        lengths = [max(len(pair[side]) for pair in texts) for side in (own, 1 - own)]
        attended = torch.zeros(len(texts), *lengths, dtype=states.dtype)
        for row, pair in enumerate(attention):
            attended[row, : pair[own].shape[0], : pair[own].shape[1]] = pair[own]
        weights, document = position(states, weights, weights > 0)
        sides.append(Side(states, weights, attended))
        documents.append(document)
    return routing(*sides), documents


def looped(position, routing, E, start, T):
    p, D = [[*start[0]], [*start[1]]], [None, None]
    for s in (0, 1):
        for _ in range(POSITION_ROUNDS):
            total = sum(e * weight for e, weight in zip(E[s], p[s], strict=True))
            D[s] = total / total.norm()
            w = [e @ position.bilinear @ D[s] for e in E[s]]
            for i in range(len(w)):
                p[s][i] = p[s][i] + POSITION_STEP * ((w[i] - min(w)) / (max(w) - min(w)) - p[s][i])
    W, n = routing.transform, len(routing.transform)
    u = [torch.stack([torch.stack([W[j] @ e for j in range(n)]) for e in E[s]]) for s in (0, 1)]
    b = [torch.zeros(len(E[s]), n, dtype=W.dtype) for s in (0, 1)]
    for _ in range(routing.rounds):
        v = [[None] * n, [None] * n]
        for s in (0, 1):
            gamma = b[s].softmax(1)
            for j in range(n):
                total = sum(p[s][i] * gamma[i, j] * u[s][i, j] for i in range(len(E[s])))
                v[s][j] = total.norm() ** 2 / (1 + total.norm() ** 2) * total / total.norm()
        for s in (0, 1):
            for i in range(len(E[s])):
                for j in range(n):
                    h1 = u[s][i, j] @ v[s][j]
                    h2 = u[s][i, j] @ v[1 - s][j]
                    h3 = (T[s][i] @ u[1 - s][:, j]) @ v[s][j]
                    b[s][i, j] += (
                        routing.mix[j] @ torch.stack([h1, h2, h3]) if routing.cross else h1
                    )
    return [torch.stack(own) for own in v], D


def example(lengths, width, capsules, size, cross=True, dtype=torch.float64):
    """Modules with weights far from their starting values, and pairs of these lengths."""
    torch.manual_seed(0)
    position = PositionCorrelation(width).to(dtype).requires_grad_(False)
    routing = Routing(width, capsules, size, 3, cross).to(dtype).requires_grad_(False)
    for weights in (position.bilinear, routing.transform, routing.mix):
        weights.normal_(std=width**-0.5)
    parts = torch.tensor([0.11, 0.26, 0.63], dtype=dtype)
    texts = [[torch.randn(n, width, dtype=dtype) for n in pair] for pair in lengths]
    starts = [[parts[torch.arange(n) * 3 // n] for n in pair] for pair in lengths]
    attention = [[(a @ b.T).softmax(1), (b @ a.T).softmax(1)] for a, b in texts]
    return position, routing, texts, starts, attention
