"""Put the API and the page together, and listen."""

import mimetypes
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from casekin.core.errors import (
    CasekinError,
    InputError,
    NoRerankerError,
    UnknownCaseError,
    UnknownProvisionError,
)
from casekin.core.messages import Language, translate
from casekin.core.settings import Device
from casekin.output.wording import words
from casekin.web.api import language_of, router
from casekin.web.guard import Guard, is_loopback, refusal
from casekin.web.state import AppState, NotNowError

_SHORTEST_TOKEN = 16


class Refusal(BaseModel):
    error: str


def create_app(state: AppState, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="casekin",
        version=version("casekin"),
        docs_url=None,  # these two pages load scripts from other sites
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.casekin = state
    app.include_router(router, responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}})
    for kind in (CasekinError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, token=token)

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
    message = translate(error, language_of(request))
    if isinstance(error, UnknownCaseError | UnknownProvisionError):
        return refusal(404, message)
    if isinstance(error, NotNowError | NoRerankerError):
        return refusal(409, message)
    return refusal(400 if isinstance(error, InputError) else 503, message)


def serve(
    folder: Path,
    host: str,
    port: int,
    token: str | None,
    device: Device,
    announce: Callable[[str], None],
) -> None:
    if not (token or is_loopback(host)):
        raise InputError(f"others could reach the library at {host!r}; set CASEKIN_TOKEN first")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise InputError(f"CASEKIN_TOKEN must be at least {_SHORTEST_TOKEN} ASCII characters")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen at {host}:{port} ({error}); try another --port") from error
    with listener, closing(AppState(folder, device)) as state, suppress(KeyboardInterrupt):
        state.find()  # a damaged library is reported here, and an old one upgraded
        config = uvicorn.Config(create_app(state, token), log_level="warning", access_log=False)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
