"""Remove a library's longest cases from a copy, and seek in its bytes the words that only they had.

python -m benchmarks.erasure LIBRARY [CASES]
"""

import json
import re
import sys
import tempfile
import time
from contextlib import suppress
from heapq import nlargest
from pathlib import Path

import ahocorasick
import zstandard

from casekin import Case, Library
from casekin.index.fields import values_of
from casekin.inspection import acts_of, law_of
from casekin.law import LegalSystem

_LEAST_BYTES = 6  # shorter words occur in any large array by chance


def found_in(chunks: list[bytes], words: set[str]) -> set[str]:
    finder = ahocorasick.Automaton()
    for word in words:
        for form in (word.encode(), json.dumps(word)[1:-1].encode()):
            finder.add_word(form.decode("latin-1"), word)
    finder.make_automaton()
    return {word for chunk in chunks for _, word in finder.iter(chunk.decode("latin-1"))}


def held(case: Case, law: LegalSystem) -> bytes:
    """All that a library keeps of a case."""
    return repr([case, values_of(case, law), law.count_words(case.text)]).lower().encode()


def files_of(folder: Path) -> list[bytes]:
    """With whatever can be decompressed from any place in them, as UTF-8."""
    chunks = [file.read_bytes() for file in folder.rglob("*") if file.is_file()]
    for data in [*map(memoryview, chunks)]:
        for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), data):
            with suppress(zstandard.ZstdError, MemoryError):
                inside = zstandard.ZstdDecompressor().decompress(data[frame.start() :][:1_000_000])
                chunks += [inside, inside.decode("utf-16-le", "ignore").encode()]
    return chunks


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else 7
    with (
        tempfile.TemporaryDirectory() as scratch,
        Library.open(sys.argv[1]) as original,
        original.copy(folder := Path(scratch, "library")) as library,
    ):
        law, cases = law_of(library), list(library.cases())
        longest = nlargest(count, cases, key=lambda case: len(case.text))
        ids = {case.id for case in longest}
        words = {w for case in longest for w in law.count_words(case.text)}
        words = {word for word in words if len(word.encode()) >= _LEAST_BYTES}
        others = (case for case in cases if case.id not in ids)
        words -= found_in([held(case, law) for case in others], words)
        articles = (own for act, _, _ in acts_of(library) for own in library.articles(act))
        words -= found_in([repr(own).lower().encode() for own in articles], words)
        words -= found_in(files_of(Path(law.__file__).parent), words)  # what casekin ships
        before, start = found_in(files_of(folder), words), time.perf_counter()
        library.remove(*ids)
        seconds = time.perf_counter() - start
        left = found_in(files_of(folder), words)
    print(f"{count} of {len(cases):,} cases removed in {seconds:.1f} s")
    print(f"{len(before):,} words were theirs alone, and {len(left)} are left:", *sorted(left)[:30])
