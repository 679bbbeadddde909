"""Fine-tune a transformer encoder with InfoNCE (G-DPR, algorithm 2, steps 3 to 5)."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from sentence_transformers.util import batch_to_device

from casekin.core.settings import EncoderTraining
from casekin.neural.devices import batch_size, mixed_precision
from casekin.neural.fitting import Run
from casekin.retriever.mining import Mask, Pairs
from casekin.retriever.training import info_nce
from casekin.retriever.transformer import TransformerEncoder

Chunk = Callable[[], torch.Tensor]


def fine_tune(
    encoder: TransformerEncoder,
    queries: Sequence[str],
    cases: Sequence[str],
    pairs: Pairs,
    training: EncoderTraining,
    run: Run,
) -> list[float]:
    """Queries and cases share the weights. Only a text's first window is read."""
    model, size = encoder.model, batch_size(run.hardware)

    def chunk(texts: list[str], is_query: bool) -> Chunk:
        features = model.preprocess(texts, encoder.prompt(queries=is_query) or None)

        def embed() -> torch.Tensor:
            with mixed_precision(model.device):
                vectors = model(batch_to_device(dict(features), model.device))["sentence_embedding"]
            return torch.nn.functional.normalize(vectors.float())

        return embed

    def draw(random: np.random.Generator) -> tuple[list[Chunk], Mask]:
        batch, others, masked = pairs.draw(random, training.step_size, training.negatives)
        chunks = [
            chunk([texts[row] for row in rows[start : start + size]], texts is queries)
            for texts, rows in ((queries, batch), (cases, others))
            for start in range(0, len(rows), size)
        ]
        return chunks, masked

    def step(drawn: tuple[list[Chunk], Mask]) -> float:
        mask, count = torch.from_numpy(drawn[1]).to(model.device), training.step_size
        return cached_backward(
            drawn[0], lambda v: info_nce(v[:count], v[count:], mask, training.temperature)
        )

    return run.fit(model, draw, step)


def cached_backward(
    chunks: Sequence[Chunk], loss_of: Callable[[torch.Tensor], torch.Tensor]
) -> float:
    """Gradient caching: the gradient of a loss over all chunks, in the memory of one.

    The first pass finds the gradient of each vector, and the second sends it through the model.
    A chunk has one seed for both, so that both get the same dropout masks.
    """
    seeds = torch.randint(2**62, [len(chunks)]).tolist()

    def embedded(place: int) -> torch.Tensor:
        torch.manual_seed(seeds[place])
        return chunks[place]()

    with torch.no_grad():
        vectors = [embedded(place) for place in range(len(chunks))]
    loss = loss_of(torch.cat([part.requires_grad_() for part in vectors]))
    for place, gradient in enumerate(torch.autograd.grad(loss, vectors)):
        torch.autograd.backward(embedded(place), gradient)
    return loss.item()
