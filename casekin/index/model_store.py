"""The transformers and rerankers that a library has chosen beside its default models.

Unlike those, they cannot be made again from the store, and they need torch at query time.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casekin.backend.folder import ENCODER, FUSION, KBERT, RERANKER
from casekin.backend.store import Store
from casekin.core.errors import LibraryError
from casekin.core.results import TrainingReport
from casekin.core.settings import (
    LINEAR,
    STATIC,
    Encoding,
    Hardware,
    MatcherTraining,
    RerankerTraining,
)
from casekin.graph.inference import ProvisionModel
from casekin.law import LegalSystem
from casekin.numerics.bundle import DamagedError
from casekin.rerank.reranker import CAPSULE, PAIRS, USUAL_WEIGHT, PairModel, Reranker
from casekin.retriever.dense import Encoder
from casekin.retriever.vector_cache import CachedEncoder

if TYPE_CHECKING:
    from casekin.retriever.transformer import TransformerEncoder

# A file of its own, since it must outlive an ingest that is rolled back.
_VECTOR_CACHE = "vector-cache.sqlite"
_ENCODER_NAME = "encoder name"
_RERANKER_PRESET = "reranker preset"
_RERANKING = "reranking"  # its weights, whether it is done unasked, and which parts saw labels
_REMEDIES = {
    ENCODER: "ingest --encoder NAME",
    KBERT: "train statutes --model linear",
    RERANKER: "train reranker",
    FUSION: "train fusion",
}
SIGNAL_OF = {RERANKER: CAPSULE, FUSION: PAIRS}


def lost(folder: Path, part: str) -> LibraryError:
    return LibraryError(
        f"the model in {folder} is damaged; restore it from a backup, "
        f"or replace it with `casekin {_REMEDIES[part]}`"
    )


class Chosen:
    """Loads each once. A folder that is damaged, or was just replaced, is a `DamagedError`."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self.folder = folder
        self.hardware = hardware
        self._loaded: dict[str, tuple[str, Any]] = {}

    def encoder(self, store: Store) -> Encoder | None:
        def restore(folder: Path) -> Encoder:
            from casekin.retriever.transformer import TransformerEncoder

            return self.cached(TransformerEncoder.restore(folder, self.hardware))

        encoder: Encoder | None = self._load(store, ENCODER, restore)
        return encoder

    def provision_model(self, store: Store, law: LegalSystem) -> ProvisionModel | None:
        def restore(folder: Path) -> ProvisionModel:
            from casekin.graph.kbert import KBert

            return KBert.restore(folder, law, self.hardware)

        model: ProvisionModel | None = self._load(store, KBERT, restore)
        return model

    def pair_model(self, store: Store, part: str) -> PairModel | None:
        def restore(folder: Path) -> PairModel:
            from casekin.rerank.capsule import CapsuleNetwork
            from casekin.rerank.nonlinear import NonlinearFusion

            kind = CapsuleNetwork if part == RERANKER else NonlinearFusion
            return kind.restore(folder, self.hardware)

        model: PairModel | None = self._load(store, part, restore)
        return model

    def reranker(self, store: Store, wanted: bool | None) -> Reranker | None:
        """If there is one and it is wanted. None wants it where the library reranks unasked."""
        state = store.state(_RERANKING)
        if not state or not (state["unasked"] if wanted is None else wanted):
            return None
        models = {signal: self.pair_model(store, part) for part, signal in SIGNAL_OF.items()}
        return Reranker({name: model for name, model in models.items() if model}, state["weights"])

    def adopt_pair_model(
        self, store: Store, training: MatcherTraining, model: PairModel, report: TrainingReport
    ) -> None:
        labelled = set((store.state(_RERANKING) or {}).get("labelled", ()))
        if training.judged or training.triplets or training.pairs:
            labelled.add(training.MODEL)
        elif not training.from_current:
            labelled.discard(training.MODEL)
        if isinstance(training, RerankerTraining) and not training.from_current:
            store.set_state(_RERANKER_PRESET, training.preset)
        store.publish(training.MODEL, model)
        state = {"weights": report.weights, "unasked": report.used, "labelled": sorted(labelled)}
        store.set_state(_RERANKING, state)

    def drop_pair_model(self, store: Store, part: str) -> None:
        """The other, if any, has not won alone, and so waits to be asked."""
        store.set_state(part, None)
        left = {signal: USUAL_WEIGHT for p, signal in SIGNAL_OF.items() if store.state(p)}
        labelled = [other for other in store.state(_RERANKING)["labelled"] if other != part]
        state = {"weights": left, "unasked": False, "labelled": labelled}
        store.set_state(_RERANKING, state if left else None)

    def choose_encoder(self, store: Store, encoding: Encoding) -> bool:
        """Whether it is another than the library has."""
        if encoding.name == STATIC:
            changed = bool(store.state(ENCODER))
            store.set_state(ENCODER, None)
            return changed
        from casekin.retriever.transformer import TransformerEncoder

        encoder = TransformerEncoder.load(encoding, self.hardware)
        with suppress(DamagedError):
            current = self.encoder(store)
            if isinstance(current, CachedEncoder) and current.identity == encoder.identity:
                return False
        self.adopt_encoder(store, encoder)
        return True

    def adopt_encoder(self, store: Store, encoder: "TransformerEncoder") -> None:
        """The library keeps a copy, since the model behind a name may change or go."""
        store.publish(ENCODER, encoder)
        store.set_state(_ENCODER_NAME, encoder.name)
        self._loaded[ENCODER] = store.state(ENCODER), self.cached(encoder)

    def describe(self, store: Store) -> dict[str, Any]:
        folder = store.state(ENCODER)
        return {
            "encoder": store.state(_ENCODER_NAME) if folder else STATIC,
            "encoder_folder": folder and str(self.folder / folder),
            "provision_model": KBERT if store.state(KBERT) else LINEAR,
            "reranker": store.state(RERANKER) and store.state(_RERANKER_PRESET),
            "reranking": store.state(_RERANKING),
        }

    def cached(self, encoder: "TransformerEncoder") -> Encoder:
        return CachedEncoder(encoder, encoder.identity, self.folder / _VECTOR_CACHE)

    def _load(self, store: Store, part: str, restore: Callable[[Path], Any]) -> Any:
        if not (name := store.state(part)):
            return None
        loaded = self._loaded.get(part)
        if not loaded or loaded[0] != name:
            if not (self.folder / name).is_dir():  # or the hub would be asked for it
                raise DamagedError(self.folder / name)
            loaded = self._loaded[part] = name, restore(self.folder / name)
        return loaded[1]
