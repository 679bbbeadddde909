"""Choose what a report quotes of a judgment: its facts, its holding and its verdict."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from casekin.core.records import Case, Span
from casekin.law import LegalSystem

# A stop ends no sentence after a paragraph's number, or after "Smt", "No" or an initial.
_SENTENCE_END = re.compile(r"[。；]”?|(?:\b[a-z]{2,30}|[a-z]{3}|\b[0-9]{4}|\))\.\s")
_GAP = "……"


class Facts(NamedTuple):
    text: str
    is_claimed: bool  # by a party or the prosecution


def facts_of(case: Case, law: LegalSystem) -> Facts:
    """What a court found, or else the first account that the judgment gives."""
    told = law.account(case)
    quoted = _excerpt(told.of(case.text), 0, law.QUOTED_CHARACTERS)
    return Facts(quoted, law.is_claimed(case, told))


def holding_of(case: Case, closest: int | None, length: int) -> str:
    """The published holding, or else the reasoning from the place that is closest to the point."""
    if holding := case.section("holding").strip():
        return holding
    reasoning = case.section("reasoning").rstrip()
    if reasoning.endswith("："):  # its last sentence only leads to the verdict
        reasoning = reasoning[: reasoning.rfind("。") + 1] or reasoning
    if closest is None or len(reasoning) <= length:
        return _excerpt(reasoning, 0, length)
    # A passage may start within a sentence, and so lose whose view it states.
    start = max(closest - case.sections["reasoning"].start, 0)
    return _excerpt(reasoning, max(reasoning.rfind(mark, 0, start) + 1 for mark in "。\n"), length)


def verdict_of(case: Case, length: int) -> str:
    return _excerpt(case.section("verdict").strip(), 0, length)


def joined(sentences: Sequence[Span], text: str) -> str:
    """With a mark wherever something lies between two of them."""
    parts, end = [], None
    for span in sorted(sentences):
        between = "" if end is None else text[end : span.start]
        parts += [_GAP if between.strip() else between, span.of(text)]
        end = span.end
    return "".join(parts).strip()


def _excerpt(text: str, start: int, length: int) -> str:
    """Whole sentences from `start`, with a mark wherever something is left out."""
    end = start + length
    if end < len(text):
        ends = _SENTENCE_END.finditer(text, start + length // 3, end)
        end = max((mark.end() for mark in ends), default=end)
    before, after = (_GAP if left.strip() else "" for left in (text[:start], text[end:]))
    return before + text[start:end].lstrip("”；").strip() + after
