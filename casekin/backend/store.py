"""A library in one transaction. Its state and statutes are in SQLite, wherever its cases are."""

import datetime
import hashlib
import json
import secrets
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from casekin.backend.codec import decode_extraction, encode_extraction
from casekin.core.errors import InputError, LibraryError, UnknownCaseError
from casekin.core.records import (
    Analysed,
    Article,
    Case,
    Document,
    Extraction,
    Features,
    Progress,
    Provision,
    Ranking,
)
from casekin.core.settings import Device

CITES, CITED_AS, REVIEWS = "cites/", "cited as/", "reviews/"  # these tags end in a case's key
HYPERNYMS = "hypernyms"  # the state that holds their tree
FACETS = (
    "kind",
    "form",
    "outcome",
    "court_level",
    "region",
    "year",
    "procedure",
    "cause",
    "charges",
)

Key = Literal["id", "fingerprint", "case_number", "digest"]


class Entry(NamedTuple):
    """What decides whether an incoming document is a case that the library already has."""

    id: str
    fingerprint: str
    court: str | None
    case_number: str | None
    sources: Mapping[str, str]  # from each file to the place in it


class Source(NamedTuple):
    file: str
    digest: str  # of the document as it was read
    source: str  # the file, and the row in it


class Stored(NamedTuple):
    """All that is kept of a case, and cannot be had from the models."""

    case: Case
    fingerprint: str
    document: Document
    analysed: Analysed  # with what the rules alone have found
    tags: Collection[str]
    llm: Extraction | None = None
    sources: Sequence[Source] = ()


@dataclass(frozen=True)
class Conditions:
    """`Filters` with their names resolved to tags, and their phrases normalised."""

    tags: Sequence[str] = ()
    court: str | None = None
    court_level: str | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    phrases: Sequence[str] = ()
    without_phrases: Sequence[str] = ()


@dataclass(frozen=True)
class Request:
    """The best `k` that meet the conditions: of `within`, or else one of each text but `like`'s."""

    features: Features
    weights: Mapping[str, float]
    k: int
    conditions: Conditions
    within: Sequence[str] | None
    like: str | None
    ceiling: float  # of BM25
    mere_likeness: float  # the share of it that is no quotation
    idf_of: Callable[[str], float]  # in the models' sample


class Index(Protocol):
    def rank(self, request: Request, store: "Store") -> Ranking: ...


@dataclass(frozen=True)
class Featuriser:
    """The models at work on cases, `batch` at a time."""

    features: Callable[[Sequence[Case], Sequence[Analysed]], Sequence[Features]]
    batch: int
    progress: Progress
    # By id: these need not be read again.
    at_hand: Mapping[str, tuple[Case, Analysed]] = field(default_factory=dict)


class Saveable(Protocol):
    def save(self, folder: Path) -> None: ...


class SupersededError(LibraryError):
    """A cluster has no snapshots, so a writer may delete what a reader has just found."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"the server no longer has {name!r}; if the library is not being changed just now, "
            "run `casekin ingest --retrain`"
        )


def unknown_case(case_id: str) -> InputError:
    return UnknownCaseError(
        f"the library has no case with the id {case_id!r}; `casekin list` shows them"
    )


def shuffle_key(case_id: str) -> str:
    """Samples are taken in this order, so that one changes little as a library grows."""
    return hashlib.sha256(case_id.encode()).hexdigest()


class Store(ABC):
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._sql = connection.execute
        self._sql_many = connection.executemany
        self.folder = folder
        self.requests: list[Mapping[str, Any]] = []  # that searches have sent to a server

    def state(self, name: str) -> Any:
        row = self._sql("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_state(self, name: str, value: object) -> None:
        self._sql("REPLACE INTO state VALUES (?, ?)", (name, json.dumps(value)))

    def publish(self, part: str, content: Saveable) -> None:
        name = f"{part}-{secrets.token_hex(6)}"
        content.save(self.folder / name)
        self.set_state(part, name)

    def put_articles(self, act: str, articles: Iterable[Article]) -> None:
        self._sql("DELETE FROM article_extractions WHERE act = ?", (act,))
        rows = (
            (
                a.act,
                a.article,
                str(a.edition or ""),
                str(a.in_force or ""),
                "\n".join(a.headings),
                a.text,
            )
            for a in articles
        )
        self._sql_many("REPLACE INTO articles VALUES (?, ?, ?, ?, ?, ?)", rows)

    def articles(self, act: str, article: str | None = None) -> list[Article]:
        """Every edition of an act's articles, or of one of them."""
        query = "SELECT article, text, headings, edition, in_force FROM articles WHERE act = ?"
        found = (
            self._sql(query + " AND article = ?", (act, article))
            if article
            else self._sql(query, (act,))
        )
        return [
            Article(act, number, text, tuple(headings.splitlines()), _day(edition), _day(in_force))
            for number, text, headings, edition, in_force in found
        ]

    def article_extraction(self, provision: Provision) -> Extraction:
        query = "SELECT llm FROM article_extractions WHERE provision = ?"
        return decode_extraction(next(iter(self._column(query, str(provision))), None))

    def put_article_extraction(self, provision: Provision, extraction: Extraction) -> None:
        values = (provision.act, str(provision), encode_extraction(extraction))
        self._sql("REPLACE INTO article_extractions VALUES (?, ?, ?)", values)

    def hypernyms(self) -> dict[str, str]:
        return self.state(HYPERNYMS) or {}

    def count_articles(self) -> tuple[int, int]:
        acts, articles = self._sql("SELECT count(DISTINCT act), count(*) FROM articles").fetchone()
        return acts, articles

    def present(self, ids: Collection[str]) -> set[str]:
        self.expect({"id": ids})
        return {case_id for case_id in ids if self.entries("id", case_id)}

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """Where the cases are."""

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def count_read_by_llm(self) -> int: ...

    @abstractmethod
    def facets(self, conditions: Conditions) -> dict[str, dict[str, int]]:
        """For each of `FACETS`, how many of the cases that meet the conditions have each value."""

    @abstractmethod
    def ids(self) -> list[str]: ...

    @abstractmethod
    def sample_ids(self, count: int, hold_out: Collection[str]) -> list[str]:
        """The first by `shuffle_key`."""

    @abstractmethod
    def has_tag(self, tag: str) -> bool: ...

    @abstractmethod
    def ids_with(self, tags: Collection[str]) -> list[str]:
        """Of the cases that have any of these rare tags."""

    @abstractmethod
    def expect(self, keys: Mapping[Key, Collection[str]]) -> None:
        """Say which cases will be looked up next, so that a server is asked for them at once."""

    @abstractmethod
    def entries(self, key: Key, value: str) -> list[Entry]:
        """By ascending id."""

    @abstractmethod
    def case(self, case_id: str) -> Case: ...

    @abstractmethod
    def cases(self, ids: Iterable[str] | None = None) -> Iterator[Case]:
        """These, or all by ascending id. Each one's analysis is at hand when it is yielded."""

    @abstractmethod
    def analysed(self, case: Case) -> Analysed: ...

    @abstractmethod
    def extraction(self, case_id: str) -> Extraction: ...

    @abstractmethod
    def original(self, case_id: str) -> str: ...

    @abstractmethod
    def stored(self) -> Iterator[Stored]: ...

    @abstractmethod
    def put(self, stored: Stored) -> None:
        """Add a case, in the place of any with its id."""

    @abstractmethod
    def add_source(self, case_id: str, source: Source) -> None: ...

    @abstractmethod
    def put_llm_extraction(self, case_id: str, extraction: Extraction) -> None:
        """If it differs from the stored one, the case arrives anew."""

    @abstractmethod
    def remove(self, case_id: str) -> None: ...

    @abstractmethod
    def count_arrivals(self) -> int:
        """Of the cases that are new or changed since the last `reindex`."""

    @abstractmethod
    def arrivals(self) -> Iterator[Case]: ...

    @abstractmethod
    def reindex(self, featuriser: Featuriser, *, afresh: bool) -> None:
        """Index the arrivals, or all cases `afresh`, and name the index in the state."""

    @abstractmethod
    def open_index(self, device: Device) -> Index: ...

    @abstractmethod
    def finish(self) -> None:
        """Called just before a writer commits."""

    @abstractmethod
    def tidy(self) -> None:
        """Delete the indices that the state does not name. Only a writer may."""

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._sql(query, parameters)]


def _day(iso: str) -> datetime.date | None:
    return datetime.date.fromisoformat(iso) if iso else None
