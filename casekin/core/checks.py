"""What a draft cites, and what a check makes of it."""

import datetime
from dataclasses import dataclass
from typing import Literal, NamedTuple

from casekin.core.records import Case, Citation, Precedent, Provision, Span
from casekin.core.results import Stretch, Successor

ProvisionStatus = Literal[
    "in force",
    "repealed",
    "superseded",
    "no such article",
    "not loaded",
    "not yet in force",
    "unknown",
]
CaseStatus = Literal["found", "upset", "not in the library"]
QuotationStatus = Literal["matches", "abridged", "differs", "not checked"]
Verdict = Literal["ok", "unverified", "wrong"]


class Quoted(NamedTuple):
    """Words that a draft gives as its source's. Without quotation marks they may be its own."""

    span: Span
    is_marked: bool


class Reference(NamedTuple):
    """One citation in a draft, as its legal system reads it."""

    cited: Citation | Precedent
    quoted: Quoted | None = None
    is_guessed: bool = False  # the draft does not name the act beside the number
    is_historical: bool = False  # the draft says that it means the law of an earlier time


@dataclass(frozen=True, kw_only=True)
class CheckedQuotation:
    """In `difference`, the source's words are `removed`, and the draft's are `added`."""

    text: str
    status: QuotationStatus
    difference: tuple[Stretch, ...] = ()


@dataclass(frozen=True, kw_only=True)
class CheckedCitation:
    """Of a `provision`, or else of a case. `span` points into the `Check`'s text."""

    name: str
    span: Span
    status: ProvisionStatus | CaseStatus
    verdict: Verdict
    day: datetime.date | None = None  # on which the provision ended, or will begin
    provision: Provision | None = None
    successors: tuple[Successor, ...] = ()
    case: Case | None = None
    quotation: CheckedQuotation | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Check:
    """A draft's citations, in the order of its normalised `text`."""

    text: str
    as_of: datetime.date
    citations: tuple[CheckedCitation, ...]

    @property
    def wrong(self) -> tuple[CheckedCitation, ...]:
        return tuple(own for own in self.citations if own.verdict == "wrong")
