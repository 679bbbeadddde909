"""Find entities by a table of their spellings, and sums of money by their size."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import cast

import ahocorasick

from casekin.core.records import Entity, EntityKind, Span

_NOTHING = "-"


class Lexicon:
    """A table has `[kind > hypernym]` lines, each above lines of `name: spelling, spelling`.

    A name is a spelling too, unless it starts with `~`. The longest spelling wins, so those listed
    under the name `-` hide the shorter ones inside them. Spellings are in lower case.
    """

    def __init__(self, table: str, *, whole_words: bool) -> None:
        self.hypernyms: dict[tuple[str, str], str] = {}
        self._whole_words = whole_words
        self._automaton = ahocorasick.Automaton()
        kind = above = ""
        for line in filter(None, (line.partition("#")[0].strip() for line in table.splitlines())):
            if line.startswith("["):
                kind, _, above = line.strip("[]").partition(" > ")
                continue
            first, _, rest = line.partition(":")
            name = first.removeprefix("~")
            if above:
                self.hypernyms[kind, name] = above
            own = [name.lower()] if name == first != _NOTHING else []
            for spelling in filter(None, map(str.strip, [*own, *rest.split(",")])):
                self._automaton.add_word(spelling, (len(spelling), kind, name))
        self._automaton.make_automaton()

    def find(self, text: str, span: Span) -> Iterator[Entity]:
        # İ is the one letter whose lower case is longer, which would move the spans.
        lower = span.of(text).replace("İ", "I").lower()
        matches = sorted(
            (span.start + last + 1 - length, -length, kind, name)
            for last, (length, kind, name) in self._automaton.iter(lower)
        )
        free = span.start
        for start, minus_length, kind, name in matches:
            end = start - minus_length
            if start >= free and not (self._whole_words and _inside_a_word(text, start, end)):
                free = end
                if name != _NOTHING:
                    yield Entity(cast(EntityKind, kind), name, Span(start, end))


def amount(value: float, floors: Sequence[float], names: Sequence[str], span: Span) -> Entity:
    """`names` has one band below the first floor, and one from each floor up."""
    return Entity("result", names[bisect_right(floors, value)], span)


def _inside_a_word(text: str, start: int, end: int) -> bool:
    return text[max(start - 1, 0) : start].isalnum() or text[end : end + 1].isalnum()
