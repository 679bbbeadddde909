"""Make cases of documents. Nothing here needs the library, so other processes share the work."""

import gc
import json
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import current_process
from threading import Thread
from typing import Any, NamedTuple

from casekin.backend.interfaces import Stored
from casekin.core import limits
from casekin.core.errors import InputError, LibraryError
from casekin.core.messages import Message
from casekin.core.records import Document, Outcome
from casekin.index.analysis import analyse, hash_of
from casekin.law import LegalSystem, check_jurisdiction, legal_system

# New objects. Cases are many small records without cycles, which Python would scan again and again.
COLLECT_EVERY = 100_000

_WORTH_WORKERS = 1_000_000  # characters in one batch: fewer are read before a process has started
_MOST_WORKERS = 4  # more would wait for the one process that stores the cases
_TASK = 25  # documents
_IDLE_SECONDS = 10  # after which a worker that has no task ends


class Parsed(NamedTuple):
    stored: Stored  # without an id
    digest: str


Found = list[Parsed | Outcome]  # of one document, which may hold several judgments


class Parsers:
    """loky's workers, unlike `multiprocessing`'s, never run the caller's script again."""

    def __init__(self, jurisdiction: str) -> None:
        self._parse = partial(_parse_all, jurisdiction)
        self._workers: Any = None

    def start(self, documents: Sequence[Document]) -> Callable[[], list[Found]]:
        """Returns the function that waits for the result."""
        if not (self._workers or _wants_workers(documents)):
            return partial(self._parse, documents)
        import loky

        self._workers = self._workers or loky.ProcessPoolExecutor(
            min(loky.cpu_count(), _MOST_WORKERS), timeout=_IDLE_SECONDS, initializer=_start_worker
        )
        # Not `map`, which on Ctrl-C cancels tasks that `close` then trips over.
        with _while_workers_live():
            starts = range(0, len(documents), _TASK)
            tasks = [self._workers.submit(self._parse, documents[at : at + _TASK]) for at in starts]

        def wait() -> list[Found]:
            with _while_workers_live():
                return [found for task in tasks for found in task.result()]

        return wait

    def close(self) -> None:
        if self._workers:
            self._workers.shutdown(kill_workers=True)


def digest_of(document: Document) -> str:
    return hash_of(json.dumps([document.id, document.stated]) + document.text)


def _wants_workers(documents: Sequence[Document]) -> bool:
    """A worker of the caller's own pool may have no children."""
    return sum(len(d.text) for d in documents) >= _WORTH_WORKERS and not current_process().daemon


@contextmanager
def _while_workers_live() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise LibraryError(Message("worker_stopped")) from error


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller takes Ctrl-C, and ends the workers
    gc.set_threshold(COLLECT_EVERY)
    Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()


def _end_with(parent: int) -> None:
    """A killed parent may leave half a task in the pipe, and a worker would wait for the rest."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _parse_all(jurisdiction: str, documents: Sequence[Document]) -> list[Found]:
    return [list(_parse(document, legal_system(jurisdiction))) for document in documents]


def _parse(document: Document, law: LegalSystem) -> Iterator[Parsed | Outcome]:
    try:
        limits.check_characters(len(document.text), limits.TEXT_CHARACTERS)
        check_jurisdiction(document.text, law)
    except InputError as error:
        yield Outcome(document.source, None, "refused", error.args[0])
        return
    text = law.normalise(document.text)
    if not any(map(str.isalpha, text)):
        yield Outcome(document.source, None, "refused", Message("empty_text"))
    elif not document.id and len(parts := law.split_judgments(text)) > 1:
        for number, part in enumerate(parts, start=1):
            source, stated = f"{document.source}, judgment {number}", document.stated
            yield from _parse(Document(source, part, None, stated if number == 1 else {}), law)
    else:
        yield Parsed(analyse("", text, document, law), digest_of(document))
