"""A case's facts as a lawyer would put them in a query."""

import re

from casekin.core.records import Case, Span
from casekin.law.india.act_names import find_act_names
from casekin.law.india.references import find_references
from casekin.law.india.typography import SENTENCE_END

# About 300 and 1,000 words: the lengths of AILA's first ten queries.
_SHORTEST, _LONGEST = 1800, 6000
_PARAGRAPH_NUMBER = re.compile(r"^\d{1,3}\. ?", re.MULTILINE)
_LEFT_OVER = re.compile(
    r"(?:\b(?:under|of|the|and|read with) ){0,3}\0(?:[ ,]{0,2}(?:of |the ){0,2}\0)*"
)


def summing_up(case: Case) -> str:
    """An Indian judgment has no set place for one."""
    return ""


def key_passages(case: Case) -> list[Span]:
    return [case.sections["facts"]] if "facts" in case.sections else []


def narrative(case: Case) -> str:
    """The opening without the law that it cites, which is what models learn to infer from it."""
    start, end = case.sections.get("facts", Span(0, 0))
    verdict = case.sections.get("verdict", Span(len(case.text), 0)).start
    end = min(max(end, start + _SHORTEST), start + _LONGEST, verdict)
    if stop := SENTENCE_END.search(case.text, max(end - 2, start), min(end + 400, verdict)):
        end = stop.end()
    opening = case.text[start:end]
    cited = [
        *(reference.span for reference in find_references(opening)),
        *(name.span for name in find_act_names(opening)),
        *(Span(p.span.start - start, p.span.end - start) for p in case.precedents),
    ]
    kept, free = [], 0
    for span in sorted(span for span in cited if 0 <= span.start < len(opening)):
        kept.append(opening[free : span.start])
        free = max(free, span.end)
    told = _PARAGRAPH_NUMBER.sub("", "\0".join([*kept, opening[free:]]))
    return " ".join(_LEFT_OVER.sub("", told).split()).replace(" .", ".").replace(" ,", ",")
