"""Find the other judgments that one names: by case number, or as a guiding case (指导案例)."""

import re
from collections.abc import Iterable, Iterator

from casekin.core.records import Case, Precedent, Span
from casekin.law.china.guiding import LABEL, guiding_number
from casekin.law.china.layout import CASE_NUMBER
from casekin.law.china.typography import is_case_number, name_key

_NUMBER = re.compile(CASE_NUMBER)
_GUIDING = re.compile(LABEL)


def find_precedents(text: str, own_numbers: Iterable[str]) -> Iterator[Precedent]:
    """Most are the earlier instances of the same dispute, or a defendant's earlier convictions."""
    own = {*map(name_key, own_numbers)}
    for match in _NUMBER.finditer(text):
        name = match[0].replace("\n", "")
        if is_case_number(name) and (key := name_key(name)) not in own:
            yield Precedent(name, (key,), Span(*match.span()))
    for match in _GUIDING.finditer(text):
        if (number := guiding_number(match[0])) and number not in own:
            yield Precedent(number, (number,), Span(*match.span()))


def precedent_keys(case: Case) -> list[str]:
    return [name_key(number) for number in (case.case_number, case.guiding_number) if number]


def has_unique_keys(case: Case) -> bool:
    """Before 2016 each court made up its own case numbers. A published case's is national."""
    return bool(case.authority)
