"""Give each request one state of a library, with the models and the index that belong to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from casekin.backend.folder import Folder
from casekin.backend.interfaces import SupersededError
from casekin.backend.store import Store
from casekin.core.errors import LibraryError, NoRerankerError
from casekin.core.manifest import ARTICLES, CROSS_ENCODER, QUESTIONS
from casekin.core.messages import Message
from casekin.core.records import silent
from casekin.graph.mixing import ProvisionModel
from casekin.graph.similarity import SimilarityModel
from casekin.index.articles import ArticleIndex
from casekin.index.builder import Builder
from casekin.index.model_store import REMEDIES, ModelStore, lost
from casekin.index.models import Models
from casekin.law import LegalSystem, legal_system
from casekin.numerics.bundle import DamagedError
from casekin.rerank.reranker import Reranker
from casekin.retriever.vector_cache import CachedEncoder

if TYPE_CHECKING:
    from casekin.retriever.cross_encoder import CrossEncoder

Answer = TypeVar("Answer")

_ATTEMPTS = 5


@dataclass
class Snapshot:
    """A model is loaded when it is first needed."""

    store: Store
    model_store: ModelStore

    @cached_property
    def law(self) -> LegalSystem:
        return legal_system(self.store.manifest.jurisdiction)

    @cached_property
    def models(self) -> Models:
        trained = self.model_store.default_models(self.store.manifest) if self.has_cases else None
        return trained or Models.without_cases(self.law)

    @cached_property
    def articles(self) -> ArticleIndex | None:
        return self.model_store.articles(self.store.manifest)

    @cached_property
    def transformer(self) -> CachedEncoder | None:
        return self.model_store.encoder(self.store.manifest)

    @cached_property
    def question_encoder(self) -> CachedEncoder | None:
        return self.model_store.encoder(self.store.manifest, QUESTIONS)

    @cached_property
    def cross_encoder(self) -> "CrossEncoder | None":
        return self.model_store.cross_encoder(self.store.manifest)

    @cached_property
    def similarity(self) -> SimilarityModel | None:
        return self.model_store.similarity(self.store.manifest)

    @cached_property
    def kbert(self) -> ProvisionModel | None:
        return self.model_store.kbert(self.store.manifest)

    @property
    def has_cases(self) -> bool:
        return self.store.index.is_built()

    def require_cases(self) -> None:
        if not self.has_cases:
            raise LibraryError(Message("library_empty", folder=self.store.folder))

    def reranker(self, wanted: bool | None) -> Reranker | None:
        reranker = self.model_store.reranker(self.store.manifest, wanted)
        if wanted and not (reranker or CROSS_ENCODER in self.store.manifest.folders):
            raise NoRerankerError(Message("no_reranker", folder=self.store.folder))
        return reranker


def read(folder: Folder, model_store: ModelStore, work: Callable[[Snapshot], Answer]) -> Answer:
    """The work is done again if what it needs was just replaced, or had to be rebuilt."""
    was_superseded = False
    for _ in range(_ATTEMPTS):
        try:
            with folder.reading() as store:
                return work(Snapshot(store, model_store))
        except SupersededError:
            if was_superseded:
                raise
            was_superseded = True
        except DamagedError as error:
            with model_store.rebuilding:
                _rebuild(folder, model_store, error.folder)
    raise LibraryError(Message("index_unbuildable", folder=folder.folder))


def _rebuild(folder: Folder, model_store: ModelStore, damaged: Path) -> None:
    """A folder is also gone when a writer has just replaced it, and then nothing is wrong."""
    with folder.reading() as store:
        part = store.manifest.named().get(damaged.name)
    if part and part in REMEDIES:
        raise lost(damaged, part)
    if part:
        with folder.writing() as store:
            builder = Builder(store, model_store, silent)
            if part == ARTICLES:
                builder.index_articles()
            else:
                builder.update(reencode=True)
