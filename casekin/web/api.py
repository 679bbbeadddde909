"""The routes. Their answers have the fields of the commands' `--json`."""

import datetime
from collections.abc import Sequence
from enum import Enum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, Query, Request, Response, UploadFile

from casekin.core.errors import InputError
from casekin.core.messages import Language, Message
from casekin.core.records import Provision
from casekin.graph import nodes
from casekin.ingest.reading import read_one_text
from casekin.inspection import dated_law, law_of
from casekin.library import Library
from casekin.output import schemas, statistics
from casekin.output.dossier import gather
from casekin.output.serialise import Serialiser
from casekin.output.tables import write_table
from casekin.output.wording import Wording
from casekin.web import bodies
from casekin.web.guard import for_reader, language_in
from casekin.web.jobs import save_upload
from casekin.web.state import AppState

_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "csv": "text/csv",
    "png": "image/png",
}


# These are `async` so that they wait for no thread.
async def _language(request: Request) -> Language:
    return language_in(request.headers)


async def _state(request: Request) -> AppState:
    state: AppState = request.app.state.casekin
    return state


TheLanguage = Annotated[Language, Depends(_language)]
TheState = Annotated[AppState, Depends(_state)]


def _library(state: TheState) -> Library:
    return state.library()


TheLibrary = Annotated[Library, Depends(_library)]
router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)
PAGE_ONLY: list[str | Enum] = ["page only"]  # the tag of a route that is no promise


@router.get("/health")
async def health(state: TheState) -> schemas.Health:
    """What the library holds, and a `demo_query` if that is fiction."""
    # In a thread of its own, since other requests may have taken all the usual ones.
    return await to_thread.run_sync(state.health, limiter=CapacityLimiter(1))


@router.post("/search")
def search(
    body: bodies.SearchBody, state: TheState, language: TheLanguage, request: Request
) -> schemas.SearchResult:
    """As `casekin search --json`."""
    found, notes = state.search(partial(_answer, body, language))
    return {**found, "notes": [for_reader(note, request.headers) for note in notes]}


def _answer(
    body: bodies.SearchBody, language: Language, library: Library
) -> tuple[schemas.SearchResult, Sequence[str]]:
    result = library.answer(body.query())
    return Serialiser(dated_law(library, body.as_of), language).result(None, result), result.notes


@router.post("/statutes")
def statutes(
    body: bodies.StatutesBody, library: TheLibrary, language: TheLanguage
) -> schemas.Statutes:
    """As `casekin statutes --json`: the provisions that probably apply, best first."""
    found = library.statutes(body.text, k=body.k, kind=body.kind, as_of=body.as_of)
    return Serialiser(dated_law(library, body.as_of), language).statutes(None, found)


@router.get("/articles/{name:path}")
def article(
    name: str, library: TheLibrary, language: TheLanguage, as_of: datetime.date | None = None
) -> schemas.NamedProvision | schemas.InferredProvision:
    """As `casekin show --json` for a provision, such as `民法典:577` or `民法典第577条`."""
    found = library.provision(name, as_of=as_of)
    return Serialiser(dated_law(library, as_of), language).inferred(found)


@router.post("/law", tags=PAGE_ONLY)
def law(body: bodies.LawBody, library: TheLibrary) -> dict[str, str]:
    """The `kind` and standard `name` of a provision, charge or cause."""
    node = nodes.find_node(body.name, law_of(library))
    return {"kind": nodes.kind_of(node), "name": nodes.name_of(node)}


@router.post("/labels", tags=PAGE_ONLY)
def labels(body: bodies.LabelsBody, library: TheLibrary, language: TheLanguage) -> dict[str, str]:
    """How each of these provisions is written for people."""
    say = Wording.of(library, language, body.as_of)
    return {name: say.provision(Provision.parse(name)) for name in body.provisions}


@router.post("/compare")
def compare(body: bodies.CompareBody, library: TheLibrary) -> schemas.Comparison:
    """As `casekin compare --json`."""

    def work(own: Library) -> schemas.Comparison:
        sides = filter(None, (body.a, body.b, body.c))
        given = [own.get(s.id) if isinstance(s, bodies.ById) else s.text for s in sides]
        return Serialiser(dated_law(own)).comparison(own.compare(*given, rerank=body.rerank))

    return library.read(work)


@router.get("/cases")
def cases(
    library: TheLibrary,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> schemas.CasePage:
    """A page of cases by id, each as in `casekin list --json`."""

    def work(own: Library) -> schemas.CasePage:
        found, case = own.browse(offset=offset, limit=limit), Serialiser(dated_law(own)).case
        return {"total": found.total, "cases": [*map(case, found.cases)]}

    return library.read(work)


@router.get("/cases/{id:path}")
def case(
    id: str, library: TheLibrary, language: TheLanguage, as_of: datetime.date | None = None
) -> schemas.Dossier:
    """As `casekin show --json`, by the id or the case number."""
    return Serialiser(dated_law(library, as_of), language).dossier(gather(library, id, as_of))


@router.get("/facets")
def facets(library: TheLibrary) -> dict[str, dict[str, int]]:
    """For each field, how many cases have each value."""
    return library.facets()


@router.post("/facets")
def filtered_facets(body: bodies.FacetsBody, library: TheLibrary) -> dict[str, dict[str, int]]:
    """The same, among the cases that pass some filters."""
    return library.facets(body.given())


@router.post("/list")
def listing(body: bodies.ListBody, library: TheLibrary, language: TheLanguage) -> schemas.CasePage:
    """A page of the cases that pass some filters, each as in `casekin list --json`."""
    found = library.browse(body.given(), sort=body.sort, offset=body.offset, limit=body.limit)
    case = Serialiser(dated_law(library), language).case
    return {"total": found.total, "cases": [*map(case, found.cases)]}


@router.post("/stats")
def stats(
    body: bodies.StatisticsBody, library: TheLibrary, language: TheLanguage
) -> schemas.Statistics:
    """As `casekin stats --json`."""
    found = library.statistics(body.query(), by=body.by)
    return Serialiser(dated_law(library, body.as_of), language).statistics(found)


@router.post("/stats/file", response_class=Response, tags=PAGE_ONLY)
def stats_file(body: bodies.StatisticsFileBody, library: TheLibrary) -> Response:
    """The figures with their cases as a workbook, or the chart."""

    def work(own: Library) -> bytes:
        found, say = own.statistics(body.query(), by=body.by), Wording.of(own, body.language)
        if body.format == "png":
            return statistics.chart(found, "png", say)
        return statistics.workbook(found, own.get, say)

    return download(library.read(work), "statistics", body.format)


@router.post("/export", response_class=Response, tags=PAGE_ONLY)
def export(body: bodies.ExportBody, library: TheLibrary) -> Response:
    """The hits, as a table."""
    say = Wording.of(library, body.language, body.as_of)
    table = write_table(library.answer(body.query()).hits, body.format, say)
    return download(table, "hits", body.format)


@router.post("/text", tags=PAGE_ONLY)
def text(file: UploadFile, state: TheState) -> dict[str, str]:
    """The `text` of one file, which is not kept."""
    with TemporaryDirectory(dir=state.scratch) as folder:
        path = save_upload(file, Path(folder))
        try:
            found = read_one_text(path)
        except InputError as error:
            raise InputError(Message("at", place=path.name, cause=error.__cause__)) from error
    if not found.strip():
        raise InputError(Message("at", place=path.name, cause=Message("no_text")))
    return {"text": found}


@router.post("/demo", tags=PAGE_ONLY)
def open_demo(state: TheState) -> schemas.Health:
    """Answer from the demo until the library has cases."""
    state.open_demo()
    return state.health()


def download(content: bytes, name: str, ending: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}.{ending}"'}
    return Response(content, headers=headers, media_type=_TYPES[ending])
