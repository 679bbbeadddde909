"""Give each search one state of a library, with the models and the index that belong to it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from casekin.backend.folder import CHOSEN, PARTS, Folder
from casekin.backend.store import Store
from casekin.core.errors import LibraryError
from casekin.core.records import silent
from casekin.index.builder import Generation, Refresh
from casekin.index.model_store import Chosen, lost
from casekin.index.models import Models
from casekin.law import JURISDICTIONS, LegalSystem, legal_system
from casekin.numerics.bundle import DamagedError

_ATTEMPTS = 5


def jurisdiction_in(store: Store) -> str:
    return store.state("jurisdiction") or JURISDICTIONS[0]


def law_in(store: Store) -> LegalSystem:
    return legal_system(jurisdiction_in(store))


class Generations:
    """Keeps the latest one loaded, for any thread."""

    def __init__(self, backend: Folder, chosen: Chosen) -> None:
        self._backend = backend
        self._chosen = chosen
        self._lock = threading.Lock()
        self.latest: Generation | None = None

    @contextmanager
    def pinned(
        self, *, with_chosen: bool, rerank: bool | None = False
    ) -> Iterator[tuple[Store, Generation | None]]:
        """One state of the store with the generation that it names, rebuilt if that is damaged."""
        for _ in range(_ATTEMPTS):
            with self._backend.reading() as store:
                try:
                    with self._lock:
                        generation = self._load(store, with_chosen, rerank)
                except DamagedError as error:
                    name = error.folder.name
                else:
                    yield store, generation
                    return
            with self._lock:
                self._rebuild(name)
        raise LibraryError(f"the index in {self._backend.folder} cannot be rebuilt; check the disk")

    def _load(self, store: Store, with_chosen: bool, rerank: bool | None) -> Generation | None:
        if not store.state("index"):
            return None
        name = store.state("models"), store.state("index")
        if self.latest is None or self.latest.name != name:
            models = Models.restore(self._backend.load(store.state("models")))
            self.latest = Generation(name, models, store.open_index(self._chosen.hardware.device))
        if not with_chosen:
            return self.latest
        return replace(
            self.latest,
            encoder=self._chosen.encoder(store),
            law_model=self._chosen.provision_model(store, law_in(store)),
            reranker=self._chosen.reranker(store, rerank),
        )

    def _rebuild(self, name: str) -> None:
        """A folder is also gone when a writer has just replaced it, and then nothing is wrong."""
        with self._backend.reading() as store:
            part = next((part for part in PARTS if store.state(part) == name), None)
        if part in CHOSEN:
            raise lost(self._backend.folder / name, part)
        if part:
            with self._backend.writing() as store:
                Refresh(store, law_in(store), self._chosen, silent).run()
