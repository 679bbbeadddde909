"""Make cases of documents, in workers. A text that crashes one, or overruns, is refused."""

import gc
import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from casekin.backend.interfaces import Stored
from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Case, Document, Outcome
from casekin.index.analysis import analyse, hash_of
from casekin.ingest import worker, workers
from casekin.ingest.dates import readings
from casekin.ingest.log import join_notes
from casekin.law import LegalSystem, check_jurisdiction, legal_system

# New objects. Cases are many small records without cycles, which Python would scan again and again.
COLLECT_EVERY = 100_000

_WORTH_WORKERS = 1_000_000  # characters in one batch: one worker parses fewer before more start
_TASK = 25  # documents, or fewer where that leaves a core without any
_FEWEST_ARTICLES = 2


class Parsed(NamedTuple):
    stored: Stored  # without an id
    digest: str
    date_note: str | None
    kind_note: str | None  # where it seems to be no judgment


Found = list[Parsed | Outcome]  # of one document, which may hold several judgments


class Parsers:
    def __init__(self, jurisdiction: str) -> None:
        self._parse = partial(_parse_whole, jurisdiction)
        self._threads: ThreadPoolExecutor | None = None  # each waits on a worker
        self._crew = workers.Crew()

    def start(self, documents: Sequence[Document]) -> Callable[[], list[Found]]:
        """Returns the function that waits for the result."""
        if not self._threads and sum(len(d.text) for d in documents) < _WORTH_WORKERS:
            return partial(self._run, documents)
        self._threads = self._threads or ThreadPoolExecutor(os.cpu_count())
        size = max(1, min(_TASK, len(documents) // (os.cpu_count() or 1)))
        starts = range(0, len(documents), size)
        tasks = [self._threads.submit(self._run, documents[at : at + size]) for at in starts]
        return lambda: [found for task in tasks for found in task.result()]

    def close(self) -> None:
        self._crew.dismiss()
        if self._threads:
            self._threads.shutdown(cancel_futures=True)

    def _run(self, documents: Sequence[Document]) -> list[Found]:
        results = workers.each(self._parse, documents, self._crew)
        return [
            [Outcome(document.source, None, "refused", found.args[0])]
            if isinstance(found, InputError)
            else found
            for document, found in zip(documents, results, strict=True)
        ]


def digest_of(document: Document) -> str:
    return hash_of(json.dumps([document.id, document.stated]) + document.text)


def _parse_whole(jurisdiction: str, document: Document) -> Found:
    gc.set_threshold(COLLECT_EVERY)
    worker.allow(limits.SECONDS_PER_CHARACTER * len(document.text))
    return list(_parse(document, legal_system(jurisdiction)))


def _parse(document: Document, law: LegalSystem) -> Iterator[Parsed | Outcome]:
    try:
        check_jurisdiction(document.text, law)
    except InputError as error:
        yield Outcome(document.source, None, "refused", error.args[0])
        return
    text = law.normalise(document.text)
    if not any(map(str.isalpha, text)):
        cause = join_notes([Message("empty_text"), *document.notes])
        yield Outcome(document.source, None, "refused", cause)
    elif not document.id and len(parts := law.split_judgments(text)) > 1:
        of_all = {name: value for name, value in document.stated.items() if name == "ocr"}
        for number, part in enumerate(parts, start=1):
            source = f"{document.source}, judgment {number}"
            own = replace(document, source=source, text=part)
            yield from _parse(own if number == 1 else replace(own, stated=of_all, notes=()), law)
    else:
        stored = analyse("", text, document, law)
        notes = _date_note(stored.case, document), _kind_note(stored.case, document, law)
        yield Parsed(stored, digest_of(document), *notes)


def _date_note(case: Case, document: Document) -> str | None:
    date = document.stated.get("date")
    if not date or any(mention.field == "date" for mention in case.mentions):
        return None
    if len(readings(date)) > 1:
        key = "note_date_guessed" if case.date else "note_date_ambiguous"
        return Message(key, date=date, day=case.date)
    return None if case.date else Message("note_date", date=date)


def _kind_note(case: Case, document: Document, law: LegalSystem) -> str | None:
    """A memo cites law and quotes verdicts too, so only a heading tells a judgment."""
    if document.id or case.case_number or case.authority:
        return None
    with suppress(InputError):
        if len(law.parse_statute(document.text, "")) >= _FEWEST_ARTICLES:
            return Message("note_statute")
    return None if case.court else Message("note_no_judgment")
