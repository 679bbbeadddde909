"""A search that can be repeated and described, and what a report is to hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from casekin.core.records import Filters
from casekin.core.results import SearchResult
from casekin.library import Library

Language = Literal["zh", "en"]


@dataclass(frozen=True)
class Search:
    text: str | None = None
    like: str | None = None
    issue: str | None = None
    k: int | None = None
    assume: Sequence[str] = ()
    exclude: Sequence[str] = ()
    filters: Filters = field(default_factory=Filters)
    rerank: bool | None = None

    def run(self, library: Library, within: Sequence[str] | None = None) -> SearchResult:
        return library.search(
            self.text if self.like is None else library.get(self.like),
            issue=self.issue,
            k=self.k,
            filters=self.filters,
            within=within,
            assume=self.assume,
            exclude=self.exclude,
            rerank=self.rerank,
        )


@dataclass(frozen=True)
class Report:
    searches: Sequence[tuple[Search, Sequence[str]]]  # each with the ids that were picked from it
    author: str = ""
    forum: str | None = None
    higher_court: str | None = None
    full_texts: bool = False
    language: Language | None = None
    # Of the pending case. By default, those that were searched for.
    facts: str | None = None
    issues: str | None = None


def language_of(library: Library, given: Language | None) -> Language:
    return given or ("zh" if library.jurisdiction == "china" else "en")
