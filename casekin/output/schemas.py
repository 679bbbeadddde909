"""The shapes of the JSON answers. mypy holds `Serialiser` to them, and OpenAPI describes them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic refuses Python 3.11's own


class Span(TypedDict):
    """Code points of a case's `text`."""

    start: int
    end: int


class Provision(TypedDict):
    """`133-1` is the article inserted after 133. A renumbered act has a `version`."""

    act: str
    article: str
    version: NotRequired[str]
    status: Literal["in force", "repealed", "superseded", "not yet in force", "unknown"]
    # The day of that status, where it is known.
    repealed: NotRequired[str]
    superseded: NotRequired[str]
    begins: NotRequired[str]


class Article(Provision):
    text: str | None


class Stretch(TypedDict):
    kind: Literal["kept", "removed", "added"]
    text: str


class Successor(Article):
    origin: str
    quoted_in: str | None
    change: Literal["unchanged", "moved", "reworded", "changed"] | None
    note: str | None
    difference: Sequence[Stretch]


class Succeeded(Provision):
    """Without `successors` or `no_successor`, what became of an old provision is not known."""

    successors: Sequence[Successor]
    no_successor: bool


class Amendment(TypedDict):
    date: str
    note: str | None


class DatedArticle(Article):
    """`is_of_day` says whether the text is surely that of the judgment's day, or of `as_of`."""

    edition: str | None
    is_of_day: bool | None


class AppliedArticle(DatedArticle):
    amendments: Sequence[Amendment]
    difference: Sequence[Stretch]


class Sentence(TypedDict):
    kind: str
    months: int | None
    is_suspended: bool


class Conviction(TypedDict):
    charge: str
    sentence: Sentence | None
    fine: float | None


class Defendant(TypedDict):
    """`sentence` and `fine` are for all the charges. `is_recited` means as decided below."""

    name: str
    result: str | None
    convictions: Sequence[Conviction]
    acquitted_of: Sequence[str]
    indicted: Sequence[str]
    sentence: Sentence | None
    probation_months: int | None
    fine: float | None
    role: str | None
    amounts: Mapping[str, float]
    circumstances: Sequence[str]
    is_recited: bool


class Case(TypedDict):
    id: str
    title: str
    case_number: str | None
    court: str | None
    court_level: str | None
    region: str | None
    date: str | None
    kind: str | None
    procedure: str | None
    authority: str | None
    issuer: str | None
    guiding_number: str | None
    database_number: str | None
    charges: Sequence[str]
    indicted: Sequence[str]
    cause: str | None
    provisions: Sequence[Provision]
    form: str | None
    outcome: str | None
    result: str | None
    sentence: Sentence | None
    defendants: Sequence[Defendant]
    verdict: Sequence[str]  # those four, in words
    is_ocr: bool
    issues: Sequence[str]


class PlacedArticle(DatedArticle, Succeeded):
    headings: Sequence[str]


class InferredProvision(PlacedArticle):
    score: float
    predecessors: Sequence[Successor]


class NamedProvision(InferredProvision):
    """One that was asked for by name."""

    referred_to_by: Sequence[PlacedArticle]
    cases: Sequence[Case]
    case_count: int


class Statutes(TypedDict):
    query_id: str | None
    provisions: Sequence[NamedProvision | InferredProvision]


class Instance(Case):
    finality: str


class Treatment(TypedDict):
    """What the later judgment `by` says of the case `of`, an id."""

    of: str
    by: Case
    kind: str
    passage: str


class Standing(Instance):
    overruled: Sequence[Treatment]
    dispute: str
    instances: Sequence[Instance]


class Review(TypedDict):
    case_number: str
    effect: str


class Mention(Span):
    field: str
    value: str


class Citation(Provision, Span):
    paragraphs: Sequence[int]
    items: Sequence[int]


class Precedent(Span):
    name: str
    treatment: str | None


class Dossier(Standing):
    text: str
    parties: Sequence[str]
    sources: Sequence[str]
    sections: Mapping[str, Span]
    claims: Sequence[Span]
    findings: Sequence[Span]
    mentions: Sequence[Mention]
    citations: Sequence[Citation]
    precedents: Sequence[Precedent]
    reviews: Sequence[Review]
    articles: Sequence[AppliedArticle]
    successors: Sequence[Succeeded]
    cites: Sequence[Case]
    cited_by: Sequence[Case]
    treatments: Sequence[Treatment]


class Passage(Span):
    text: str
    section: str
    voice: Literal["claims", "findings"] | None


class Reason(TypedDict):
    kind: str
    text: str
    about: Sequence[str]
    score: float | None


class Excerpt(Span):
    text: str


class Holding(TypedDict):
    """What the court made of the issue, and its own sentences that say so."""

    stance: Literal["accepted", "rejected", "unclear"]
    sentences: Sequence[Excerpt]


class Hit(Standing):
    rank: int
    match: Literal["strong", "weak"]
    score: float
    signals: Mapping[str, float]
    passage: Passage
    reasons: Sequence[Reason]
    holding: Holding | None


class Subject(TypedDict):
    name: str
    score: float


class SearchResult(Statutes):
    charges: Sequence[Subject]
    causes: Sequence[Subject]
    notes: Sequence[str]
    hits: Sequence[Hit]


class Pair(TypedDict):
    """`provisions` and `elements` each have `shared`, `only_first` and `only_second`."""

    other: str
    similarity: float
    signals: Mapping[str, float]
    provisions: Mapping[str, Sequence[Provision]]
    elements: Mapping[str, Sequence[str]]
    passages: Sequence[str]


class Comparison(TypedDict):
    closer: Literal["B", "C"] | None
    pairs: Sequence[Pair]


class Doubt(TypedDict):
    kind: str
    text: str


class Doubtful(TypedDict):
    id: str
    title: str
    case_number: str | None
    doubts: Sequence[Doubt]


class Figure(TypedDict):
    """In words. It rests on `n` defendants or disputes, and counts the cases in `ids`."""

    group: str
    measure: str
    value: str
    n: int
    ids: Sequence[str]


class Point(TypedDict):
    id: str
    name: str
    amount: float
    months: int
    is_suspended: bool


class Statistics(TypedDict):
    """`total` and `groups` have the fields of Python's `Statistics`; `figures` words them."""

    cases: int
    disputes: int
    uncounted: int
    notes: Sequence[str]
    total: Mapping[str, Any]
    by: str | None
    groups: Sequence[Mapping[str, Any]]
    figures: Sequence[Figure]
    amount: str | None
    points: Sequence[Point]


class CasePage(TypedDict):
    total: int
    cases: Sequence[Case]


class Health(TypedDict):
    status: str
    cases: int
    articles: int
    jurisdiction: str | None
    register: str | None
    demo_query: str | None
