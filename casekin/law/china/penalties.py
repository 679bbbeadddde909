"""Read one penalty: a term, a probation or a fine."""

import re

from casekin.core.records import PENALTIES, Sentence
from casekin.law.china.numerals import NUMBER, read_number

_DIGITS = "零〇一二两三四五六七八九十百千壹贰叁肆伍陆柒捌玖拾佰仟"
_CAPITALS = str.maketrans("壹贰叁肆伍陆柒捌玖拾佰仟", "一二三四五六七八九十百千", ",，余 ")
_NUMERAL = rf"(?:{NUMBER}|[壹贰叁肆伍陆柒捌玖拾]{{1,3}}+)"
# Typists part thousands with either comma.
SUM = (
    rf"(?<![0-9.{_DIGITS}万])"
    rf"(?:[0-9]{{1,3}}(?:[,，][0-9]{{3}}){{1,4}}+(?:\.[0-9]{{1,4}})?+余?[万亿]?|"
    rf"[0-9{_DIGITS}][0-9.{_DIGITS}万亿余]{{0,20}}+)"
)
LENGTH = rf"(?:{_NUMERAL}个?年半?[，、]?[零又]?(?:{_NUMERAL}个?月)?|{_NUMERAL}个?半?月|半年)"
PENALTY = rf"""死刑(?!缓期执行[期的限]|复核)|死缓|无期徒刑
    |(?<!减[去为])(?<!减[去为]有)(?<!减[去为]有期)(?:有期徒?刑?|期徒刑|徒刑|拘役|管制)[刑期为各：，]{{0,3}}{LENGTH}|(?:拘役|管制){_NUMERAL}[天日]
    |免[予于除去]?(?:刑事)?处[罚分]|免予?刑罚"""
FINE = rf"罚[金款][^0-9，。；刑役制\n{_DIGITS}]{{0,8}}?{SUM}元?"

_LENGTH = re.compile(rf"(?:({_NUMERAL})个?年)?(半年?)?[，、]?[零又]?(?:({_NUMERAL})个?半?月)?")
_KINDS = {
    "死": "death",
    "无": "life",
    "拘": "detention",
    "管": "surveillance",
    "免": "exempted",
    "罚": "fine",
}


def read_penalty(words: str) -> Sentence:
    """Of a match of `PENALTY`."""
    return Sentence(_KINDS.get(words[0], "imprisonment"), read_months(words), words == "死缓")


def read_months(words: str) -> int | None:
    """Of the first length of time in them."""
    found = re.search(LENGTH, words)
    if not (length := found and _LENGTH.match(found[0])):
        return None
    years, months = (read_number((length[i] or "0").translate(_CAPITALS)) or 0 for i in (1, 3))
    return 12 * years + months + (6 if length[2] else 0) or None


def read_sum(words: str) -> float | None:
    """Of the first sum in them: 5，000.00, 1.5万, 一万五千 or 贰万."""
    if not (found := re.search(SUM, words)):
        return None
    rest, total = found[0].translate(_CAPITALS), 0.0
    for unit, worth in (("亿", 1e8), ("万", 1e4), ("千", 1e3), ("", 1)):
        part, _, rest = rest.rpartition(unit) if unit else (rest, "", "")
        part = part.lstrip("零〇")
        value = (
            float(part) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", part) else read_number(part or "0")
        )
        if value is None:
            return None
        total += value * worth
    return round(total, 2) or None


def severity(sentence: Sentence) -> tuple[int, int, bool]:
    return -PENALTIES.index(sentence.kind), sentence.months or 0, not sentence.is_suspended
