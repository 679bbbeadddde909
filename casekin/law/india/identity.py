"""Whether a text is Indian law, and what two copies of one judgment have in common."""

import re

from casekin.law.india import layout, statute_tables
from casekin.law.india.typography import normalise

_OPENING = 5000
_ACT = re.compile(
    r"""<(?:\w+:)?akomaNtoso\b
    | ^\d{1,3}-?[A-Z]{0,2}\.[ ][A-Z\[][^.]{3,200}\.[ ]?(?:—|--?)
    | \APART[ ][IVX]{1,5}[AB]?(?:\n[A-Z ,-]{5,}$|\.—)
    | \ATHE[ ]CONSTITUTION[ ]OF[ ]INDIA$
    | \A[A-Z]{3,10}[ ]SCHEDULE(?:$|[ ]\[Art)
    | ^(?:BE|Be)[ ]it[ ]enacted[ ]by""",
    re.VERBOSE | re.MULTILINE,
)
_COURT_WORDS = re.compile(
    r"\b(?:appellant|respondent|petitioner|accused|learned|impugned|High Court|writ petition"
    r"|prosecution|convicted|special leave|plaintiff|decree|tribunal)",
    re.IGNORECASE,
)
_FEWEST_COURT_WORDS = 4
_NOT_ESSENTIAL = re.compile(r"[\W_]+")


def recognises(text: str) -> bool:
    opening = normalise(text[:_OPENING])
    if len(opening.encode("ascii", "ignore")) < 0.9 * len(opening):
        return False
    if _ACT.search(opening) or statute_tables.is_table(text):
        return True
    if "```" in text[:_OPENING]:  # a manual may quote a judgment
        return False
    cues = {word.lower() for word in _COURT_WORDS.findall(opening)}
    court = layout.COURT.search(opening, 0, 1000)
    headed = court and (cues or layout.heading_end(opening) or layout.parties(opening, 1000))
    return bool(headed) or len(cues) >= _FEWEST_COURT_WORDS


def split_judgments(text: str) -> list[str]:
    """Indian judgments are published one to a file, and quote one another's headings."""
    return [text]


def essence(text: str) -> str:
    """The letters and digits. The heading counts: one order is often made in many cases."""
    return _NOT_ESSENTIAL.sub("", text.lower())
