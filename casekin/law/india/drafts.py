"""What a lawyer's or an assistant's draft cites and quotes."""

import datetime
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from casekin.core.checks import Quoted, Reference
from casekin.core.records import Article, Case, Citation, Precedent, Provision, Span
from casekin.law.india import acts, names, sections
from casekin.law.india.citations import LAST_ARTICLE, UNDERSTOOD, find_citations, sure_starts
from casekin.law.india.precedents import find_precedents, precedent_keys
from casekin.law.india.treatments import with_treatments

_HEADING = r"(?:(?:S\.|Section|Art\.|Article)[ -]?)?\d{1,3}-?[A-Z]{0,2}[.:][ -]{0,3}"
_MARKED = rf"""[ ,:\n-]{{0,5}}["“](?:{_HEADING})?(?P<quote>[^"“”]{{25,3000}}+)["”](?!\w)"""
_ARTICLE_QUOTED = re.compile(
    rf"""(?:,?[ ](?:19|18|20)\d\d)?,?(?:[ ]which)?(?:[ ](?:clearly|expressly))?
    [ ](?:reads|provides|states|says|runs|is[ ]in[ ]the[ ]following[ ]terms|lays[ ]down)
    (?:[ ](?:as[ ](?:follows|under)|thus|that))?{_MARKED}""",
    re.VERBOSE,
)
_CASE_QUOTED = re.compile(
    rf"""[^.;"“\n]{{0,60}}?\b(?:held|observed|said|stated|ruled|noted)
    (?:[ ](?:as[ ](?:follows|under)|thus|that))?{_MARKED}""",
    re.VERBOSE,
)
_EARLIER = re.compile(
    r"(?i)\b(?:erstwhile|repealed|former(?:ly)?|as it (?:then )?stood|correspond\w+|replaced"
    r"|then in force|old (?:Act|Code|section)|earlier Act|predecessor)\b"
)
_NEAR = 100  # characters
_WORD = re.compile(r"[^\W_]+")
_SHORT = {"s": "section", "cl": "clause", "art": "article", "govt": "government"}
_OWN_SECTION = re.compile(r"\bsection (\d{1,3})\b(?![^.;]{0,80}\b(?:Act|Code)\b)")
_IDLE = frozenset(["a", "an", "the"])
_DECISIVE = re.compile(r"(?i)\b(?:not?|nor|never|unless|except|without)\b")


def draft_references(text: str, on: datetime.date) -> Iterator[Reference]:
    found, sure = find_citations(text, on, is_draft=True), sure_starts(text, on)
    precedents = with_treatments(text, find_precedents(text, 0, "", on))
    counts = Counter(own.span for own in found.citations)
    starts = sorted({own.span.start for own in precedents} | {span.start for span in counts})

    def quoted(pattern: re.Pattern[str], span: Span) -> Quoted | None:
        if not (said := pattern.match(text, span.end)):
            return None
        place = bisect_right(starts, span.end)
        is_another = place < len(starts) and starts[place] < said.start("quote")
        return None if is_another else Quoted(Span(*said.span("quote")), True)

    for citation in found.citations:
        start, end = span = citation.span
        act, usual = citation.provision.act, UNDERSTOOD.get(citation.provision.article)
        is_named = start in sure or act == acts.CONSTITUTION
        # In "sections 498A read with 3 of the Dowry Prohibition Act", the first is the Code's.
        is_shared = usual and usual.name != act and "read with" in span.of(text)
        yield Reference(
            citation,
            quoted(_ARTICLE_QUOTED, span) if counts[span] == 1 else None,
            is_guessed=not is_named or bool(is_shared),
            is_historical=bool(_EARLIER.search(text, max(0, start - _NEAR), end + _NEAR)),
        )
    for precedent in precedents:
        yield Reference(
            precedent, quoted(_CASE_QUOTED, precedent.span), is_historical=precedent.is_overruled
        )


def is_cited_as(case: Case, precedent: Precedent, context: str) -> bool | None:
    """A name needs its year, and an invented report often has a real name and the right year."""
    shared = set(precedent_keys(case)).intersection(precedent.keys)
    reports = {key for key in precedent.keys if " v " not in key}
    if not shared:
        return False if reports else None
    if any(" v " in key for key in shared):
        return True if not reports or reports & shared else None
    cited, own = (set(names.name_key(name).split()) for name in (precedent.name, case.title))
    return "v" not in cited or bool(cited & own - {"v", "state", "union", "india"})


def is_withdrawn(case: Case, on: datetime.date) -> bool:
    return False


def quoted_words(text: str) -> list[tuple[str, Span]]:
    words = ((word[0].casefold(), Span(*word.span())) for word in _WORD.finditer(text))
    return [(_SHORT.get(word, word), span) for word, span in words if word not in _IDLE]


def is_decisive(words: str) -> bool:
    return bool(_DECISIVE.search(words))


def has_article(provision: Provision, on: datetime.date, loaded: Sequence[Article]) -> bool | None:
    """A file may lack what was inserted or omitted, so only a number past its end is none."""
    if provision.act in acts.NEW_CODES.values():
        return sections.may_exist(provision)
    number = _number(provision.article)
    if provision.act == acts.CONSTITUTION and number > LAST_ARTICLE:
        return False
    if provision.act in acts.NEW_CODES and 0 < _last(provision.act, provision.version) < number:
        return False
    own = [article for article in loaded if acts.article_in_force(provision, on, [article])]
    if any(a.article == provision.article for a in own) or provision in sections.successors():
        return True
    numbers = {_number(article.article) for article in own}
    if number <= (last := max(numbers, default=number)) or 2 * len(numbers) <= last:
        return None
    referred_to = (int(found) for a in own for found in _OWN_SECTION.findall(a.text))
    return None if any(other > last for other in referred_to) else False  # the file is cut short


@cache
def _last(code: str, version: str | None) -> int:
    """The tables lead from every section of an old code to the new ones."""
    tabled = (
        old
        for old, links in sections.successors().items()
        if (old.act, old.version) == (code, version)
        and any(link.provision.act == acts.NEW_CODES[code] for link in links)
    )
    return max((_number(old.article) for old in tabled), default=0)


def _number(article: str) -> int:
    found = re.match("[0-9]+", article)
    return int(found[0]) if found else 0


def missing_part(citation: Citation, article: Article) -> None:
    """A file's sub-sections are of no known day."""
