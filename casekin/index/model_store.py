"""Load and keep a library's models: the default ones, and any transformers and rerankers.

Only the default ones can be made again from the cases, and only they need no torch at query time.
"""

import json
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args

from casekin.backend.store import Store
from casekin.core.errors import LibraryError
from casekin.core.manifest import (
    ARTICLES,
    CROSS_ENCODER,
    ENCODER,
    FUSION,
    KBERT,
    MODELS,
    QUESTIONS,
    RERANKER,
    SIMILARITY,
    VERDICTS,
    EncoderRecord,
    Manifest,
    Part,
    Reranking,
)
from casekin.core.messages import Message
from casekin.core.results import TrainingReport
from casekin.core.settings import (
    LINEAR,
    STATIC,
    Encoding,
    Hardware,
    MatcherTraining,
    RerankerTraining,
)
from casekin.graph.mixing import ProvisionModel
from casekin.graph.similarity import SimilarityModel
from casekin.index.articles import ArticleIndex
from casekin.index.models import Models
from casekin.law import legal_system
from casekin.numerics.bundle import Bundle, DamagedError, Latest
from casekin.rerank.reranker import CAPSULE, PAIRS, USUAL_WEIGHT, VERDICT, PairModel, Reranker
from casekin.rerank.verdicts import VerdictModel
from casekin.retriever.vector_cache import CachedEncoder, prune, vector_key

if TYPE_CHECKING:
    from casekin.retriever.cross_encoder import CrossEncoder
    from casekin.retriever.transformer import TransformerEncoder

Model = TypeVar("Model")

# Files of their own, since they must outlive an ingest that is rolled back.
_VECTOR_CACHES = {ENCODER: "vector-cache.sqlite", QUESTIONS: "article-cache.sqlite"}
REMEDIES = {
    ENCODER: "ingest --encoder NAME",
    KBERT: "train statutes --model linear",
    RERANKER: "train reranker",
    FUSION: "train fusion",
    VERDICTS: "train verdicts",
    QUESTIONS: "train questions --drop",
    CROSS_ENCODER: "train cross-encoder --drop",
    SIMILARITY: "train similarity",
}
SIGNAL_OF = {RERANKER: CAPSULE, FUSION: PAIRS, VERDICTS: VERDICT}


def lost(folder: Path, part: Part) -> LibraryError:
    return LibraryError(Message("model_damaged", folder=folder, remedy=REMEDIES[part]))


class ModelStore:
    """Loads each once. A folder that is damaged, or was just replaced, is a `DamagedError`."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self.folder = folder
        self.hardware = hardware
        self.rebuilding = threading.Lock()  # one thread mends a damaged part, and the rest wait
        self._latest: dict[Part, Latest[Any]] = {part: Latest() for part in get_args(Part)}

    def close(self) -> None:
        for latest in self._latest.values():
            latest.clear()

    def default_models(self, manifest: Manifest) -> Models | None:
        return self._load(manifest, MODELS, lambda folder: Models.restore(Bundle.load(folder)))

    def articles(self, manifest: Manifest) -> ArticleIndex | None:
        return self._load(manifest, ARTICLES, ArticleIndex)

    def encoder(self, manifest: Manifest, part: Part = ENCODER) -> CachedEncoder | None:
        def restore(folder: Path) -> CachedEncoder:
            from casekin.retriever.transformer import TransformerEncoder

            return self.cached(TransformerEncoder.restore(folder, self.hardware), part)

        return self._load(manifest, part, restore)

    def similarity(self, manifest: Manifest) -> SimilarityModel | None:
        return self._load(manifest, SIMILARITY, SimilarityModel.restore)

    def cross_encoder(self, manifest: Manifest) -> "CrossEncoder | None":
        def restore(folder: Path) -> "CrossEncoder":
            from casekin.retriever.cross_encoder import CrossEncoder

            return CrossEncoder.restore(folder, self.hardware)

        return self._load(manifest, CROSS_ENCODER, restore)

    def kbert(self, manifest: Manifest) -> ProvisionModel | None:
        def restore(folder: Path) -> ProvisionModel:
            from casekin.graph.kbert import KBert

            return KBert.restore(folder, legal_system(manifest.jurisdiction), self.hardware)

        return self._load(manifest, KBERT, restore)

    def pair_model(self, manifest: Manifest, part: Part) -> PairModel | None:
        def restore(folder: Path) -> PairModel:
            if part == VERDICTS:
                return VerdictModel.restore(folder)
            from casekin.rerank.capsule import CapsuleNetwork
            from casekin.rerank.nonlinear import NonlinearFusion

            kind = CapsuleNetwork if part == RERANKER else NonlinearFusion
            return kind.restore(folder, self.hardware)

        return self._load(manifest, part, restore)

    def reranker(self, manifest: Manifest, wanted: bool | None) -> Reranker | None:
        """If there is one and it is wanted. None wants it if the library reranks by default."""
        reranking = manifest.reranking
        if not reranking or not (reranking.by_default if wanted is None else wanted):
            return None
        models = {signal: self.pair_model(manifest, part) for part, signal in SIGNAL_OF.items()}
        return Reranker({name: model for name, model in models.items() if model}, reranking.weights)

    def adopt_pair_model(
        self, store: Store, training: MatcherTraining, model: PairModel, report: TrainingReport
    ) -> None:
        manifest, part = store.manifest, cast(Part, training.MODEL)
        labelled = set(manifest.reranking.labelled if manifest.reranking else ())
        if training.judged or training.triplets or training.pairs:
            labelled.add(part)
        elif not training.from_current:
            labelled.discard(part)
        if isinstance(training, RerankerTraining) and not training.from_current:
            manifest.reranker_preset = training.preset
        store.publish(part, model)
        manifest.reranking = Reranking(dict(report.weights), report.used, sorted(labelled))

    def drop(self, manifest: Manifest, part: Part) -> bool:
        """A reranker that is left was not validated alone, so it runs only with `--rerank`."""
        if not manifest.folders.pop(part, None):
            return False
        if part in SIGNAL_OF and (old := manifest.reranking):
            left = {
                signal: USUAL_WEIGHT for p, signal in SIGNAL_OF.items() if p in manifest.folders
            }
            labelled = [other for other in old.labelled if other != part]
            manifest.reranking = Reranking(left, False, labelled) if left else None
        return True

    def choose_encoder(self, store: Store, encoding: Encoding) -> bool:
        """Whether it is another than the library has."""
        if encoding.name == STATIC:
            store.manifest.encoder = None
            return self.drop(store.manifest, ENCODER)
        from casekin.retriever.transformer import TransformerEncoder

        encoder = TransformerEncoder.load(encoding, self.hardware)
        with suppress(DamagedError):
            current = self.encoder(store.manifest)
            if current and current.identity == encoder.identity:
                return False
        self.adopt_encoder(store, encoder)
        return True

    def adopt_encoder(self, store: Store, encoder: "TransformerEncoder") -> None:
        """The library keeps a copy, since the model behind a name may change or go."""
        store.publish(ENCODER, encoder)
        store.manifest.encoder = EncoderRecord(encoder.name, encoder.tuned_from)
        self._latest[ENCODER].put(
            self.folder / store.manifest.folders[ENCODER], self.cached(encoder)
        )

    def describe(self, manifest: Manifest) -> dict[str, Any] | None:
        if not (models := self.default_models(manifest)):
            return None
        folders, encoder = manifest.folders, manifest.encoder or EncoderRecord(STATIC, None)
        return {
            "name": folders[MODELS],
            "encoder": encoder.name,
            "encoder_tuned_from": encoder.tuned_from,
            "encoder_folder": str(self.folder / folders[ENCODER]) if manifest.encoder else None,
            "provision_model": KBERT if KBERT in folders else LINEAR,
            "reranker": manifest.reranker_preset if RERANKER in folders else None,
            "reranking": manifest.reranking and manifest.reranking._asdict(),
            "trained_on": models.trained_on,
            "cases_since_training": manifest.cases_since_training,
            "is_training_due": manifest.is_training_due,
        }

    def cached(self, encoder: "TransformerEncoder", part: Part = ENCODER) -> CachedEncoder:
        return CachedEncoder(encoder, encoder.identity, self.folder / _VECTOR_CACHES[part])

    def vector_keys(self, manifest: Manifest, text: str) -> list[str]:
        """Under which a text's vector is cached, if the library has a transformer."""
        identity = self._identity(manifest, ENCODER)
        return [vector_key(identity, text).hex()] if identity else []

    def prune_vectors(self, manifest: Manifest, part: Part, keys: Collection[str] = ()) -> None:
        """Delete these cached vectors, and those of any other encoder than the library's."""
        file, identity = self.folder / _VECTOR_CACHES[part], self._identity(manifest, part)
        prune(file, identity, [*map(bytes.fromhex, keys)])

    def _identity(self, manifest: Manifest, part: Part) -> str | None:
        """Of the encoder, without the seconds that loading it takes."""
        with suppress(FileNotFoundError, KeyError, ValueError):
            settings = self.folder / manifest.folders[part] / "casekin.json"
            return str(json.loads(settings.read_bytes())["identity"])
        return None

    def _load(
        self, manifest: Manifest, part: Part, restore: Callable[[Path], Model]
    ) -> Model | None:
        name = manifest.folders.get(part)
        model: Model | None = self._latest[part].get(self.folder / name, restore) if name else None
        return model
