"""What a library answers with: the results of a search, a comparison and a training."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from casekin.core.records import (
    UNVERIFIED,
    Amendment,
    Case,
    Holding,
    Provision,
    Span,
    Status,
    TreatmentKind,
)


class Stretch(NamedTuple):
    """A part of the difference between an old text and a new one."""

    kind: Literal["kept", "removed", "added"]
    text: str


@dataclass(frozen=True, kw_only=True)
class Successor:
    """The provision in the place of an old one; or, among `predecessors`, the old one.

    `origin` is `wording`, `official table`, `model-written table`, or `quotation`, by the judgment
    `case_id`. `change` and `note` are a `Counterpart`'s. `difference` needs both texts.
    """

    provision: Provision
    origin: str
    case_id: str | None = None
    text: str | None = None
    change: Literal["unchanged", "moved", "reworded", "changed"] | None = None
    note: Mapping[str, str] | None = None
    difference: tuple[Stretch, ...] = ()


@dataclass(frozen=True, kw_only=True)
class InferredProvision:
    """A provision that probably applies. `text` is None where its numbering is not loaded."""

    provision: Provision
    score: float
    status: Status
    text: str | None = None
    edition: datetime.date | None = None  # of the text
    is_of_day: bool | None = None  # whether that was surely its wording on the day in question
    headings: tuple[str, ...] = ()  # its part, chapter and section
    successors: tuple[Successor, ...] = ()
    has_no_successor: bool = False  # as against one that is not known
    predecessors: tuple[Successor, ...] = ()
    amendments: tuple[Amendment, ...] = ()  # since that day
    difference: tuple[Stretch, ...] = ()  # that they made, where both texts are loaded
    references: "References | None" = None  # where it was asked for by name


@dataclass(frozen=True, kw_only=True)
class References:
    """Other acts' articles that refer to a provision, and some of the cases that apply it."""

    articles: tuple[InferredProvision, ...]
    cases: tuple[Case, ...]
    case_count: int


@dataclass(frozen=True, kw_only=True)
class Passage:
    """The part of a judgment that best matches the query."""

    text: str
    start: int
    end: int
    section: str
    voice: Literal["claims", "findings"] | None = None  # where the facts tell who speaks


@dataclass(frozen=True)
class Reason:
    """Why a case was found, in words. It is `about` nodes of the graph, words, or an issue."""

    kind: str
    text: str
    about: tuple[str, ...] = ()
    score: float | None = None  # for shared law, how surely it is the query's


@dataclass(frozen=True, kw_only=True)
class Treated:
    """What the later judgment `by` says of a case. `span` is the sentence, in that judgment."""

    by: Case
    kind: TreatmentKind
    span: Span

    @property
    def passage(self) -> str:
        return self.span.of(self.by.text)


@dataclass(frozen=True, kw_only=True)
class Links:
    """The library's cases that one cites, and that cite it.

    `treatments` has, by the other case's id, what the later of the two says of the earlier.
    """

    cites: tuple[Case, ...]
    cited_by: tuple[Case, ...]
    treatments: Mapping[str, Treated] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Instance:
    case: Case
    finality: str


@dataclass(frozen=True, kw_only=True)
class History:
    """`finality` is one of `UPSETTING`, or `UNVERIFIED`. The other `instances` are by date.

    `overruled` concerns the case as a precedent, not its parties. It has the judgments that
    overrule it, and then those that note that another has, each by date.
    """

    dispute: str  # the least id among all its instances
    finality: str = UNVERIFIED
    instances: tuple[Instance, ...] = ()
    overruled: tuple[Treated, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Listing:
    """One page of the `total` cases that meet some filters."""

    total: int
    cases: tuple[Case, ...]


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A case in a result, with its place and the reasons for it."""

    case: Case
    rank: int
    score: float
    match: Literal["strong", "weak"] = "strong"  # weak: the nearest, and not like the query
    signals: Mapping[str, float]
    passage: Passage
    reasons: tuple[Reason, ...]
    history: History
    holding: Holding | None = None  # on the issue, or on a question that asks yes or no

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def title(self) -> str:
        return self.case.title


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """The hits for a query, and the law that they were sought under, each part with its score."""

    hits: tuple[Hit, ...]
    provisions: tuple[InferredProvision, ...]
    charges: Mapping[str, float]
    causes: Mapping[str, float]
    notes: tuple[str, ...] = ()
    # Sent to a cluster: each an `index` and a `body`.
    requests: tuple[Mapping[str, object], ...] = ()


class Overlap(NamedTuple):
    shared: tuple[str, ...]
    only_first: tuple[str, ...]
    only_second: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Likeness:
    """Of two cases. `similarity` and each signal lie between 0 and 1."""

    similarity: float
    signals: Mapping[str, float]
    provisions: Overlap  # those cited by a judgment, or inferred from mere facts
    elements: Overlap
    passages: tuple[str, str]  # the one of each that weighed most


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The likeness of A to B, and to C if there is one. `closer` is None for a tie or a pair."""

    b: Likeness
    c: Likeness | None = None
    closer: Literal["B", "C"] | None = None


@dataclass(frozen=True, kw_only=True)
class TrainingReport:
    """`validation` has the `current` and the `new` model's scores on the held-out cases."""

    model: str
    losses: tuple[float, ...]  # one for each step
    used: bool
    held_out: int = 0
    validation: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    tree: Mapping[str, str] = field(default_factory=dict)  # the hypernym that each term was given
    weights: Mapping[str, float] = field(default_factory=dict)  # with which a search reranks
    mix: Mapping[str, float] = field(default_factory=dict)  # of the models that infer provisions
