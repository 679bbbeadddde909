"""What a lawyer's or an assistant's draft cites and quotes."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from casekin.core.checks import Quoted, Reference
from casekin.core.records import Article, Case, Citation, Precedent, Provision, Span
from casekin.law.china import editions
from casekin.law.china.citations import find_citations, titles
from casekin.law.china.kinds import is_criminal
from casekin.law.china.numerals import NUMBER, read_number
from casekin.law.china.precedents import find_precedents
from casekin.law.china.register import registered
from casekin.law.china.succession import successor_acts
from casekin.law.china.tiers import binds, is_guiding
from casekin.law.tables import table_lines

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
_TRANSITION = re.compile("时间效力的|(?:适用|依照|按照)(?:当时|行为时)的?法律")
_CRIMINAL_TRANSITION = re.compile("从旧兼从轻|刑法》?第(?:十二|12)条")
_UNNAMED = re.compile("(?:[该本述](?:司法)?|《)(?:解释|规定|意见|办法)》?$")
_HEADING = re.compile(rf"(?:^|(?<=[。；\n]))第{NUMBER}条(?:之.)?")
_EARLIER = re.compile(
    "(?:(?<![还复草高平])原|旧|当时|行为时|时行|修[正订改]前|已[经被]?(?:废止|失效))"
    "(?:有效|施行|实施|适用)?的?(?:《|中华|[0-9]{4}|[一-鿿]{1,6}法第)"
)
_ENDED = re.compile("[^。；《]{0,12}?(?:已[经被于]?[^。；，]{0,14}|现已)(?:废止|失效)")
_WITHDRAWN = re.compile("[^。；\n]{0,60}?(?:不再参照|失效|被(?:撤销|改判|发回))")
_NUMERAL = "[0-9零〇一二两三四五六七八九十百千万]+"
# Spellings that differ and say the same.
_ALIKE = {"或者": "或", "应当": "应", "可以": "可", "但是": "但", "如果": "如", "并且": "并"}
_ALIKE |= {"以及": "和", "及": "和", "与": "和", "做": "作", "帐": "账", "它": "他", "份": "分"}
_ALIKE |= {
    "予以": "予",
    "已经": "已",
    "按照": "依照",
    "依照": "依照",
    "依据": "根据",
    "根据": "根据",
}
_WORD = re.compile(rf"{_NUMERAL}|{'|'.join(_ALIKE)}|[A-Za-z]+|[^\W_]")
_IDLE = frozenset("的之了第")
_NATIONAL_NUMBERS = 2016
_DECISIVE = re.compile("[不未无非没勿]|除外")


def draft_references(text: str, on: datetime.date) -> Iterator[Reference]:
    is_transitional = bool(_TRANSITION.search(text))
    is_old_offence = bool(_CRIMINAL_TRANSITION.search(text))
    found = find_citations(text, len(text), on, is_draft=True)
    cited = {citation.provision.act for citation in found}
    for act, span in titles(text, on):
        # A bare title is of note only if another act has taken its place: one that has none may
        # have been issued again under the same name.
        whole = Provision(act, "")
        is_repealed = editions.status(whole, on).state == "repealed"
        if act not in cited and is_repealed and successor_acts(whole):
            cited.add(act)
            found.append(Citation(whole, span))
    for span, together in groupby(found, lambda own: own.span):
        citations = [*together]
        sentence = re.split("[。；\n]", text[max(0, span.start - 150) : span.start + 1])[-1]
        is_earlier = _EARLIER.search(sentence) or _ENDED.match(text, span.end)
        quoted = _quoted(_ARTICLE_QUOTED.match(text, span.end)) if len(citations) == 1 else None
        quoted = quoted if citations[0].provision.article else None
        is_guessed = bool(_UNNAMED.search(sentence[:-1]))
        for citation in citations:
            own = replace(citation, provision=_not_yet_passed(citation.provision, on))
            words = quoted and _own_article(quoted, text)
            is_old = is_earlier or (is_old_offence and is_criminal(own.provision))
            yield Reference(own, words, is_guessed, is_transitional or bool(is_old))
    precedents = sorted(find_precedents(text, ()), key=lambda own: own.span)
    for place, precedent in enumerate(precedents, 1):
        said = _CASE_QUOTED.match(text, precedent.span.end)
        lead = text[precedent.span.end : said.start(said.lastgroup or 0)] if said else ""
        following = precedents[place].span.start if place < len(precedents) else len(text)
        is_its_own = following > precedent.span.end + len(lead) and not re.search("第.+条", lead)
        is_told = bool(_WITHDRAWN.match(text, precedent.span.end))
        yield Reference(precedent, _quoted(said) if is_its_own else None, is_historical=is_told)


def _not_yet_passed(provision: Provision, on: datetime.date) -> Provision:
    """The register may lack an act's early editions, but not those of one that replaced others."""
    first = editions.in_edition(replace(provision, version=None), on)
    state, begins = editions.status(replace(first, article=""), on)
    is_early = provision.version == editions.UNKNOWN_VERSION and state == "not yet in force"
    return first if is_early and (provision.act, begins) in _beginnings() else provision


@cache
def _beginnings() -> set[tuple[str, datetime.date | None]]:
    lines = (line.partition("\t")[0] for line in table_lines(__package__, "editions.txt"))
    ended = ((name, act) for name in lines if (act := registered(name)) and act.end)
    return {
        (heir, act.end.day) for name, act in ended if act.end for heir in act.heirs if heir != name
    }


def _own_article(quoted: Quoted, text: str) -> Quoted:
    """One pair of marks may hold the article's number, and the articles after it."""
    start, end = quoted.span
    words = quoted.span.of(text)
    for heading in _HEADING.finditer(words):
        if heading.start():
            return quoted._replace(span=Span(start, quoted.span.start + heading.start()))
        start += heading.end()
    return quoted._replace(span=Span(start, end))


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


def is_withdrawn(case: Case, on: datetime.date) -> bool:
    """The Court first withdrew guiding cases from 2021, by 法〔2020〕343号."""
    if is_guiding(case) and not binds(case):
        return on.year >= 2021
    return bool(case.guiding_number) and "【失效】" in case.section("heading")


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
    if not provision.article:
        return True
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
    """Writers often call an item (项) a paragraph (款), so each line counts as one.

    A number over 19 is the next article, whose 条 was left out.
    """
    lines = len(article.text.splitlines())
    lines = max(lines, len(re.findall("（[一二三四五六七八九十]+）", article.text)))
    return next(((number, lines) for number in citation.paragraphs if lines < number < 20), None)
