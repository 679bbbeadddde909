"""A lesson's sample as a library of its own, in which the held-out cases are truly unseen."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from casekin.backend.embedded import store_in_memory
from casekin.backend.index import Index, build_index
from casekin.generation import Generation, encode_cases
from casekin.records import Document
from casekin.retriever.dense import Encoder
from casekin.searching import Searcher
from casekin.tags import tags_of
from casekin.teaching.lesson import Lesson


@contextmanager
def rehearsal(lesson: Lesson, encoder: Encoder | None) -> Iterator[Searcher]:
    """`encoder` is the library's transformer, if any. The default models are trained afresh."""
    models, law = lesson.default_models(), lesson.law
    with store_in_memory() as store:
        for case, text in zip(lesson.sample.cases, lesson.sample.texts, strict=True):
            fingerprint = hashlib.sha256(case.text.encode()).hexdigest()
            store.put(case, fingerprint, Document("", ""), text, tags_of(case, law))
        encode_cases(store, store.ids(), models, encoder, law, lesson.progress)
        index = Index(build_index(store), "cpu")
        yield Searcher(store, Generation("rehearsal", models, index, encoder), law)
