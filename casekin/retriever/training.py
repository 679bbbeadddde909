"""Train the static encoder: start from LSA, then InfoNCE (G-DPR, algorithm 2, steps 3 to 5)."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from casekin.core.records import Floats, Progress
from casekin.neural.bags import BagProjection, product
from casekin.numerics.vocabulary import Bag, Vocabulary, unit_rows
from casekin.retriever.bm25 import lucene_postings
from casekin.retriever.dense import StaticEncoder
from casekin.retriever.mining import mine_pairs

_DIMENSIONS = 256
# Tuned on same-offence@10 and known-item. Two passes over LeCaRD are enough.
_STEPS = 72
_BATCHES_A_PASS = 36
_SMALLEST_BATCH = 16
_LEARNING_RATE = 2e-3
_TEMPERATURE = 0.1


def train_static_encoder(
    words: Vocabulary,
    narratives: Sequence[Bag],
    judgments: Sequence[Bag],
    law: sparse.csr_array,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> StaticEncoder:
    """`law` is each case's unit vector in the graph."""
    random = np.random.default_rng(seed)
    progress("Mining hard negatives", 0, None)
    counts = words.counts(judgments)
    queries, cases = words.tfidf(narratives), unit_rows(words.weighted(counts))
    pairs = mine_pairs(queries, lucene_postings(counts), law)
    model = BagProjection(_lsa(cases, random)).to(device)
    optimiser = torch.optim.Adam(model.parameters(), _LEARNING_RATE, fused=True)
    size = max(_SMALLEST_BATCH, len(judgments) // _BATCHES_A_PASS)
    for step in range(_STEPS):
        batch, others, masked = pairs.draw(random, size, negatives=1)
        vectors = functional.normalize(model(sparse.vstack([queries[batch], cases[others]], "csr")))
        mask = torch.from_numpy(masked).to(device)
        optimiser.zero_grad()
        torch.autograd.backward(info_nce(vectors[:size], vectors[size:], mask, _TEMPERATURE))
        optimiser.step()
        progress("Training the dense retriever", step + 1, _STEPS)
    # Only a sum's direction counts, so one scale can put every number into a byte.
    table = model.export().astype(np.float32)
    scale = np.iinfo(np.int8).max / max(abs(table).max(initial=0), 1e-12)
    return StaticEncoder(words, np.round(scale * table).astype(np.int8))


def info_nce(
    queries: torch.Tensor, cases: torch.Tensor, masked: torch.Tensor, temperature: float
) -> torch.Tensor:
    """`queries` (B, D); `cases` (C, D), the first B their positives; `masked` (B, C)."""
    logits = queries @ cases.T / temperature
    positive = torch.eye(*logits.shape, dtype=torch.bool, device=logits.device)
    logits = logits.masked_fill(masked & ~positive, -torch.inf)
    return functional.cross_entropy(logits, torch.arange(len(queries), device=logits.device))


def _lsa(cases: sparse.csr_array, random: np.random.Generator) -> Floats:
    """(words, dimensions): a basis of the cases' leading subspace, by one power iteration."""
    start = random.standard_normal((cases.shape[0], min(_DIMENSIONS, *cases.shape)), np.float32)
    words = cases.T.tocsr()
    sketch = product(cases, product(words, torch.from_numpy(start)))
    basis: Floats = (
        torch.linalg.qr(product(words, torch.linalg.qr(sketch).Q)).Q.contiguous().numpy()
    )
    return basis
