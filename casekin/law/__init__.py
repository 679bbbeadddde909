"""What one legal system knows. Everything else in casekin reaches it through `LegalSystem`."""

import datetime
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Literal, Protocol, cast

from casekin.core.errors import InputError, LibraryError
from casekin.core.records import Article, Case, Component, Entity, Provision, Role, Span, Word
from casekin.law.descriptions import Subject

# Each is the name of a package here. The first is taken where no text tells.
JURISDICTIONS = ("china", "india")


class LegalSystem(Protocol):
    """A jurisdiction's package provides these."""

    NAME: str  # as in "this library holds Chinese law"
    LAW_EXAMPLES: str  # how a user names a provision, charge or cause
    REGION_ADVICE: str  # what to do about a region that is not known
    PASSAGE_CHARACTERS: int  # about two sentences
    SENTENCE_END: re.Pattern[str]
    ENCODER: str  # the pretrained legal model that is recommended for dense retrieval
    BERT: str  # and for classifiers
    IS_A: str  # the sentence that the first term is a kind of the second
    BEHAVIOUR: str  # the hypernym of all behaviours
    PRECEDENT_BINDS: bool  # whether courts must follow the judgments that they cite

    def recognises(self, text: str) -> bool:
        """Whether a text, as it was read, is plainly a judgment or an act of this system."""

    def normalise(self, text: str) -> str:
        """The text without the accidents of how it was saved."""

    def split_judgments(self, text: str) -> list[str]:
        """The judgments in a normalised text: nearly always one."""

    def essence(self, text: str) -> str:
        """The part of a normalised text that two copies of one judgment have in common."""

    def name_key(self, name: str) -> str:
        """A case number, title or party's name, in the form in which it is looked up."""

    def is_case_number(self, name: str) -> bool:
        """Whether a query asks for a case by its number."""

    def count_words(self, text: str) -> Mapping[str, int]:
        """The counts of a normalised text's index terms."""

    def split_words(self, text: str) -> list[Word]:
        """All the words of a normalised text, in their order."""

    def components(self, text: str) -> Mapping[str, Component]:
        """The part that each term plays in the first clause in which it plays one."""

    def word_finder(
        self, terms: Collection[str]
    ) -> Callable[[str, Span], Iterable[tuple[int, int, str]]]:
        """A function that gives the start, end and term of each use of these terms in a span."""

    def parse_judgment(self, case_id: str, text: str, stated: Mapping[str, str]) -> Case:
        """A case from its normalised text, and from the fields that its file states."""

    def narrative(self, case: Case) -> str:
        """A case's facts as a lawyer would tell them: without evidence, charges or names."""

    def summing_up(self, case: Case) -> str:
        """The court's own short account of the deciding facts, told likewise; or nothing."""

    def precedent_keys(self, case: Case) -> list[str]:
        """The keys that a `Precedent` may have when it cites this case."""

    def key_passages(self, case: Case) -> list[Span]:
        """Where a case tells what happened and what the court found, in the text's order."""

    def find_entities(self, text: str, span: Span) -> list[Entity]:
        """Every use of a known role, behaviour, object, result or circumstance, denied or not."""

    def is_denied(self, text: str, span: Span) -> bool:
        """Whether the sentence around these words negates or rejects them."""

    def particulars(self, text: str) -> list[str]:
        """The names of the finer facts that a text affirms, such as how a loan was secured."""

    def figures(self, text: str) -> tuple[float, float]:
        """The largest sum of money, and the highest interest in percent a year; zero for none."""

    def parts(self, text: str) -> tuple[int, int]:
        """Where the grounds start after the claims, and where the court's findings start."""

    def hypernym(self, kind: str, name: str) -> str | None:
        """The broader entity of the same kind above one that `find_entities` names."""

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

    def repealed_on(self, act: str, version: str | None = None) -> datetime.date | None:
        """The first day on which an act was no longer in force, if it is known to be repealed."""

    def successor_act(self, provision: Provision) -> tuple[str, str | None] | None:
        """The act and numbering that have taken the place of this provision's."""

    def known_successors(self) -> Mapping[Provision, Sequence[Provision]]:
        """A model-written table, from repealed and renumbered provisions to today's."""

    def quotations(self, case: Case) -> Iterable[tuple[Provision, str]]:
        """The words that a judgment gives for those provisions that have a `successor_act`."""

    def role(self, provision: Provision) -> Role:
        """Whether a provision states an offence or claim, a general rule, or procedure."""

    def deciding_provisions(self, case: Case) -> list[Provision]:
        """The provisions that make this case like or unlike another."""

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

    def find_provision(self, name: str) -> Provision | None:
        """The provision that a user means by this name."""

    def find_charge(self, name: str) -> str | None:
        """The official name of the charge that a user means by this name."""

    def find_cause(self, name: str) -> str | None:
        """The official name of the cause of action that a user means by this name."""

    def find_value(self, field: str, name: str) -> str | None:
        """The kind, form, procedure, region or outcome that has this name in the system's words."""

    def find_court_level(self, name: str) -> str | None:
        """The level of court that a user means by this name."""


@cache
def legal_system(jurisdiction: str) -> LegalSystem:
    if jurisdiction not in JURISDICTIONS:
        raise LibraryError(f"the jurisdiction {jurisdiction!r} is unknown here; upgrade casekin")
    return cast(LegalSystem, import_module(f"{__name__}.{jurisdiction}"))


def jurisdiction_of(text: str) -> str | None:
    return next((name for name in JURISDICTIONS if legal_system(name).recognises(text)), None)


def check_jurisdiction(text: str, law: LegalSystem) -> None:
    if not law.recognises(text) and (other := jurisdiction_of(text)):
        raise InputError(
            f"it is {legal_system(other).NAME}, and this library holds {law.NAME}; "
            "give it a library of its own"
        )


def repeal_of(act: str, version: str | None = None) -> datetime.date | None:
    """For an act of any system. Only Indian ones have names in Latin letters."""
    return legal_system("india" if act.isascii() else "china").repealed_on(act, version)


def marked(provision: Provision) -> str:
    """As a provision is shown to people."""
    day = repeal_of(provision.act, provision.version)
    return f"{provision} (repealed {day})" if day else str(provision)
