"""The route that checks a draft's citations."""

from fastapi import APIRouter

from casekin.inspection import dated_law
from casekin.library import Library
from casekin.output.checks import Check, check_json
from casekin.output.serialise import Serialiser
from casekin.web import bodies
from casekin.web.api import TheLanguage, TheLibrary

router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)


class CheckBody(bodies.Body):
    text: bodies.Text
    as_of: bodies.AsOf = None


@router.post("/check")
def check(body: CheckBody, library: TheLibrary, language: TheLanguage) -> Check:
    """Each of `citations` is a line of `casekin check --json`."""

    def work(own: Library) -> Check:
        found = own.check(body.text, as_of=body.as_of)
        return check_json(found, Serialiser(dated_law(own, found.as_of), language))

    return library.read(work)
