"""The steps of one ingest: statutes, judgments, an LLM's reading, and the models and the index."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial

from casekin.backend.formats import is_library
from casekin.core.errors import LibraryError
from casekin.core.manifest import ARTICLES, MODELS, LlmRecord
from casekin.core.messages import Message
from casekin.core.paths import path_of
from casekin.core.records import Document, Outcome
from casekin.core.settings import Encoding, PathLike
from casekin.index.builder import Builder, recover_jurisdiction
from casekin.ingest import acts
from casekin.ingest.columns import Columns
from casekin.ingest.deduplication import Deduplicator, Incoming
from casekin.ingest.files import File, file_at, on_disk
from casekin.ingest.isolation import read_files
from casekin.ingest.llm_pass import read_library
from casekin.ingest.log import IngestLog
from casekin.ingest.parser import Parsers
from casekin.ingest.reading import read_documents
from casekin.ingest.recognising import Poll
from casekin.llm import LLM, prompting


@dataclass(frozen=True)
class Ingest:
    judgments: Sequence[PathLike]
    statutes: Sequence[PathLike]
    columns: Columns
    encoding: Encoding | None
    retrain: bool
    replaces_twins: bool
    trains: bool  # or else outgrown models stay for now

    def run(self, builder: Builder, llm: LLM | None, log: IngestLog) -> None:
        store, progress, manifest = builder.store, builder.progress, builder.store.manifest
        if manifest.loader and (self.statutes or self.encoding or self.retrain or llm):
            raise LibraryError(Message("loader_only_adds"))
        with ExitStack() as readers:

            def read(
                reader: Callable[[File], Iterable[Document | Outcome]],
                paths: Iterable[PathLike],
                suffixes: Collection[str] | None = None,
            ) -> Iterator[Incoming]:
                files = on_disk([*map(path_of, paths)], is_library, suffixes)
                return readers.enter_context(closing(read_files(reader, files, suffixes)))

            judgments = read(partial(read_documents, columns=self.columns), self.judgments)
            collections = [read(acts.read_act, [path], acts.SUFFIXES) for path in self.statutes]
            if not store.cases.count() and not store.statutes.count()[0]:
                poll = Poll()
                judgments, *collections = map(poll.sample, (judgments, *collections))
                manifest.jurisdiction = poll.winner()
            law = builder.law
            choose_encoder = builder.model_store.choose_encoder
            reencode = bool(self.encoding and choose_encoder(store, self.encoding))
            for path, collection in zip(self.statutes, collections, strict=True):
                progress("Reading statutes", 0, None)
                acts.take(store, law, file_at(path_of(path)).source, collection, log)
            parsers = readers.enter_context(closing(Parsers(law.JURISDICTION)))
            Deduplicator(store, law, parsers, log, progress, self.replaces_twins).take(judgments)
        has_new_statutes = any(status != "unchanged" for status in log.acts.values())
        recover_jurisdiction(store)
        if llm:
            read_library(llm, store, law, progress)
            builder = replace(builder, reword=partial(prompting.describe, llm))
        if has_new_statutes or reencode or ARTICLES not in manifest.folders:
            builder.index_articles()
        manifest.is_training_due |= has_new_statutes and MODELS in manifest.folders
        is_stale = store.cases.count("unindexed") or manifest.loaders or not store.index.is_built()
        if self.retrain or reencode or is_stale or (manifest.is_training_due and self.trains):
            builder.update(retrain=self.retrain, reencode=reencode, wait=not self.trains)
        if llm:
            manifest.llm = LlmRecord(llm.url, llm.model, llm.counts)
