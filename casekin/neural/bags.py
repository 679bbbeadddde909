"""A trainable table with a row for each word: the torch version of `vocabulary.project`."""

from typing import Any

import numpy as np
import torch
from scipy import sparse

from casekin.core.records import Floats


class BagProjection(torch.nn.Module):
    def __init__(self, table: Floats) -> None:
        super().__init__()
        self.table = torch.nn.Parameter(torch.tensor(table))

    def forward(self, rows: sparse.csr_array) -> torch.Tensor:
        """(texts, words) to (texts, outputs)."""
        outputs: torch.Tensor = _Product.apply(rows, self.table)  # type: ignore[no-untyped-call]
        return outputs

    def export(self) -> "np.typing.NDArray[np.float16]":
        return self.table.detach().cpu().numpy().astype(np.float16)


def product(rows: sparse.csr_array, table: torch.Tensor) -> torch.Tensor:
    """`rows @ table`, on all cores or a GPU."""
    return torch.nn.functional.embedding_bag(
        torch.as_tensor(rows.indices, dtype=torch.long, device=table.device),
        table.detach().contiguous(),
        torch.as_tensor(rows.indptr, dtype=torch.long, device=table.device),
        mode="sum",
        per_sample_weights=torch.as_tensor(rows.data, device=table.device),
        include_last_offset=True,
    )


class _Product(torch.autograd.Function):
    """Its gradient is a product too, which is several times quicker than `embedding_bag`'s own."""

    @staticmethod
    def forward(context: Any, rows: sparse.csr_array, table: torch.Tensor) -> torch.Tensor:
        context.rows = rows
        return product(rows, table)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, product(context.rows.T.tocsr(), gradient)
