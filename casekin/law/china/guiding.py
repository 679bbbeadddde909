"""The numbers of guiding cases: 指导案例46号 is the Court's, and 检例第45号 the Procuratorate's."""

import re

from casekin.law.china.numerals import NUMBER, read_number

COURT, PROCURATORATE = "最高人民法院", "最高人民检察院"

LABEL = rf"(?:指导性?案例|检例)第?{NUMBER}号"
_TYPED = re.compile(
    rf"""(?:最高(?:人民)?(?:法院?|检察院|检)?|高检院?)?(?:发布)?的?
    (?:(?:指导性?案例|检例)第?(?P<after>{NUMBER})号?|第?(?P<before>{NUMBER})号(?:指导性?案例|检例))
    (?:(?<=[号例]).{{2,150}}案(?:不再参照|失效)?)?""",
    re.VERBOSE,
)


def guiding_number(name: str) -> str | None:
    """The standard form of a number as it is typed, alone or before the case's title."""
    if not (typed := _TYPED.fullmatch(name)):
        return None
    group = "after" if typed["after"] else "before"
    if not (number := read_number(typed[group])):
        return None
    return (
        f"检例第{number}号"
        if "检" in name[: typed.end(group)] or "号检例" in name
        else f"指导案例{number}号"
    )


def issuer(number: str) -> str:
    return PROCURATORATE if number.startswith("检") else COURT
