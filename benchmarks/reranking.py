"""What reranking costs, and what the batched routing saves.

python -m benchmarks.reranking $CASEKIN_DATA LIBRARY

LIBRARY holds LeCaRD, and has a reranker.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch

from benchmarks.timing import compare
from casekin import Library
from casekin.eval.lecard import LeCaRD
from tests.rerank import algorithm_one


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def routing() -> None:
    """One pair of CAIL-SCM's mean length, at the paper's sizes."""
    position, route, *pairs = algorithm_one.example([(385, 385)], 768, 30, 100, dtype=torch.float32)
    ours = median(seconds(algorithm_one.batched, position, route, *pairs) for _ in range(5))
    loops = seconds(algorithm_one.looped, position, route, *(each[0] for each in pairs))
    compare("Routing", ours, "Algorithm 1 as loops", loops)


def reranking(data: Path, folder: Path) -> None:
    queries = [query.text for query in LeCaRD.load(data / "lecard").queries]
    with Library.open(folder) as library:
        library.search(queries[0], rerank=True)
        reranked, plain = (
            median(seconds(library.search, text, rerank=rerank) for text in queries)
            for rerank in (True, False)
        )
    compare("A search that reranks 30", reranked, "one that does not", plain)


if __name__ == "__main__":
    routing()
    reranking(*map(Path, sys.argv[1:3]))
