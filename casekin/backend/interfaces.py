"""What a backend provides. It stores cases and scores fields; it does not rank."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import Literal, NamedTuple, Protocol

from casekin.core.errors import InputError, LibraryError, UnknownCaseError
from casekin.core.messages import Message
from casekin.core.records import Analysed, Case, Document, Extraction, Features, Floats, Span

# The fields that every index of cases has. Copies of one judgment share a fingerprint.
ID, FINGERPRINT, TAGS, TEXT, WORDS = "id", "fingerprint", "tags", "text", "words"
CITED = "cites"
UNKNOWN = "unknown"

Key = Literal["id", "fingerprint", "case_number", "digest"]
Subset = Literal["all", "unindexed", "read by llm"]
# The first five are filtered by: a `name` whole or in part, and a `text` in part. A `facet` is also
# counted. The rest are scored.
# No filter reads a field that is `shown`. It is for those who search a cluster with other tools.
FieldType = Literal["keyword", "facet", "name", "date", "shown", "text", "bm25", "sparse", "dense"]
Schema = Mapping[str, FieldType]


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


class Original(NamedTuple):
    """What cannot be derived. Every released format has these, and a migration reads no more."""

    id: str
    document: Document
    text: str  # the normalised text, into which the LLM's spans point
    llm: Extraction | None
    sources: Sequence[Source]


class Stored(NamedTuple):
    case: Case
    fingerprint: str
    document: Document
    analysed: Analysed  # with what the rules alone have found
    llm: Extraction | None = None
    sources: Sequence[Source] = ()


class CaseReader(Protocol):
    def count(self, subset: Subset = "all") -> int: ...

    def ids(self, subset: Subset = "all") -> Iterator[str]:
        """In ascending order."""

    def sample_ids(self, count: int, hold_out: Collection[str]) -> list[str]:
        """The first by `shuffle_key`."""

    def entries(self, keys: Mapping[Key, Collection[str]]) -> list[Entry]:
        """Of the cases with any of these keys, by id. A cluster remembers its recent answers."""

    def get(self, case_id: str) -> Case: ...

    def read(self, ids: Iterable[str] | None = None) -> Iterator[Case]:
        """These, or all by ascending id. Each one's analysis is at hand when it is yielded."""

    def analysed(self, case: Case) -> Analysed: ...

    def extraction(self, case_id: str) -> Extraction: ...

    def originals(self, case_id: str | None = None) -> Iterator[Original]:
        """Of one case, or of all."""


class CaseWriter(Protocol):
    """A case that is new or changed is `unindexed` until the index takes it."""

    # Called with each case that is removed or replaced, before it goes.
    on_departure: Callable[[Case, Analysed], None] | None

    def put(self, stored: Stored) -> None:
        """Add a case, in the place of any with its id."""

    def add_source(self, case_id: str, source: Source) -> None: ...

    def put_llm_extraction(self, case_id: str, extraction: Extraction) -> None: ...

    def remove(self, case_id: str) -> None: ...

    def flush(self) -> None:
        """Write whatever was held back. A change ends with this."""


class Cases(CaseReader, CaseWriter, Protocol):
    def export(self) -> Iterator[Stored]:
        """All that `put` was given, for a move to another backend."""


class Condition(NamedTuple):
    """Met where one of the field's values passes the test against one of these `values`.

    `between` takes both bounds. `has` and `near` take one and two terms as `tokens.tokens` gives
    them, and look in some `parts` of the text. `any` and `all` join other conditions.
    """

    field: str
    test: Literal["is", "contains", "from", "to", "between", "has", "near", "any", "all"]
    values: Sequence[str]
    negated: bool = False
    parts: Sequence[str] = ()
    gap: int | None = None  # the most tokens between two terms; None for one paragraph
    joined: Sequence["Condition"] = ()


def any_of(conditions: Sequence[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else Condition("", "any", (), joined=conditions)


def all_of(conditions: Sequence[Condition]) -> Condition:
    return Condition("", "all", (), joined=conditions)


class Boost(NamedTuple):
    """A part of the sum by which candidates are sought: weight × what a score exceeds `floor`."""

    field: str
    weight: float
    floor: float | None = None


class Scores(NamedTuple):
    ids: Sequence[str]  # in ascending order
    fingerprints: Sequence[object]
    fields: Mapping[str, Floats]


class Scorer(Protocol):
    """One query's features, against the same fields of a collection."""

    @property
    def seeks_vectors(self) -> bool:
        """Whether a dense field can find candidates, and not only score them."""

    def candidates(
        self, boosts: Sequence[Boost], conditions: Sequence[Condition], depth: int
    ) -> list[str]:
        """The best `depth`, or more. Fewer means that no other has a score."""

    def score(
        self, ids: Collection[str], fields: Sequence[str], conditions: Sequence[Condition] = ()
    ) -> Scores:
        """Of those that meet the conditions. An unknown id is an error."""


class Row(NamedTuple):
    id: str
    values: Mapping[str, str | list[str] | None]  # of the fields that are filtered by
    features: Features
    sections: Mapping[str, Span]


class Index(Protocol):
    def scorer(self, features: Features, idf_of: Callable[[str], float]) -> Scorer:
        """`idf_of` tells which words matter most, where not all can be sought."""

    def match(self, conditions: Sequence[Condition], most: int | None = None) -> list[str]:
        """The ids of the cases that meet the conditions. A cluster gives 10,000 at most."""

    def count(self, conditions: Sequence[Condition]) -> int: ...

    def ordered(self, conditions: Sequence[Condition], field: str | None) -> Iterator[str]:
        """All that meet them: by a field's value, greatest first and none last, and then by id."""

    def cited(self, ids: Sequence[str]) -> Mapping[str, Collection[str]]:
        """For each, the cases whose tags it `cites`. A tag of two different texts names neither."""

    def aggregate(
        self, fields: Sequence[str], conditions: Sequence[Condition]
    ) -> dict[str, dict[str, int]]:
        """For each facet, how many of the cases that meet the conditions have each value.

        Those that have none are counted under `UNKNOWN`.
        """


class IndexWriter(Protocol):
    def is_built(self) -> bool: ...

    def write(self, batches: Iterable[Sequence[Row]], *, afresh: bool) -> None:
        """Add these, or start `afresh` with them. Searches see the change once it is committed."""

    def lacking(self) -> Iterator[str]:
        """The ids of the cases that other clients have stored, and that the index does not have."""

    def prune(self, words: Set[str], nodes: Set[str], field: str) -> tuple[set[str], set[str]]:
        """Drop the terms that no case has. Returns which of these words and nodes are such.

        A case has a node in the sparse `field`, or as a tag.
        """


class CaseIndex(Index, IndexWriter, Protocol): ...


class SupersededError(LibraryError):
    """A cluster has no snapshots, so a writer may delete what a reader has just found."""

    def __init__(self, name: str) -> None:
        super().__init__(Message("superseded", name=name))


def unknown_case(case_id: str) -> InputError:
    return UnknownCaseError(Message("unknown_case", id=case_id))


def shuffle_key(case_id: str) -> str:
    """Samples are taken in this order, so that one changes little as a library grows."""
    return hashlib.sha256(case_id.encode()).hexdigest()
