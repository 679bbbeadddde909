"""What a lawyer's or an assistant's draft cites and quotes."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from casekin.core.checks import Quoted, Reference
from casekin.core.records import Article, Case, Citation, Precedent, Provision, Span
from casekin.law.china import editions
from casekin.law.china.citations import find_citations
from casekin.law.china.numerals import read_number
from casekin.law.china.precedents import find_precedents
from casekin.law.china.register import registered

_MARKED = r"""(?:“(?P<curly>(?:[^“”]|“[^“”]{0,200}”){8,1500}+)”|"(?P<straight>[^"]{8,1500}+)"
    |「(?P<corner>[^「」]{8,1500}+)」)"""
# After 规定， (provides that) without a colon or quotation marks, a writer speaks for himself.
_ARTICLE_QUOTED = re.compile(
    rf"""(?:【[^【】]{{1,30}}】|（[^（）]{{1,30}}）)?[之的中]?(?:对此)?[亦也则还又均]?(?:明确|明文)?
    (?:(?:规定|载明|指出)(?:如下|为|的是)?[，：]?|：)?\n?{_MARKED}
    | (?:[之的中]?[亦也]?(?:明确)?规定)?：\n?
      (?P<plain>(?:[^。“”"《\n]|\n(?=（)){{12,600}}+)(?=。|\n|$)""",
    re.VERBOSE,
)
_CASE_QUOTED = re.compile(
    rf"""[^。；“"「\n]{{0,60}}?(?:认为|指出|认定|载明|写道|明确|阐明|强调|裁判要[点旨])[为是]?[，：]?\n?
    {_MARKED}""",
    re.VERBOSE,
)
_TRANSITION = re.compile("时间效力的|(?:适用|依照|按照)(?:当时|行为时)的?法律|从旧兼从轻")
_EARLIER = re.compile(
    "(?:(?<![还复草高平])原|旧|当时|行为时|时行|修[正订改]前|已[经被]?(?:废止|失效))"
    "(?:有效|施行|实施|适用)?的?(?:《|中华|[0-9]{4}|[一-鿿]{1,6}法第)"
)
_ENDED = re.compile("[^。；《]{0,12}?(?:已[经被于]?[^。；，]{0,14}|现已)(?:废止|失效)")
_NUMERAL = "[0-9零〇一二两三四五六七八九十百千万]+"
_WORD = re.compile(rf"{_NUMERAL}|或者|应当|可以|但是|如果|以及|并且|[A-Za-z]+|[^\W_]")
# Spellings that differ and say the same.
_ALIKE = {"或者": "或", "应当": "应", "可以": "可", "但是": "但", "如果": "如", "并且": "并"}
_ALIKE |= {"以及": "和", "及": "和", "与": "和", "做": "作", "帐": "账", "它": "他", "份": "分"}
_IDLE = frozenset("的之了第")
_NATIONAL_NUMBERS = 2016
_DECISIVE = re.compile("[不未无非没勿]|除外")


def draft_references(text: str, on: datetime.date) -> Iterator[Reference]:
    is_transitional = bool(_TRANSITION.search(text))
    for span, together in groupby(find_citations(text, len(text), on), lambda own: own.span):
        citations = [*together]
        sentence = re.split("[。；\n]", text[max(0, span.start - 150) : span.start + 1])[-1]
        is_earlier = _EARLIER.search(sentence) or _ENDED.match(text, span.end)
        quoted = _quoted(_ARTICLE_QUOTED.match(text, span.end)) if len(citations) == 1 else None
        for citation in citations:
            yield Reference(citation, quoted, is_historical=is_transitional or bool(is_earlier))
    precedents = sorted(find_precedents(text, ()), key=lambda own: own.span)
    for place, precedent in enumerate(precedents, 1):
        said = _CASE_QUOTED.match(text, precedent.span.end)
        lead = text[precedent.span.end : said.start(said.lastgroup or 0)] if said else ""
        following = precedents[place].span.start if place < len(precedents) else len(text)
        is_its_own = following > precedent.span.end + len(lead) and not re.search("第.+条", lead)
        yield Reference(precedent, _quoted(said) if is_its_own else None)


def _quoted(found: re.Match[str] | None) -> Quoted | None:
    if not found or not found.lastgroup:
        return None
    return Quoted(Span(*found.span(found.lastgroup)), found.lastgroup != "plain")


def is_cited_as(case: Case, precedent: Precedent, context: str) -> bool | None:
    """Before 2016 each court made up its own numbers, so two may have the same."""
    year = re.search("(?:19|20)[0-9]{2}", precedent.name)
    if not year or int(year[0]) >= _NATIONAL_NUMBERS:
        return True
    told = [*filter(None, [(case.court or "")[-7:]]), *case.parties]
    return any(name in context for name in told) or None


def quoted_words(text: str) -> list[tuple[str, Span]]:
    return [
        (_spelt(word[0]), Span(*word.span()))
        for word in _WORD.finditer(text)
        if word[0] not in _IDLE
    ]


def _spelt(word: str) -> str:
    number = read_number(word) if len(word) < 12 and re.fullmatch(_NUMERAL, word) else None
    return str(number) if number else _ALIKE.get(word, word)


def is_decisive(words: str) -> bool:
    return bool(_DECISIVE.search(words))


def has_article(provision: Provision, on: datetime.date, loaded: Sequence[Article]) -> bool | None:
    act, number = registered(provision.act), int(provision.article.partition("-")[0])
    if provision.version == editions.UNKNOWN_VERSION:
        return None
    own = [article for article in loaded if editions.version_of(article) == provision.version]
    if any(article.article == provision.article for article in own):
        return True
    numbered = act.numbered(provision.version) if act else []
    lasts = [edition.last_article for edition in numbered if edition.last_article]
    if lasts and number > max(lasts):
        return False
    if "-" in provision.article:  # no loaded edition has it, and none after that inserted it
        before = (a for a in own if a.article == str(number))
        insertions = (replace(a, article=f"+{provision.article}") for a in before)
        return False if any(editions.is_of_day(a, datetime.date.max) for a in insertions) else None
    if lasts:
        return True
    numbers = {int(article.article) for article in own if article.article.isdigit()}
    is_whole = len(numbers) == max(numbers, default=-1)
    first = [article for article in own if article.article == "1"]
    is_of_day = editions.article_in_force(
        Provision(provision.act, "1", provision.version), on, first
    )
    return False if is_whole and is_of_day else None


def missing_part(citation: Citation, article: Article) -> tuple[int, int] | None:
    """Writers often call an item (项) a paragraph (款), so each line counts as one."""
    lines = len(article.text.splitlines())
    lines = max(lines, len(re.findall("（[一二三四五六七八九十]+）", article.text)))
    return next(((number, lines) for number in citation.paragraphs if number > lines), None)
