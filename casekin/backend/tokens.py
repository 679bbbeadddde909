"""How a judgment is indexed for exact terms, alike on every backend.

A token is a run of Latin letters, or any other character but a space. So a Chinese term matches
as a substring, and an English one as whole words. A term lies within one part of a judgment.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

import numpy as np

from casekin.core.records import Span

SECTIONS = ("parties", "facts", "reasoning", "verdict", "holding")
PARTS = (*SECTIONS, "rest")

_PRIVATE = 0xF0000  # marks move to this plane, where no tokenizer takes them for syntax
PARAGRAPH_END = chr(_PRIVATE + ord("\n"))
_OTHER, _LETTER, _MARK, _SPACE = range(4)
_KINDS = np.zeros(0x3002, np.uint8)  # of each character; the last stands for all that follow
_KINDS[[code for code in range(128) if not chr(code).isalnum()]] = _MARK
_KINDS[ord("a") : ord("z") + 1] = _LETTER
_KINDS[[*map(ord, " \t\r\u3000\xa0")]] = _SPACE


def tokens(text: str) -> str:
    """Parted by spaces."""
    codes = np.frombuffer(text.lower().encode("utf-32-le", "surrogatepass"), "<u4")
    kinds = _KINDS.take(codes, mode="clip")
    # Each character is written with a space before it, unless it goes on a run of letters.
    written = np.full((len(codes), 2), ord(" "), "<u4")
    written[:, 1] = np.where(kinds == _MARK, codes + _PRIVATE, codes)
    is_kept = np.repeat(kinds != _SPACE, 2)
    is_kept[2::2] &= (kinds[1:] != _LETTER) | (kinds[:-1] != _LETTER)
    return str(written.ravel()[is_kept][1:].tobytes(), "utf-32-le", "surrogatepass")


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
