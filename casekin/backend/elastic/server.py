"""Talk to a cluster. An answer that is not whole is an error, after it has been asked for again."""

import base64
import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from casekin.backend.elastic import dialects
from casekin.backend.elastic.dialects import Dialect, Json
from casekin.core.errors import InputError, LibraryError

Answer = TypeVar("Answer")
Action = tuple[Json, Json | None]  # a line of a bulk request, and its document

# The waits double from the first. A cluster that has lost a node takes some seconds to recover.
FIRST_WAIT_SECONDS = 0.25
_READS, _WRITES = 5, 9  # attempts
_ANSWER_SECONDS = 120
_GREETING_SECONDS = 10
_PASSING = (429, 502, 503, 504)
_BULK_BYTES = 8_000_000


class MissingIndexError(LibraryError):
    """The server has no index of that name."""


class _PassingError(Exception):
    """Worth another attempt."""


def nodes_of(url: str) -> list[str]:
    """A refusal never repeats the address, which may hold a password."""
    nodes = []
    for node in url.split(","):
        try:
            parts = urlsplit(node.strip())
            port = parts.port or {"http": 80, "https": 443}[parts.scheme]
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError
        except (ValueError, KeyError):
            raise InputError("the server's address must look like https://host:9200") from None
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError(
                "the server's address may hold no password or query; set CASEKIN_SERVER_USER and "
                "CASEKIN_SERVER_PASSWORD, or CASEKIN_SERVER_API_KEY"
            )
        host = parts.netloc.rstrip(":") if not parts.port else parts.netloc.rpartition(":")[0]
        nodes.append(f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}")
    return nodes


class Server:
    def __init__(self, url: str, ca: str | None) -> None:
        self.url, self._nodes = url, nodes_of(url)
        if ca and not (os.path.isfile(ca) and all(n.startswith("https:") for n in self._nodes)):
            raise InputError(
                f"the certificate {ca} must be a file, and is for https addresses only"
            )
        given = self._nodes, _authorisation(), ca
        self._client = dialects.opensearch_client(*given, _ANSWER_SECONDS)
        greeting = self.ask(lambda c: c.info(request_timeout=_GREETING_SECONDS), attempts=2)
        try:
            self.dialect = Dialect.of(greeting, self._node_info)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise LibraryError(f"{url} is neither Elasticsearch nor OpenSearch") from None
        if not self.dialect.is_opensearch:
            self._client.close()
            self._client = dialects.elasticsearch_client(*given, _ANSWER_SECONDS)

    def close(self) -> None:
        self._client.close()

    def ask(self, call: Callable[[Any], Answer], attempts: int = _READS) -> Answer:
        """Every request of casekin's may be repeated without harm.

        The clients' own retries never wait, and cannot see a fault inside an answer of status 200.
        """
        import tenacity  # an embedded library never needs it

        others = len(self._nodes) - 1  # the other nodes are tried at once
        doubling = tenacity.wait_exponential(FIRST_WAIT_SECONDS / 2**others)
        jitter = tenacity.wait_random(0, FIRST_WAIT_SECONDS / 2)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            stop=tenacity.stop_after_attempt(others + attempts),
            wait=tenacity.wait_chain(*[tenacity.wait_none()] * others, doubling + jitter),
            reraise=True,
        )
        try:
            answer: Answer = retrying(self._attempt, call)
        except _PassingError as error:
            raise LibraryError(
                f"the server at {self.url} {error}; run the command again when it is well"
            ) from None
        return answer

    def change(self, call: Callable[[Any], Answer]) -> Answer:
        return self.ask(call, _WRITES)

    def search(self, index: str, bodies: Sequence[Json], *, patient: bool = False) -> list[Json]:
        """In one round trip. Scores rest on all shards' statistics."""
        header = {"index": index, "search_type": "dfs_query_then_fetch"}
        lines = "".join(_lines((header, body)) for body in bodies).encode()

        def call(client: Any) -> list[Json]:
            return [*map(self._whole, client.msearch(body=lines)["responses"])]

        return self.ask(call, _WRITES if patient else _READS) if bodies else []

    def refresh(self, index: str) -> None:
        self.change(lambda client: self._whole(dict(client.indices.refresh(index=index))))

    def write(self, actions: Sequence[Action]) -> None:
        """Returns when the server has acknowledged every one."""
        for batch in _batches(actions):
            self.change(lambda client, left=batch: self._bulk(client, left))  # type: ignore[misc]

    def _node_info(self) -> Json:
        return dict(self.ask(lambda client: client.nodes.info(metric="plugins")))

    def _attempt(self, call: Callable[[Any], Answer]) -> Answer:
        try:
            return call(self._client)
        except Exception as error:
            if not (fault := dialects.fault_of(error)):
                raise
        raise self._error(*fault)  # unchained, since the client's error may repeat credentials

    def _bulk(self, client: Any, left: list[str]) -> None:
        # A case that exists is not created again. Whoever asked finds out whose it is.
        items: list[Json] = [
            {} if item.get("create", {}).get("status") == 409 else next(iter(item.values()))
            for item in client.bulk(body="".join(left))["items"]
        ]
        if len(items) != len(left):
            raise _PassingError(f"answered for {len(items)} of {len(left)} documents")
        failed = [(line, item) for line, item in zip(left, items, strict=True) if "error" in item]
        left[:] = [line for line, _ in failed]
        errors = [self._error(item["status"], item, f" {item['_id']!r}") for _, item in failed]
        if errors:
            raise min(errors, key=lambda error: isinstance(error, _PassingError))

    def _whole(self, answer: Json) -> Json:
        if "error" in answer:
            raise self._error(answer.get("status", 500), answer)
        shards = answer["_shards"]
        # A search may leave lost shards out of `failed`. A refresh's total has absent replicas.
        lost = shards["total"] - shards["successful"] if "hits" in answer else 0
        if lost := max(lost, shards["failed"]):
            raise _PassingError(f"got no answer from {lost} of {shards['total']} shards")
        if answer.get("timed_out"):
            raise _PassingError("ran out of time")
        return answer

    def _error(self, status: int | None, body: object, what: str = "") -> Exception:
        reason = _reason(body)
        if status is None:
            if "CERTIFICATE_VERIFY_FAILED" in str(body):
                return LibraryError(
                    f"the certificate of {self.url} cannot be verified; give its issuer's with --ca"
                )
            return _PassingError(f"cannot be reached ({type(body).__name__})")
        if status in (401, 403) and "cluster_block" not in reason:
            return LibraryError(
                f"the server at {self.url} refused access ({status}); check "
                "CASEKIN_SERVER_API_KEY, or CASEKIN_SERVER_USER and CASEKIN_SERVER_PASSWORD"
            )
        if status in _PASSING or status == 500:
            return _PassingError(f"answered {status} ({reason})")
        kind = MissingIndexError if "index_not_found" in reason else LibraryError
        return kind(f"the server at {self.url} refused{what or ' a request'} ({status}, {reason})")


class Servers:
    """Connects once, and only when a server is first needed."""

    def __init__(self) -> None:
        self._connected: dict[tuple[str, str | None], Server] = {}
        self._lock = threading.Lock()

    def at(self, url: str, ca: str | None) -> Server:
        with self._lock:
            if (url, ca) not in self._connected:
                self._connected[url, ca] = Server(url, ca)
            return self._connected[url, ca]

    def close(self) -> None:
        while self._connected:
            self._connected.popitem()[1].close()


def _authorisation() -> dict[str, str]:
    key, user, password = (
        os.environ.get(f"CASEKIN_SERVER_{name}", "") for name in ("API_KEY", "USER", "PASSWORD")
    )
    if key := key.strip():
        if not (key.isascii() and key.isprintable()):
            raise InputError("CASEKIN_SERVER_API_KEY is no key; give its encoded form")
        return {"authorization": f"ApiKey {key}"}
    if password and not user:
        raise InputError("CASEKIN_SERVER_PASSWORD is set without CASEKIN_SERVER_USER")
    pair = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()
    return {"authorization": f"Basic {pair}"} if user else {}


def _reason(body: object) -> str:
    with suppress(TypeError, ValueError):
        body = json.loads(body)  # type: ignore[arg-type]
    error = body.get("error", body) if isinstance(body, Mapping) else body
    if isinstance(error, Mapping):
        cause = next(iter(error.get("root_cause") or ()), error)
        error = f"{cause.get('type')}: {cause.get('reason')}"
    return " ".join(str(error).split())[:200]


def _lines(action: Action) -> str:
    return "".join(json.dumps(part, ensure_ascii=False) + "\n" for part in action if part)


def _batches(actions: Sequence[Action]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for action in actions:
        batch.append(lines := _lines(action))
        if (size := size + len(lines.encode())) >= _BULK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
