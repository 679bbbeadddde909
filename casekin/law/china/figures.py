"""Read the numbers that decide a case: sums, interest rates, blood alcohol and weights of drugs."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator

from casekin.core.records import Entity, Span
from casekin.law.china.numerals import read_number
from casekin.law.lexicon import amount

# Typists part thousands with either comma.
_QUANTITY = r"(?<![0-9.,])(?:[0-9]{1,3}(?:[,，][0-9]{3}){1,4}|[0-9]{1,12})(?:\.[0-9]+)?"
_YUAN = re.compile(rf"({_QUANTITY})余?([万亿]?)余?元")
_UNITS = {"": 1, "万": 1e4, "亿": 1e8}

_FIGURE = r"(?<![0-9.])[0-9]{1,4}(?:\.[0-9]{1,4})?"
_NUMERAL = r"[一二两三四五六七八九十]{1,3}"
_RATE = re.compile(
    rf"""(?P<period>[年月日])(?<![0-9][年月日])[利息率][^，。；0-9年月日]{{0,8}}?
    (?: (?P<figure>{_FIGURE}|{_NUMERAL}) (?P<unit>[%‰]|分(?!之)|厘) (?P<tenths>[1-9]|{_NUMERAL})?
      | (?P<base>[百千万])分之 (?P<parts>{_FIGURE}|{_NUMERAL}) )""",
    re.VERBOSE,
)
_PERIODS = {"年": 1, "月": 12, "日": 365}
_PERCENT = {"%": 1, "分": 1, "百": 1, "‰": 0.1, "厘": 0.1, "千": 0.1, "万": 0.01}
_MG = "(?:mg|㎎|毫克)"
_100_ML = "(?:100 ?(?:ml|㎖|毫升)|一?百毫升|dl)"
_ALCOHOL = re.compile(
    rf"(?P<figure>{_FIGURE}) ?{_MG} ?/ ?(?:{_100_ML}|(?P<each>ml|㎖|毫升))", re.IGNORECASE
)
_ALCOHOL_IN_WORDS = re.compile(rf"每{_100_ML}[^，。；0-9]{{0,12}}({_FIGURE}){_MG}", re.IGNORECASE)
_WEIGHT = re.compile(
    rf"({_QUANTITY}|(?<![几数每])[一二两三四五六七八九十百]{{1,5}})余? ?"
    r"(?:(千克|公斤|kg)|克(?!拉)|g(?![A-Za-z]))"
)
_DRINK = re.compile("酒|乙醇")
_DRUG = re.compile("毒|海洛因|苯丙胺|氯胺酮|[Kk]粉|麻[古果黄]|大麻|鸦片|吗啡|可卡因|卡西酮")
# What is said to stay under a threshold, or not to reach it.
_UNDER = re.compile("(?:不满|不足|不到|未达到?|未超过|低于|不属于)$")

# Courts enforced interest up to 24% a year, and ordered what exceeded 36% to be paid back.
_RATE_CEILINGS = (24, 36)
_RATE_BANDS = ("年利率24%以内", "年利率24%至36%", "年利率超过36%")
_ALCOHOL_FLOORS = (150, 200)
_ALCOHOL_BANDS = ("酒精含量不足150", "酒精含量150至200", "酒精含量200以上")
_GRAM_FLOORS = (10, 50, 1000)
_GRAM_BANDS = ("不足10克", "10克至50克", "50克至1千克", "1千克以上")


def find_sums(text: str, span: Span) -> Iterator[tuple[float, Span]]:
    for sum_ in _YUAN.finditer(text, *span):
        yield _number(sum_[1]) * _UNITS[sum_[2]], Span(*sum_.span())


def figures(text: str) -> tuple[float, float]:
    largest = max((value for value, _ in find_sums(text, Span(0, len(text)))), default=0.0)
    return largest, max(map(_yearly, _RATE.finditer(text)), default=0.0)


def bands(text: str) -> Iterator[str]:
    """Where the highest rate, blood alcohol and weight lie among the law's thresholds."""
    if rates := [*map(_yearly, _RATE.finditer(text))]:
        yield _RATE_BANDS[bisect_left(_RATE_CEILINGS, max(rates))]
    yield from (quantity.name for quantity in find_quantities(text, Span(0, len(text))))


def find_quantities(text: str, span: Span) -> Iterator[Entity]:
    """The highest blood alcohol and weight, which decide the sentence for drink and for drugs."""
    for found, floors, names in (
        (find_alcohol(text, span), _ALCOHOL_FLOORS, _ALCOHOL_BANDS),
        (find_grams(text, span), _GRAM_FLOORS, _GRAM_BANDS),
    ):
        if read := [(_at_most(value, match), Span(*match.span())) for value, match in found]:
            value, place = max(read)
            yield amount(value, floors, names, place)


def find_alcohol(text: str, span: Span) -> Iterator[tuple[float, re.Match[str]]]:
    """In mg per 100 ml."""
    if not _DRINK.search(text, *span):
        return
    for match in _ALCOHOL.finditer(text, *span):
        yield float(match["figure"]) * (100 if match["each"] else 1), match
    for match in _ALCOHOL_IN_WORDS.finditer(text, *span):
        yield float(match[1]), match


def find_grams(text: str, span: Span) -> Iterator[tuple[float, re.Match[str]]]:
    for match in _WEIGHT.finditer(text, *span) if _DRUG.search(text, *span) else ():
        yield _number(match[1]) * (1000 if match[2] else 1), match


def _at_most(value: float, match: re.Match[str]) -> float:
    is_under = _UNDER.search(match.string, max(0, match.start() - 3), match.start())
    return math.nextafter(value, 0) if is_under else value


def _yearly(rate: re.Match[str]) -> float:
    """In percent. One 分 is 1% a month, but 10% a year."""
    unit = rate["unit"] or rate["base"]
    percent = _number(rate["figure"] or rate["parts"]) * _PERCENT[unit]
    if unit == "分":
        percent += _number(rate["tenths"] or "0") / 10
    tenfold = 10 if rate["period"] == "年" and unit in "分厘" else 1
    return round(percent * tenfold * _PERIODS[rate["period"]], 4)


def _number(written: str) -> float:
    plain = re.sub("[,，]", "", written)
    return float(plain) if plain.isascii() else read_number(plain) or 0
