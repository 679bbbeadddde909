"""Ingest LeCaRD, and ten times LeCaRD, in one run. Needs about 12 GB of temporary space.

python benchmarks/scale.py $CASEKIN_DATA
"""

import sys
import tempfile
from pathlib import Path

from corpus import MASKS, write_corpus
from timing import Cost, casekin, compare


def ingest(data: Path, scratch: Path, copies: int) -> Cost:
    corpus = write_corpus(data, scratch / f"corpus-{copies}.jsonl", copies)
    folder = scratch / f"library-{copies}"
    cost = casekin("ingest", corpus, "--statutes", data / "laws-zh", "--library", folder)
    print(f"{copies} times LeCaRD peaks at {cost.gigabytes:.2f} GB", flush=True)
    return cost


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        once, tenfold = (ingest(Path(sys.argv[1]), Path(temporary), n) for n in (1, len(MASKS)))
    compare("Ten times LeCaRD", tenfold.seconds, "LeCaRD", once.seconds)
