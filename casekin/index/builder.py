"""Bring a library's derived parts, its models and its index, up to date with its cases."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from casekin.backend.interfaces import Row, Subset
from casekin.backend.store import Store
from casekin.core.errors import LibraryError
from casekin.core.manifest import ARTICLES, ENCODER, MODELS, QUESTIONS, Part
from casekin.core.messages import Message
from casekin.core.records import Analysed, Case, Progress
from casekin.graph import edges, nodes
from casekin.graph.describing import Reworder, earlier_rewordings
from casekin.graph.edge_table import EdgeTable
from casekin.index.articles import build_article_index
from casekin.index.fields import values_of
from casekin.index.model_store import ModelStore, lost
from casekin.index.models import Models, train_models
from casekin.index.sample import SAMPLE_SIZE, shuffled_ids, take_sample
from casekin.law import LegalSystem, jurisdiction_of, legal_system
from casekin.numerics.bundle import DamagedError
from casekin.retriever.articles import latest_editions
from casekin.retriever.dense import Encoder

# The models are outgrown when this share of the cases came after them,
_NEW_SHARE = 0.25
# or when this many came whose charges, causes and provisions are all unknown to them.
_MOST_OF_UNKNOWN_LAW = 50
_BATCH = 1000
_TRANSFORMER_BATCH = 16  # what an interruption may cost

InMemory = Mapping[str, tuple[Case, Analysed]]  # by id: these need not be read again


@dataclass(frozen=True)
class Builder:
    """One update of the derived parts, inside the writer's transaction."""

    store: Store
    model_store: ModelStore
    progress: Progress
    reword: Reworder | None = None
    # The whole graph, if a training has built it and no later update has outdated it.
    tables: list[EdgeTable] = field(default_factory=list)

    @property
    def law(self) -> LegalSystem:
        return legal_system(self.store.manifest.jurisdiction)

    def update(self, *, retrain: bool = False, reencode: bool = False, wait: bool = False) -> None:
        """`reencode` is for a new encoder: a library never holds the vectors of two.

        With `wait`, models that are outgrown are only marked as due for training.
        """
        store = self.store
        self.tables.clear()
        if store.manifest.loader and (retrain or reencode or not self._current_models()):
            raise LibraryError(Message("loader_only_adds"))
        if not store.cases.count():
            store.manifest.folders.pop(MODELS, None)
            store.index.write((), afresh=True)
            return
        models = None if retrain else self._current_models()
        in_memory: InMemory = {}
        if models and store.index.is_built():
            store.manifest.is_training_due |= self._is_outgrown(models)
        if models is None or (
            store.manifest.is_training_due and not (wait or store.manifest.loader)
        ):
            (models, in_memory), reencode = self._train(), True
        index = partial(self.index, models, self._transformer(), in_memory)
        try:
            index(afresh=reencode or not store.index.is_built())
        except DamagedError:  # a segment
            index(afresh=True)

    def index(
        self, models: Models, encoder: Encoder | None, in_memory: InMemory, *, afresh: bool
    ) -> None:
        """`encoder` is the library's transformer, if it has one."""
        cases, law = self.store.cases, self.law
        subset: Subset = "all" if afresh else "unindexed"

        def batches(ids: Iterator[str], total: int | None) -> Iterator[list[Row]]:
            done = 0
            while batch := [*islice(ids, _TRANSFORMER_BATCH if encoder else _BATCH)]:
                unread = cases.read(case_id for case_id in batch if case_id not in in_memory)
                read = {case.id: (case, cases.analysed(case)) for case in unread}
                own, texts = zip(*(read.get(i) or in_memory[i] for i in batch), strict=True)
                features = models.features(own, texts, law, encoder or models.encoder)
                yield [
                    Row(c.id, values_of(c, law), f, c.sections)
                    for c, f in zip(own, features, strict=True)
                ]
                self.progress("Encoding cases", done := done + len(batch), total)
            self.progress("Indexing", 0, None)

        index = self.store.index
        index.write(batches(cases.ids(subset), cases.count(subset)), afresh=afresh)
        if self.store.manifest.loaders:
            index.write(batches(index.lacking(), None), afresh=False)

    def index_articles(self) -> None:
        if documents := latest_editions(self.store.statutes.latest(), self.law):
            encoder = self._transformer(QUESTIONS) or self._transformer()
            index = build_article_index(documents, self.law, encoder, self.progress)
            self.store.publish(ARTICLES, index)

    def _transformer(self, part: Part = ENCODER) -> Encoder | None:
        try:
            return self.model_store.encoder(self.store.manifest, part)
        except DamagedError as error:
            raise lost(error.folder, part) from error

    def _current_models(self) -> Models | None:
        try:
            return self.model_store.default_models(self.store.manifest)
        except DamagedError:
            return None

    def _is_outgrown(self, models: Models) -> bool:
        manifest, cases = self.store.manifest, self.store.cases
        manifest.cases_since_training += cases.count("unindexed")
        if manifest.cases_since_training > _NEW_SHARE * cases.count():
            return True
        for case in cases.read(cases.ids("unindexed")):
            stated = nodes.law_of(case, self.law)
            manifest.cases_of_unknown_law += bool(stated) and not (
                models.law_model and models.law_model.knows_any(stated)
            )
        return manifest.cases_of_unknown_law >= _MOST_OF_UNKNOWN_LAW

    def _train(self) -> tuple[Models, InMemory]:
        """As the last `Library.train` asked, unless only held-out cases are left."""
        store, law = self.store, self.law
        layer = store.manifest.graph_layer or edges.WHOLE
        ids = store.cases.sample_ids(SAMPLE_SIZE, store.held_out())
        ids = ids or shuffled_ids(store, SAMPLE_SIZE, ())
        reword = self.reword
        if not reword and store.manifest.llm and (earlier := self._current_models()):
            reword = earlier_rewordings(earlier.graph.indications)
        sample = take_sample(store, ids, law, self.progress, layer, reword)
        models = train_models(sample, layer, law, self.progress, self.model_store.hardware)
        store.publish(MODELS, models.bundle())
        if len(ids) == store.cases.count() and layer == edges.WHOLE and not reword:
            self.tables.append(EdgeTable.of(sample.knowledge))
        store.manifest.cases_since_training = store.manifest.cases_of_unknown_law = 0
        store.manifest.is_training_due = False
        return models, {c.id: (c, text) for c, text in zip(sample.cases, sample.texts, strict=True)}


def recover_jurisdiction(store: Store) -> None:
    """A cluster keeps the cases of a first ingest that broke off, but not its manifest."""
    if MODELS not in store.manifest.folders:
        found = filter(None, (jurisdiction_of(own.text) for own in store.cases.originals()))
        store.manifest.jurisdiction = next(found, store.manifest.jurisdiction)
