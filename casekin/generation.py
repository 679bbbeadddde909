"""Bring a library's derived parts, its models and its index, up to date with its store."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from casekin.backend.embedded import ENCODER, EmbeddedBackend
from casekin.backend.index import Index, build_index
from casekin.backend.store import Store
from casekin.bundle import DamagedError
from casekin.chosen import Chosen, lost
from casekin.graph import edges, nodes
from casekin.graph.describing import Reworder
from casekin.graph.inference import ProvisionModel
from casekin.law import LegalSystem
from casekin.models import Models, train_models
from casekin.records import Progress
from casekin.rerank.reranker import Reranker
from casekin.retriever.dense import Encoder
from casekin.sampling import SAMPLE_SIZE, shuffled_ids, take_sample

# The models are outgrown when this share of the cases came after them,
_NEW_SHARE = 0.25
# or when this many came whose charges, causes and provisions are all strange to them.
_STRANGERS = 50
_BATCH = 1000
_TRANSFORMER_BATCH = 16  # what an interruption may cost


@dataclass(frozen=True)
class Generation:
    name: str
    models: Models
    index: Index
    # Where the library has chosen others than the default models.
    encoder: Encoder | None = None
    law_model: ProvisionModel | None = None
    reranker: Reranker | None = None


@dataclass(frozen=True)
class Refresh:
    """One update of the derived parts, inside the writer's transaction."""

    backend: EmbeddedBackend
    store: Store
    law: LegalSystem
    chosen: Chosen
    progress: Progress
    reword: Reworder | None = None

    def run(
        self,
        *,
        retrain: bool = False,
        reencode: bool = False,
        hold_out: Collection[str] = (),
        layer: str = edges.WHOLE,
    ) -> None:
        """`reencode` is for a new encoder: a library never holds the vectors of two."""
        if not self.store.count():
            self.store.set_state("models", None)
            self.store.set_state("index", None)
            return
        models = None if retrain else self._current_models()
        if models is None or self._outgrown(models, self.store.ids_without_features()):
            models = self._train(set(hold_out), layer)
        if reencode:
            self.store.clear_features()
        self._encode(models)
        self.progress("Indexing", 0, None)
        self.backend.publish(self.store, "index", build_index(self.store))

    def _current_models(self) -> Models | None:
        name = self.store.state("models")
        try:
            return Models.restore(self.backend.load(name)) if name else None
        except DamagedError:
            return None

    def _outgrown(self, models: Models, arrived: Sequence[str]) -> bool:
        since = self.store.state("since_training")
        since["cases"] += len(arrived)
        if since["cases"] > _NEW_SHARE * self.store.count():
            return True
        for case_id in arrived:
            seeds = nodes.law_of(self.store.case(case_id), self.law)
            since["strangers"] += bool(seeds) and not models.law_model.knows_any(seeds)
        self.store.set_state("since_training", since)
        return bool(since["strangers"] >= _STRANGERS)

    def _train(self, hold_out: set[str], layer: str) -> Models:
        ids = shuffled_ids(self.store, hold_out)[:SAMPLE_SIZE]
        sample = take_sample(self.store, ids, self.law, self.progress, layer, self.reword)
        models = train_models(sample, layer, self.law, self.progress, self.chosen.hardware)
        self.backend.publish(self.store, "models", models.bundle())
        self.store.set_state("since_training", {"cases": 0, "strangers": 0})
        self.store.clear_features()
        return models

    def _encode(self, models: Models) -> None:
        ids = self.store.ids_without_features()
        try:
            chosen = self.chosen.encoder(self.store) if ids else None
        except DamagedError as error:
            raise lost(error.folder, ENCODER) from error
        encode_cases(self.store, ids, models, chosen, self.law, self.progress)


def encode_cases(
    store: Store,
    ids: Sequence[str],
    models: Models,
    chosen: Encoder | None,
    law: LegalSystem,
    progress: Progress,
) -> None:
    size = _TRANSFORMER_BATCH if chosen else _BATCH
    for start in range(0, len(ids), size):
        cases = [store.case(case_id) for case_id in ids[start : start + size]]
        texts = [store.analysed(case) for case in cases]
        encoded = models.features(cases, texts, law, chosen or models.encoder)
        for case, features in zip(cases, encoded, strict=True):
            store.put_features(case.id, features)
        progress("Encoding cases", start + len(cases), len(ids))
