"""All that a judgment decides: its outcome, what became of the claim or of each defendant."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from casekin.core.records import RESULTS, Conviction, Defendant, Mention, Sentence, Span
from casekin.law.china import outcomes
from casekin.law.china.charges import found_proved, named_charges
from casekin.law.china.circumstances import with_findings
from casekin.law.china.defendants import read_defendants
from casekin.law.china.penalties import severity
from casekin.law.china.rulings import rulings

_NOWHERE = Span(0, 0)
# A digest tells who gave the verdict, and when, before it gives it.
_TOLD = re.compile(
    r"(?:判决|裁判)结果\n|(?=[^。]{0,160}?院)(?:(?!撤销|维持|判处|核准|驳回|被告|罪)[^。]){0,160}?"
    r"(?:作出|以)[^。，罪]{0,70}?(?:判决|裁定)书?[：，。]\n?(?=.)"
)
_SENTENCE_ALONE = re.compile("的(?:量刑|刑罚)部分")


class Verdict(NamedTuple):
    outcome: str | None
    result: str | None
    defendants: tuple[Defendant, ...] = ()
    charges: tuple[Mention, ...] = ()
    indicted: tuple[str, ...] = ()

    @property
    def sentence(self) -> Sentence | None:
        given = (defendant.sentence for defendant in self.defendants)
        return max(filter(None, given), key=severity, default=None)


def is_criminal_verdict(text: str, sections: Mapping[str, Span]) -> bool:
    """For a text whose heading does not tell."""
    return bool(_charges_in_words(text, sections))


def read_verdict(
    text: str, sections: Mapping[str, Span], kind: str | None, procedure: str | None
) -> Verdict:
    verdict = sections.get("verdict", _NOWHERE)
    if told := _TOLD.match(text, *verdict):
        sections = {**sections, "verdict": Span(told.end(), verdict.end)}
    outcome = outcomes.outcome(sections.get("verdict", _NOWHERE).of(text), kind, procedure)
    if kind != "criminal":
        is_first = outcome is None or (outcome in RESULTS and procedure not in outcomes.REVIEWING)
        return Verdict(
            outcome, outcome if is_first else outcomes.claim_result(text, sections, outcome)
        )
    defendants, indicted = read_defendants(text, sections, outcome)
    charges = _charges(text, sections, defendants, indicted)
    if len(named := {charge.value for charge in charges}) == 1:
        defendants = [_of_the_only_charge(one, *named) for one in defendants]
    defendants = with_findings(defendants, text, sections)
    results = {defendant.result for defendant in defendants}
    result = next((name for name in ("convicted", "acquitted") if name in results), None)
    if outcome is None and not any(one.is_recited for one in defendants):
        outcome = result
    return Verdict(outcome, result, tuple(defendants), tuple(charges), tuple(indicted))


def _of_the_only_charge(one: Defendant, charge: str) -> Defendant:
    """A digest may name the charge in one sentence, and pass sentence in the next."""
    if one.result != "convicted" or one.convictions:
        return one
    return replace(one, convictions=(Conviction(charge, one.sentence, one.fine),))


def _charges(
    text: str,
    sections: Mapping[str, Span],
    defendants: Sequence[Defendant],
    indicted: Sequence[str],
) -> list[Mention]:
    """Those that stand. An acquittal, too, is a case about the charge that failed."""
    mentions = []
    for one in defendants:
        for charge in one.acquitted_of if one.result == "acquitted" else one.charges:
            mentions.append(_mention(text, charge, one.span or _NOWHERE))
    if mentions:
        return [*dict.fromkeys(mentions)]
    return [_mention(text, charge, _NOWHERE) for charge in indicted] or _charges_in_words(
        text, sections
    )


def _mention(text: str, charge: str, span: Span) -> Mention:
    """In the span if it is named there, and else where it is first named."""
    named = (m for place in (span, Span(0, len(text))) for m in named_charges(text, place))
    return next((m for m in named if m.value == charge), Mention("charge", charge, span))


def _charges_in_words(text: str, sections: Mapping[str, Span]) -> list[Mention]:
    """For a text in which nobody is sentenced or indicted in the usual form."""
    said = rulings(text, sections.get("verdict", _NOWHERE))
    # A charge stands if only its sentence is set aside.
    standing = (
        s for effect, s in said if effect != "set aside" or _SENTENCE_ALONE.search(text, *s)
    )
    if found := [charge for span in standing for charge in found_proved(text, span)]:
        return found
    spans = (sections.get(name, _NOWHERE) for name in ("history", "reasoning", "parties", "facts"))
    return next(filter(None, (found_proved(text, span) for span in spans)), [])
