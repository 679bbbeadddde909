"""Read the stored originals of an earlier format again, so that an old library gains every fix."""

import logging
import re
import time
from contextlib import suppress
from dataclasses import replace

from casekin.backend.store import Store
from casekin.core.manifest import MODELS
from casekin.core.records import Entity, Extraction, Relation, Span
from casekin.core.settings import STATIC, Encoding
from casekin.graph.describing import earlier_rewordings
from casekin.index.analysis import analyse
from casekin.index.builder import Builder, recover_jurisdiction
from casekin.index.fields import NODES
from casekin.index.model_store import ModelStore
from casekin.law import LegalSystem
from casekin.numerics.bundle import Bundle, DamagedError

_LOG = logging.getLogger("casekin")
_LOG_EVERY_SECONDS = 30


class _Log:
    """Any command may set a migration off, so it has no progress bar to report to."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _LOG_EVERY_SECONDS

    def __call__(self, step: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            _LOG.warning("%s", f"{step}: {done:,} of {total:,}" if total else step)
            self._due = time.monotonic() + _LOG_EVERY_SECONDS


def migrate(store: Store, model_store: ModelStore) -> None:
    """Ids, sources, an LLM's work, transformers and rerankers stay. The rest is derived afresh."""
    total = store.cases.count()
    _LOG.warning("upgrading the library's %d cases from their texts, once", total)
    recover_jurisdiction(store)
    try:
        model_store.encoder(store.manifest)
    except DamagedError as error:  # or no command could open the library, not even the remedy
        _LOG.warning("%s, so the static encoder takes its place", error)
        model_store.choose_encoder(store, Encoding(STATIC))
    builder, indications = Builder(store, model_store, _Log()), {}
    if name := store.manifest.folders.get(MODELS):
        with suppress(DamagedError):
            graph = Bundle.load(store.folder / name).values["graph"]
            store.manifest.graph_layer = graph["layer"]
            indications = graph["indications"]
    law = builder.law
    for done, old in enumerate(store.cases.originals(), start=1):
        stored = analyse(old.id, law.normalise(old.document.text), old.document, law)
        llm = old.llm and _relocated(old.llm, old.text, stored.case.text, law)
        store.cases.put(stored._replace(llm=llm, sources=old.sources))
        builder.progress("Reading judgments", done, total)

    builder.index_articles()
    replace(builder, reword=earlier_rewordings(indications)).update(retrain=True)
    store.index.prune(set(), set(), NODES)  # format 2 kept the words of removed cases


def _relocated(found: Extraction, old: str, new: str, law: LegalSystem) -> Extraction:
    """Where normalising has changed, each entity moves to the nearest use of its words."""
    if old == new:
        return found
    moved: dict[Entity, Entity] = {}
    for entity in found.entities:
        words = entity.span.of(old)
        # Alone, a few words may be folded to simplified characters where their text is not, or
        # the other way round. Folding moves nothing.
        forms = [words, law.normalise(words), entity.span.of(new) if len(old) == len(new) else ""]
        form = next((form for form in forms if form and form in new), words)
        uses = re.finditer(re.escape(form), new)
        if use := min(uses, key=lambda use: abs(use.start() - entity.span.start), default=None):
            moved[entity] = entity._replace(span=Span(*use.span()))
    kept = (r for r in found.relations if r.head in moved and r.tail in moved)
    relations = (Relation(moved[head], kind, moved[tail]) for head, kind, tail in kept)
    return Extraction(tuple(moved.values()), tuple(relations))
