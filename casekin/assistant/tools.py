"""The six tools. Their docstrings and descriptions are all that an assistant knows of them."""

import datetime
from typing import Annotated, Literal

from pydantic import Field

from casekin.assistant import answers
from casekin.core.errors import InputError, UnknownCaseError
from casekin.core.messages import Message
from casekin.core.query import Filters, Grouping, Query
from casekin.core.records import Case
from casekin.inspection import dated_law
from casekin.library import Library
from casekin.output.checks import check_lines, summary
from casekin.output.dossier import gather
from casekin.output.serialise import Serialiser
from casekin.output.wording import Wording

AsOf = Annotated[
    datetime.date | None,
    Field(description="The day whose law is meant, as 2019-06-01. Today by default."),
]
Law = Annotated[list[str] | None, Field(max_length=50)]


def search_cases(
    library: Library,
    text: Annotated[
        str | None,
        Field(description="The facts in a few sentences, a question, a case number or a name."),
    ] = None,
    issue: Annotated[
        str | None,
        Field(description="A point of law. If it asks yes or no, each court's holding is given."),
    ] = None,
    like: Annotated[
        str | None, Field(description="Instead of text: the id of a case to find others like.")
    ] = None,
    k: Annotated[int, Field(ge=1, le=30, description="How many cases.")] = 5,
    assume: Annotated[
        Law, Field(description="Provisions, charges or causes that apply, if the guess was wrong.")
    ] = None,
    exclude: Annotated[Law, Field(description="Those that do not apply.")] = None,
    as_of: AsOf = None,
    *,
    filters: Filters,
) -> str:
    """Find the judgments most like some facts, or on a point of law, with each one's result and
    best passage. With filters alone, it lists the latest that pass them. `as_of` changes the law,
    and `since` and `until` which judgments are searched."""
    say = Wording.of(library, "en", as_of)
    if text and like:
        raise InputError(Message("text_or_like"))
    if not (text or issue or like) and filters != Filters():
        return answers.listing(library, library.browse(filters, sort="date", limit=k), say)
    query = Query(
        text=text or None,
        issue=issue or None,
        like=like or None,
        k=k,
        filters=filters,
        assume=assume or (),
        exclude=exclude or (),
        as_of=as_of,
    )
    return answers.search_result(library.answer(query), say)


def find_law(
    library: Library,
    text: Annotated[str, Field(description="A question of law, or some facts.")],
    k: Annotated[
        int | None,
        Field(ge=1, le=20, description="So many, however unlikely. By default up to 5 that fit."),
    ] = None,
    kind: Annotated[
        Literal["criminal", "civil", "administrative"] | None,
        Field(description="The kind of matter, if you know it."),
    ] = None,
    as_of: AsOf = None,
) -> str:
    """Find the articles of law that probably apply, each with its text, its chance, and whether it
    is in force. The first is often wrong for a short question, so read them all."""
    found = library.statutes(text, k=k, kind=kind, as_of=as_of)
    return answers.likely_law(found, Wording.of(library, "en", as_of))


def get_case(
    library: Library,
    id: Annotated[str, Field(description="An id from search_cases, a case number or a citation.")],
    section: Annotated[
        str | None,
        Field(description="One that the first answer lists, such as facts or verdict; or all."),
    ] = None,
    offset: Annotated[
        int, Field(ge=0, description="The character of that section from which to go on.")
    ] = 0,
    as_of: AsOf = None,
) -> str:
    """Read a judgment. First come its result, its later history, its law and its sections, with
    the whole of a short text, or else the reasoning. Then ask for any other section."""
    say = Wording.of(library, "en", as_of)
    case = _case(library, id)
    if not (section or offset):
        return answers.dossier(gather(library, case.id, as_of), say)
    return answers.section(case, library.history(case), section, offset, say)


def _case(library: Library, name: str) -> Case:
    """Also as a draft cites it: 指导案例24号, or by its parties and report."""
    try:
        return library.get(name)
    except UnknownCaseError:
        cited = library.check(name).citations if name.strip() else ()
        if len(cited) == 1 and cited[0].case:
            return cited[0].case
        raise


def get_article(
    library: Library,
    name: Annotated[
        str,
        Field(description="Such as 民法典第577条, 刑法:133-1, 公司法@2013:16 or s. 138 NI Act."),
    ],
    as_of: AsOf = None,
) -> str:
    """Read one article: its whole text on a day, whether it is in force, what took its place or
    came before it, and what refers to it."""
    found = library.provision(name, as_of=as_of)
    return answers.article(found, Wording.of(library, "en", as_of))


def case_statistics(
    library: Library,
    text: Annotated[
        str | None,
        Field(description="Facts, to count the cases like them. Without them, all that pass."),
    ] = None,
    by: Annotated[Grouping | None, Field(description="Also give the figures by group.")] = None,
    k: Annotated[
        int | None, Field(ge=1, le=200, description="How many of the nearest to look at: 50.")
    ] = None,
    *,
    filters: Filters,
) -> str:
    """What courts did in the library's cases: sentences, fines, probation, acquittals, and how
    often claims and appeals succeeded. Each figure has its count. It is no forecast."""
    found = library.statistics(Query(text=text, k=k, filters=filters), by=by)
    return answers.figures(found, Wording.of(library, "en"))


def check_citations(
    library: Library,
    text: Annotated[str, Field(description="The whole draft, with its citations and quotations.")],
    as_of: AsOf = None,
) -> str:
    """Check each provision, case and quotation in a draft. Mend what is WRONG. What is unverified
    is neither confirmed nor refuted, so tell the user that it must be checked elsewhere."""
    found = library.check(text, as_of=as_of)
    lines = check_lines(found, Serialiser(dated_law(library, found.as_of)))
    return "\n".join([summary(found), *dict.fromkeys(lines)])


TOOLS = (search_cases, find_law, get_case, get_article, case_statistics, check_citations)
