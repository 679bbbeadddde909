"""Replace each name of a case in a sentence with one mark, and tell which precedent it is."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from casekin.core.records import Precedent, Span
from casekin.law.india import names

CASE = "\ue000"  # for private use, and so in no judgment

_NO_NAME = r"""(?:The|In|We|I|It|This|That|These|But|And|As|If|Thus|However|Therefore|Accordingly
    |Following|Hence|So|Since|While|Both|Consequently|Similarly|Court|High|Supreme|Bench|Full
    |Division|Constitution|Judges?|Act|Whether|Even|Though|Neither)\b"""
_WORD = rf"(?!{_NO_NAME})(?:M/s\.?|[A-Z][\w-]*\.?)"
_NAME = rf"\b{_WORD}(?:[ ]?(?:(?:of|&)[ ])?{_WORD}){{0,7}}+(?:[ ](?:&|and)[ ](?:Ors|Anr)\.?)?"
_CALLED = r"(?:'s?)?(?:[ ][Cc]ase\b)?"
_SUPRA = r",?[ ]?\(?[ ]?(?i:supra)\)?"
# A citation's own span leaves out a short name before it, and pages and brackets after it.
_CITED = re.compile(
    rf"""(?:(?P<name>{_NAME}){_CALLED}(?:{_SUPRA})?[ ,]{{0,2}}(?:\(\d{{4}}\)[ ]?|[(\[][ ]?)?)?
    {CASE}(?:[ ]?[)\]]|{_SUPRA}|(?:'s)?[ ]case\b|[ :=]{{0,3}}{CASE}|[ ]?\({CASE}\))*
    | (?P<short>{_NAME}){_CALLED}(?:{_SUPRA})?
    | (?P<pointer>\b(?:[Tt]hat|[Tt]h(?:is|e[ ](?:said|aforesaid|above))(?![ ](?:case|judg)))
        [ ](?:decision|case|judge?ment|ruling)\b(?![ ](?:in|of)\b))""",
    re.VERBOSE,
)
_SAID_TO_BE_A_CASE = re.compile(r"(?i)\bcase\b|supra")
_SHORTEST_NAME = 4
# "That decision" is the one cited last, if no other is cited within this many characters.
_POINTER_REACH = 600


class Masked(NamedTuple):
    text: str
    places: list[int | None]  # among the precedents, for each mark; None for a case not cited

    @property
    def is_of_a_precedent(self) -> bool:
        return any(place is not None for place in self.places)


class CaseNames:
    def __init__(self, text: str, precedents: Sequence[Precedent]) -> None:
        self._text, self._precedents = text, precedents
        self._starts = [precedent.span.start for precedent in precedents]

    def covers(self, at: int) -> bool:
        place = bisect_right(self._starts, at)
        return place > 0 and at < self._precedents[place - 1].span.end - 1

    def masked(self, sentence: Span) -> Masked:
        cited = self._within(sentence)
        edges = [sentence.start, *(at for p in cited for at in self._precedents[p].span)]
        between = zip(edges[::2], [*edges[1::2], sentence.end], strict=True)
        text = CASE.join(self._text[start:end].replace(CASE, " ") for start, end in between)
        places: list[int | None] = []

        def mark(found: re.Match[str]) -> str:
            if CASE in found[0]:
                place: int | None = cited[text.count(CASE, 0, found.start())]
            elif found["pointer"]:
                place = None if CASE in text[: found.start()] else self._last_before(sentence)
            else:
                is_a_case = _SAID_TO_BE_A_CASE.search(found[0]) is not None
                place = self._named(found["short"], is_a_case)
                # "The Board" is a party, even where a precedent bears its name.
                is_a_party = text.endswith(("the ", "The "), 0, found.start())
                if not is_a_case and (place is None or is_a_party):
                    return found[0]
            places.append(place)
            return CASE

        return Masked(_CITED.sub(mark, text), places)

    def _within(self, span: Span) -> range:
        return range(bisect_left(self._starts, span.start), bisect_left(self._starts, span.end))

    def _last_before(self, sentence: Span) -> int | None:
        start = max(self._text.rfind("\n", 0, sentence.start), sentence.start - _POINTER_REACH, 0)
        recent = self._within(Span(start, sentence.start))
        is_alone = len({self._precedents[place].keys[0] for place in recent}) == 1
        has_short_name = is_alone and _SAID_TO_BE_A_CASE.search(
            self._text[self._precedents[recent[-1]].span.end : sentence.start].replace(" case", "")
        )
        return recent[-1] if is_alone and not has_short_name else None

    def _named(self, name: str, is_a_case: bool) -> int | None:
        """The one precedent with a party of this name. Without `case`, it must begin the name."""
        key = names.name_key(name)
        if len(key) < _SHORTEST_NAME:
            return None
        fitting = [
            place
            for place, party in self._parties
            if party.startswith(f" {key} ") or (is_a_case and f" {key} " in party)
        ]
        cases = {self._precedents[place].keys[0] for place in fitting}
        return fitting[0] if len(cases) == 1 else None

    @cached_property
    def _parties(self) -> list[tuple[int, str]]:
        return [
            (place, f" {party} ")
            for place, precedent in enumerate(self._precedents)
            for party in _private_parties(precedent)
        ]


def _private_parties(precedent: Precedent) -> Iterator[str]:
    """A case is not known by the government's name."""
    keys = map(names.name_key, names.sides(precedent.name) or ())
    return (key for key in keys if not names.names_the_government(key))
