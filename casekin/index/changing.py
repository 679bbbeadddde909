"""One change to a library: its transaction, and the erasing of whatever it has made obsolete."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from casekin.backend.folder import Folder
from casekin.core.manifest import ENCODER, QUESTIONS
from casekin.core.records import Progress
from casekin.index import graph_cache
from casekin.index.builder import Builder, recover_jurisdiction
from casekin.index.erasure import Erasure
from casekin.index.model_store import ModelStore


@contextmanager
def changing(
    folder: Folder, model_store: ModelStore, progress: Progress, erasure: Erasure | None = None
) -> Iterator[Builder]:
    """What could not be erased is logged, unless the caller gives an `erasure` to read it from."""
    own = erasure or Erasure(folder)
    with folder.writing() as store:
        recover_jurisdiction(store)
        builder, before = Builder(store, model_store, progress), dict(store.manifest.folders)
        store.cases.on_departure = partial(own.note, builder)
        yield builder
        own.purge(builder)
        for part in (ENCODER, QUESTIONS):
            if store.manifest.folders.get(part) != before.get(part):
                model_store.prune_vectors(store.manifest, part)
        version = graph_cache.version_of(store) if builder.tables else ""
    own.finish()
    for table in builder.tables:  # only now, since it names cases that might not have been stored
        graph_cache.write_table(folder.folder, version, table)
    for note in () if erasure else own.result.notes:
        logging.getLogger("casekin").warning("%s", note)
