"""Many questions to one model: concurrent, cached, checked against a schema, and counted."""

from __future__ import annotations

import hashlib
import json
import os
import threading
from collections import Counter, deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.llm.cache import Cache
from casekin.llm.server import Failed, Filtered, Refused, Server, Unreachable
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
# Unusable replies that end a run, if there has been no other kind. Later they are the texts' fault.
UNUSABLE_AT_FIRST = 8

_HARMLESS = "Nothing happened."
# Rough, since each model has a tokenizer of its own.
_TOKENS_A_LETTER, _TOKENS_A_HANZI = 0.3, 0.6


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
    outcome: str  # "valid", "cut off", "invalid", "empty" or "filtered"; or a failure's reason
    form: Any = None
    key: str = ""
    has_thought: bool = False
    is_refused: bool = False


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
        self._in_flight: dict[str, Future[_Reply]] = {}
        self._has_succeeded = False
        self._failures = 0  # of the server's own, in a row
        self._unusable: list[_Reply] = []  # since the last valid reply
        # A bad reply is cached under this, so that another server or setting is asked afresh.
        setup = json.dumps([self._server.url, self._server.extra])
        self._setup = hashlib.sha256(setup.encode()).hexdigest()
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
            with closing(self._cache):
                self._cache_unusable()

    def prune_cache(self, task: Task[Form]) -> None:
        """Keep only those replies to this task that have been asked for here."""
        if self._cache:
            self._cache.prune(f'{{"{next(iter(task.form.model_fields))}":')

    def count(self, key: str) -> None:
        with self._lock:
            self.counts[key] += 1

    def estimate(self, task: Task[Form], texts: Iterable[str]) -> Message | None:
        """What it will take to ask for those that are not in the cache, if there are any."""
        keys, tokens = set[str](), 0.0
        prompt = sum(_tokens(each["content"]) for each in task.request("", "")["messages"])
        for text in texts:
            if (key := task.key(self.model, text)) not in keys and not self._cached(task, key):
                keys.add(key)
                tokens += prompt + _tokens(text)
        if not keys:
            return None
        most = self._server.extra.get("max_tokens") or task.max_tokens
        count, about = len(keys), int(float(f"{tokens:.2g}"))
        return Message("llm_estimate", model=self.model, requests=count, tokens=about, most=most)

    def check_usable(self) -> None:
        """For the end of a run that was too short to be stopped on its way."""
        with self._lock:
            if self._unusable and not self._has_succeeded:
                raise self._stop()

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
        """Identical requests in flight share one reply."""
        key, own = task.key(self.model, text), Future[_Reply]()
        if (first := self._in_flight.setdefault(key, own)) is not own:
            reply = first.result()
            return reply if reply.source == "failed" else reply._replace(source="from the cache")
        try:
            own.set_result(self._cached(task, key) or self._fetch(task, text, key))
        except BaseException as error:
            own.set_exception(error)
        del self._in_flight[key]
        return own.result()

    def _cached(self, task: Task[Form], key: str) -> _Reply | None:
        outcome, content = (self._cache and self._cache.get(key)) or ("", "")
        form = _parse(task.form, content) if outcome == "valid" else None
        return _Reply("from the cache", outcome, form) if form or content == self._setup else None

    def _fetch(self, task: Task[Form], text: str, key: str) -> _Reply:
        try:
            content, is_cut_off, has_thought = self._server.complete(task.request(self.model, text))
        except Filtered:
            if self._cache:
                self._cache.put(key, "filtered", self._setup)
            return _Reply("replies", "filtered")
        except Failed as failure:
            return _Reply("failed", str(failure), is_refused=isinstance(failure, Refused))
        if not (form := _parse(task.form, content)):
            outcome = "cut off" if is_cut_off else "invalid" if content.strip() else "empty"
            return _Reply("replies", outcome, key=key, has_thought=has_thought)
        if self._cache:
            self._cache.put(key, "valid", form.model_dump_json())
        return _Reply("replies", "valid", form)

    def _tally(self, task: Task[Form], reply: _Reply) -> Any:
        """Count a reply. This goes by the texts' order, since refusals arrive before answers."""
        with self._lock:
            self.counts[task.label + reply.source] += 1
            if reply.form is not None:
                self._cache_unusable()
                self._has_succeeded, self._failures = True, 0
                return reply.form
            if reply.source != "failed":
                self.counts[task.label + reply.outcome] += 1
            if reply.outcome == "filtered":
                return None
            self._unusable.append(reply)
            self._failures += reply.source == "failed" or (
                reply.outcome == "cut off" and reply.has_thought
            )
            if self._failures >= (FAILURES_LATER if self._has_succeeded else FAILURES_AT_FIRST):
                # A filter whose words are not known here would stop every rerun at this place.
                if not (reply.is_refused and self._answers(task)):
                    raise self._stop()
                self._has_succeeded, self._failures = True, 0
            if not self._has_succeeded and len(self._unusable) >= UNUSABLE_AT_FIRST:
                raise self._stop()
            return None

    def _answers(self, task: Task[Form]) -> bool:
        request = task.request(self.model, _HARMLESS)
        try:
            completion = result_of(self._workers.submit(partial(self._server.complete, request)))
        except Failed:
            return False
        return _parse(task.form, completion.content) is not None

    def _cache_unusable(self) -> None:
        """Those that would only come again. None is cached if they end the run."""
        for reply in self._unusable:
            if self._cache and reply.key and reply.outcome != "cut off":
                self._cache.put(reply.key, reply.outcome, self._setup)
        self._unusable.clear()

    def _stop(self) -> Unreachable:
        last, count = self._unusable[-1], len(self._unusable)
        self._unusable.clear()
        key = "llm_cut_off" if last.outcome == "cut off" else "llm_no_json"
        key = "llm_failing" if last.source == "failed" else key
        return Unreachable(Message(key, url=self.url, count=count, reply=last.outcome))


def _tokens(text: str) -> float:
    letters = len(text.encode("ascii", "ignore"))
    return _TOKENS_A_LETTER * letters + _TOKENS_A_HANZI * (len(text) - letters)


def _quote(text: str) -> dict[str, str]:
    # Without "<", a text can neither close its tag nor spell a chat template's own tokens.
    quoted = text.replace("<", "‹").encode(errors="replace").decode()
    return {"role": "user", "content": f"<text>\n{quoted}\n</text>"}


def _parse(form: type[Form], content: str) -> Form | None:
    # A server that takes the schema as a mere hint lets the model fence or introduce its JSON.
    bare = content[content.find("{") : content.rfind("}") + 1]
    try:
        return form.model_validate_json(bare)
    except ValueError:
        return None


def _concurrency() -> int:
    setting = os.environ.get("CASEKIN_LLM_CONCURRENCY", "").strip() or str(CONCURRENCY)
    if not (setting.isdecimal() and 1 <= int(setting) <= 512):
        raise InputError(f"CASEKIN_LLM_CONCURRENCY is {setting!r}; set it to a number, 1 to 512")
    return int(setting)
