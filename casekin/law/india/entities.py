"""Find the roles, acts, things, results and circumstances that a text tells of."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from casekin.core.records import Entity, Span
from casekin.law.india.typography import SENTENCE_END
from casekin.law.lexicon import Lexicon, amount

_FIGURE = r"\d(?:,?\d){0,14}(?:\.\d{1,2})?"
_SCALE = r"lakhs?|lacs?|crores?"
_RUPEES = re.compile(
    rf"""(?=[RI₹\d])(?<![\w,.])(?:
        (?:Rs\.?|INR|₹|Rupees)[ ]?(?P<figure>{_FIGURE})(?:[ ]?(?P<scale>(?i:{_SCALE}))\b|/-)?
        | (?P<figure2>{_FIGURE})[ ](?:(?P<scale2>{_SCALE})\b(?:[ ](?:of[ ])?rupees)?|rupees)
          (?![ ](?:of[ ])?(?:people|persons|tonnes|tons|acres|shares|units|litres|votes|square))
    )""",
    re.VERBOSE,
)
_SCALES = {"l": 1e5, "c": 1e7, "": 1.0}
_FLOORS = (1e3, 1e4, 1e5, 1e6, 1e7)
_BANDS = (
    "under Rs 1,000",
    "Rs 1,000 to 10,000",
    "Rs 10,000 to 1 lakh",
    "Rs 1 to 10 lakh",
    "Rs 10 lakh to 1 crore",
    "Rs 1 crore or more",
)
_DENIED_BEFORE = re.compile(
    r"""\b(?:no(?![.]|[ ](?:doubt|\d))|not(?![ ](?:only|in[ ]dispute|disputed|denied))|never|neither
        |nor|without|absence[ ]of|denied|failed[ ]to[ ](?:prove|establish)|acquitted[ ]of)
    [ ](?:(?!(?:but|and|when|because|as|since|who|which|he|she|they)\b)[\w'-]{1,20}[ ]){0,3}$""",
    re.VERBOSE | re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"""[ ](?:(?!(?:but|and|who|which)\b)[\w'-]{1,20}[ ]){0,3}?
    (?:was|were|is|are|has|have|had|could|can)
    (?:[ ]?(?:not|never)[ ](?:been[ ]|be[ ])?
        (?:proved|proven|established|made[ ]out|found|recovered|recorded|believed|held|given)
      |[ ](?:been[ ])?(?:disbelieved|disproved|ruled[ ]out))\b""",
    re.VERBOSE,
)
_REACH = 90


def find_entities(text: str, span: Span) -> list[Entity]:
    sums = (amount(value, _FLOORS, _BANDS, place) for value, place in find_sums(text, span))
    return sorted([*_lexicon().find(text, span), *sums], key=lambda entity: entity.span)


def is_denied(text: str, span: Span) -> bool:
    before = SENTENCE_END.split(text[max(span.start - _REACH, 0) : span.start])[-1]
    return bool(_DENIED_BEFORE.search(before) or _DENIED_AFTER.match(text, span.end))


def hypernym(kind: str, name: str) -> str | None:
    if kind == "result" and name in _BANDS:
        return "sum of money"
    return _lexicon().hypernyms.get((kind, name))


def find_sums(text: str, span: Span) -> Iterator[tuple[float, Span]]:
    for found in _RUPEES.finditer(text, *span):
        figure = float((found["figure"] or found["figure2"]).replace(",", ""))
        scale = _SCALES[(found["scale"] or found["scale2"] or "")[:1].lower()]
        yield figure * scale, Span(*found.span())


@cache
def _lexicon() -> Lexicon:
    table = files(__package__).joinpath("elements.txt").read_text("utf-8")
    return Lexicon(table, whole_words=True)
