"""Retell a judgment's facts as a query would: the training text for every model."""

import re

from casekin.core.records import Case, Span
from casekin.law.china.charges import named_charges

_LONGEST = 1500
_SHORTEST = 40
_SUMMING_UP = 300
_FINDINGS = re.compile(r"(?:经(?:本院)?(?:依法|开庭|公开)?审理|本院)查明[：，]?")
_EVIDENCE = re.compile(
    r"""(?:上述|以上|前述)(?:指控|犯罪|查明|认定)?的?事实 | 认定(?:上述|以上) | 证据如下 | 下列证据
    | (?:公诉机关|检察院|该院)(?:据此)?认为 | 为[证支][实明持] | 针对(?:上述)?指控 | 就(?:上述|指控)
    | 原[判审](?:法院)?(?:认为|根据|依照|以)""",
    re.VERBOSE,
)
_CITED = re.compile(r"《[^《》]{1,60}》(?:第[^，。；]{1,60})?")


def narrative(case: Case) -> str:
    return _without_names("".join(span.of(case.text) for span in _told(case))[:_LONGEST], case)


def summing_up(case: Case) -> str:
    """A criminal court opens its reasoning with just those facts that make the offence."""
    opening = case.section("reasoning")[:_SUMMING_UP] if case.kind == "criminal" else ""
    return _without_names(opening, case)


def key_passages(case: Case) -> list[Span]:
    """The facts without the evidence, and the reasoning, where the circumstances are weighed."""
    told = _told(case)
    reasoning = case.sections.get("reasoning")
    if reasoning is None or reasoning.start < told[-1].end:
        return told
    return [*told, Span(reasoning.start, min(reasoning.end, reasoning.start + 2 * _LONGEST))]


def _without_names(text: str, case: Case) -> str:
    """Of acts, charges, the cause and the parties."""
    text = _CITED.sub("", text)
    for charge in reversed(list(named_charges(text, Span(0, len(text))))):
        text = text[: charge.span.start] + text[charge.span.end :]
    for name in filter(None, [case.cause, *case.parties]):
        text = text.replace(name, "，")
    return text


def _told(case: Case) -> list[Span]:
    parts = (case.sections[name] for name in ("facts", "reasoning") if case.section(name))
    facts = next(parts, Span(0, len(case.text)))
    told = _until_evidence(case.text, *facts)
    if findings := _FINDINGS.search(case.text, facts.start + 1, facts.end):
        found = _until_evidence(case.text, findings.end(), facts.end)
        # A criminal court's findings repeat the indictment; a civil court's add to the claim.
        if case.kind != "criminal" and told.end < findings.start():
            return [Span(told.start, min(told.end, told.start + _LONGEST // 2)), found]
        if found.end - found.start > told.end - told.start:
            return [found]
    return [told]


def facts_found(text: str, facts: Span) -> Span:
    """The court's findings, or else the indictment's account, without the evidence."""
    starts = [found.end() for found in _FINDINGS.finditer(text, *facts)]
    told = [_until_evidence(text, start, facts.end, facts.end) for start in [facts.start, *starts]]
    return next((span for span in told[1:] if span.end - span.start > 2 * _SHORTEST), told[0])


def _until_evidence(text: str, start: int, end: int, longest: int = _LONGEST) -> Span:
    end = min(end, start + longest)
    evidence = _EVIDENCE.search(text, start + _SHORTEST, end)
    return Span(start, evidence.start() if evidence else end)
