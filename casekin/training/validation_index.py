"""A training set as a library of its own, in which the held-out cases are truly unseen."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from casekin.backend.folder import Folder
from casekin.backend.interfaces import Stored
from casekin.core.records import Document
from casekin.core.scratch import scratch_folder
from casekin.index.analysis import hash_of
from casekin.index.builder import Builder
from casekin.index.fields import SCHEMA
from casekin.index.snapshot import Snapshot
from casekin.retriever.vector_cache import CachedEncoder
from casekin.search.searcher import Searcher
from casekin.training.training_set import TrainingSet


@contextmanager
def validation_index(data: TrainingSet, transformer: CachedEncoder | None) -> Iterator[Searcher]:
    """With the library's transformer, if it has one. The default models are trained afresh."""
    with scratch_folder() as scratch:
        Folder.create(scratch)
        with closing(Folder(scratch, SCHEMA, "cpu")) as folder, folder.writing() as store:
            store.manifest.jurisdiction = data.law.JURISDICTION
            for case, text in zip(data.sample.cases, data.sample.texts, strict=True):
                store.cases.put(Stored(case, hash_of(case.text), Document("", ""), text))
            snapshot = Snapshot(store, data.model_store)
            snapshot.models, snapshot.transformer = data.default_models(), transformer
            builder = Builder(store, data.model_store, data.progress)
            builder.index(snapshot.models, transformer, {}, afresh=True)
            yield Searcher(snapshot)
