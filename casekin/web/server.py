"""Put the API and the page together, and listen."""

import html
import mimetypes
import os
import shutil
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from casekin.core.errors import (
    AmbiguousCaseError,
    CasekinError,
    InputError,
    NoRerankerError,
    UnknownCaseError,
    UnknownProvisionError,
)
from casekin.core.home import own_token
from casekin.core.messages import Language
from casekin.core.settings import Device
from casekin.output.wording import words
from casekin.web import api, checking, matters, tending
from casekin.web.guard import Guard, for_reader, is_loopback, refusal
from casekin.web.state import AppState, NotNowError

_SHORTEST_TOKEN = 16
# A busy thread yields this often. At Python's 5 ms, a quick request waits long behind a few.
_SWITCH_SECONDS = 0.001
_STOPS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


class Refusal(BaseModel):
    error: str


def create_app(state: AppState, token: str, *, any_host: bool = False) -> FastAPI:
    app = FastAPI(
        title="casekin",
        version=version("casekin"),
        docs_url=None,  # these two pages load scripts from other sites
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.casekin = state
    for router in (api.router, checking.router, matters.router, tending.router):
        app.include_router(router, responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}})
    for kind in (CasekinError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, token=token, any_host=any_host)

    @app.get("/words/{language}", include_in_schema=False)
    def page_words(language: Language) -> dict[str, str]:
        return words(language)

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return refusal(422, "; ".join(faults))
    message = for_reader(error, request.headers)
    if isinstance(error, UnknownCaseError | UnknownProvisionError):
        return refusal(404, message)
    if isinstance(error, NotNowError | NoRerankerError | AmbiguousCaseError):
        return refusal(409, message)
    return refusal(400 if isinstance(error, InputError) else 503, message)


def serve(
    folder: Path,
    host: str,
    port: int,
    token: str | None,
    device: Device,
    workers: int | None,
    announce: Callable[[str, str | None, Path], None],
) -> None:
    """`announce` is given the page's address; the same with the token, unless the user chose that;
    and a private file that opens the page, since any account can read a browser's command line.
    """
    if not (token or is_loopback(host)):
        raise InputError(f"others could reach the library at {host!r}; set CASEKIN_TOKEN first")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise InputError(f"CASEKIN_TOKEN must be at least {_SHORTEST_TOKEN} ASCII characters")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen at {host}:{port} ({error}); try another --port") from error
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    with listener, closing(AppState(folder, device, workers)) as state:
        # An old library is upgraded here, and a damaged one reported.
        if (library := state.find()) is not None:
            library.info()
        secret = token or own_token()
        with_token = f"{url}#token={quote(secret, safe='')}"  # a browser sends no fragment
        opener = state.scratch / "casekin.html"
        redirect = f'<meta http-equiv="refresh" content="0; url={html.escape(with_token)}">'
        opener.write_text(redirect, "utf-8")
        app = create_app(state, secret, any_host=bool(token))
        server = _Server(uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off"))
        sys.setswitchinterval(_SWITCH_SECONDS)
        with _stopping_on_signals(server, state):
            announce(url, None if token else with_token, opener)
            server.run([listener])


class _Server(uvicorn.Server):
    """uvicorn's own handlers end the process with the signal, before the uploads are cleared."""

    capture_signals = nullcontext  # type: ignore[assignment]


@contextmanager
def _stopping_on_signals(server: uvicorn.Server, state: AppState) -> Iterator[None]:
    """Requests are finished first, unless a second signal comes."""

    def leave(status: int) -> None:
        """At once: Python aborts if it is finalised while a thread is inside torch."""
        shutil.rmtree(state.scratch.parent, ignore_errors=True)
        os._exit(status)

    def stop(number: int, _: object) -> None:
        if server.should_exit:
            leave(128 + number)
        server.should_exit = True

    heeded = (number for number in _STOPS if signal.getsignal(number) is not signal.SIG_IGN)
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
        if not state.stop_adding():
            leave(0)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
