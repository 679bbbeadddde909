"""The page's routes for a matter and its report. Only the browser keeps the matter."""

import datetime
from typing import Any

from fastapi import APIRouter, Response

from casekin.core.results import History
from casekin.inspection import dated_law, law_of
from casekin.library import Library
from casekin.output.draft import Asking, Entry, asking, draft_report, find_case
from casekin.output.report import write_report
from casekin.output.serialise import Serialiser
from casekin.web import bodies
from casekin.web.api import PAGE_ONLY, TheLanguage, TheLibrary, download

_OFFERED_COURTS = 10

router = APIRouter(prefix="/api", tags=PAGE_ONLY)


@router.post("/asking")
def kind_of_query(body: bodies.ByText, library: TheLibrary) -> Asking:
    """Whether a text is facts, a question, a case number, a provision or a few terms."""
    return asking(body.text, law_of(library))


@router.post("/forums")
def forums(body: bodies.ForumBody, library: TheLibrary) -> list[str]:
    """The courts whose names are being typed."""
    return law_of(library).court_names(body.typed, _OFFERED_COURTS)


@router.post("/briefs")
def briefs(body: bodies.IdsBody, library: TheLibrary, language: TheLanguage) -> list[Any]:
    """Those of these cases that the library has, each with its finality."""

    def work(own: Library) -> list[Any]:
        cases = filter(None, (find_case(own, case_id) for case_id in body.ids))
        say = Serialiser(dated_law(own), language)
        return [{**say.case(case), **_standing(own.history(case))} for case in cases]

    return library.read(work)


@router.post("/report/draft")
def draft(body: bodies.ReportBody, library: TheLibrary, language: TheLanguage) -> dict[str, Any]:
    """The `excerpts` that the report would quote, and each tier's strong matches that it lacks."""

    def work(own: Library) -> dict[str, Any]:
        found = draft_report(own, body.report(), datetime.date.today())
        case = Serialiser(dated_law(own, found.day), language).case
        return {
            "excerpts": {entry.hit.id: _excerpts(entry) for entry in found.entries},
            "forum": found.forum and {"name": found.forum.name, "higher": found.forum.higher},
            "tiers": [
                {
                    "tier": tier,
                    "picked": len(found.groups[tier]),
                    "offers": [{**case(hit.case), **_standing(hit.history)} for hit in hits],
                }
                for tier, hits in found.offers.items()
            ],
        }

    return library.read(work)


@router.post("/report", response_class=Response)
def report(body: bodies.ReportBody, library: TheLibrary) -> Response:
    """The similar-case report, as a Word file."""
    return download(write_report(library, body.report()), "report", "docx")


def _standing(history: History) -> dict[str, Any]:
    return {"finality": history.finality, "is_overruled": bool(history.overruled)}


def _excerpts(entry: Entry) -> dict[str, str]:
    return {"facts": entry.facts.text, "holding": entry.holding}
