"""What a report says of one judgment, under the opinion 法发〔2020〕24号."""

import re

from casekin.core.records import Case
from casekin.law.china.tiers import binds, is_guiding

_OFFENCE_FOUND = re.compile("本院认为[^\n]{0,600}?构成")


def treatment(case: Case) -> str:
    if not is_guiding(case):
        return "consult"
    return "follow" if binds(case) else "not_followed"


def finding_start(case: Case) -> int | None:
    reasoning = case.sections.get("reasoning") if case.kind == "criminal" else None
    finding = _OFFENCE_FOUND.search(case.text, *reasoning) if reasoning else None
    return finding.start() if finding else None
