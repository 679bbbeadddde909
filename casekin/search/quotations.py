"""Hold a quotation against its source."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from casekin.core.checks import CheckedQuotation, QuotationStatus
from casekin.core.records import Span
from casekin.core.results import Stretch
from casekin.law import LegalSystem

_ELLIPSIS = re.compile(r"…+|(?:\. ?){3,}|。{3,}|·{3,}|\*{3,}|\[[^\[\]]{0,40}\]|【[^【】]{0,40}】")
_ITEM = re.compile(r"[（(][一二三四五六七八九十0-9a-z]{1,4}[）)]")
_BREAK = re.compile(r"[，。；：、,.;:\n（）()]")
_RUN = 3  # words in a row, which are seldom alike by chance
_SLACK = 200  # words of the source that are read on each side, for what a quotation leaves out

Words = Sequence[tuple[str, Span]]


class Compared(NamedTuple):
    quotation: CheckedQuotation
    share: float  # of the quotation's words that the source has, in their order


class Source:
    def __init__(self, text: str, law: LegalSystem) -> None:
        self._text, self._law = text, law
        self._words = self._read(text)
        self._runs: dict[tuple[str, ...], list[int]] = {}
        for place, run in enumerate(_runs(self._words)):
            self._runs.setdefault(run, []).append(place)

    def compare(self, quote: str) -> Compared:
        """Punctuation does not count, and an ellipsis may stand for anything."""
        stretches: list[Stretch] = []
        found: set[QuotationStatus] = set()
        shared = total = 0
        for piece in _ELLIPSIS.split(quote):
            if words := self._read(piece):
                status, own, count = self._compare(piece, words)
                stretches += [Stretch("kept", "…")] * bool(stretches) + own
                found.add(status)
                shared, total = shared + count, total + len(words)
        status = (
            "differs" if "differs" in found else "abridged" if "abridged" in found else "matches"
        )
        difference = tuple(own for own in stretches if own.text and status != "matches")
        quotation = CheckedQuotation(text=quote, status=status, difference=difference)
        return Compared(quotation, shared / max(total, 1))

    def _read(self, text: str) -> Words:
        """The numbers of items are the layout's, and not the rule's."""
        return self._law.quoted_words(_ITEM.sub(lambda item: " " * len(item[0]), text))

    def _compare(self, piece: str, words: Words) -> tuple[QuotationStatus, list[Stretch], int]:
        source = self._near(words)
        old, new = ([word for word, _ in own] for own in (source, words))
        if " ".join(["", *new, ""]) in " ".join(["", *old, ""]):
            return "matches", [Stretch("kept", piece)], len(new)
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()[:-1]
        blocks = [block for block in blocks if block.size >= _RUN]
        if not blocks:
            return "differs", [Stretch("added", piece)], 0
        start = max(0, blocks[0].a - blocks[0].b)
        end = blocks[-1].a + len(new) - blocks[-1].b
        source, old = source[start:end], old[start:end]
        status: QuotationStatus = "abridged"
        stretches, shared, done = [], 0, 0
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            until = words[d][1].start if d < len(words) else len(piece)
            own, done = (piece[done:until], until) if c < d else ("", done)
            if tag == "equal":
                stretches.append(Stretch("kept", own))
                shared += d - c
                continue
            after = source[b][1].start if b < len(source) else source[-1][1].end
            left_out = self._text[source[a][1].start : after] if a < b else ""
            stretches += [Stretch("removed", left_out), Stretch("added", own)]
            if own or not self._is_abridgement(left_out):
                status = "differs"
        return status, stretches, shared

    def _is_abridgement(self, left_out: str) -> bool:
        """A clause may be dropped in good faith. A lone `not` turns the sense round."""
        return bool(_BREAK.search(left_out.strip()[:-1])) or not self._law.is_decisive(left_out)

    def _near(self, words: Words) -> Words:
        """The part of a long source in which most of the quotation's runs of words lie."""
        votes = Counter(
            place - offset
            for offset, run in enumerate(_runs(words))
            for place in self._runs.get(run, ())[:_SLACK]
        )
        start = votes.most_common(1)[0][0] if votes else 0
        return self._words[max(0, start - _SLACK) : start + len(words) + _SLACK]


def _runs(words: Words) -> Iterator[tuple[str, ...]]:
    spelt = [word for word, _ in words]
    return zip(*(spelt[skip:] for skip in range(_RUN)), strict=False)
