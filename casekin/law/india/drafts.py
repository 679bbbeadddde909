"""What a lawyer's or an assistant's draft cites and quotes."""

import datetime
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from casekin.core.checks import Quoted, Reference
from casekin.core.records import Article, Case, Citation, Precedent, Provision, Span
from casekin.law.india import acts, names, sections
from casekin.law.india.citations import find_citations, sure_starts
from casekin.law.india.precedents import find_precedents, precedent_keys
from casekin.law.india.treatments import with_treatments

_MARKED = r"""[ ,:\n-]{0,5}["“](?P<quote>[^"“”]{25,3000}+)["”](?!\w)"""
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
_IDLE = frozenset(["a", "an", "the"])
_DECISIVE = re.compile(r"(?i)\b(?:not?|nor|never|unless|except|without)\b")


def draft_references(text: str, on: datetime.date) -> Iterator[Reference]:
    found, sure = find_citations(text, on), sure_starts(text, on)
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
        yield Reference(
            citation,
            quoted(_ARTICLE_QUOTED, span) if counts[span] == 1 else None,
            is_guessed=start not in sure and citation.provision.act != acts.CONSTITUTION,
            is_historical=bool(_EARLIER.search(text, max(0, start - _NEAR), end + _NEAR)),
        )
    for precedent in precedents:
        yield Reference(
            precedent, quoted(_CASE_QUOTED, precedent.span), is_historical=precedent.is_overruled
        )


def is_cited_as(case: Case, precedent: Precedent, context: str) -> bool | None:
    """Many people of one name have faced the State, so a name needs its year."""
    shared = set(precedent_keys(case)).intersection(precedent.keys)
    cited, own = names.sides(precedent.name), names.sides(case.title)
    if shared and cited and own:
        first, second = (set(names.name_key(" ".join(s)).split()) for s in (cited, own))
        return bool(first & second - {"state", "union", "india"}) or len(shared) > 1
    if shared:
        return True
    return False if any(re.search(r"(?<!cited) \d{4}\b", f" {k}") for k in precedent.keys) else None


def quoted_words(text: str) -> list[tuple[str, Span]]:
    words = ((word[0].casefold(), Span(*word.span())) for word in _WORD.finditer(text))
    return [word for word in words if word[0] not in _IDLE]


def is_decisive(words: str) -> bool:
    return bool(_DECISIVE.search(words))


def has_article(provision: Provision, on: datetime.date, loaded: Sequence[Article]) -> bool | None:
    """A file may lack what was inserted or omitted, so only a number past its end is none."""
    if provision.act in acts.NEW_CODES.values():
        return sections.may_exist(provision)
    own = {a.article for a in loaded if acts.article_in_force(provision, on, [a])}
    if provision.article in own or provision in sections.successors():
        return True
    numbers = {int(found[0]) for article in own if (found := re.match(r"\d+", article))}
    number, last = re.match(r"\d+", provision.article), max(numbers, default=0)
    is_whole = last and 2 * len(numbers) > last
    return False if number and is_whole and int(number[0]) > last else None


def missing_part(citation: Citation, article: Article) -> None:
    """A file's sub-sections are of no known day."""
