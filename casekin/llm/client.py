"""Many questions to one model: concurrent, cached, checked against a schema, and counted."""

from __future__ import annotations

import hashlib
import json
import os
import threading
from collections import Counter, deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from casekin.core.errors import InputError
from casekin.llm.cache import Cache
from casekin.llm.server import Failed, Server
from casekin.llm.workers import Workers, result_of

if TYPE_CHECKING:
    from pydantic import BaseModel

Form = TypeVar("Form", bound="BaseModel")
Tag = TypeVar("Tag")

CONCURRENCY = 8
LOOK_AHEAD = 4  # questions queued for each worker, so that one slow reply idles no other
# Failures in a row that end a run. A server that has never answered is allowed fewer.
FAILURES_AT_FIRST = 3
FAILURES_LATER = 20


@dataclass(frozen=True)
class Task(Generic[Form]):
    """What to do with a text, and the form of the reply. `label` starts its keys in the counts."""

    instructions: str
    form: type[Form]
    max_tokens: int
    label: str = ""
    examples: Sequence[tuple[str, Form]] = ()

    def request(self, model: str, text: str) -> dict[str, Any]:
        messages = [{"role": "system", "content": self.instructions}]
        for example, reply in self.examples:
            messages += [_quote(example), {"role": "assistant", "content": reply.model_dump_json()}]
        return {
            "model": model,
            "messages": [*messages, _quote(text)],
            "response_format": {"type": "json_schema", "json_schema": self._schema},
            "temperature": 0,
            "max_tokens": self.max_tokens,
        }

    def key(self, model: str, text: str) -> str:
        """Of the reply in the cache."""
        return hashlib.sha256(json.dumps(self.request(model, text)).encode()).hexdigest()

    @cached_property
    def _schema(self) -> dict[str, Any]:
        return {"name": "reply", "strict": True, "schema": self.form.model_json_schema()}


class _Reply(NamedTuple):
    source: str  # "replies", "from the cache" or "failed"
    outcome: str  # "valid", "cut off", "invalid" or "empty"; for a failure, its reason
    form: Any = None


class LLM:
    """A model on a server. It may be used from several threads.

    With no `model`, the server is asked for its only one; otherwise nothing is sent until a reply
    is missing from the `cache`. `patient=False` suits queries: short time-outs and no retries.
    """

    def __init__(
        self, url: str, model: str | None = None, *, cache: Path | None = None, patient: bool = True
    ) -> None:
        self._workers = Workers(_concurrency())
        self._server = Server(url, patient=patient)
        self._lock = threading.Lock()
        self._answered = False
        self._failures = 0
        self.url = self._server.url
        self.counts: Counter[str] = Counter()
        try:
            self.model = model or self._server.only_model()
            self._cache = Cache(cache) if cache else None
        except BaseException:
            self._server.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()
        if self._cache:
            self._cache.close()

    def prune_cache(self, task: Task[Form]) -> None:
        """Keep only those replies to this task that have been asked for here."""
        if self._cache:
            self._cache.prune(f'{{"{next(iter(task.form.model_fields))}":')

    def count(self, key: str) -> None:
        with self._lock:
            self.counts[key] += 1

    def ask(
        self, task: Task[Form], groups: Iterable[tuple[Tag, Sequence[str]]]
    ) -> Generator[tuple[Tag, list[Form | None]], None, None]:
        """For each tagged group of texts, in order: the tag, and each text's reply or None."""
        pending: deque[tuple[Tag, list[Future[_Reply]]]] = deque()
        limit = LOOK_AHEAD * self._workers.limit

        def oldest() -> tuple[Tag, list[Form | None]]:
            tag, futures = pending[0]
            forms = [self._tally(task, result_of(future)) for future in futures]
            pending.popleft()
            return tag, forms

        try:
            for tag, texts in groups:
                calls = (partial(self._reply, task, text) for text in texts)
                pending.append((tag, [self._workers.submit(call) for call in calls]))
                while sum(len(futures) or 1 for _, futures in pending) > limit:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for _, futures in pending:
                for future in futures:
                    future.cancel()

    def _reply(self, task: Task[Form], text: str) -> _Reply:
        key = task.key(self.model, text)
        if self._cache and (stored := self._cache.get(key)):
            outcome, content = stored
            form = _parse(task.form, content)
            if form or outcome != "valid":
                return _Reply("from the cache", outcome, form)
        try:
            content, cut_off = self._server.complete(task.request(self.model, text))
        except Failed as failure:
            return _Reply("failed", str(failure))
        if form := _parse(task.form, content):
            outcome = "valid"
        else:
            outcome = "cut off" if cut_off else "invalid" if content.strip() else "empty"
        if self._cache:
            # A bad reply is remembered too: at temperature 0 it would only come again.
            self._cache.put(key, outcome, form.model_dump_json() if form else "")
        return _Reply("replies", outcome, form)

    def _tally(self, task: Task[Form], reply: _Reply) -> Any:
        """Count a reply. This goes by the texts' order, since refusals arrive before answers."""
        with self._lock:
            self.counts[task.label + reply.source] += 1
            if reply.source != "failed":
                self._answered, self._failures = True, 0
                if reply.form is None:
                    self.counts[task.label + reply.outcome] += 1
                return reply.form
            self._failures += 1
            if self._failures < (FAILURES_LATER if self._answered else FAILURES_AT_FIRST):
                return None
            raise self._server.unreachable(
                f"failed {self._failures} requests in a row ({reply.outcome}); see its log, and "
                "check that it supports JSON schemas and a context of 4,096 tokens"
            )


def _quote(text: str) -> dict[str, str]:
    # Without "<", a text can neither close its tag nor spell a chat template's own tokens.
    quoted = text.replace("<", "‹").encode(errors="replace").decode()
    return {"role": "user", "content": f"<text>\n{quoted}\n</text>"}


def _parse(form: type[Form], content: str) -> Form | None:
    # A server that takes the schema as a mere hint lets the model fence its JSON.
    bare = content.strip().removeprefix("```json").strip("`")
    try:
        return form.model_validate_json(bare)
    except ValueError:
        return None


def _concurrency() -> int:
    setting = os.environ.get("CASEKIN_LLM_CONCURRENCY", "").strip() or str(CONCURRENCY)
    if not (setting.isdecimal() and 1 <= int(setting) <= 512):
        raise InputError(f"CASEKIN_LLM_CONCURRENCY is {setting!r}; set it to a number, 1 to 512")
    return int(setting)
