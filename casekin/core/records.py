"""The records that pass between the parts of casekin."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casekin.core.errors import InputError

Floats = NDArray[np.float32]
# What a backend scores, by field: the weights of words or nodes, or a vector.
Features = Mapping[str, Mapping[str, float] | Floats]
Role = Literal["substantive", "general", "procedural"]
EntityKind = Literal["role", "behaviour", "object", "result", "circumstance", "charge", "provision"]
RelationKind = Literal["performs", "acts on", "causes", "accompanies", "constitutes", "falls under"]
Component = Literal["subject", "predicate", "object", "attribute", "adverbial", "complement"]
IngestStatus = Literal["added", "replaced", "unchanged", "refused"]

KINDS = ("criminal", "civil", "administrative")
FORMS = ("judgment", "ruling", "decision", "mediation", "notice")  # 判决, 裁定, 决定, 调解, 通知
PROCEDURES = ("first instance", "second instance", "retrial", "death-penalty review", "enforcement")
# After these, the judgment under review no longer stands as it was given.
UPSETTING = ("remanded", "reversed", "changed", "retrial ordered")
RESULTS = ("upheld", "partly upheld", "dismissed", "withdrawn", "convicted", "acquitted")
OUTCOMES = (*RESULTS, "affirmed", "retrial refused", *UPSETTING)
REVIEWED = "reviewed"  # of an earlier instance on which a verdict is silent
UNVERIFIED = "unverified"  # 生效情况未核实: the library holds nothing that upsets the judgment
PENALTIES = ("death", "life", "imprisonment", "detention", "surveillance", "fine", "exempted")
ROLES = ("principal", "accessory", "coerced")  # 主犯, 从犯, 胁从犯
# In yuan, grams, mg per 100 ml of blood, and people.
AMOUNTS = ("money", "drugs", "alcohol", "deaths", "serious injuries", "minor injuries")
CIRCUMSTANCES = (
    *("surrender", "confession", "guilty plea", "merit", "restitution", "forgiveness"),
    *("attempt", "abandonment", "preparation", "minor", "diminished capacity"),
    *("excessive defence", "victim at fault", "recidivism", "drug reoffence", "prior conviction"),
)

# Called as work goes on, with the step's name, the units done, and their total where it is known.
Progress = Callable[[str, int, int | None], None]


def silent(step: str, done: int, total: int | None) -> None:
    """The `Progress` that reports nothing."""


def listed(names: Names) -> list[str]:
    """One string where several are expected is one name, not a name for each character."""
    given = [*names] if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in given:
        if not isinstance(name, str | Provision):
            raise InputError(f"a name or an id must be a string, not {type(name).__name__}")
    return [*map(str, given)]


def day_of(given: datetime.date | str) -> datetime.date:
    """Of a date, a datetime or an ISO string."""
    try:
        return datetime.datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise InputError(f"{given!r} is no date; write it like 2021-03-25") from None


class Span(NamedTuple):
    """A stretch of a case's normalised text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class Word(NamedTuple):
    """One use of a word. Its term is the one that an index has, if it has any."""

    term: str
    span: Span
    is_stop: bool


@dataclass(frozen=True)
class Provision:
    """An article of an act. `version` names the numbering, where the act has had several."""

    act: str
    article: str
    version: str | None = None

    def __str__(self) -> str:
        return f"{self.act}{'@' + self.version if self.version else ''}:{self.article}"

    @staticmethod
    @lru_cache(maxsize=10_000)
    def parse(name: str) -> Provision:
        """The inverse of `str`: `刑法:133-1`, or `民事诉讼法@2012:200`."""
        edition, _, article = name.rpartition(":")
        act, _, version = edition.partition("@")
        return Provision(act, article, version or None)


Names = Provision | Iterable[str | Provision]


class Status(NamedTuple):
    """Whether a provision is law on some day."""

    state: Literal["in force", "repealed", "superseded", "not yet in force", "unknown"]
    day: datetime.date | None = None  # on which it ended, or will begin

    @property
    def has_ended(self) -> bool:
        return self.state in ("repealed", "superseded")


class Counterpart(NamedTuple):
    """The provision that took an old one's place, or whose place a new one took.

    `unchanged` and `moved` mean the same wording, under the same or another number. Only those
    may be called the same rule. `change` is None where the texts were not compared.
    """

    provision: Provision
    origin: str  # `wording`, `official table`, `model-written table` or `quotation`
    change: Literal["unchanged", "moved", "reworded", "changed"] | None
    note: Mapping[str, str] | None = None  # by language: what changed in substance, model-written


class Amendment(NamedTuple):
    """A change of an article's words, under the same number."""

    day: datetime.date
    note: Mapping[str, str] | None = None  # by language: what changed in substance, model-written


@dataclass(frozen=True)
class Citation:
    """One place where a judgment cites a provision, with the paragraphs and items that it names."""

    provision: Provision
    span: Span
    paragraphs: tuple[int, ...] = ()
    items: tuple[int, ...] = ()


@dataclass(frozen=True)
class Mention:
    """Where the value of one of a case's fields was found, or an `act` that it cites whole."""

    field: str
    value: str
    span: Span


TreatmentKind = Literal["followed", "distinguished", "overruled", "noted as overruled"]
# A judgment overrules a precedent itself, or notes that another has done so.
OVERRULING = ("overruled", "noted as overruled")


class Treatment(NamedTuple):
    """What a judgment does with a precedent, and the sentence that says so."""

    kind: TreatmentKind
    span: Span


@dataclass(frozen=True)
class Precedent:
    """One place where a judgment cites another. `keys` identify that one, the surest first."""

    name: str
    keys: tuple[str, ...]
    span: Span
    treatment: Treatment | None = None

    @property
    def is_overruled(self) -> bool:
        return self.treatment is not None and self.treatment.kind in OVERRULING


class Entity(NamedTuple):
    """Something that a text states. The rules give it a standard name, an LLM the text's words."""

    kind: EntityKind
    name: str
    span: Span
    origin: Literal["rules", "llm"] = "rules"


class Relation(NamedTuple):
    head: Entity
    kind: RelationKind
    tail: Entity


class Extraction(NamedTuple):
    """What was found in a case or an article (G-DPR, algorithm 1, step 1)."""

    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()

    def joined(self, other: Extraction) -> Extraction:
        return Extraction(self.entities + other.entities, self.relations + other.relations)


@dataclass(frozen=True)
class Article:
    """The text of a provision in one edition of an act, under its part, chapter and section."""

    act: str
    article: str
    text: str
    headings: tuple[str, ...] = ()
    edition: datetime.date | None = None
    in_force: datetime.date | None = None
    # Of this edition, where its file says.
    status: Literal["in force", "amended", "repealed"] | None = None


class Sentence(NamedTuple):
    """`kind` is one of `PENALTIES`."""

    kind: str
    months: int | None = None
    is_suspended: bool = False


LIFE, DEATH = 9000, 9999  # as months, above any term


def custody(sentence: Sentence | None) -> int | None:
    """In months, suspended or not. A fine, surveillance or an exemption is no custody."""
    if sentence and sentence.kind in ("imprisonment", "detention"):
        return sentence.months
    return {"life": LIFE, "death": DEATH}.get(sentence.kind) if sentence else None


class Conviction(NamedTuple):
    """One charge of a verdict, with its own sentence where the verdict gives one."""

    charge: str
    sentence: Sentence | None = None
    fine: float | None = None


class Amount(NamedTuple):
    """`kind` is one of `AMOUNTS`."""

    kind: str
    value: float
    span: Span


class Circumstance(NamedTuple):
    """Something that the court found, and that bears on a sentence. See `CIRCUMSTANCES`."""

    name: str
    span: Span


@dataclass(frozen=True, kw_only=True)
class Defendant:
    """What stands against one person or company after a criminal judgment."""

    name: str
    result: str | None = None  # `convicted` or `acquitted`; None if it is left open, or not read
    convictions: tuple[Conviction, ...] = ()
    acquitted_of: tuple[str, ...] = ()
    indicted: tuple[str, ...] = ()  # the charges that the prosecution brought
    sentence: Sentence | None = None  # for all the charges together
    probation_months: int | None = None
    fine: float | None = None
    role: str | None = None  # one of `ROLES`
    amounts: tuple[Amount, ...] = ()
    circumstances: tuple[Circumstance, ...] = ()
    span: Span | None = None  # of the words that give the result
    is_recited: bool = False  # the result is that of an earlier instance, which this one leaves

    @property
    def charges(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(conviction.charge for conviction in self.convictions))

    @property
    def findings(self) -> tuple[str, ...]:
        """The names of the role and the circumstances."""
        return (*filter(None, [self.role]), *(name for name, _ in self.circumstances))

    @property
    def not_convicted_of(self) -> tuple[str, ...]:
        """The charges that were dismissed, or for which the court put another."""
        brought = (*self.indicted, *self.acquitted_of) if self.result else ()
        return tuple(dict.fromkeys(charge for charge in brought if charge not in self.charges))


class Holding(NamedTuple):
    """What a court made of a point, and its own sentences that say so."""

    stance: Literal["accepted", "rejected", "unclear"]
    sentences: tuple[Span, ...]

    @classmethod
    def of(cls, is_accepted: bool | None, sentences: Iterable[Span]) -> Holding:
        if is_accepted is None:
            return cls("unclear", tuple(sentences))
        return cls("accepted" if is_accepted else "rejected", tuple(sentences))


class Review(NamedTuple):
    """An earlier instance of a judgment's dispute, and what this judgment did to it."""

    case_number: str
    key: str
    effect: str  # one of `OUTCOMES`, or `REVIEWED`
    span: Span


@dataclass(frozen=True, kw_only=True)
class Case:
    """A judgment. Every span points into `text`, the normalised text."""

    id: str
    text: str
    title: str
    case_number: str | None = None
    court: str | None = None
    court_level: str | None = None
    region: str | None = None
    date: datetime.date | None = None
    kind: str | None = None
    procedure: str | None = None
    cause: str | None = None
    authority: str | None = None
    issuer: str | None = None  # of a guiding case: the supreme court, or the supreme procuratorate
    guiding_number: str | None = None  # such as 指导案例46号 or 检例第45号
    database_number: str | None = None
    parties: tuple[str, ...] = ()
    charges: tuple[str, ...] = ()  # of which anyone is convicted, or wholly acquitted
    indicted: tuple[str, ...] = ()
    provisions: tuple[Provision, ...] = ()
    sections: Mapping[str, Span] = field(default_factory=dict)
    citations: tuple[Citation, ...] = ()
    precedents: tuple[Precedent, ...] = ()
    mentions: tuple[Mention, ...] = ()
    sources: tuple[str, ...] = ()
    form: str | None = None  # one of `FORMS`
    outcome: str | None = None  # one of `OUTCOMES`: of an appeal, what became of the judgment below
    result: str | None = None  # one of `RESULTS`: what became of the defendants or the claim
    sentence: Sentence | None = None  # the heaviest of any defendant
    defendants: tuple[Defendant, ...] = ()
    reviews: tuple[Review, ...] = ()
    issues: tuple[Span, ...] = ()
    # The parts of the facts in which a party speaks, and in which a court does.
    claims: tuple[Span, ...] = ()
    findings: tuple[Span, ...] = ()
    is_ocr: bool = False  # the text was recognised from pictures, and may be misread

    @property
    def results(self) -> tuple[str, ...]:
        """One defendant may be convicted, and another acquitted."""
        found = (self.result, *(defendant.result for defendant in self.defendants))
        return tuple(dict.fromkeys(filter(None, found)))

    def section(self, name: str) -> str:
        """The text of a section such as `facts`, `reasoning` or `verdict`; empty if absent."""
        return self.sections.get(name, Span(0, 0)).of(self.text)


@dataclass(frozen=True)
class Document:
    """A judgment as a file holds it: its text, and what the file says about it."""

    source: str
    text: str
    id: str | None = None
    stated: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # its reader's, for the outcome; they are not stored


@dataclass(frozen=True)
class Outcome:
    """What an ingest did with one input."""

    source: str
    id: str | None
    status: IngestStatus
    error: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Topic:
    """One line of a queries file: a query under its id."""

    id: str
    text: str
    within: tuple[str, ...] | None = None


class Analysed(NamedTuple):
    """A normalised text with the counts of its words, and what it states."""

    text: str
    terms: Mapping[str, int]
    extraction: Extraction = Extraction()


@dataclass(frozen=True)
class Ranking:
    """Cases with every signal's real score, and the fused score, best first."""

    ids: Sequence[str]
    scores: Floats
    signals: Mapping[str, Floats]

    def top(self, k: int) -> Ranking:
        signals = {name: scores[:k] for name, scores in self.signals.items()}
        return Ranking(self.ids[:k], self.scores[:k], signals)

    def sorted(self) -> Ranking:
        """By falling score. Ties go to the lower id."""
        return self.take(np.lexsort((np.array(self.ids), -self.scores)).tolist())

    def take(self, places: Sequence[int]) -> Ranking:
        rows = np.array(places, np.intp)
        signals = {name: scores[rows] for name, scores in self.signals.items()}
        return Ranking([self.ids[place] for place in places], self.scores[rows], signals)
