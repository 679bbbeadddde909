"""What casekin's own commands and pages ask of a `Library`, beyond its public methods."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from casekin.core.manifest import WITH_TORCH
from casekin.core.query import Query
from casekin.core.records import Article, Progress, Provision
from casekin.graph import nodes
from casekin.graph.edge_table import EdgeTable
from casekin.index.whole_graph import whole_table
from casekin.law import LegalSystem, legal_system
from casekin.law.dated import DatedLaw
from casekin.library import Library

Asked = TypeVar("Asked")

_PREPARED = 256  # queries


def law_of(library: Library) -> LegalSystem:
    return legal_system(library.jurisdiction)


def size_of(library: Library) -> tuple[int, int]:
    """Its cases and its articles."""
    return library._read(lambda s: (s.store.cases.count(), s.store.statutes.count()[1]))


def acts_of(library: Library) -> list[tuple[str, datetime.date | None, int]]:
    """Each act, with the date of its latest edition and the number of that one's articles."""
    latest = library._read(lambda s: s.store.statutes.latest())
    counts = Counter((article.act, article.edition) for article in latest)
    return [(act, edition, count) for (act, edition), count in counts.items()]


def version_of(library: Library) -> object:
    """Differs after any change to the cases or the statutes."""
    return library._read(lambda s: (s.store.folder, s.store.manifest, s.store.cases.count()))


def edge_table(library: Library, progress: Progress) -> EdgeTable:
    return library._read(lambda s: whole_table(s, progress))


def is_training_due(library: Library) -> bool:
    return library._read(lambda s: s.store.manifest.is_training_due)


def has_torch_models(library: Library) -> bool:
    return library._read(lambda s: not WITH_TORCH.isdisjoint(s.store.manifest.folders))


def dated_law(library: Library, as_of: datetime.date | None = None) -> DatedLaw:
    """It reads the library's statutes as it needs them, so that must stay open."""

    def loaded(provision: Provision) -> list[Article]:
        return library._read(lambda s: s.store.statutes.articles(provision.act, provision.article))

    return DatedLaw(law_of(library), as_of or datetime.date.today(), loaded)


def subject_chances(library: Library, facts: str) -> Mapping[str, float]:
    """The likeliest charges and causes as graph nodes, with those too unlikely to be shown."""
    law = library._search(lambda searcher: searcher.analyse(Query(text=facts)).law)
    return {n: p for n, p in law.scores.items() if nodes.kind_of(n) != nodes.PROVISION}


def prepared(
    library: Library, queries: Sequence[Asked], text_of: Callable[[Asked], str]
) -> Iterator[Asked]:
    """The queries, with `Library.prepare` called before each batch of them."""
    for start in range(0, len(queries), _PREPARED):
        library.prepare([*map(text_of, batch := queries[start : start + _PREPARED])])
        yield from batch
