"""What a report is to hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from casekin.core.messages import Language
from casekin.core.query import Query


@dataclass(frozen=True)
class Report:
    searches: Sequence[tuple[Query, Sequence[str]]]  # each with the ids that were picked from it
    author: str = ""
    forum: str | None = None
    higher_court: str | None = None
    full_texts: bool = False
    language: Language | None = None
    # Of the pending case. By default, those that were searched for.
    facts: str | None = None
    issues: str | None = None
