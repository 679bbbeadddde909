"""What a report says of an Indian judgment. No rule orders its cases by the forum."""

from collections.abc import Callable, Collection

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Case, Span
from casekin.law.system import Forum


def find_forum(
    name: str, higher: str | None, regions_of: Callable[[str], Collection[str]]
) -> Forum:
    raise InputError(Message("forum_not_used"))


def court_names(typed: str, limit: int) -> list[str]:
    return []


def treatment(case: Case) -> str:
    return "precedent"


def finding_start(case: Case) -> None:
    return None


def account(case: Case) -> Span:
    return case.sections.get("facts") or case.sections.get("reasoning") or Span(0, len(case.text))


def is_claimed(case: Case, span: Span) -> bool:
    """The judge tells the facts, and says there whose case they are."""
    return False
