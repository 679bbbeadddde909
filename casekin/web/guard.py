"""Keep other sites and other people away from the library, and the facts out of the log."""

import hmac
import ipaddress
import json
import logging
import re
import traceback

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casekin.core import limits, messages

_JSON_BYTES = 4 * limits.MB
_CLAUSE = re.compile(r"(?=; |；|。|\. )")
_FOR_A_TERMINAL = re.compile(r"`|(?<![\w-])--[a-z]{2}|casekin allow|CASEKIN_")
_UPLOAD_BYTES = {
    "/api/ingest": limits.FILE_BYTES,
    "/api/correction": limits.TEXT_FILE_BYTES,
    "/api/text": limits.TEXT_FILE_BYTES,
}
_HEADERS = {
    b"content-security-policy": b"default-src 'self'; base-uri 'none'; form-action 'none'; "
    b"frame-ancestors 'none'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def refusal(status: int, message: str) -> Response:
    """In ASCII, since the message may quote what is no valid Unicode."""
    headers = {"www-authenticate": "Bearer"} if status == 401 else {}
    return Response(json.dumps({"error": message}), status, headers, "application/json")


def log_crash(error: Exception) -> None:
    """Without the error's own message, which may quote the facts."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("casekin").error("%s in\n%s", type(error).__name__, frames)


def language_in(headers: Headers) -> messages.Language:
    """Only the page sends this header."""
    return "zh" if headers.get("page-language") == "zh" else "en"


def for_reader(message: object, headers: Headers) -> str:
    """The page's reader has no terminal, so advice that names a command or a flag is left out."""
    said = messages.translate(message, language_in(headers))
    if "page-language" not in headers:
        return said
    cause, *advice = _CLAUSE.split(said)
    return "".join([cause, *(part for part in advice if not _FOR_A_TERMINAL.search(part))])


class Guard:
    def __init__(self, app: ASGIApp, token: str, any_host: bool) -> None:
        self._app, self._token, self._any_host = app, token, any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = _UPLOAD_BYTES.get(scope["path"], _JSON_BYTES)
        too_large = f"the request is over the limit of {limit // limits.MB} MB"
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS.items()]
            await send(message)

        headers = Headers(scope=scope)
        refused = self._check(headers, scope["path"])
        if not refused and int(headers.get("content-length", 0)) > limit:
            refused = refusal(413, too_large)
        try:
            await (refused or self._app)(scope, counted, marked)
        except Exception as error:
            log_crash(error)
            await refusal(500, "an internal error; see the server's messages")(
                scope, receive, marked
            )
        return None

    def _check(self, headers: Headers, path: str) -> Response | None:
        host = headers.get("host", "")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        # Any site can point its own name at this machine.
        if not self._any_host and not is_loopback(name):
            return refusal(403, "this server answers only at localhost")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "a page of another site may not use this server")
        if path.startswith("/api/"):
            given = headers.get("authorization", "").encode("latin-1")
            if not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
                message = messages.Message("wrong_token" if given else "no_token")
                return refusal(401, messages.translate(message, language_in(headers)))
        return None
