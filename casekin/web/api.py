"""The routes. Their answers have the fields of the commands' `--json`."""

import re
import shutil
import tempfile
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, File, Query, Request, Response, UploadFile

from casekin.core.errors import InputError
from casekin.datasets import demo
from casekin.graph import nodes
from casekin.ingest.reading import read_one_text
from casekin.law import legal_system
from casekin.library import Library
from casekin.output import serialise
from casekin.output.dossier import gather
from casekin.output.report import write_report
from casekin.output.request import language_of
from casekin.output.serialise import Json
from casekin.output.tables import write_table
from casekin.output.wording import Wording
from casekin.web import bodies
from casekin.web.state import Shelf

_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "csv": "text/csv",
}
_LONGEST_NAME = 60  # characters, which any file system takes


def _shelf(request: Request) -> Shelf:
    shelf: Shelf = request.app.state.shelf
    return shelf


TheShelf = Annotated[Shelf, Depends(_shelf)]


def _library(shelf: TheShelf) -> Library:
    return shelf.library()


TheLibrary = Annotated[Library, Depends(_library)]
router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)
_PAGE_ONLY: list[str | Enum] = ["page only"]  # the tag of a route that is no promise


@router.get("/health")
def health(shelf: TheShelf) -> Json:
    """The number of `cases`, their `jurisdiction`, and a `demo_query` if they are fiction."""
    library = shelf.find()
    info = {"cases": 0, "jurisdiction": None} if library is None else library.info()
    example = demo.QUERY if library is not None and demo.is_demo(library) else None
    return {"status": "ok", "demo_query": example} | {n: info[n] for n in ("cases", "jurisdiction")}


@router.post("/search")
def search(body: bodies.SearchBody, library: TheLibrary) -> Json:
    """As `casekin search --json`: `provisions`, `charges`, `causes`, `notes` and `hits`."""
    result, say = body.search().run(library, body.within), Wording(body.page_language)
    hits = tuple(replace(hit, reasons=say.reasons(hit.reasons)) for hit in result.hits)
    return serialise.result_json(None, replace(result, hits=hits))


@router.post("/statutes")
def statutes(body: bodies.StatutesBody, library: TheLibrary) -> Json:
    """As `casekin statutes --json`: `provisions`, best first."""
    return serialise.statutes_json(None, library.statutes(body.text, k=body.k))


@router.post("/law", tags=_PAGE_ONLY)
def law(body: bodies.LawBody, library: TheLibrary) -> Json:
    """The `kind` and standard `name` of a provision, charge or cause."""
    node = nodes.find_node(body.name, legal_system(library.jurisdiction))
    return {"kind": nodes.kind_of(node), "name": nodes.name_of(node)}


@router.post("/compare")
def compare(body: bodies.CompareBody, library: TheLibrary) -> Json:
    """As `casekin compare --json`: `closer` and `pairs`."""
    sides = filter(None, (body.a, body.b, body.c))
    given = [library.get(s.id) if isinstance(s, bodies.ById) else s.text for s in sides]
    return serialise.comparison_json(library.compare(*given, rerank=body.rerank))


@router.get("/cases")
def cases(
    library: TheLibrary,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Json:
    """The `total`, and a page of `cases` by id, each as in `casekin list --json`."""
    ids = library.ids()
    page = [serialise.case_json(library.get(i)) for i in ids[offset:][:limit]]
    return {"total": len(ids), "cases": page}


@router.get("/cases/{id:path}")
def case(id: str, library: TheLibrary) -> Json:
    """As `casekin show --json`."""
    dossier = gather(library, id)
    return serialise.full_case_json(dossier, library.links(dossier.case))


@router.get("/facets")
def facets(library: TheLibrary) -> Json:
    """For each field, how many cases have each value."""
    return library.facets()


@router.post("/report", response_class=Response, tags=_PAGE_ONLY)
def report(body: bodies.ReportBody, library: TheLibrary) -> Response:
    """The similar-case report, as a Word file."""
    return _download(write_report(library, body.report()), "report", "docx")


@router.post("/export", response_class=Response, tags=_PAGE_ONLY)
def export(body: bodies.ExportBody, library: TheLibrary) -> Response:
    """The hits, as a table."""
    say = Wording(language_of(library, body.language))
    table = write_table(body.search().run(library).hits, body.format, say)
    return _download(table, "hits", body.format)


@router.post("/text", tags=_PAGE_ONLY)
def text(file: UploadFile) -> Json:
    """The `text` of one file, which is not kept."""
    with tempfile.TemporaryDirectory() as folder:
        path = _save(file, Path(folder))
        try:
            found = read_one_text(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from error
    if not found.strip():
        raise InputError(f"{path.name}: it holds no text")
    return {"text": found}


@router.post("/ingest", status_code=202, tags=_PAGE_ONLY)
def ingest(
    shelf: TheShelf,
    judgments: Annotated[list[UploadFile] | None, File()] = None,
    statutes: Annotated[list[UploadFile] | None, File()] = None,
) -> Json:
    """Start to add these files."""
    if not (judgments or statutes):
        raise InputError("choose some files, as `judgments` or `statutes`")

    def receive(*folders: Path) -> None:
        for folder, files in zip(folders, (judgments, statutes), strict=True):
            for number, file in enumerate(files or ()):
                _save(file, folder / str(number))

    shelf.add(receive)
    return shelf.job


@router.get("/ingest", tags=_PAGE_ONLY)
def progress(shelf: TheShelf) -> Json:
    """While `running`, the `step`, `done` and `total`; then `counts`, `refused` and any `error`."""
    return shelf.job


@router.post("/demo", tags=_PAGE_ONLY)
def open_demo(shelf: TheShelf) -> Json:
    """Answer from the demo until the library has cases."""
    shelf.open_demo()
    return health(shelf)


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
