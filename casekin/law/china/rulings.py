"""Divide a verdict into what it sets aside, what it upholds, and what it orders anew.

An appeal quotes the judgment below (撤销第一项，即…), often with that judgment's own numbering.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from casekin.core.records import Span
from casekin.law.china.numerals import read_number

ITEM = "[一二三四五六七八九十]{1,3}、"

Effect = Literal["set aside", "upheld", "new"]

_AFTERWORD = re.compile(r"如不服|如果?[^。\n]{0,40}未[按能在]|本(?:判决|裁定)(?:为|系|是)终审")
_UNIT = re.compile(rf"(?<=[。；：”）])(?={ITEM})|\n")
_NUMBERED = re.compile(r"\n?([一二三四五六七八九十]{1,3})[、.，]")
_BRACKETED = re.compile(r"\n?（([一二三四五六七八九十]{1,3})）")
_NO_REVOCATION = f"即|维持|第[一二三四五六七八九十、]{{1,9}}项|；(?:{ITEM}|原审|被告人|上诉人)"
# To revoke a probation or a parole (撤销缓刑) sets no judgment aside.
REVOCATION = re.compile(
    rf"""撤[销消](?:(?:(?!{_NO_REVOCATION})[^。\n]){{0,300}}(?:的缓刑|缓刑部分)
      | (?:(?!{_NO_REVOCATION})[^。；\n]){{0,160}}?(?:缓刑|假释|缓期执行))
    (?:(?!与|连同|加上|并罚|决定|合并|[，、](?:原审)?(?:被告人|上诉人|犯|以|改判))[^。；\n]){{0,120}}""",
    re.VERBOSE,
)
_VERB = re.compile(
    r"""(?<![号书及与和])(?:(?P<aside>撤[销消]|不予?核准|变更(?=[^。；]{0,80}(?:判决|裁定|原判|项)))
      | (?<!即)(?P<upheld>维持|核准))
    | (?P<anew>(?<=[；。])(?=上诉人|原审被告|被告人)
      | (?<=[，；])(?=宣告[^，。]{1,20}无罪|以[^，。]{2,40}罪，?改判))
    | (?P<new>改判|变更为|加判|增判|(?<=[项决”])，?为(?=[：“]))""",
    re.VERBOSE,
)
_OF_A_JUDGMENT = re.compile(
    "[^。；]{0,120}?(?:判决|裁定|原判|[原一二]审|号|项|量刑|定罪|部分|死刑)"
)
_QUOTES = re.compile("即|：")
_SPEAKS_ANEW = re.compile(rf"\n?(?:{ITEM})?(?:原审|上诉|申诉|再审|被上诉|被申[请诉]|发回)")


class Ruling(NamedTuple):
    effect: Effect
    span: Span


def operative(text: str, verdict: Span) -> Span:
    """Without the notice of the right to appeal, and all that follows it."""
    after = _AFTERWORD.search(text, *verdict)
    return Span(verdict.start, after.start() if after else verdict.end)


def rulings(text: str, verdict: Span) -> list[Ruling]:
    """Of a reviewing court's verdict, in the text's order."""
    found: list[Ruling] = []
    effect: Effect = "new"
    for unit, opens_item in _units(text, operative(text, verdict)):
        is_quoting = bool(found and _QUOTES.search(text, *found[-1].span))
        is_awaited = is_quoting and text.endswith(("：", "即", "即，"), 0, unit.start)
        is_anew = not is_quoting or _SPEAKS_ANEW.match(text, *unit)
        if opens_item or (is_anew and not is_awaited):
            effect = "new"
            found.append(Ruling(effect, Span(unit.start, unit.start)))
        for place, effect_there in _verbs(text, unit):
            is_quoted = effect_there is None and _QUOTES.search(text, found[-1].span.start, place)
            if is_quoted or (effect_there or "new") == effect == "new":
                continue
            found[-1] = Ruling(effect, Span(found[-1].span.start, place))
            found.append(Ruling(effect := effect_there or "new", Span(place, place)))
        found[-1] = Ruling(effect, Span(found[-1].span.start, unit.end))
    return [ruling for ruling in found if ruling.span.end > ruling.span.start]


def _verbs(text: str, unit: Span) -> Iterator[tuple[int, Effect | None]]:
    """None is for a defendant's name, which opens a new order unless it is part of a quotation."""
    for verb in _VERB.finditer(text, *unit):
        if verb["anew"] is not None:
            yield verb.start(), None
        elif verb["new"]:
            yield verb.start(), "new"
        elif _OF_A_JUDGMENT.match(text, verb.end(), unit.end) and not REVOCATION.match(
            text, verb.start(), unit.end
        ):
            # 核准某院维持一审…的裁定: the first verb rules, and a later one describes.
            clause = re.split("[。；，\n]", text[max(unit.start, verb.start() - 80) : verb.start()])
            if not re.search("核准|撤[销消]|维持", clause[-1].rpartition("即")[2]):
                yield verb.start(), "set aside" if verb["aside"] else "upheld"


def _units(text: str, verdict: Span) -> Iterator[tuple[Span, bool]]:
    """Its lines and numbered items, and whether each opens an item of this verdict's own."""
    cuts = [verdict.start, *(cut.start() for cut in _UNIT.finditer(text, *verdict)), verdict.end]
    units = [Span(*pair) for pair in pairwise(cuts) if pair[0] < pair[1]]
    numbered = _BRACKETED if _BRACKETED.match(text, *verdict) else _NUMBERED
    marks = [numbered.match(text, *unit) for unit in units]
    numbers = [mark and read_number(mark[1]) for mark in marks]
    is_lined = any(mark and mark[0][0] == "\n" for mark in marks)
    if [*filter(None, numbers)][:1] == [2]:
        numbers[0] = 1
    if numbers[:1] != [1]:
        for unit, number in zip(units, numbers, strict=True):
            yield unit, not number and not text.endswith(("：", "即", "即，"), 0, unit.start)
        return
    last_of = {number: place for place, number in enumerate(numbers)}
    own = quoted = 0
    for place, (unit, number) in enumerate(zip(units, numbers, strict=True)):
        is_own = number == own + 1
        if is_own and place and last_of[number] > place:
            is_within_line = is_lined and text[unit.start] != "\n"
            is_own = not is_within_line and (number != quoted + 1 or _opens_with_verb(text, unit))
        elif number and number > own + 1 and not quoted and text[unit.start] == "\n":
            is_own = not text.endswith("：", 0, unit.start)  # the court has skipped a number
        own, quoted = (number or 0, 0) if is_own else (own, number or quoted)
        yield unit, is_own


def _opens_with_verb(text: str, unit: Span) -> bool:
    return bool(_VERB.search(text, unit.start, unit.start + 6))
