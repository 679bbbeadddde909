"""Zero one block of a library's store at a time: each answer must be right, or say "damaged".

python -m benchmarks.damage LIBRARY [TRIALS]
"""

import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from casekin import Filters, Library, LibraryError
from casekin.datasets.demo import QUERY
from casekin.output.dossier import gather

BLOCK = 4096
_SHOWN = 40  # cases


def answers(folder: Path, ids: list[str]) -> Iterator[object]:
    """Each question's answer, or its error."""
    try:
        library = Library.open(folder)
    except LibraryError as error:
        yield error
        return
    phrase = Filters(phrases=["书记员"])
    with library:
        for question in (
            partial(library.search, QUERY),
            partial(library.search, "借款不还", filters=Filters(kind="civil", since="2021-01-01")),
            partial(library.statutes, QUERY),
            partial(library.facets, phrase),
            library.facets,
            library.ids,
            lambda: library.info() | {"library": None},
            lambda: [gather(library, own) for own in ids],
            lambda: [library.original(own) for own in ids],
            lambda: [library.rank(library.get(own), k=3).ids for own in ids[::4]],
        ):
            try:
                yield question()
            except Exception as error:
                yield error


def trials(folder: Path, count: int) -> Counter[str]:
    with Library.open(folder) as library:
        ids = library.ids()[:_SHOWN]
    right, results = [*answers(folder, ids)], Counter[str]()
    blocks = range((folder / "cases.sqlite").stat().st_size // BLOCK)
    for block in random.Random(0).sample(blocks, min(count, len(blocks))):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(folder, Path(scratch, "library"))
            with (copy / "cases.sqlite").open("r+b") as store:
                store.seek(block * BLOCK)
                store.write(bytes(BLOCK))
            odd = [a for a, wanted in zip(answers(copy, ids), right, strict=False) if a != wanted]
        wrong = [a for a in odd if not (isinstance(a, LibraryError) and "is damaged" in str(a))]
        results[f"wrong: {wrong[0]!r:.100}" if wrong else "says damaged" if odd else "right"] += 1
    return results


if __name__ == "__main__":
    print(dict(trials(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100)))
