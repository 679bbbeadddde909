"""Have an LLM read a library's cases, the articles that they apply, and its queries."""

import logging
import shlex
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from itertools import chain
from pathlib import Path

from casekin.backend.store import Store
from casekin.core.errors import InputError, LibraryError
from casekin.core.home import allow, is_allowed
from casekin.core.manifest import LlmRecord
from casekin.core.messages import Message
from casekin.core.records import Extraction, Progress, Provision, Span
from casekin.law import LegalSystem
from casekin.llm import LLM, prompting
from casekin.llm.cache import LLM_CACHE
from casekin.llm.server import base_url

_LOG = logging.getLogger("casekin")


def connect(url: str | None, model: str | None, folder: Path) -> AbstractContextManager[LLM | None]:
    if url is None and model is not None:
        raise InputError(f"the model {model!r} has no server; give its URL with --llm")
    if url is None:
        return nullcontext()
    allow_llm(url)
    return LLM(url, model, cache=folder / LLM_CACHE)


def allow_llm(url: str) -> None:
    """For an address that the user has given."""
    allow("llm", base_url(url))


def read_library(llm: LLM, store: Store, law: LegalSystem, progress: Progress) -> None:
    """What the LLM has read before comes from its cache."""
    total, asked = store.cases.count(), deque[str]()
    articles: dict[Provision, str] = {}

    def texts() -> Iterator[tuple[str, Sequence[Span]]]:
        for case in store.cases.read():
            for provision in set(law.deciding_provisions(case)) - articles.keys():
                editions = store.statutes.articles(provision.act, provision.article)
                if article := law.article_in_force(provision, case.date, editions):
                    articles[provision] = article.text
            asked.append(case.id)
            yield case.text, law.key_passages(case)

    def whole_articles() -> Iterator[tuple[str, Sequence[Span]]]:
        for text in articles.values():
            yield text, [Span(0, len(text))]

    progress("Counting the LLM's requests", 0, None)
    if estimate := prompting.estimate(llm, chain(texts(), whole_articles()), law):
        _LOG.warning("%s", estimate)
    asked.clear()
    for done, found in enumerate(prompting.extract(llm, texts(), law)):
        store.cases.put_llm_extraction(asked.popleft(), found)
        progress("The LLM is reading cases", done + 1, total)
    provisions = list(articles)
    for done, found in enumerate(prompting.extract(llm, whole_articles(), law)):
        store.statutes.put_extraction(provisions[done], found)
        progress("The LLM is reading articles", done + 1, len(provisions))
    llm.check_usable()
    prompting.prune_extractions(llm)


class QueryReader:
    """Keeps a connection to the library's LLM. A query is confidential, so none is cached."""

    def __init__(self) -> None:
        self._clients: dict[tuple[str, str], LLM] = {}
        self._open = ExitStack()
        self._lock = threading.Lock()

    def read(self, server: LlmRecord | None, text: str, law: LegalSystem) -> Extraction:
        if server is None:
            raise InputError("the library was built without an LLM; ingest with --llm first")
        if not is_allowed("llm", url := base_url(server.url)):
            options = shlex.join(["--llm", url])
            raise LibraryError(Message("address_not_allowed", url=url, options=options))
        address = server.url, server.model
        with self._lock:
            if address not in self._clients:
                self._clients[address] = self._open.enter_context(LLM(*address, patient=False))
            client = self._clients[address]
        [found] = prompting.extract(client, [(text, [Span(0, len(text))])], law)
        client.check_usable()
        return found

    def close(self) -> None:
        self._clients.clear()
        self._open.close()
