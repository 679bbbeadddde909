"""The routes. Their answers have the fields of the commands' `--json`."""

import datetime
import re
import shutil
from enum import Enum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, File, Query, Request, Response, UploadFile

from casekin.core.errors import InputError
from casekin.core.messages import Language, Message, translate
from casekin.core.records import Provision
from casekin.graph import nodes
from casekin.ingest.reading import read_one_text
from casekin.library import Library, dated_law, law_of
from casekin.output import schemas, statistics
from casekin.output.dossier import gather
from casekin.output.report import write_report
from casekin.output.serialise import Serialiser, outcome_json
from casekin.output.tables import write_table
from casekin.output.wording import Wording
from casekin.web import bodies
from casekin.web.guard import language_in
from casekin.web.state import AppState

_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "csv": "text/csv",
    "png": "image/png",
}
_LONGEST_NAME = 60  # characters, which any file system takes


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
_PAGE_ONLY: list[str | Enum] = ["page only"]  # the tag of a route that is no promise


@router.get("/health")
async def health(state: TheState) -> schemas.Health:
    """What the library holds, and a `demo_query` if that is fiction."""
    # In a thread of its own, since other requests may have taken all the usual ones.
    return await to_thread.run_sync(state.health, limiter=CapacityLimiter(1))


@router.post("/search")
def search(
    body: bodies.SearchBody, library: TheLibrary, language: TheLanguage
) -> schemas.SearchResult:
    """As `casekin search --json`."""
    result = library.answer(body.query())
    return Serialiser(dated_law(library, body.as_of), language).result(None, result)


@router.post("/statutes")
def statutes(body: bodies.StatutesBody, library: TheLibrary) -> schemas.Statutes:
    """As `casekin statutes --json`: the provisions that probably apply, best first."""
    found = library.statutes(body.text, k=body.k, kind=body.kind, as_of=body.as_of)
    return Serialiser(dated_law(library, body.as_of)).statutes(None, found)


@router.get("/articles/{name:path}")
def article(
    name: str, library: TheLibrary, language: TheLanguage, as_of: datetime.date | None = None
) -> schemas.NamedProvision | schemas.InferredProvision:
    """As `casekin show --json` for a provision, such as `民法典:577` or `民法典第577条`."""
    found = library.provision(name, as_of=as_of)
    return Serialiser(dated_law(library, as_of), language).inferred(found)


@router.post("/law", tags=_PAGE_ONLY)
def law(body: bodies.LawBody, library: TheLibrary) -> dict[str, str]:
    """The `kind` and standard `name` of a provision, charge or cause."""
    node = nodes.find_node(body.name, law_of(library))
    return {"kind": nodes.kind_of(node), "name": nodes.name_of(node)}


@router.post("/labels", tags=_PAGE_ONLY)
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


@router.post("/stats/file", response_class=Response, tags=_PAGE_ONLY)
def stats_file(body: bodies.StatisticsFileBody, library: TheLibrary) -> Response:
    """The figures with their cases as a workbook, or the chart."""

    def work(own: Library) -> bytes:
        found, say = own.statistics(body.query(), by=body.by), Wording.of(own, body.language)
        if body.format == "png":
            return statistics.chart(found, "png", say)
        return statistics.workbook(found, own.get, say)

    return _download(library.read(work), "statistics", body.format)


@router.post("/report", response_class=Response, tags=_PAGE_ONLY)
def report(body: bodies.ReportBody, library: TheLibrary) -> Response:
    """The similar-case report, as a Word file."""
    return _download(write_report(library, body.report()), "report", "docx")


@router.post("/export", response_class=Response, tags=_PAGE_ONLY)
def export(body: bodies.ExportBody, library: TheLibrary) -> Response:
    """The hits, as a table."""
    say = Wording.of(library, body.language, body.as_of)
    table = write_table(library.answer(body.query()).hits, body.format, say)
    return _download(table, "hits", body.format)


@router.post("/text", tags=_PAGE_ONLY)
def text(file: UploadFile, state: TheState) -> dict[str, str]:
    """The `text` of one file, which is not kept."""
    with TemporaryDirectory(dir=state.scratch) as folder:
        path = _save(file, Path(folder))
        try:
            found = read_one_text(path)
        except InputError as error:
            raise InputError(Message("at", place=path.name, cause=error.__cause__)) from error
    if not found.strip():
        raise InputError(Message("at", place=path.name, cause=Message("no_text")))
    return {"text": found}


@router.post("/ingest", status_code=202, tags=_PAGE_ONLY)
def ingest(
    state: TheState,
    judgments: Annotated[list[UploadFile] | None, File()] = None,
    statutes: Annotated[list[UploadFile] | None, File()] = None,
) -> dict[str, Any]:
    """Start to add these files."""
    if not (judgments or statutes):
        raise InputError(Message("no_files"))

    def receive(*folders: Path) -> None:
        for folder, files in zip(folders, (judgments, statutes), strict=True):
            for number, file in enumerate(files or ()):
                _save(file, folder / str(number))

    state.add(receive)
    return state.job


@router.get("/ingest", tags=_PAGE_ONLY)
def progress(state: TheState, language: TheLanguage) -> dict[str, Any]:
    """While `running`, the `step`, `done` and `total`; then `counts`, `refused` and any `error`."""
    job = state.job
    if "refused" not in job:
        return job
    refused = [outcome_json(outcome, language) for outcome in job["refused"]]
    return job | {"refused": refused, "error": job["error"] and translate(job["error"], language)}


@router.post("/demo", tags=_PAGE_ONLY)
def open_demo(state: TheState) -> schemas.Health:
    """Answer from the demo until the library has cases."""
    state.open_demo()
    return state.health()


def _save(file: UploadFile, folder: Path) -> Path:
    """Under its own name, which may give a title, less all that could lead out of the folder."""
    name = re.sub(r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]', "_", file.filename or "")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name[-_LONGEST_NAME:].strip(". ") or "file")
    with path.open("wb") as copy:
        shutil.copyfileobj(file.file, copy)
    return path


def _download(content: bytes, name: str, ending: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}.{ending}"'}
    return Response(content, headers=headers, media_type=_TYPES[ending])
