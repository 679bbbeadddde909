"""Find the elements of a case by rule: who did what to what, with what result, and how."""

import re
from functools import cache
from importlib.resources import files
from itertools import pairwise

from casekin.core.records import Entity, Span
from casekin.law.china.figures import find_quantities, find_sums
from casekin.law.lexicon import Lexicon, amount

# Near the thresholds of a large, huge and especially huge amount (数额较大, 巨大, 特别巨大).
_FLOORS = (3e3, 3e4, 3e5, 3e6)
_BOUNDS = ("3千元", "3万元", "30万元", "300万元")
_BANDS = (
    f"金额不足{_BOUNDS[0]}",
    *(f"金额{low}至{high}" for low, high in pairwise(_BOUNDS)),
    f"金额{_BOUNDS[-1]}以上",
)

# Only these words may part a negation from what it negates: 无证驾驶致人死亡 denies no death.
_NEGATION = re.compile(
    r"""(?:(?<!不得)(?<!不能)不|未|没有?|并非|无|否认)
    (?:构成|成立|属于?|是|系|为|具[有备]|存在|符合|认定|视为|[取获]得|得到|造成|发生|达[成到]|致|进行|实施
      | 参与|予以?|给予|能|应当?|宜|曾|法|有|对|向|与|其|的|任何|法定|实际|积极|主动|犯罪|他?人员?
      | [被受]害[人方]|[家亲]属|对方|[^，。；、]{2}[、或]){0,7}$""",
    re.VERBOSE,
)
_REJECTED_AT_ONCE = re.compile("(?:情节|的?认定)?(?:不能?成立|不予认定|不能认定)")
_PLEA = re.compile("辩|[提诉]称|提出|所提|主张|关于")
_NEW_VOICE = re.compile("[。；]|经审?[查理]|本院认为")
_RULING = re.compile("(不予|不能|未予|难以|不)?(?:采[纳信]|支持|(?<=[不能由见])成立)")
_SENTENCE_REACH = 160


def find_entities(text: str, span: Span) -> list[Entity]:
    """Of the sums of money, only the largest: the others are mostly its parts."""
    entities = [*_lexicon().find(text, span), *find_quantities(text, span)]
    if sums := [*find_sums(text, span)]:
        value, place = max(sums)
        entities.append(amount(value, _FLOORS, _BANDS, place))
    return sorted(entities, key=lambda entity: entity.span)


def is_denied(text: str, span: Span) -> bool:
    """不构成自首 (it was no surrender), or a plea of it that the same sentence rejects."""
    if _NEGATION.search(text, max(0, span.start - 16), span.start):
        return True
    if _REJECTED_AT_ONCE.match(text, span.end):
        return True
    before = text[max(0, span.start - _SENTENCE_REACH) : span.start]
    if not _PLEA.search(_NEW_VOICE.split(before.rpartition("。")[2])[-1]):
        return False
    ruling = _RULING.search(text[span.end : span.end + _SENTENCE_REACH].partition("。")[0])
    return bool(ruling and ruling[1])


def hypernym(kind: str, name: str) -> str | None:
    return _lexicon().hypernyms.get((kind, name))


@cache
def _lexicon() -> Lexicon:
    table = files(__package__).joinpath("elements.txt").read_text("utf-8")
    return Lexicon(table, whole_words=False)
