"""What a user asks. A command, a request or a call builds one `Query`, and hands it on."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from casekin.core.errors import InputError
from casekin.core.records import Case, Provision, day_of, listed

SIGNALS = ("bm25", "dense", "graph")
DEFAULT_K = 10

Grouping = Literal["amount", "circumstance", "region", "year"]
Order = Literal["id", "date", "level", "sentence"]


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Conditions that every hit meets. `court` is any part of the court's name."""

    court: str | None = None
    court_level: str | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    charges: Sequence[str] = ()
    cause: str | None = None
    provisions: Sequence[str | Provision] = ()
    phrases: Sequence[str] = ()
    without_phrases: Sequence[str] = ()
    kind: str | None = None
    form: str | None = None
    procedure: str | None = None
    region: str | None = None
    outcome: str | None = None  # one of `OUTCOMES` or `PENALTIES`, or `suspended`
    result: str | None = None  # one of `RESULTS`
    authority: str | None = None
    indicted: Sequence[str] = ()
    not_convicted_of: Sequence[str] = ()
    circumstances: Sequence[str] = ()  # of `CIRCUMSTANCES` and `ROLES`
    amounts: Sequence[str] = ()  # ranges such as 10-20克
    sentence: str | None = None  # a range such as 1y-3y
    where: str | None = None  # an expression of exact terms

    def __post_init__(self) -> None:
        for name, given in vars(self).items():
            value: object = given
            if getattr(Filters, name) == ():
                value = tuple(listed(() if given is None else given))
            elif name in ("since", "until"):
                value = day_of(given) if given else None
            elif not isinstance(given, str | None):
                raise InputError(f"{name} must be one string, not {type(given).__name__}")
            object.__setattr__(self, name, value)


@dataclass(frozen=True, kw_only=True)
class Query:
    """The facts are `text`, or those of the case, or the id, in `like`. See `Library.search`."""

    text: str | None = None
    like: Case | str | None = None
    issue: str | None = None
    k: int | None = None
    filters: Filters = field(default_factory=Filters)
    within: Sequence[str] | None = None
    assume: Sequence[str] = ()
    exclude: Sequence[str] = ()
    signals: Sequence[str] = SIGNALS
    rerank: bool | None = None
    as_of: datetime.date | None = None  # the day whose law is meant; by default, today

    def __post_init__(self) -> None:
        for name in ("within", "assume", "exclude", "signals"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(listed(given)))
        object.__setattr__(self, "as_of", day_of(self.as_of) if self.as_of else None)
        if self.k is not None and self.k < 1:
            raise InputError(f"k must be 1 or more, not {self.k}")
        if not self.signals or set(self.signals) - set(SIGNALS):
            raise InputError(f"signals must be some of {', '.join(SIGNALS)}, not {[*self.signals]}")

    @classmethod
    def of(cls, facts: str | Case | None) -> "Query":
        return cls(like=facts) if isinstance(facts, Case) else cls(text=facts)

    @property
    def size(self) -> int:
        """How many hits are wanted."""
        return self.k or (DEFAULT_K if self.within is None else len(self.within))
