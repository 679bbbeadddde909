"""Which acts are repealed, what took their articles' place, and how judgments quote those."""

import datetime
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from casekin.core.records import Case, Provision, Span
from casekin.law.china import acts
from casekin.law.china.numerals import NUMBER, read_number
from casekin.law.tables import table_lines

CIVIL_CODE = "民法典"

# Its article 1260 repeals these. The interpretations below them fell on the same day.
_REPLACED = "婚姻法 继承法 民法通则 收养法 担保法 合同法 物权法 侵权责任法 民法总则".split()
_INTERPRETATIONS = re.compile(
    rf"""关于(?:适用|贯彻执行)(?:{"|".join(_REPLACED)})）?(?:诉讼时效制度)?若干问题的(?:解释|意见).*
    | 关于审理建设工程施工合同纠纷案件适用法律问题的解释(?:（二）)?""",
    re.VERBOSE,
)
_CODE_IN_FORCE = datetime.date(2021, 1, 1)
_REPLACED_BY_CONTRACT_LAW = ("经济合同法", "涉外经济合同法", "技术合同法")
_PROCEDURE_LAWS = ("民事诉讼法", "刑事诉讼法", "行政诉讼法")

_QUOTED = re.compile(
    r"(?:[之的中]?(?:明确|亦|也)?规定[：，]?[“\"\n]?|[之的中]?[：“\"][“\"]?)(?P<quote>(?:[^。”\"]|。\n?（){15,300})"
)
_REPRINTED = re.compile(
    rf"《(?P<title>(?:[^《》\n]|《[^《》\n]+》){{2,60}})》|(?<=[\n》、])第(?P<number>{NUMBER})条"
    r"(?:第.{1,3}款)?[：、\n]?(?:【[^】]*】)?(?P<quote>(?:[^。《]|。\n?（){15,300})"
)


@lru_cache(maxsize=2000)
def repealed_on(act: str, version: str | None = None) -> datetime.date | None:
    """A version here is a numbering of one act, and amending it repeals nothing."""
    if act in _REPLACED_BY_CONTRACT_LAW:
        return datetime.date(1999, 10, 1)
    return _CODE_IN_FORCE if act in _REPLACED or _INTERPRETATIONS.fullmatch(act) else None


def successor_act(provision: Provision) -> tuple[str, str | None] | None:
    if provision.act in _REPLACED:
        return CIVIL_CODE, None
    if provision.act not in _PROCEDURE_LAWS or provision.version in (None, acts.UNKNOWN_VERSION):
        return None
    today = acts.version_in_force(provision.act, datetime.date.max)
    return (provision.act, today) if provision.version != today else None


@cache
def known_successors() -> dict[Provision, list[Provision]]:
    table = {}
    old = new = ""
    for line in table_lines(__package__, "successors.txt"):
        if line.startswith("["):
            old, new = line.strip("[]").split(" > ")
        else:
            for first, last, targets in re.findall(r"(\d+)(?:-(\d+))?:(\S+)", line):
                for step in range(int(last or first) - int(first) + 1):
                    table[Provision.parse(f"{old}:{int(first) + step}")] = [
                        Provision.parse(f"{new}:{int(target) + step}")
                        for target in targets.split("+")
                    ]
    return table


def quotations(case: Case) -> Iterator[tuple[Provision, str]]:
    """What follows a citation as if it were the article, and what an annex reprints."""
    for citation in case.citations:
        if successor_act(citation.provision) and (
            said := _QUOTED.match(case.text, citation.span.end)
        ):
            yield citation.provision, said["quote"]
    cited = {(c.provision.act, c.provision.article): c.provision for c in case.citations}
    act = None
    for found in _REPRINTED.finditer(case.text, *case.sections.get("closing", Span(0, 0))):
        if found["title"]:
            act = acts.act_name(found["title"])
        elif (own := cited.get((act or "", str(read_number(found["number"]))))) and successor_act(
            own
        ):
            yield own, found["quote"]
