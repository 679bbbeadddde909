"""Find how much an offence was about: money, drugs, blood alcohol, deaths and injuries."""

import re
from collections.abc import Iterable, Iterator

from casekin.core.records import Amount, Span
from casekin.law.china.charges import defining_provision
from casekin.law.china.figures import find_alcohol, find_grams
from casekin.law.china.numerals import NUMBER, read_number
from casekin.law.china.penalties import SUM, read_sum

_YUAN = re.compile(rf"{SUM}(?<![0-9.][0-9]{{12}})多?[万亿]?元")
_CLAUSE_START = re.compile("[，。；：\n](?![0-9]{3})")
# Money that was paid afterwards, or that the law names as a threshold, is not what was taken.
_NOT_TAKEN = re.compile(
    "赔[偿付]|退[赃赔缴还出回]|罚[金款]|追[回缴]|发还|补偿|[归偿返]还|保证金|注册资[本金]|(?:医疗|护理|误工|丧葬)费|[交缴]纳|履行了|标准|已付|分得|获利|销赃|所得"
)
_A_THRESHOLD = re.compile("以[上下]|(?:至|[，、]?不[满足])[0-9一二三四五六七八九十]|的标准")
_HARM = {"死亡": "deaths", "重伤": "serious injuries", "轻伤": "minor injuries"}
HARMS = set(_HARM.values())
_COUNTED = re.compile(
    rf"(?<![0-9某])(?P<count>{NUMBER})(?:人|名[^，。；、]{{0,4}}?)(?:当场|受|构成)?(?P<harm>死亡|重伤|轻伤)"
)
_SHORT = re.compile(rf"(?P<count>{NUMBER})(?P<harm>死)(?={NUMBER}[重轻]?伤)")
_UNCOUNTED = re.compile(
    r"(?:致|造成|构成|评定为|鉴定为|[系属为达])[^，。；、多数]{0,12}?(?P<harm>死亡|重伤|轻伤)(?![的，]?(?:赔偿|以上|或者))"
)
# The articles of the Criminal Law whose sentences turn on each kind of amount.
_VIOLENCE = ((114, 139), (232, 248), (260, 263), (289, 293), (336, 336), (397, 397))
_ARTICLES = {
    "money": ((140, 231), (263, 276), (303, 303), (312, 313), (382, 397)),
    "drugs": ((347, 355),),
    "alcohol": ((114, 115), (133, 133)),
    **dict.fromkeys(_HARM.values(), _VIOLENCE),
}


def deciding_amounts(charge: str) -> list[str]:
    """The kinds that bear on the sentence for a charge."""
    provision = defining_provision(charge)
    article = int(provision.article.partition("-")[0]) if provision else 0
    return [kind for kind, ranges in _ARTICLES.items() if any(a <= article <= b for a, b in ranges)]


def find_amounts(text: str, spans: Iterable[Span]) -> dict[str, Amount]:
    """By kind, the largest: the others are mostly its parts."""
    found = [amount for span in spans for amount in _amounts(text, span)]
    return {amount.kind: amount for amount in sorted(found, key=lambda a: (a.value, -a.span.start))}


def _amounts(text: str, span: Span) -> Iterator[Amount]:
    for match in _YUAN.finditer(text, *span):
        lead = _CLAUSE_START.split(text[max(match.start() - 40, span.start) : match.start()])[-1]
        if (value := read_sum(match[0].replace("多", ""))) and not _NOT_TAKEN.search(lead):
            yield from _unless_a_threshold("money", value, match)
    for kind, finder in (("drugs", find_grams), ("alcohol", find_alcohol)):
        for value, match in finder(text, span):
            yield from _unless_a_threshold(kind, value, match)
    for pattern in (_COUNTED, _SHORT, _UNCOUNTED):
        for match in pattern.finditer(text, *span):
            if count := read_number(match.groupdict().get("count", "1")):
                yield from _unless_a_threshold(_HARM.get(match["harm"], "deaths"), count, match)


def _unless_a_threshold(kind: str, value: float, match: re.Match[str]) -> Iterator[Amount]:
    is_bound = re.search(
        "(?:[已不未]满|不足|未达到?|超过|高于|低于)$",
        match.string[max(match.start() - 3, 0) : match.start()],
    )
    if not is_bound and not _A_THRESHOLD.match(match.string, match.end()):
        yield Amount(kind, value, Span(*match.span()))
