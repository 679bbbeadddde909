"""How a judgment is indexed for exact terms, alike on every backend.

A token is a run of Latin letters, or any other character but a space. So a Chinese term matches
as a substring, and an English one as whole words. A term lies within one part of a judgment.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from casekin.core.records import Span

SECTIONS = ("parties", "facts", "reasoning", "verdict", "holding")
PARTS = (*SECTIONS, "rest")

_LETTERS = re.compile("([a-z]+)")
# No tokenizer takes these for separators or syntax: they are of a private plane.
_MARKS = {code: 0xF0000 + code for code in range(128) if not chr(code).isalnum()}
_MARKS_AND_SPACES: dict[int, int | None] = {**_MARKS, **dict.fromkeys(map(ord, " \t\r\u3000\xa0"))}
PARAGRAPH_END = chr(_MARKS[ord("\n")])


def tokens(text: str) -> str:
    """Parted by spaces."""
    pieces = _LETTERS.split(text.lower())
    pieces[::2] = [" ".join(piece.translate(_MARKS_AND_SPACES)) for piece in pieces[::2]]
    return " ".join(filter(None, pieces))


def parts_of(text: str, sections: Mapping[str, Sequence[int]]) -> dict[str, str]:
    spans = {name: Span(*sections[name]) for name in SECTIONS if name in sections}
    cuts = [0, *(place for span in sorted(spans.values()) for place in span), len(text)]
    rest = "\n".join(text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return {name: spans.get(name, Span(0, 0)).of(text) for name in SECTIONS} | {"rest": rest}


def are_near(tokenised: str, first: str, second: str, gap: int | None) -> bool:
    """In either order, with at most `gap` tokens between them; or, with None, in one paragraph."""
    text = f" {tokenised} "
    starts = {
        term: [found.start() for found in re.finditer(f"(?= {re.escape(term)} )", text)]
        for term in (first, second)
    }
    for earlier, later in ((first, second), (second, first)):
        for end in (start + len(earlier) + 1 for start in starts[earlier]):
            if (following := bisect_left(starts[later], end)) == len(starts[later]):
                break
            between = text[end : starts[later][following]]
            if PARAGRAPH_END not in between if gap is None else between.count(" ") <= gap:
                return True
    return False
