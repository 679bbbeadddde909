"""Find references to sections, articles and rules of court, before it is known of which act."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from casekin.core.records import Span

Unit = Literal["section", "article", "order"]

_SECTION = r"(?:[Uu]/[Ss](?:s|ec)?|[Ss]ec(?:tion|tions|s)?|SECTIONS?|[Ss][Ss]?(?=\.|[ ]\d))"
_ARTICLE = r"(?:(?:[Uu]/)?[Aa]rt(?:icle|icles|s)?|ARTICLES?)"
_NUMBER = r"""
    (?P<digits>[1-9](?:O\d|\d{0,2})) (?!\d|,\d{3}\b(?<=00)|[./-]\d\d?[./-]\d|\.\d)
    (?: -?(?!IPC|CPC|BNS|BSA|B\.[ ]?[NS]\.|Cr|I\.[ ]?P|II)(?P<letters>[A-Z]{1,3})(?![A-Za-z])
      | -?(?P<small>[a-h])\b
      | [ ]?-?[ ](?P<apart>[A-H])(?![\w']|\.[ ]?[A-Z]\.)(?![ ](?!of|and|read|or|r/w|is|was|to)[a-z])
      | [ ](?!II|IV|PC)(?P<pair>[A-Z]{2})(?=[(,]|[ ]?\(|[ ]of)
      | (?![a-z]{2})|(?=of|and|read) )
"""
_CLAUSE = r"[ ]?\([ ]?(?:\d{1,2}-?[A-Z]?|[a-z]{1,4}|[A-Z]|[IVX]{1,4})[ ]?\)"
_PART = r",?[ ]?[-(]?[ ]?(?i:part|pt\.?)[ -]{0,3}(?:II|I|1|2|11)\b\)?|[ -]II?\b(?!\.)"
_ITEM = re.compile(
    rf"""{_NUMBER} (?P<clauses>(?:{_CLAUSE}){{0,5}})
    (?:(?:,|[ ]and|[ ]&|[ ]or|[ ]?/)(?:{_CLAUSE}){{1,3}}){{0,5}} (?:{_PART})?""",
    re.VERBOSE,
)
_ORDER = re.compile(
    rf"""(?:(?i:order)[ ]?|O\.[ ]?|O(?=\d))(?P<order>\d\d?|[IVXL]{{1,7}})(?:-?(?P<letter>A))?,?[ ]?
    (?:(?i:rules?)|[Rr]r?\.?)[ ]?(?P<rule>\d{{1,3}}(?:-?[A-Z]\b)?) (?:{_CLAUSE}){{0,3}}
    (?:[ ](?:and|&)[ ](?P<second>\d{{1,3}})\b)?
    | (?i:rule)[ ](?P<rule2>\d{{1,3}}(?:-?[A-Z]\b)?) (?:{_CLAUSE}){{0,3}}
      [ ]of[ ](?:Order|O\.)[ ]?(?P<order2>\d\d?|[IVXL]{{1,7}})(?:-?(?P<letter2>A))?\b""",
    re.VERBOSE,
)
_KEYWORD = re.compile(rf"(?:(?P<section>{_SECTION})|{_ARTICLE})\.?[ ]?-?(?=\d)")
_START = re.compile(r"[SsUuAaOoRr](?<![\w'./].)(?=[a-zA-Z/]{0,7}\.?[ ]?-?[\dIVXL])")
_JOINT = re.compile(
    r"""[ ]?(?:,[ ]?)?
    (?:(?P<word>and/or|and[ ]also|and|or|&|/|(?P<range>to)|as[ ]well[ ]as
        |(?i:read[ ]with|r/w\.?|r\.w\.))
      [ ]?(?:under[ ])?)?""",
    re.VERBOSE,
)
_SUBDIVISION = re.compile(r"(?i:sub)[- ]{0,2}$")
_INITIAL = re.compile(r"(?<=\b[A-Z]\. )S\.")  # 321 U. S. 414
_QUANTITY = re.compile(
    r"[ ]?(?:%|/-|(?:years?|months?|days?|per|others?|persons|accused|acres|January|February|March"
    r"|April|May|June|July|August|September|October|November|December)\b)"
)
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}
# A longer range, such as ss. 4 to 90, describes an act more than it applies each section.
_LONGEST_RANGE = 10


class Number(NamedTuple):
    unit: Unit
    article: str
    paragraphs: tuple[int, ...] = ()


class Reference(NamedTuple):
    """A list of numbers that belong to one act: `ss. 147, 148 and 302 read with s. 149`."""

    numbers: tuple[Number, ...]
    span: Span


def find_references(text: str) -> Iterator[Reference]:
    free = 0
    for start in (found.start() for found in _START.finditer(text)):
        if start < free or not (reference := reference_at(text, start)):
            continue
        if not (_SUBDIVISION.search(text, max(start - 5, 0), start) or _INITIAL.match(text, start)):
            free = reference.span.end
            yield reference


def reference_at(text: str, start: int, unit: Unit | None = None) -> Reference | None:
    """With a `unit`, the numbers need no word such as `section` before them."""
    numbers: list[Number] = []
    position = end = start
    ranging = False
    while True:
        if unit != "article" and (order := _ORDER.match(text, position)):
            numbers += _rules(order)
            unit, end = "order", order.end()
        else:
            if keyword := _KEYWORD.match(text, position):
                named: Unit = "section" if keyword["section"] else "article"
                if unit and (named == "article") != (unit == "article"):
                    break
                unit, position = named, keyword.end()
            item = _ITEM.match(text, position)
            if not item or not unit or unit == "order":
                break
            if not keyword and _QUANTITY.match(text, item.end()):
                break
            number = _number(item, unit)
            numbers += [*(_between(numbers[-1], number) if ranging else ()), number]
            end = item.end()
        joint = _JOINT.match(text, end)
        if not joint or not joint[0].strip():
            break
        position = joint.end()
        ranging = bool(joint["range"]) and not _KEYWORD.match(text, position)
    return Reference(tuple(numbers), Span(start, end)) if numbers else None


def rule_name(order: str, rule: str) -> str:
    """The First Schedule of the Code of Civil Procedure numbers its rules afresh in each order."""
    numeral, letter = order.removesuffix("A"), "A" * order.endswith("A")
    if not numeral.isdigit():
        values = [_ROMAN[figure] for figure in numeral]
        signed = (-v if v < max(values[i:]) else v for i, v in enumerate(values))
        numeral = str(sum(signed))
    return f"O{numeral}{letter}R{rule.replace('-', '')}"


def _rules(found: re.Match[str]) -> list[Number]:
    order = (found["order"] or found["order2"]) + (found["letter"] or found["letter2"] or "")
    rules = filter(None, found.group("rule", "rule2", "second"))
    return [Number("order", rule_name(order, rule)) for rule in rules]


def _number(item: re.Match[str], unit: Unit) -> Number:
    letters = item["letters"] or item["small"] or item["apart"] or item["pair"] or ""
    first = re.match(r" ?\( ?(?:(\d+)|([AB])\b)", item["clauses"])
    if first and first[2] and not letters:  # 120(B) is a common way to write 120B
        letters = first[2]
    if (item["digits"], letters) == ("304", "I"):  # its Part I
        letters = ""
    digits = item["digits"].replace("O", "0")  # a scanner reads 302 as 3O2
    return Number(unit, digits + letters.upper(), (int(first[1]),) if first and first[1] else ())


def _between(low: Number, high: Number) -> list[Number]:
    if not (low.article.isdigit() and high.article.isdigit()):
        return []
    inner = range(int(low.article) + 1, int(high.article))
    return [Number(low.unit, str(n)) for n in inner] if len(inner) < _LONGEST_RANGE else []
