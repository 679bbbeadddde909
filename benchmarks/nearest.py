"""FAISS's approximate index against its exact one: recall@100 and time, by size.

python -m benchmarks.nearest $CASEKIN_DATA LIBRARY

The vectors are the library's static encoder's, of passages of its judgments. The queries are 500
of CAIL2018's facts.
"""

import random
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import compare
from casekin import Library
from casekin.backend.embedded.nearest import APPROXIMATE_FROM, Nearest, cluster
from casekin.core.records import Analysed, Floats
from casekin.eval.selfcheck import read_cail
from casekin.index.models import Models
from casekin.law import china
from casekin.numerics.bundle import Bundle, Pieces

PASSAGE, STRIDE = 500, 250
SIZES = (APPROXIMATE_FROM // 10, APPROXIMATE_FROM, 2 * APPROXIMATE_FROM)


def search(index: Nearest, queries: Floats, size: int) -> tuple[list[set[int]], float]:
    allowed = np.ones(size, bool)
    index.search(queries[0], allowed, 100)
    start = time.perf_counter()
    found = [index.search(query, allowed, 100)[1] for query in queries]
    return list(map(set, found)), (time.perf_counter() - start) / len(queries)


def main(data: Path, folder: Path) -> None:
    with Library.open(folder) as library:
        encoder = Models.restore(Bundle.load(folder / library.info()["models"]["name"])).encoder
        texts = [case.text for case in library.cases()]

    def encode(parts: list[str]) -> Floats:
        return encoder.encode([Analysed(part, china.count_words(part)) for part in parts])

    passages = [t[at : at + PASSAGE] for t in texts for at in range(0, len(t) - STRIDE, STRIDE)]
    passages = random.Random(0).sample(passages, SIZES[-1])
    vectors = np.concatenate([encode(passages[i : i + 5000]) for i in range(0, SIZES[-1], 5000)])
    facts = read_cail(data / "cail/2018/sample.jsonl", "report")
    queries = encode([text for text, _ in random.Random(0).sample(facts, 500)])
    for size in SIZES:
        start = time.perf_counter()
        clusters = cluster(vectors[:size])
        built = time.perf_counter() - start
        true, exact = search(Nearest(Pieces(vectors[:size]), None, "cpu"), queries, size)
        found, approximate = search(
            Nearest(Pieces(vectors[:size]), Pieces(clusters), "cpu"), queries, size
        )
        recall = np.mean([len(a & b) / 100 for a, b in zip(true, found, strict=True)])
        print(f"{size:,} vectors: recall@100 {recall:.4f}, built in {built:.1f} s")
        compare("Approximate", approximate, "exact", exact)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
