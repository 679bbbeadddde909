"""What must hold of a judgment in any legal system."""

import datetime
from collections.abc import Iterator

from casekin.core.messages import Message
from casekin.core.records import Case
from casekin.law.system import LegalSystem


def doubts(case: Case, law: LegalSystem) -> Iterator[Message]:
    """Each gives a cause to read the judgment itself before relying on what was read from it."""
    if case.is_ocr:
        yield Message("doubt_ocr")
    if not case.court:
        yield Message("doubt_no_court")
    if not case.date:
        yield Message("doubt_no_date")
    elif case.date > datetime.date.today():
        yield Message("doubt_future_date", date=case.date)
    if not case.section("verdict"):
        yield Message("doubt_no_verdict")
    elif not case.outcome:
        yield Message("doubt_no_outcome")
    yield from law.doubts(case)
