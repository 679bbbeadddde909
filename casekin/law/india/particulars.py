"""What tells two cases under one law apart, beyond the elements that the graph holds."""

import re

from casekin.core.records import Span
from casekin.law.india.entities import find_sums

_RATE = re.compile(
    r"""(?<![\d.])(\d{1,2}(?:\.\d{1,2})?)[ ]?(?:%|per[ ]?cent\.?)[ ](?:interest[ ])?
    (?:per[ ]annum|p\.a\b|(per[ ](?:month|mensem)|p\.m\b))""",
    re.VERBOSE,
)
_FINDINGS = re.compile(r"\b(?:[Tt]rial [Cc]ourt|Sessions Judge|High Court|Tribunal) (?:found|held)")


def figures(text: str) -> tuple[float, float]:
    largest = max((value for value, _ in find_sums(text, Span(0, len(text)))), default=0.0)
    rates = (float(figure) * (12 if monthly else 1) for figure, monthly in _RATE.findall(text))
    return largest, max(rates, default=0.0)


def particulars(text: str) -> list[str]:
    return ["interest at a stated rate"] if _RATE.search(text) else []


def parts(text: str) -> tuple[int, int]:
    """A judgment has no set place for the relief that is sought, so the first part is empty."""
    findings = _FINDINGS.search(text)
    return 0, findings.start() if findings else 0
