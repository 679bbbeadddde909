"""What a report says of one judgment, under the opinion 法发〔2020〕24号."""

import re

from casekin.core.records import Case, Span
from casekin.law.china.tiers import binds, is_guiding

_OFFENCE_FOUND = re.compile("本院认为[^\n]{0,600}?构成")
_FACTS_FOUND = re.compile(
    r"""(?:审理|审查|法院|本院|[一二原再]审|原判决?)(?:查明|认定)(?:了?如下|以下|的)?(?:法律|案件|基本)?
        (?:事实)?(?:如下|是|为)?[：，:]
    | (?:认定|确认|查明)的?(?:本案|案件)?(?:事实如下|(?:如下|以下)事实)[：，:]?
    | 复核确认： | 判决查明的事实，""",
    re.VERBOSE,
)
_EVIDENCE = re.compile(
    r"(?<=[。\n])(?:认定|证明|证实)?(?:上述|以上|前述)[^。，]{0,6}事实"
    r"|(?<=[。\n])(?:原[判审]|[一二]审|该院)[^。，]{0,4}认为"
)
_ALLEGED = re.compile("(?![^。]{0,30}(?:查明|认定))[^。，：]{0,60}(?:指控|诉称|再审称)")
_NO_ACCOUNT = re.compile("[^。]{0,60}(?:一致|相同|无异议?|属实|予以确认|证据)")
_SHORTEST_ACCOUNT, _LONGEST_ACCOUNT = 30, 2000  # characters


def treatment(case: Case) -> str:
    if not is_guiding(case):
        return "consult"
    return "follow" if binds(case) else "not_followed"


def finding_start(case: Case) -> int | None:
    reasoning = case.sections.get("reasoning") if case.kind == "criminal" else None
    finding = _OFFENCE_FOUND.search(case.text, *reasoning) if reasoning else None
    return finding.start() if finding else None


def account(case: Case) -> Span:
    """The first facts that a court finds, or else the first that are told, up to the evidence."""
    text, whole = case.text, Span(0, len(case.text))
    facts, reasoning = (case.sections.get(name) for name in ("facts", "reasoning"))
    # A published case tells only what was found, and a ruling may tell it among its reasons.
    searched = [] if case.authority and facts else [facts, None if case.findings else reasoning]
    for part in filter(None, searched):
        for found in _FACTS_FOUND.finditer(text, *part):
            span = _until_evidence(text, found.end(), part.end)
            is_told = span.end - span.start > _SHORTEST_ACCOUNT
            if is_told and not _NO_ACCOUNT.match(text, *span) and not is_claimed(case, span):
                before = max(found.start() - _SHORTEST_ACCOUNT, part.start)
                start = max(text.rfind(mark, before, found.start()) + 1 for mark in "。；\n")
                return Span(start or (before if before == part.start else found.end()), span.end)
    return _until_evidence(text, *(facts or reasoning or whole))


def is_claimed(case: Case, span: Span) -> bool:
    """Whether an account is a party's or the prosecution's."""
    is_in_claim = any(claim.start <= span.start < claim.end for claim in case.claims)
    return is_in_claim or bool(_ALLEGED.match(case.text, *span))


def _until_evidence(text: str, start: int, end: int) -> Span:
    evidence = _EVIDENCE.search(text, start + 1, end := min(end, start + _LONGEST_ACCOUNT))
    return Span(start, evidence.start() if evidence else end)
