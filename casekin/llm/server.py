"""The connection to an OpenAI-compatible server: its address, its key, and its faults."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.llm.dialect import Dialect, extra_body

if TYPE_CHECKING:
    import openai

RETRIES = 4  # the openai client waits about 0.5, 1, 2 and 4 s, or as Retry-After says
REPLY_SECONDS = 300.0
QUERY_SECONDS = 20.0

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# As DeepSeek, DashScope, Zhipu, and Kimi or Azure word a refusal by their content filters.
_FILTERED = re.compile(
    r"content exists risk|data_?inspection_?failed|敏感内容|content_?filter", re.I
)
# Not every service says this with a 402.
_UNPAID = re.compile(r"insufficient[_ ]balance|arrearage|欠费|余额不足", re.I)
_BROKEN_OFF = ("insufficient_system_resource", "aborted", "abort", "error", "network_error")


class Unreachable(InputError):
    """The server is away, refuses the key, lacks the model, or fails on everything."""


class Failed(Exception):
    """One request failed, though the next may succeed."""


class Refused(Failed):
    """The fault is in the request: in one of its settings, or in its text."""

    def __init__(self, reply: str, words: str) -> None:
        super().__init__(reply)
        self.words = words


class Filtered(Failed):
    """The service's content filter will not have this text."""


class Completion(NamedTuple):
    content: str  # without any thinking
    is_cut_off: bool
    has_thought: bool


class Server:
    def __init__(self, url: str, *, patient: bool) -> None:
        self.url = base_url(url)
        self._patient = patient
        self._key = os.environ.get("CASEKIN_LLM_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("CASEKIN_LLM_KEY holds characters that no key has; set it again")
        self.extra = extra_body()
        # A query has no time to find out that a model thinks.
        self._dialect = Dialect() if patient else Dialect().after_thinking()
        self._accepted: set[Dialect] = set()
        self._lock = threading.Lock()
        self._client: openai.OpenAI | None = None
        self._closed = False

    def only_model(self) -> str:
        try:
            with self._faults():
                listing = self._connect().get("/models", cast_to=str)
            names = [str(model["id"]) for model in json.loads(listing)["data"]]
        except (Failed, ValueError, LookupError, TypeError):
            names = []
        if len(names) != 1:
            offer = f"has several models ({', '.join(names)})" if names else "lists no model"
            raise self.unreachable(f"{offer}; name one with --llm-model")
        return names[0]

    def complete(self, request: Mapping[str, Any]) -> Completion:
        """Asks again for as long as the answer shows a better way to ask."""
        while True:
            dialect = self._dialect
            body = dialect.adapt(request, self.extra)
            try:
                completion = self._post(body)
            except Refused as refusal:
                if dialect not in self._accepted:
                    self._change(dialect, dialect.after_refusal(refusal.words))
                if self._dialect == dialect:
                    raise
                continue
            self._accepted.add(dialect)
            if completion.has_thought:
                self._change(dialect, dialect.after_thinking())
            if not completion.is_cut_off or self._dialect == dialect:
                return completion

    def unreachable(self, what: str) -> Unreachable:
        return Unreachable(f"the LLM server at {self.url} {self._quotable(what)}")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._client:
                self._client.close()

    def _change(self, old: Dialect, new: Dialect) -> None:
        """Of the requests that were sent together, only the first to return changes it."""
        with self._lock:
            if self._dialect == old:
                self._dialect = new

    def _post(self, request: Mapping[str, Any]) -> Completion:
        with self._faults():
            # The body is read here, as the client lets a malformed one through unchecked.
            body = self._connect().post("/chat/completions", body=request, cast_to=str)
        try:
            choice = json.loads(body)["choices"][0]
            if (ending := choice.get("finish_reason")) in ("content_filter", "sensitive"):
                raise Filtered
            if ending in _BROKEN_OFF:
                raise Failed(f"the reply ended with {ending}")
            message = choice["message"]
            content = str(message.get("content") or "").strip()
            thought = message.get("reasoning") or message.get("reasoning_content") or ""
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Failed("the answer is not a chat completion") from None
        # Some chat templates open the tag themselves.
        if content.startswith("<think>") or "</think>" in content.partition('{"')[0]:
            thought, _, content = content.removeprefix("<think>").partition("</think>")
        is_cut_off = ending == "length"
        is_hidden = is_cut_off and not content  # OpenAI shows none of its thinking
        return Completion(content, is_cut_off, bool(str(thought).strip()) or is_hidden)

    def _connect(self) -> openai.OpenAI:
        import openai  # takes most of a second, which a cached run need not spend

        with self._lock:
            if self._closed:
                raise Failed("the connection is closed")
            if self._client is None:
                connecting, reading = (10, REPLY_SECONDS) if self._patient else (2, QUERY_SECONDS)
                self._client = openai.OpenAI(
                    base_url=self.url,
                    api_key="unused",  # without one it would read OPENAI_API_KEY
                    max_retries=RETRIES if self._patient else 0,
                    timeout=openai.Timeout(reading, connect=connecting),
                    http_client=self._http_client(),
                )
            return self._client

    def _http_client(self) -> Any:
        """The texts go to the named server alone, and to a local one by no proxy."""
        import openai

        try:
            return openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=urlsplit(self.url).hostname not in _LOOPBACK,
                event_hooks={"request": [self._set_headers]},
            )
        except Exception:  # its errors share no class, and may quote the proxy's password
            raise Unreachable(Message("llm_bad_proxy")) from None

    def _set_headers(self, request: Any) -> None:
        """The client adds headers from OPENAI_* variables, which are meant for another server."""
        for name in set(request.headers) - {"host", "content-length", "content-type", "accept"}:
            del request.headers[name]
        request.headers["user-agent"] = "casekin"
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    @contextmanager
    def _faults(self) -> Iterator[None]:
        """No cause is chained, since a traceback would show the server's words, key and all."""
        import openai

        try:
            yield
        except openai.APITimeoutError:
            advice = "check that it is running, or lower CASEKIN_LLM_CONCURRENCY"
            raise self.unreachable(f"did not answer in time; {advice}") from None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            raise self.unreachable(f"is away ({cause}); start it, or check the URL") from None
        except openai.APIStatusError as error:
            status = error.status_code
            detail = error.body.get("message") if isinstance(error.body, dict) else None
            reply = f"HTTP {status}: {self._quotable(str(detail or error.response.text))[:200]}"
            words = f"{error.body} {error.response.text}"  # the first has no escapes
            if status == 402 or (status != 401 and _UNPAID.search(words)):
                raise Unreachable(Message("llm_unpaid", url=self.url, reply=reply)) from None
            if status == 451 or _FILTERED.search(words):
                raise Filtered from None
            if status in (401, 403):
                # Servers quote part of a wrong key, so their words are left out.
                fault = "refuses the key" if self._key else "wants a key"
                raise self.unreachable(f"{fault} (HTTP {status}); set CASEKIN_LLM_KEY") from None
            if status in (404, 405) or status < 400:
                advice = "check the URL and --llm-model"
                raise self.unreachable(f"lacks the model or the API ({reply}); {advice}") from None
            if not self._patient and (status == 429 or status >= 500):
                raise self.unreachable(f"is busy or failing ({reply}); try again later") from None
            raise (Refused(reply, words) if status in (400, 422) else Failed(reply)) from None

    def _quotable(self, words: str) -> str:
        """A server's words on one line, without the key or a terminal's control codes."""
        words = words.replace(self._key, "[key]") if self._key else words
        return " ".join("".join(c if c.isprintable() else " " for c in words).split())


def base_url(url: str) -> str:
    """The errors do not repeat the URL, which may hold a secret."""
    url = url.strip()
    if any(mark in url for mark in "@?#"):
        raise InputError(
            "the LLM's URL holds a user name, a password or a query, which the library would "
            "store; give the plain URL, and put the key in CASEKIN_LLM_KEY"
        )
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or " " in url or not url.isprintable():
        raise InputError("the LLM's URL is malformed; write it like http://localhost:8000/v1")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    # Some services have a version of their own, as in /api/v3 or /v1beta/openai.
    versioned = any(step[:1] == "v" and step[1:2].isdigit() for step in path.split("/"))
    return f"{parts.scheme}://{parts.netloc}{path}{'' if versioned else '/v1'}"
