"""What must hold of every Chinese judgment. An exception is a misreading, or the court's slip."""

import datetime
import re
from collections.abc import Iterator
from functools import cache

from casekin.core.messages import Message
from casekin.core.records import Case, Conviction, Defendant, Sentence, Span
from casekin.law.china.accused import defendants_listed
from casekin.law.china.charges import defining_provision
from casekin.law.china.penalties import severity
from casekin.law.china.rulings import rulings
from casekin.law.tables import table_lines

# The eighth and ninth amendments took the death penalty from 22 offences.
_LAST_ABOLITION = datetime.date(2015, 11, 1)
_LONGEST_COMBINED = 300  # months, under article 69
_TERMS = ("imprisonment", "detention", "surveillance")
_OPEN = ("remanded", "retrial ordered")


def doubts(case: Case) -> Iterator[Message]:
    if case.court and not case.region and case.court_level != "supreme":
        yield Message("doubt_no_region", court=case.court)
    year = re.match(r"\W([0-9]{4})\W", case.case_number or "")
    if year and case.date and case.date.year < int(year[1]):
        yield Message("doubt_date_before_number", date=case.date, number=case.case_number)
    if case.kind == "criminal" and case.section("verdict"):
        yield from _of_verdict(case)
        for one in case.defendants:
            yield from _of_sentence(one, case.date)


def _of_verdict(case: Case) -> Iterator[Message]:
    said = rulings(case.text, case.sections.get("verdict", Span(0, 0)))
    standing = "".join(span.of(case.text) for effect, span in said if effect != "set aside")
    is_cleared = any(one.result == "acquitted" or one.acquitted_of for one in case.defendants)
    if "无罪" in standing and not is_cleared:
        yield Message("doubt_no_acquittal")
    if not case.charges:
        yield Message("doubt_no_charge")
    if case.outcome is None or case.outcome in _OPEN:
        return
    decided = [one for one in case.defendants if one.result]
    if len(decided) < max(len(defendants_listed(case.text, case.sections)), 1):
        yield Message("doubt_defendant_undecided", count=len(decided))
    found = {charge for one in decided for charge in (*one.charges, *one.acquitted_of)}
    for charge in case.charges if found else ():
        if charge not in found:
            yield Message("doubt_charge_not_in_verdict", charge=charge)


def _of_sentence(one: Defendant, date: datetime.date | None) -> Iterator[Message]:
    if one.result != "convicted":
        return
    if not one.convictions:
        yield Message("doubt_sentence_without_charge", name=one.name)
    if not (sentence := one.sentence) or (sentence.kind == "imprisonment" and not sentence.months):
        yield Message("doubt_no_term", name=one.name)
        return
    for conviction in one.convictions:
        if _is_above_maximum(conviction, date):
            yield Message("doubt_above_maximum", name=one.name, charge=conviction.charge)
    parts = [c.sentence for c in one.convictions if c.sentence]
    is_below = any(severity(part)[:2] > severity(sentence)[:2] for part in parts)
    if is_below or (sentence.months or 0) > _LONGEST_COMBINED:
        yield Message("doubt_combined_sentence", name=one.name)
    if sentence.is_suspended and sentence.kind in _TERMS and (sentence.months or 0) > 36:
        yield Message("doubt_probation", name=one.name)


def _is_above_maximum(conviction: Conviction, date: datetime.date | None) -> bool:
    provision = defining_provision(conviction.charge)
    most = _maximums().get(provision.article) if provision else None
    if not (most and (sentence := conviction.sentence)):
        return False
    if most.kind == "life" and (date is None or date < _LAST_ABOLITION):
        return False
    return severity(sentence)[:2] > severity(most)[:2]


@cache
def _maximums() -> dict[str, Sentence]:
    pairs = (line.split() for line in table_lines(__package__, "maximums.txt"))
    return {
        article: Sentence("imprisonment", int(most)) if most.isdigit() else Sentence(most)
        for article, most in pairs
    }
