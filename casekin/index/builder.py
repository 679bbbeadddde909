"""Bring a library's derived parts, its models and its index, up to date with its store."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from casekin.backend.folder import ENCODER
from casekin.backend.store import Featuriser, Index, Store
from casekin.core.records import Analysed, Case, Features, Progress
from casekin.graph import edges, nodes
from casekin.graph.describing import Reworder
from casekin.graph.inference import ProvisionModel
from casekin.index.model_store import Chosen, lost
from casekin.index.models import Models, train_models
from casekin.index.sample import SAMPLE_SIZE, Sample, shuffled_ids, take_sample
from casekin.law import LegalSystem
from casekin.numerics.bundle import Bundle, DamagedError
from casekin.rerank.reranker import Reranker
from casekin.retriever.dense import Encoder

# The models are outgrown when this share of the cases came after them,
_NEW_SHARE = 0.25
# or when this many came whose charges, causes and provisions are all strange to them.
_STRANGERS = 50
BATCH = 1000
_TRANSFORMER_BATCH = 16  # what an interruption may cost


@dataclass(frozen=True)
class Generation:
    name: tuple[str, ...]  # of its models and its index
    models: Models
    index: Index
    # Where the library has chosen others than the default models.
    encoder: Encoder | None = None
    law_model: ProvisionModel | None = None
    reranker: Reranker | None = None


@dataclass(frozen=True)
class Refresh:
    """One update of the derived parts, inside the writer's transaction."""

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
        moved: bool = False,
        hold_out: Collection[str] = (),
        layer: str = edges.WHOLE,
    ) -> None:
        """`reencode` is for a new encoder: a library never holds the vectors of two.

        Cases that have `moved` between backends are not new to the models.
        """
        if not self.store.count():
            self.store.set_state("models", None)
            self.store.set_state("index", None)
            return
        models = None if retrain else self._current_models()
        read = {}
        if models is None or (not moved and self._outgrown(models)):
            ids = shuffled_ids(self.store, SAMPLE_SIZE, set(hold_out))
            sample = take_sample(self.store, ids, self.law, self.progress, layer, self.reword)
            models, reencode = self._train(sample, layer), True
            read = {c.id: (c, text) for c, text in zip(sample.cases, sample.texts, strict=True)}
        batch = _TRANSFORMER_BATCH if self.store.state(ENCODER) else BATCH
        featuriser = Featuriser(partial(self._features, models), batch, self.progress, read)
        self.store.reindex(featuriser, afresh=reencode)

    def _features(
        self, models: Models, cases: Sequence[Case], texts: Sequence[Analysed]
    ) -> list[Features]:
        try:
            chosen = self.chosen.encoder(self.store)
        except DamagedError as error:
            raise lost(error.folder, ENCODER) from error
        return models.features(cases, texts, self.law, chosen or models.encoder)

    def _current_models(self) -> Models | None:
        name = self.store.state("models")
        try:
            return Models.restore(Bundle.load(self.store.folder / name)) if name else None
        except DamagedError:
            return None

    def _outgrown(self, models: Models) -> bool:
        since = self.store.state("since_training")
        since["cases"] += self.store.count_arrivals()
        if since["cases"] > _NEW_SHARE * self.store.count():
            return True
        for case in self.store.arrivals():
            seeds = nodes.law_of(case, self.law)
            since["strangers"] += bool(seeds) and not models.law_model.knows_any(seeds)
        self.store.set_state("since_training", since)
        return bool(since["strangers"] >= _STRANGERS)

    def _train(self, sample: Sample, layer: str) -> Models:
        models = train_models(sample, layer, self.law, self.progress, self.chosen.hardware)
        self.store.publish("models", models.bundle())
        self.store.set_state("since_training", {"cases": 0, "strangers": 0})
        return models
