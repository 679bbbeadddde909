"""What a report is to hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from casekin.core.messages import Language
from casekin.core.query import Query


@dataclass(frozen=True)
class Remarks:
    """The lawyer's own words on a case. An excerpt that is given replaces the one chosen for it."""

    name: str = ""  # by which to call the case, should it have left the library
    facts: str | None = None
    holding: str | None = None
    note: str = ""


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
    statistics: bool = True
    matter: str = ""
    conclusion: str = ""
    remarks: Mapping[str, Remarks] = field(default_factory=dict)  # by id
    # Gives the law, the statistics and the tiers' cases. By default, the first search.
    basis: Query | None = None
    fills_tiers: bool = False  # with their strong matches, which are otherwise only named
