"""The page's routes for tending a library: add, correct and remove cases, and see what it holds."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request
from starlette.datastructures import UploadFile

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.query import Filters
from casekin.core.records import Case, Outcome, Provision
from casekin.inspection import acts_of, dated_law, law_of
from casekin.library import Library
from casekin.output.draft import find_case
from casekin.output.serialise import Serialiser
from casekin.web import bodies, jobs
from casekin.web.api import PAGE_ONLY, TheLanguage, TheLibrary, TheState
from casekin.web.guard import for_reader
from casekin.web.state import NotNowError

_MOST_FILES = 200_000

router = APIRouter(prefix="/api", tags=PAGE_ONLY)


@router.post("/ingest", status_code=202)
async def ingest(request: Request, state: TheState) -> dict[str, str]:
    """Start to add the form's files, `judgments` and `statutes`. Gives a `ticket`."""
    # Declared as parameters, they could be at most 1,000.
    async with request.form(max_files=_MOST_FILES) as form:
        judgments, statutes = (
            [file for file in form.getlist(name) if isinstance(file, UploadFile)]
            for name in ("judgments", "statutes")
        )
        if not (judgments or statutes):
            raise InputError(Message("no_files"))
        job = await to_thread.run_sync(state.add, partial(jobs.addition, judgments, statutes))
    return {"ticket": job.ticket}


@router.get("/ingest")
def progress(request: Request, state: TheState, ticket: str | None = None) -> dict[str, Any]:
    """While `running`, the `step`, `done` and `total`; then what became of the files."""
    if not (job := state.job(ticket)).has_ended or job.running:
        step, done, total = job.progress
        return {"running": job.running or job.has_ended, "step": step, "done": done, "total": total}

    def worded(outcome: Outcome) -> dict[str, str | None]:
        words = for_reader(outcome.error or outcome.note, request.headers)
        return {"source": outcome.source, "id": outcome.id, "words": words}

    noted = [own for own in job.remarks if not own.error]
    added = [own.id for own in noted if own.id and own.status == "added"]
    return {
        "running": False,
        "counts": job.counts,
        "acts": job.acts,
        "refused": [worded(own) for own in job.remarks if own.error],
        "noted": [*map(worded, noted)],
        "twins": _twins_of(state.library(), added) if added else [],
        "moved": job.moved,
        "error": job.error and for_reader(job.error, request.headers),
    }


@router.post("/original")
def original(body: bodies.ById, library: TheLibrary) -> dict[str, str]:
    """A case's `text` as its file had it."""
    return {"text": library.original(body.id)}


@router.post("/correction", status_code=202)
def correct(body: bodies.CorrectionBody, state: TheState) -> dict[str, str]:
    """Start to put this text and these particulars in a case's place. Gives a `ticket`."""
    case_id = state.own_library().get(body.id).id
    stated: dict[str, str] = {name: value for name, value in body.stated.items() if value}
    return {"ticket": state.add(partial(jobs.correction, case_id, body.text, stated)).ticket}


@router.post("/removal")
def remove(body: bodies.IdsBody, state: TheState, request: Request) -> dict[str, list[str]]:
    """Erase these cases. The `notes` say what could not be erased."""
    library = state.own_library()
    if state.job().running:
        raise NotNowError(Message("being_added"))
    with state.changing():
        removal = library.remove(*body.ids)
    return {"notes": [for_reader(note, request.headers) for note in removal.notes]}


@router.get("/doubts")
def doubts(state: TheState, library: TheLibrary, language: TheLanguage) -> dict[str, Any]:
    """The cases that may have been misread, and the ids of those that may be `twins`."""

    def work(own: Library) -> dict[str, Any]:
        doubtful = Serialiser(dated_law(own), language).doubtful
        return {"cases": [doubtful(*found) for found in own.doubts()], "twins": _twins(own.cases())}

    return state.remembered(f"doubts in {language}", library, work)


@router.get("/acts")
def acts(library: TheLibrary) -> list[dict[str, Any]]:
    """The loaded acts, each in its latest edition."""
    return [{"name": name, "edition": day, "articles": n} for name, day, n in acts_of(library)]


@router.post("/act")
def act(body: bodies.LawBody, library: TheLibrary) -> list[dict[str, Any]]:
    """The articles of an act's latest edition."""
    articles, law = library.articles(body.name), law_of(library)
    latest = max((str(own.edition or "") for own in articles), default="")
    return [
        {
            "name": str(Provision(own.act, own.article, law.version_of(own))),
            "number": own.article,
            "headings": own.headings,
            "text": own.text,
        }
        for own in articles
        if str(own.edition or "") == latest
    ]


def _twins_of(library: Library, ids: list[str]) -> list[list[str]]:
    """The groups of twins that have one of these cases, which comes last."""
    courts = {case.court for own in ids if (case := find_case(library, own)) and case.court}
    near = {case.id: case for court in courts for case in library.cases(Filters(court=court))}
    new = set(ids)
    groups = (group for group in _twins(near.values()) if new.intersection(group))
    return [sorted(group, key=new.__contains__) for group in groups]


def _twins(cases: Iterable[Case]) -> list[list[str]]:
    """Different texts of one court, number and form."""
    groups: defaultdict[object, dict[int, str]] = defaultdict(dict)
    for case in cases:
        if case.court and case.case_number:
            groups[case.court, case.case_number, case.form][hash(case.text)] = case.id
    return [[*group.values()] for group in groups.values() if len(group) > 1]
