"""Read a legal system's descriptions of its subjects: charges, causes of action, or sections."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from casekin.core.records import Provision
from casekin.law.tables import table_lines


@dataclass(frozen=True)
class Subject:
    """What a matter can be about. Where courts name no charge or cause, that is a section."""

    name: str
    kind: str | None  # criminal, civil or administrative; None if it arises in matters of any kind
    yearly_cases: float  # a rough estimate, for all courts
    provisions: tuple[Provision, ...]  # those that define it, the main one first
    other_names: tuple[str, ...]
    key_words: str  # those that best tell it from its neighbours; only common subjects have any
    wordings: tuple[str, ...]  # the words of judgments, of lawyers and of clients


def read_subjects(
    package: str, table: str, kind_of: Callable[[str], str | None]
) -> Iterator[Subject]:
    """A line has a `Subject`'s fields, but for its kind, between bars. An empty one is `-`."""
    for line in table_lines(package, table):
        name, cases, provisions, names, key_words, wordings = line.split(" | ")
        yield Subject(
            name,
            kind_of(name),
            float(cases),
            tuple(map(Provision.parse, _items(provisions))),
            _items(names),
            key_words.strip("-"),
            tuple(wordings.split(" ; ")),
        )


def by_other_name(subjects: Iterable[Subject], key: Callable[[str], str]) -> dict[str, str]:
    """A name that several subjects share means the commonest."""
    ranked = sorted(subjects, key=lambda subject: subject.yearly_cases)
    return {key(other): subject.name for subject in ranked for other in subject.other_names}


def _items(field: str) -> tuple[str, ...]:
    return () if field == "-" else tuple(field.split(", "))
