"""Find the one case that a user names, by its id or by its case number."""

import re

from casekin.backend.interfaces import TAGS, Condition, unknown_case
from casekin.core.errors import AmbiguousCaseError, UnknownCaseError
from casekin.core.messages import Message
from casekin.core.records import Case
from casekin.index.fields import name_tag
from casekin.index.snapshot import Snapshot
from casekin.law.unicode import unicode_form


def find_case(name: str, snapshot: Snapshot) -> Case:
    """An id comes first. A title, a party or part of a number finds nothing: it may be removed."""
    store = snapshot.store
    try:
        return store.cases.get(name)
    except UnknownCaseError:
        tag = name_tag(name, snapshot.law)
    tagged = store.index.match([Condition(TAGS, "is", [tag])]) if tag else []
    found = [
        case
        for case in store.cases.read(sorted(tagged))
        if case.case_number and _bare(case.case_number) == _bare(name)
    ]
    if len(found) > 1:
        cases = [
            f"{c.id} ({' '.join(map(str, filter(None, (c.title, c.court, c.date))))})"
            for c in found
        ]
        raise AmbiguousCaseError(Message("ambiguous_number", number=name, cases=cases))
    if not found:
        raise unknown_case(name)
    return found[0]


def _bare(number: str) -> str:
    return re.sub(r"[^\w-]", "", unicode_form("NFKC", number)).casefold()
