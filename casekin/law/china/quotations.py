"""The words that a judgment gives for the articles that it cites."""

import re
from collections.abc import Iterator

from casekin.core.records import Case, Provision, Span
from casekin.law.china.acts import act_name
from casekin.law.china.numerals import NUMBER, read_number
from casekin.law.china.register import respelt

# After 规定， (provides that) without a colon or quotation marks, a court mostly speaks for itself.
_QUOTED = re.compile(
    r"""(?:[之的中]?(?:明确|亦|也)?规定(?:：\n?[“"]?|，?[“"])|[之的中]?：?[“"])
    (?!.{0,3}(?:判决|裁定)(?:如下|：)|[“"])(?P<quote>(?:[^。”"]|。\n?（){15,300})""",
    re.VERBOSE,
)
_REPRINTED = re.compile(
    rf"""《(?P<title>(?:[^《》\n]|《[^《》\n]+》){{2,60}})》
    | (?<=[\n》、；…])第(?P<number>{NUMBER})条(?:之(?P<insert>[一二三四五六]))?
      (?:（?第.{{1,5}}?[款项]）?|[：、\n]|[【［][^】］]*[】］])*+
      (?P<quote>(?:(?!(?<=[\n；…])第{NUMBER}条)[^。《]|。\n?（){{15,300}})""",
    re.VERBOSE,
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
            continue
        insert = f"-{read_number(found['insert'])}" if found["insert"] else ""
        if own := cited.get((act, f"{read_number(found['number'])}{insert}")):
            yield own, found["quote"]
