"""The steps of one ingest: statutes, judgments, an LLM's reading, and the models and the index."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from casekin.backend.folder import is_library
from casekin.backend.store import Store
from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.manifest import ARTICLES, LlmRecord
from casekin.core.messages import Message
from casekin.core.paths import path_of
from casekin.core.records import Article, Outcome
from casekin.core.settings import Encoding, PathLike
from casekin.index.builder import Builder, recover_jurisdiction
from casekin.ingest.columns import Columns
from casekin.ingest.deduplication import Deduplicator
from casekin.ingest.files import File, walk
from casekin.ingest.formats import STATUTE_SUFFIXES, TABLE_SUFFIXES, read_statute
from casekin.ingest.llm_pass import read_library
from casekin.ingest.log import IngestLog
from casekin.ingest.parser import Parsers
from casekin.ingest.reading import read_documents
from casekin.ingest.recognising import recognise
from casekin.law import LegalSystem, check_jurisdiction
from casekin.llm import LLM, prompting


@dataclass(frozen=True)
class Ingest:
    judgments: Sequence[PathLike]
    statutes: Sequence[PathLike]
    columns: Columns
    encoding: Encoding | None
    retrain: bool
    replaces_twins: bool

    def run(self, builder: Builder, llm: LLM | None, log: IngestLog) -> None:
        store, progress, manifest = builder.store, builder.progress, builder.store.manifest
        if not store.cases.count() and not store.statutes.count()[0]:
            files = _files(self.judgments), _files(self.statutes, STATUTE_SUFFIXES + TABLE_SUFFIXES)
            manifest.jurisdiction = recognise(*files, self.columns)
        law, has_new_statutes = builder.law, False
        reencode = bool(self.encoding and builder.model_store.choose_encoder(store, self.encoding))
        suffixes = STATUTE_SUFFIXES + (TABLE_SUFFIXES if law.READS_TABLES else ())
        for collection in self.statutes:
            progress("Reading statutes", 0, None)
            has_new_statutes |= _take_statutes(store, law, _files([collection], suffixes), log)
        documents = (
            (file.source, document)
            for file in _files(self.judgments)
            for document in read_documents(file, self.columns)
        )
        with closing(Parsers(law.JURISDICTION)) as parsers:
            Deduplicator(store, law, parsers, log, progress).take(documents)
        recover_jurisdiction(store)
        if llm:
            read_library(llm, store, law, progress)
            builder = replace(builder, reword=partial(prompting.describe, llm))
        if has_new_statutes or reencode or ARTICLES not in manifest.folders:
            builder.index_articles()
        retrain = self.retrain or has_new_statutes
        if retrain or reencode or store.cases.count("unindexed") or not store.index.is_built():
            builder.update(retrain=retrain, reencode=reencode)
        if llm:
            manifest.llm = LlmRecord(llm.url, llm.model, llm.counts)


def _files(paths: Iterable[PathLike], suffixes: Collection[str] | None = None) -> Iterator[File]:
    return walk([*map(path_of, paths)], is_library, suffixes)


def _take_statutes(
    store: Store, law: LegalSystem, files: Iterable[File], outcomes: IngestLog
) -> bool:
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
            refusals.append(Outcome(file.source, None, "refused", error.args[0]))
            continue
        if not articles:
            empty.append(Outcome(file.source, None, "refused", Message("no_articles")))
        for article in articles:
            editions.setdefault(article.act, {})[article.article, article.edition] = article
    for refusal in refusals if editions else refusals + empty:
        outcomes.add(refusal)
    changed = False
    for act, found in editions.items():
        if fresh := set(found.values()) - set(store.statutes.articles(act)):
            store.statutes.put(act, fresh)
            changed = True
    return changed
