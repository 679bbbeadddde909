"""A lesson's sample as a library of its own, in which the held-out cases are truly unseen."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from casekin.backend.folder import store_in_memory
from casekin.backend.store import Featuriser, Stored
from casekin.core.records import Document
from casekin.index.builder import BATCH, Generation
from casekin.index.fields import tags_of
from casekin.retriever.dense import Encoder
from casekin.search.searcher import Searcher
from casekin.training.training_set import Lesson


@contextmanager
def rehearsal(lesson: Lesson, encoder: Encoder | None) -> Iterator[Searcher]:
    """`encoder` is the library's transformer, if any. The default models are trained afresh."""
    models, law = lesson.default_models(), lesson.law
    with store_in_memory() as store:
        for case, text in zip(lesson.sample.cases, lesson.sample.texts, strict=True):
            fingerprint = hashlib.sha256(case.text.encode()).hexdigest()
            store.put(Stored(case, fingerprint, Document("", ""), text, tags_of(case, law)))
        features = partial(models.features, law=law, encoder=encoder or models.encoder)
        store.reindex(Featuriser(features, BATCH, lesson.progress), afresh=True)
        generation = Generation(("rehearsal",), models, store.open_index("cpu"), encoder)
        yield Searcher(store, generation, law)
