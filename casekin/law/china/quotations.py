"""The words that a judgment gives for the articles that it cites."""

import re
from collections.abc import Iterator

from casekin.core.records import Case, Provision, Span
from casekin.law.china.acts import act_name
from casekin.law.china.numerals import NUMBER, read_number
from casekin.law.china.register import respelt

_QUOTED = re.compile(
    r"(?:[之的中]?(?:明确|亦|也)?规定[：，]?[“\"\n]?|[之的中]?[：“\"][“\"]?)(?P<quote>(?:[^。”\"]|。\n?（){15,300})"
)
_REPRINTED = re.compile(
    rf"《(?P<title>(?:[^《》\n]|《[^《》\n]+》){{2,60}})》|(?<=[\n》、])第(?P<number>{NUMBER})条"
    r"(?:第.{1,3}款)?[：、\n]?(?:【[^】]*】)?(?P<quote>(?:[^。《]|。\n?（){15,300})"
)


def quotations(case: Case) -> Iterator[tuple[Provision, str]]:
    """What follows a citation as if it were the article, and what an annex reprints."""
    for citation in case.citations:
        if said := _QUOTED.match(case.text, citation.span.end):
            yield citation.provision, said["quote"]
    cited = {(c.provision.act, c.provision.article): c.provision for c in case.citations}
    act = ""
    for found in _REPRINTED.finditer(case.text, *case.sections.get("closing", Span(0, 0))):
        if found["title"]:
            act = respelt(act_name(found["title"]), case.date)
        elif own := cited.get((act, str(read_number(found["number"])))):
            yield own, found["quote"]
