"""Find the other judgments that one names: by case number, or as a guiding case (指导案例)."""

import re
from collections.abc import Iterator

from casekin.core.records import Case, Precedent, Span
from casekin.law.china.layout import CASE_NUMBER
from casekin.law.china.typography import is_case_number, name_key

_NUMBER = re.compile(CASE_NUMBER)
_GUIDING = re.compile("指导性?案例第?([0-9]{1,4})号")


def find_precedents(text: str, own_number: str, own_title: str) -> Iterator[Precedent]:
    """Most are the earlier instances of the same dispute, or a defendant's earlier convictions."""
    own = {name_key(own_number), *_guiding_keys(own_title + text[:30])}
    for match in _NUMBER.finditer(text):
        name = match[0].replace("\n", "")
        if is_case_number(name) and (key := name_key(name)) not in own:
            yield Precedent(name, (key,), Span(*match.span()))
    for match in _GUIDING.finditer(text):
        if (key := _guiding_keys(match[0])[0]) not in own:
            yield Precedent(key, (key,), Span(*match.span()))


def precedent_keys(case: Case) -> list[str]:
    numbers = [name_key(case.case_number)] if case.case_number else []
    guiding = _guiding_keys(case.title + case.text[:30]) if case.authority == "guiding" else []
    return numbers + guiding


def _guiding_keys(text: str) -> list[str]:
    return [f"指导案例{int(number)}号" for number in _GUIDING.findall(text)]


def has_unique_keys(case: Case) -> bool:
    """Before 2016 each court made up its own case numbers. A published case's is national."""
    return bool(case.authority)
