"""The steps of one ingest: statutes, judgments, an LLM's reading, and the models and the index."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from casekin.backend.folder import is_library
from casekin.backend.store import Store
from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.paths import path_of
from casekin.core.records import Article, Outcome, Progress
from casekin.core.settings import Encoding, PathLike
from casekin.index.builder import Refresh
from casekin.index.model_store import Chosen
from casekin.index.snapshot import jurisdiction_in, law_in
from casekin.ingest.columns import Columns
from casekin.ingest.deduplication import Intake
from casekin.ingest.files import File, walk
from casekin.ingest.formats import read_statute
from casekin.ingest.llm_pass import read_library
from casekin.ingest.log import Ledger
from casekin.ingest.parser import Parsers
from casekin.ingest.reading import read_documents
from casekin.ingest.recognising import recognise
from casekin.law import LegalSystem, check_jurisdiction, jurisdiction_of
from casekin.llm import LLM, prompting


@dataclass(frozen=True)
class Addition:
    judgments: Sequence[PathLike]
    statutes: Sequence[PathLike]
    columns: Columns
    encoding: Encoding | None
    retrain: bool

    def run(
        self, store: Store, chosen: Chosen, llm: LLM | None, outcomes: Ledger, progress: Progress
    ) -> None:
        if not store.count() and not store.count_articles()[0]:
            found = recognise(_files(self.judgments), _files(self.statutes), self.columns)
            store.set_state("jurisdiction", found)
        law, retrain = law_for_writing(store), self.retrain
        reencode = self.encoding is not None and chosen.choose_encoder(store, self.encoding)
        for collection in self.statutes:
            progress("Reading statutes", 0, None)
            retrain |= _take_statutes(store, law, _files([collection]), outcomes)
        files = _files(self.judgments)
        read = ((file.source, d) for file in files for d in read_documents(file, self.columns))
        with closing(Parsers(jurisdiction_in(store))) as parsers:
            Intake(store, law, parsers, outcomes, progress).take(read)
        refresh = Refresh(store, law_for_writing(store), chosen, progress)
        if llm:
            read_library(llm, store, law, progress)
            refresh = replace(refresh, reword=partial(prompting.describe, llm))
        if retrain or reencode or store.count_arrivals():
            refresh.run(retrain=retrain, reencode=reencode)
        if llm:
            store.set_state("llm", {"url": llm.url, "model": llm.model, "counts": llm.counts})


def law_for_writing(store: Store) -> LegalSystem:
    """A cluster keeps the cases of a first ingest that broke off, but not what that recognised."""
    if not store.state("models"):
        told = filter(None, (jurisdiction_of(case.text) for case in store.cases()))
        store.set_state("jurisdiction", next(told, store.state("jurisdiction")))
    return law_in(store)


def _files(paths: Iterable[PathLike]) -> Iterator[File]:
    return walk([*map(path_of, paths)], is_library)


def _take_statutes(store: Store, law: LegalSystem, files: Iterable[File], outcomes: Ledger) -> bool:
    """Whether any act is new or changed.

    A collection of laws holds amendments and replies without articles, so such a file is refused
    only where no file has any.
    """
    refusals, empty = [], []
    editions: dict[str, dict[object, Article]] = {}
    for file in files:
        try:
            text = read_statute(file)
            limits.check_characters(len(text), limits.STATUTE_CHARACTERS)
            check_jurisdiction(text, law)
            articles = law.parse_statute(text, file.name.stem)
        except InputError as error:
            refusals.append(Outcome(file.source, None, "refused", str(error)))
            continue
        if not articles:
            empty.append(Outcome(file.source, None, "refused", "it holds no numbered articles"))
        for article in articles:
            editions.setdefault(article.act, {})[article.article, article.edition] = article
    for refusal in refusals if editions else refusals + empty:
        outcomes.add(refusal)
    changed = False
    for act, found in editions.items():
        if fresh := set(found.values()) - set(store.articles(act)):
            store.put_articles(act, fresh)
            changed = True
    return changed
