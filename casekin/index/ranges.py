"""Ranges of amount and of sentence: as users type them, and as keys that sort in their order."""

import math
import re
from typing import NamedTuple

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import AMOUNTS

_BOUND = r"(?:([0-9]{1,12}(?:\.[0-9]{1,4})?)\s*([万亿]?)\s*([^-0-9~～至到\s]{0,8})\s*)?"
_RANGE = re.compile(rf"(?:([a-z_ ]+|死亡|重伤|轻伤)[:：]?\s*)?{_BOUND}([-~～至到])?\s*{_BOUND}")
_MULTIPLES = {"": 1, "万": 1e4, "亿": 1e8}
_UNITS = {
    **dict.fromkeys(("元", "yuan"), ("money", 1)),
    **dict.fromkeys(("克", "g"), ("drugs", 1)),
    **dict.fromkeys(("千克", "公斤", "kg"), ("drugs", 1000)),
    **dict.fromkeys(("mg", "毫克"), ("alcohol", 1)),
    **dict.fromkeys(("年", "y"), ("months", 12)),
    **dict.fromkeys(("个月", "月", "m"), ("months", 1)),
}
_KINDS = {"死亡": "deaths", "重伤": "serious injuries", "轻伤": "minor injuries"}


class Range(NamedTuple):
    """Both ends are in it."""

    kind: str
    low: float
    high: float

    def holds(self, value: float | None) -> bool:
        return value is not None and self.low <= value <= self.high

    @property
    def keys(self) -> list[str]:
        return [key_of(self.kind, self.low), key_of(self.kind, self.high)]


def key_of(kind: str, value: float) -> str:
    return f"{kind}/{min(value, 1e15 - 1):020.4f}"


def amount_range(given: str) -> Range:
    if (found := _read(given, None)) and found.kind in AMOUNTS:
        return found
    raise InputError(Message("bad_amount", given=given))


def sentence_range(given: str) -> Range:
    if (found := _read(given, "months")) and found.kind == "months":
        return found
    raise InputError(Message("bad_sentence", given=given))


def _read(given: str, usual: str | None) -> Range | None:
    if not (found := _RANGE.fullmatch(re.sub("[,，人]", "", given[:80].strip().lower()))):
        return None
    named, low, low_times, low_unit, dash, high, high_times, high_unit = found.groups("")
    units = [_UNITS.get(unit) for unit in (low_unit or high_unit, high_unit or low_unit) if unit]
    kinds = {unit and unit[0] for unit in units} | (
        {_KINDS.get(named, named.strip().replace("_", " "))} - {""}
    )
    kind = kinds.pop() if kinds else usual or ("money" if low_times or high_times else None)
    if kinds or not kind or not (low or high):
        return None
    sizes = [unit[1] if unit else 1 for unit in units] or [1, 1]
    # In 3-30万 the one 万 is for both ends, and in 5000-3万 it is not.
    is_shared = not (low_times or low_unit) and bool(low and high) and float(low) < float(high)
    least = float(low or 0) * _MULTIPLES[high_times if is_shared else low_times] * sizes[0]
    most = float(high) * _MULTIPLES[high_times] * sizes[1] if high else math.inf if dash else least
    return Range(kind, least, most) if least <= most else None
