"""Take a collection of statutes into the store, and say what was passed over."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from typing import TYPE_CHECKING

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Article, Document, Outcome
from casekin.ingest import worker, workers
from casekin.ingest.files import File, name_of
from casekin.ingest.formats import STATUTE_SUFFIXES, TABLE_SUFFIXES, read_statute
from casekin.ingest.log import IngestLog, join_notes
from casekin.law import LegalSystem, check_jurisdiction, legal_system

if TYPE_CHECKING:  # a worker does without it
    from casekin.backend.store import Store

SUFFIXES = STATUTE_SUFFIXES + TABLE_SUFFIXES

_NO_ARTICLES = Message("no_articles")
_STATUSES = ("added", "replaced", "unchanged")
_NUMBER = re.compile("[0-9]{1,6}")
_BATCH = 100  # files
_MOST_SHOWN = 10  # missing numbers


def read_act(file: File) -> Iterator[Document]:
    text, notes, stated = read_statute(file)
    limits.check_characters(len(text), limits.STATUTE_CHARACTERS)
    yield Document(file.source, text, None, dict(stated), notes)


def take(
    store: "Store",
    law: LegalSystem,
    collection: str,
    incoming: Iterable[tuple[str, Document | Outcome]],
    log: IngestLog,
) -> None:
    """A file has an outcome only if it is refused or has a note.

    A collection of laws holds amendments and replies without articles, so such a file is refused
    only where no file has any.
    """
    editions: dict[str, dict[object, Article]] = {}
    remarks: list[tuple[Outcome, set[str]]] = []  # with the file's acts
    # Where acts are not published as tables, a table among them is their index.
    wanted = (
        found
        for file, found in incoming
        if law.READS_TABLES or file == collection or not file.lower().endswith(TABLE_SUFFIXES)
    )
    for found, articles in _parsed(wanted, law):
        for article in articles:
            editions.setdefault(article.act, {})[article.article, article.edition] = article
        if isinstance(found, Outcome):
            remarks.append((found, set()))
        elif notes := [*found.notes, *(_gaps(articles) if articles else [_NO_ARTICLES])]:
            outcome = Outcome(found.source, None, "unchanged", note=join_notes(notes))
            remarks.append((outcome, {article.act for article in articles}))
    if not editions and not remarks:
        remarks.append((Outcome(collection, None, "unchanged", note=_NO_ARTICLES), set()))
    for act, own in editions.items():
        stored = set(store.statutes.articles(act))
        log.acts.setdefault(act, "unchanged" if stored else "added")
        if fresh := set(own.values()) - stored:
            store.statutes.put(act, fresh)
            log.acts[act] = "added" if log.acts[act] == "added" else "replaced"
    for outcome, names in remarks:
        if names:
            status = min((log.acts[act] for act in names), key=_STATUSES.index)
            outcome = replace(outcome, status=status)
        elif not (editions or outcome.error):
            outcome = Outcome(outcome.source, None, "refused", outcome.note)
        log.add(outcome)


def _parsed(
    incoming: Iterator[Document | Outcome], law: LegalSystem
) -> Iterator[tuple[Document | Outcome, Sequence[Article]]]:
    while batch := [*islice(incoming, _BATCH)]:
        documents = [found for found in batch if isinstance(found, Document)]
        results = iter([*workers.each(partial(_parse, law.JURISDICTION), documents)])
        for found in batch:
            articles = next(results) if isinstance(found, Document) else []
            if isinstance(articles, InputError):
                yield Outcome(found.source, None, "refused", articles.args[0]), []
            else:
                yield found, articles


def _parse(jurisdiction: str, document: Document) -> list[Article]:
    worker.allow(limits.SECONDS_PER_CHARACTER * len(document.text))
    check_jurisdiction(document.text, law := legal_system(jurisdiction))
    return law.parse_statute(document.text, name_of(document.source).stem)


def _gaps(articles: Sequence[Article]) -> Iterator[str]:
    """A selection of articles, which lacks more than it has, is taken to be meant."""
    for act, own in groupby(articles, key=lambda article: article.act):
        numbers = {int(n[0]) for article in own if (n := _NUMBER.match(article.article))}
        span = range(min(numbers, default=0), max(numbers, default=0))
        if len(span) < 2 * len(numbers) and (missing := [n for n in span if n not in numbers]):
            shown = [*map(str, missing[:_MOST_SHOWN]), *(["…"] if missing[_MOST_SHOWN:] else [])]
            yield Message("note_gap", act=act, numbers=shown)
