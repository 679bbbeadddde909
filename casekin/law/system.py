"""The parts of a legal system. A jurisdiction's package provides them all, as mypy checks."""

import datetime
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from casekin.core.checks import Reference
from casekin.core.messages import Language, Message
from casekin.core.query import Filters
from casekin.core.records import (
    Amendment,
    Article,
    Case,
    Citation,
    Component,
    Counterpart,
    Entity,
    Holding,
    Precedent,
    Provision,
    Role,
    Span,
    Status,
    Word,
)
from casekin.law.descriptions import Subject
from casekin.law.usage import Usage


class FusionWeights(NamedTuple):
    """For signals that reach one at most."""

    bm25: float
    dense: float
    graph: float
    cited: float = 0.0
    full_facts_graph: float = 0.0  # what `graph` gains for the whole facts of an offence
    verbatim: float = 0.0
    passage: float = 0.0  # for a question
    amounts: float = 0.0
    # The share of BM25's ceiling above which a query is taken to quote a case.
    civil_quotation: float = 1.0
    criminal_quotation: float = 1.0
    static_share: float = 1.0  # of `dense`, for a text where the library has no transformer


class Script(Protocol):
    """How its texts are written."""

    LANGUAGE: Language
    PASSAGE_CHARACTERS: int  # about two sentences
    SENTENCE_END: re.Pattern[str]

    def normalise(self, text: str) -> str:
        """The text without the accidents of how it was saved."""

    def name_key(self, name: str) -> str:
        """A case number, title or party's name, in the form in which it is looked up."""

    def count_words(self, text: str) -> Mapping[str, int]:
        """The counts of a normalised text's index terms."""

    def split_words(self, text: str) -> list[Word]:
        """All the words of a normalised text, in their order."""

    def components(self, text: str) -> Mapping[str, Component]:
        """The part that each term plays in the first clause in which it plays one."""

    def is_telling(self, word: str) -> bool:
        """Not a masked name, a party's role in the suit, or a word that any matter may have."""

    def word_finder(
        self, terms: Collection[str]
    ) -> Callable[[str, Span], Iterable[tuple[int, int, str]]]:
        """A function that gives the start, end and term of each use of these terms in a span."""


class Judgments(Protocol):
    """How its judgments are laid out."""

    def split_judgments(self, text: str) -> list[str]:
        """The judgments in a normalised text: nearly always one."""

    def essence(self, text: str) -> str:
        """The part of a normalised text that two copies of one judgment have in common."""

    def parse_judgment(self, case_id: str, text: str, stated: Mapping[str, str]) -> Case:
        """A case from its normalised text, and from the fields that its file states."""

    def doubts(self, case: Case) -> Iterable[Message]:
        """What cannot be right in a case as it was read, by this system's own rules."""

    def narrative(self, case: Case) -> str:
        """A case's facts as a lawyer would tell them: without evidence, charges or names."""

    def summing_up(self, case: Case) -> str:
        """The court's own short account of the deciding facts, told likewise; or nothing."""

    def key_passages(self, case: Case) -> list[Span]:
        """Where a case tells what happened and what the court found, in the text's order."""

    def parts(self, text: str) -> tuple[int, int]:
        """Where the grounds start after the claims, and where the court's findings start."""


class Elements(Protocol):
    """What facts can state."""

    IS_A: str  # the sentence that the first term is a kind of the second
    BEHAVIOUR: str  # the hypernym of all behaviours

    def find_entities(self, text: str, span: Span) -> list[Entity]:
        """Every use of a known role, behaviour, object, result or circumstance, denied or not."""

    def is_denied(self, text: str, span: Span) -> bool:
        """Whether the sentence around these words negates or rejects them."""

    def particulars(self, text: str) -> list[str]:
        """The names of the finer facts that a text affirms, such as how a loan was secured."""

    def figures(self, text: str) -> tuple[float, float]:
        """The largest sum of money, and the highest interest in percent a year; zero for none."""

    def hypernym(self, kind: str, name: str) -> str | None:
        """The broader entity of the same kind above one that `find_entities` names."""


class Legislation(Protocol):
    """Its acts, and how provisions are named and numbered."""

    READS_TABLES: bool  # as acts; elsewhere a table among the acts is only their index

    def parse_statute(self, text: str, name: str) -> list[Article]:
        """The articles of an act; `name` is its file's name."""

    def division_kind(self, heading: str) -> Literal["part", "chapter", "topic"]:
        """What one of an article's `headings` is."""

    def cross_references(self, article: Article) -> list[Provision]:
        """The other provisions that an article cites."""

    def article_in_force(
        self, provision: Provision, on: datetime.date | None, editions: Sequence[Article]
    ) -> Article | None:
        """The edition of an article that a citation made on that day means, if it is loaded."""

    def find_provision(self, name: str) -> Provision | None:
        """The provision that a user means by this name."""

    def possible_provisions(self, text: str) -> Iterable[Iterable[Provision]]:
        """For each article that a question names, what it may be: first with the longest title."""

    def is_criminal(self, provision: Provision) -> bool | None:
        """Whether it is of criminal law or procedure; None if matters of any kind cite it."""

    def write_provision(self, provision: Provision, language: Language) -> str:
        """As a lawyer writes it in that language."""

    def version_of(self, article: Article) -> str | None:
        """The numbering of an article's edition, as a `Provision` names it."""

    def usage(self) -> Usage:
        """How people ask about its articles."""

    def role(self, provision: Provision) -> Role:
        """Whether a provision states an offence or claim, a general rule, or procedure."""

    def deciding_provisions(self, case: Case) -> list[Provision]:
        """The provisions that make this case like or unlike another."""


class Succession(Protocol):
    """Which law has given way to which."""

    def status(self, provision: Provision, on: datetime.date) -> Status:
        """Whether a provision is law on that day."""

    def in_edition(self, provision: Provision, on: datetime.date) -> Provision:
        """A name typed without an edition, as meant on that day."""

    def counterparts(self, provision: Provision, on: datetime.date) -> Sequence[Counterpart] | None:
        """Forwards, to the law in force on that day: empty for none, and None if not known."""

    def predecessors(self, provision: Provision) -> Sequence[Counterpart]:
        """Backwards, in all earlier editions and acts."""

    def amendments(
        self, provision: Provision, since: datetime.date, until: datetime.date
    ) -> Sequence[Amendment]:
        """The known changes between two days that no counterpart tells of."""

    def standing_for(self, provision: Provision) -> Sequence[Provision]:
        """The provisions under which the graph counts this one, whatever the day."""

    def is_of_day(self, article: Article, on: datetime.date | None) -> bool | None:
        """Whether an article surely had this wording on that day; None if editions are undated."""

    def register_date(self) -> datetime.date | None:
        """The day up to which its editions and repeals are known."""

    def successor_acts(self, provision: Provision) -> Sequence[tuple[str, str | None]]:
        """The acts and numberings in whose loaded texts to seek a successor that is not known."""

    def quotations(self, case: Case) -> Iterable[tuple[Provision, str]]:
        """The words that a judgment gives for the provisions that it cites."""


class Subjects(Protocol):
    """Its charges and causes of action."""

    LAW_EXAMPLES: str  # how a user names a provision, charge or cause

    def defining_provision(self, charge: str) -> Provision | None:
        """The provision that defines a charge."""

    def charges_under(self, provision: Provision) -> Sequence[str]:
        """The charges that a provision defines."""

    def cause_ancestors(self, cause: str) -> Sequence[str]:
        """The broader causes of action above this one, nearest first."""

    def everyday_words(self, subject: str) -> str:
        """The words in which facts tell of a charge or a cause of action without naming it."""

    def subjects(self) -> Mapping[str, Subject]:
        """Model-written descriptions of what a matter can be about, each under today's name."""

    def current_name(self, subject: str) -> str:
        """Today's name for a charge or a cause of action."""

    def cause_tree(self) -> Mapping[str, str]:
        """The cause of action next above each that has one."""

    def find_charge(self, name: str) -> str | None:
        """The official name of the charge that a user means by this name."""

    def find_cause(self, name: str) -> str | None:
        """The official name of the cause of action that a user means by this name."""


class Courts(Protocol):
    """Its courts, and how their judgments are numbered and cited."""

    def is_case_number(self, name: str) -> bool:
        """Whether a query asks for a case by its number."""

    def precedent_keys(self, case: Case) -> list[str]:
        """The keys that a `Precedent` may have when it cites this case."""

    def has_unique_keys(self, case: Case) -> bool:
        """Whether no other court's judgment can have its `precedent_keys`."""

    def find_value(self, field: str, name: str) -> str | None:
        """The kind, form, procedure, region or outcome that has this name in the system's words."""

    def find_court_level(self, name: str) -> str | None:
        """The level of court that a user means by this name."""


class Research(Protocol):
    """What a question asks, what a court holds, and what decides a sentence."""

    def is_question(self, text: str) -> bool:
        """Whether a query asks about the law, and does not only tell facts."""

    def point_asked(self, text: str) -> str | None:
        """The part of a question that can be answered yes or no."""

    def holding(self, case: Case, point: str) -> Holding: ...

    def is_procedural(self, case: Case) -> bool:
        """Whether it rules on procedure, and leaves the merits undecided."""

    def asks_procedure(self, text: str) -> bool: ...

    def stated_amounts(self, text: str) -> Mapping[str, float]:
        """By kind, those that a query's facts state."""

    def stated_circumstances(self, text: str) -> Sequence[str]: ...

    def stated_years(self, text: str) -> Sequence[int]:
        """Those in which a query's facts happened."""

    def tells_of_several(self, text: str) -> bool:
        """Whether facts have more than one offender."""

    def deciding_amounts(self, charge: str) -> Sequence[str]:
        """The kinds that bear on the sentence for a charge."""

    def band_floors(self, charge: str, kind: str) -> Sequence[float]:
        """The amounts from which the law gives another range of sentences."""


class Forum(Protocol):
    """The court that hears the pending case, by which a report orders its cases."""

    @property
    def name(self) -> str: ...

    @property
    def higher(self) -> str | None:
        """The court next above: None where it cannot be told, and empty where there is none."""

    @property
    def tiers(self) -> Sequence[int]:
        """In their order. The last is for the cases of no tier."""

    def tier_of(self, case: Case, finality: str) -> int: ...

    def searches(self, tier: int) -> Sequence[Filters]:
        """Between them these pass all the cases of a tier, and some others."""

    def is_old(self, case: Case, today: datetime.date) -> bool:
        """Whether it comes after the recent cases of its tier."""


class Reports(Protocol):
    """What its courts expect of a report."""

    QUOTED_CHARACTERS: int  # of a holding
    READS_DEFENDANTS: bool  # or else a criminal case has one result, and no sentences

    def find_forum(
        self, name: str, higher: str | None, regions_of: Callable[[str], Collection[str]]
    ) -> Forum:
        """`regions_of` gives those of the library's courts that have a name."""

    def court_names(self, typed: str, limit: int) -> list[str]:
        """The forums that a user may be typing."""

    def treatment(self, case: Case) -> str:
        """The key of the report's words for what a later court may do with this case."""

    def account(self, case: Case) -> Span:
        """Where a judgment tells its facts: in a court's own voice, if it does."""

    def is_claimed(self, case: Case, span: Span) -> bool:
        """Whether an account is a party's or the prosecution's."""

    def finding_start(self, case: Case) -> int | None:
        """Where a criminal court says which offence was committed."""


class Drafts(Protocol):
    """How a draft cites and quotes."""

    def draft_references(self, text: str, on: datetime.date) -> Iterable[Reference]:
        """The provisions and cases that a normalised text cites, in any order."""

    def quoted_words(self, text: str) -> Sequence[tuple[str, Span]]:
        """The words by which a quotation is compared, with one spelling for those that agree."""

    def is_decisive(self, words: str) -> bool:
        """Whether leaving these words out of a clause turns its sense round."""

    def has_article(
        self, provision: Provision, on: datetime.date, loaded: Sequence[Article]
    ) -> bool | None:
        """Whether an act has this number, by the register and its loaded articles; or None."""

    def missing_part(self, citation: Citation, article: Article) -> tuple[int, int] | None:
        """A cited paragraph that the article lacks, and how many it has."""

    def is_withdrawn(self, case: Case, on: datetime.date) -> bool:
        """Whether those who published it as a guide have since said not to follow it."""

    def is_cited_as(self, case: Case, precedent: Precedent, context: str) -> bool | None:
        """Whether a case of that number or name is the one meant; None if it may be."""


class LegalSystem(
    Script,
    Judgments,
    Elements,
    Legislation,
    Succession,
    Subjects,
    Courts,
    Research,
    Reports,
    Drafts,
    Protocol,
):
    JURISDICTION: str
    WEIGHTS: FusionWeights
    ENCODER: str  # the pretrained legal model that is recommended for dense retrieval
    BERT: str  # and for classifiers
    QUESTION_ENCODER: str  # and those that `train questions` and `train cross-encoder` start from
    CROSS_ENCODER: str

    def recognises(self, text: str) -> bool:
        """Whether a text, as it was read, is plainly a judgment or an act of this system."""
