"""Decide which act each reference belongs to."""

import datetime
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from casekin.core.messages import Language
from casekin.core.records import Article, Citation, Mention, Provision, Span
from casekin.law.india import acts
from casekin.law.india.act_names import ActName, find_act_names
from casekin.law.india.acts import Act
from casekin.law.india.glossary import Glossary, is_bare
from casekin.law.india.references import Number, Reference, find_references, reference_at

_LINK = re.compile(
    r"""(?:[ ](?:respectively|etc\.?))?[ ,.]{0,3}\(?(?:(?i:of|under|in)'?[ ]?)?
    (?:(?:Part|Chapter)[ ][IVX]{1,5}-?A?[ ]of[ ])?
    (?:(?:the[ ])?(?:(?:First|1st)[ ])?Sch(?:edule|\.)(?:[ ]I)?[ ](?:of|to)[ ])?
    (?:(?i:the)[ ]?){0,2}(?:Indian[ ])?["']?""",
    re.VERBOSE,
)
# A full stop and then "The Act" is a new sentence.
_NO_LINK = re.compile(r"\. (?:The|In|Under|Part|Chapter)|,? (?:in|under)|, the")
_OF_SOMETHING_ELSE = re.compile(r" of\b(?! (?:which|course|the (?:accused|offence)))")
_BARE_NUMBER = r"\d{1,3}(?: ?\(\w{1,4}\)){0,3}"
_BARE_NUMBERS = re.compile(
    rf"(?<![\w(.-]){_BARE_NUMBER}(?:(?:, ?|/| and ){_BARE_NUMBER}){{0,20}} ?(?:of (?:the )?)?$"
)
_BEFORE_NUMBER = re.compile(r"(?:\.? |: ?|-)(?=\d|(?i:sec|s\.))")
_SCHEDULE_ARTICLE = "Art"
# What a criminal court means by these numbers when it names no act. The lists are model-written.
_UNDERSTOOD = {
    **dict.fromkeys(
        "34 109 114 120B 147 148 149 201 299 300 302 304 304A 304B 306 307 323 324 325 326 363 364 "
        "366 376 379 392 394 395 396 406 409 411 420 447 452 467 468 471 498A 506".split(),
        Act(acts.PENAL_CODE),
    ),
    **dict.fromkeys("154 156 161 162 164 173 313 319 482".split(), Act(acts.CRIMINAL_PROCEDURE)),
}
_LAST_ARTICLE = 395
# A reference without an act belongs to the act last named only within about a page of it.
_REACH = 4000
_TYPED_NUMBER = re.compile(
    r"(?P<order>O\d{1,2}A?R\d{1,3}[A-Z]{0,2})|(?P<art>ART)?(?P<plain>\d{1,4}[A-Z]{0,4})(?:\(\w+\))*"
)
_LONGEST_TYPED = 300


class Cited(NamedTuple):
    citations: list[Citation]
    whole_acts: list[Mention]


class _Linked(NamedTuple):
    reference: Reference
    name: ActName | None


def find_citations(
    text: str, on: datetime.date | None, *, criminal: bool = False, within: Act | None = None
) -> Cited:
    """`within` is the act whose own text this is."""
    names = list(find_act_names(text))
    glossary = Glossary(names, on, within)
    linked = list(_link(text, names))
    stated = _Stated(text, linked, glossary, names)
    citations = []
    for reference, name in linked:
        parts = (reference.span, (name or reference).span)
        span = Span(min(part.start for part in parts), max(part.end for part in parts))
        if not name and _OF_SOMETHING_ELSE.match(text, span.end) and not within:
            continue
        for number in reference.numbers:
            if name:
                act = stated.act_named(name, number)
            elif within:
                act = None if text.startswith(" of ", span.end) else within
            else:
                act = stated.act_understood(number, span.start, criminal)
            if act and (article := _article(number, act, guessed=not name)):
                provision = Provision(act.name, article, glossary.version(act))
                citations.append(Citation(provision, span, number.paragraphs))
    with_sections = {name for _, name in linked}
    whole = [
        Mention("act", act.name, name.span)
        for name in names
        if name not in with_sections and not is_bare(name) and (act := glossary.act(name))
    ]
    return Cited(citations, whole)


def sure_starts(text: str, on: datetime.date) -> set[int]:
    """The starts of the citations whose act is named beside them, or has been defined."""
    names = list(find_act_names(text))
    glossary = Glossary(names, on, None)
    return {
        min(reference.span.start, name.span.start)
        for reference, name in _link(text, names)
        if name and glossary.is_sure(name)
    }


def cross_references(article: Article) -> list[Provision]:
    own = Act(article.act, acts.version_of(article))
    cited = find_citations(article.text, None, within=own).citations
    itself = Provision(own.name, article.article, own.year)
    return [p for p in dict.fromkeys(citation.provision for citation in cited) if p != itself]


def find_provision(name: str) -> Provision | None:
    """`IPC:302`, `s. 302 IPC`, `IPC 302` or `Article 21`. No year means every version."""
    name = " ".join(name.split())
    if len(name) > _LONGEST_TYPED or not name.isascii():
        return None
    title, colon, number = name.rpartition(":")
    if not colon:
        title, number = _split_typed(name)
    title, _, version = title.partition("@")
    act = acts.read_act(title)
    if not (acts.is_known(act.name) or colon or re.search(r" (?:Act|Code|Ordinance)$", act.name)):
        return None
    article = _typed_article(number.strip(), act)
    if not article or not act.name:
        return None
    if not re.fullmatch(rf"\d{{4}}|{acts.UNKNOWN_VERSION}|", version):
        return None
    if version == acts.UNKNOWN_VERSION:
        return Provision(act.name, article, version)
    return Provision(act.name, article, acts.named_version(Act(act.name, version or act.year)))


class _Stated:
    """The acts that a text gives its numbers, from which to tell those that it leaves unsaid."""

    def __init__(
        self, text: str, linked: Sequence[_Linked], glossary: Glossary, names: Sequence[ActName]
    ) -> None:
        self._glossary = glossary
        self._named = {act.name for act in map(glossary.act, names) if act}
        self._by_number: dict[tuple[str, str], list[tuple[int, Act]]] = defaultdict(list)
        self._sections: list[tuple[int, Act]] = []
        self._foreign: set[tuple[str, str]] = set()  # of a scheme, a contract or a treaty
        for reference, name in linked:
            if not name and _OF_SOMETHING_ELSE.match(text, reference.span.end):
                self._foreign.update(number[:2] for number in reference.numbers)
            if name and (act := glossary.act(name)):
                for number in reference.numbers:
                    if glossary.is_sure(name) or number[:2] not in self._by_number:
                        self._by_number[number[:2]].append((name.span.start, act))
                in_passing = act.name == acts.CONSTITUTION or "Amend" in act.name
                if reference.numbers[0].unit == "section" and not in_passing:
                    self._sections.append((name.span.start, act))
        counts = Counter(act.name for _, act in self._sections)
        self._only = self._sections[0][1] if len(counts) == 1 else None

    def act_named(self, name: ActName, number: Number) -> Act | None:
        """An undefined `the Act` is the act that this section is of elsewhere, or the last one."""
        if not self._glossary.is_sure(name):
            elsewhere = _nearest(self._by_number.get(number[:2], ()), name.span.start)
            if elsewhere and name.name in elsewhere.name and not name.pointer:
                return elsewhere
        if number.unit == "order" and name.name == "Code":
            return Act(acts.CIVIL_PROCEDURE)
        return self._glossary.act(name)

    def act_understood(self, number: Number, at: int, criminal: bool) -> Act | None:
        if number.unit == "order":
            return Act(acts.CIVIL_PROCEDURE)
        if elsewhere := _nearest(self._by_number.get(number[:2], ()), at):
            return elsewhere
        if criminal and number.unit == "section" and number.article in _UNDERSTOOD:
            return self._usual_code(_UNDERSTOOD[number.article])
        if number[:2] in self._foreign:
            return None
        last = self._glossary.last_named(at, _REACH)
        if number.unit == "article":
            return last if last and last.name == acts.LIMITATION else Act(acts.CONSTITUTION)
        place = bisect_left(self._sections, at, key=lambda entry: entry[0])
        if place and at - self._sections[place - 1][0] < _REACH:
            return self._sections[place - 1][1]
        return self._only or last

    def _usual_code(self, old: Act) -> Act | None:
        """A text under the codes of 2023 does not mean an old code that it never names."""
        if old.name in self._named or self._named.isdisjoint(acts.NEW_CODES.values()):
            return old
        new = acts.NEW_CODES[old.name]
        return Act(new) if new in self._named else None


def _nearest(entries: Sequence[tuple[int, Act]], at: int) -> Act | None:
    place = bisect_left(entries, at, key=lambda entry: entry[0])
    around = entries[max(place - 1, 0) : place + 1]
    return min(around, key=lambda entry: abs(entry[0] - at))[1] if around else None


def _link(text: str, names: Sequence[ActName]) -> Iterator[_Linked]:
    starts = [name.span.start for name in names]
    references = list(find_references(text))
    beside = dict(_beside_new_codes(text, names, references))
    for reference in sorted({*references, *beside}, key=lambda reference: reference.span):
        end = reference.span.end
        place = bisect_left(starts, end)
        follows = place < len(names) and _LINK.fullmatch(text, end, starts[place])
        if follows and not _NO_LINK.match(follows[0]):
            yield _Linked(reference, names[place])
        else:
            yield _Linked(reference, beside.get(reference))


def _beside_new_codes(
    text: str, names: Sequence[ActName], references: Sequence[Reference]
) -> Iterator[tuple[Reference, ActName]]:
    """`103(1) BNS`, `BNSS 482` and `BNSS Section 482`, as well as `s. 482 Cr.P.C./528 BNSS`."""
    ends = [reference.span.end for reference in references]
    for name in names:
        if acts.read_act(name.name).name not in acts.NEW_CODES.values():
            continue
        start, end = name.span
        place = bisect_right(ends, start)
        if place and _LINK.fullmatch(text, ends[place - 1], start):
            continue
        bare = _BARE_NUMBERS.search(text, max(start - _LONGEST_TYPED, 0), start)
        gap = _BEFORE_NUMBER.match(text, end)
        at = bare.start() if bare else gap.end() if gap else None
        if at is not None and (reference := reference_at(text, at, "section")):
            yield reference, name


def _article(number: Number, act: Act, *, guessed: bool) -> str | None:
    if number.unit == "order":
        return number.article if act.name == acts.CIVIL_PROCEDURE else None
    if act.name == acts.CONSTITUTION:
        exists = int(re.split(r"\D", number.article)[0]) <= _LAST_ARTICLE
        return number.article if exists and (number.unit == "article" or not guessed) else None
    # Any other act has articles only in a schedule, numbered apart from its sections.
    return _SCHEDULE_ARTICLE * (number.unit == "article") + number.article


def _split_typed(name: str) -> tuple[str, str]:
    """The act and the number, in whichever order they were typed."""
    reference = next(find_references(name), None)
    if reference and len(reference.numbers) == 1:
        start, end = reference.span
        implied = {"article": acts.CONSTITUTION, "order": acts.CIVIL_PROCEDURE}
        rest = re.sub(r"^\W*of\b", "", f"{name[:start]} {name[end:]}").strip(" ,.")
        return rest or implied.get(reference.numbers[0].unit, ""), name[start:end]
    number = r"\d{1,3}-?[A-Za-z]{0,2}(?:\(\w+\))*"
    if first := re.fullmatch(rf"({number}),? (?:of )?(\D.*)", name):
        return first[2], first[1]
    last = re.fullmatch(rf"(.*)(?: |(?<=[A-Za-z])-?)({number})", name)
    return (last[1], last[2]) if last else ("", "")


def _typed_article(typed: str, act: Act) -> str | None:
    reference = reference_at(typed, 0)
    if reference and reference.span.end == len(typed) and len(reference.numbers) == 1:
        return _article(reference.numbers[0], act, guessed=False)
    found = _TYPED_NUMBER.fullmatch(re.sub("[ -]", "", typed.upper()))
    return found and (found["order"] or _SCHEDULE_ARTICLE * bool(found["art"]) + found["plain"])


def write_provision(provision: Provision, language: Language) -> str:
    return str(provision)


def possible_provisions(text: str) -> list[list[Provision]]:
    """A name without a year means the enactment of the day in question, which is not known here."""
    found = (citation.provision for citation in find_citations(text, None).citations)
    return [
        [replace(own, version=None) if own.version == acts.UNKNOWN_VERSION else own]
        for own in found
    ]
