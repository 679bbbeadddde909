"""A search with a phrase against one without, in turns; and `--where` against a plain scan.

python -m benchmarks.exact_terms $CASEKIN_DATA LIBRARY
"""

import random
import sys
import time
from collections import Counter
from pathlib import Path

from casekin import Filters, Library
from casekin.eval.lecard import LeCaRD
from tests.search.test_research import expression

PHRASES = ("累犯", "入户盗窃", "如实供述", "甲基苯丙胺", "取得被害人谅解")
EXPRESSIONS = 100


def main(data: Path, folder: str) -> None:
    queries = [query.text for query in LeCaRD.load(data / "lecard/data").queries]
    with Library.open(folder) as library:
        library.search(queries[0])
        seconds = Counter()
        for query in queries:
            for phrase in (None, *PHRASES):
                start = time.perf_counter()
                library.search(query, filters=Filters(phrases=phrase))
                seconds[phrase] += time.perf_counter() - start
        print(f"without: {1000 * seconds[None] / len(queries):.1f} ms")
        print(*(f"{phrase} {seconds[phrase] / seconds[None]:.2f}" for phrase in PHRASES))
        cases, seeded, different = list(library.cases()), random.Random(0), 0
        texts = [case.text for case in cases]
        for _ in range(EXPRESSIONS):
            where, holds = expression(seeded, texts)
            found = library.browse(Filters(where=where), limit=0).total
            if found != (scanned := sum(map(holds, cases))):
                different += 1
                print(where, found, scanned)
        print(f"{different} of {EXPRESSIONS} expressions differ from a scan")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
