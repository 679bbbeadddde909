"""What a court's name and a case number tell: level, region, kind of case and procedure."""

import re
from collections.abc import Mapping

from casekin.core.records import (
    CIRCUMSTANCES,
    FORMS,
    KINDS,
    OUTCOMES,
    PENALTIES,
    RESULTS,
    ROLES,
    Span,
)
from casekin.law.china.directory import (
    PROVINCE,
    PROVINCES,
    SUPREME_COURT,
    city_court,
    court_numbering,
    courts_named,
    find_court,
    short_name,
)

_LEVELS = {"supreme": "最高", "high": "高级", "intermediate": "中级", "basic": "基层"}
_RANKED_AS_INTERMEDIATE = re.compile(
    "中级|中院|海事法院|知识产权法院|金融法院|战区|总直属|军区军事"
)
_CITY = re.compile("(.{2,20}?(?:市|自治州|地区|盟)).{1,12}[区县旗市]人民法院")

# Enforcement counts as civil, and state compensation as administrative.
_KINDS = {
    "criminal": "刑",
    "administrative": "行政|赔偿|行[初终申再监审提赔]|[委法]赔",
    "civil": "民|执|商",
}
_PROCEDURES = {
    "death-penalty review": "刑.?复|刑核|复核",
    "enforcement": "执|行非?审",
    "retrial": "再|[提抗监申][字0-9]",
    "second instance": "终|二审",
    "first instance": "初|重字|一审",
}
_REVIEWED = re.compile("复核终结|报请本院核准|(?:依法|本院)[^。]{0,20}进行了复核")
_FORMS = dict(zip(FORMS, ("判决", "裁定", "决定", "调解", "通知"), strict=True))
PROCEDURE_NAMES = {
    "death-penalty review": "死刑复核",
    "enforcement": "执行",
    "retrial": "再审",
    "second instance": "二审",
    "first instance": "一审",
}
_NAMES = {
    "kind": dict(zip(("刑事", "民事", "行政"), KINDS, strict=True)),
    "form": {word: name for name, word in _FORMS.items()},
    "procedure": {word: name for name, word in PROCEDURE_NAMES.items()},
    "result": dict(zip("支持 部分支持 驳回 撤诉 有罪 无罪".split(), RESULTS, strict=True)),
    "authority": {
        "指导性案例": "guiding",
        "指导案例": "guiding",
        "入库案例": "reference",
        "参考案例": "reference",
    },
    "circumstance": dict(
        zip(
            "自首 坦白 认罪 立功 退赃退赔 谅解 未遂 中止 预备 未成年 限定责任能力 防卫过当 "
            "被害人过错 累犯 毒品再犯 前科 主犯 从犯 胁从犯".split(),
            (*CIRCUMSTANCES, *ROLES),
            strict=True,
        )
    )
    | {"认罪认罚": "guilty plea", "如实供述": "confession"}
    | dict.fromkeys(("退赃", "退赔", "赔偿"), "restitution"),
    "outcome": dict(
        zip(
            "支持 部分支持 驳回 撤诉 有罪 无罪 维持 驳回再审申请 发回重审 撤销 改判 裁定再审 "
            "死刑 无期徒刑 有期徒刑 拘役 管制 罚金 免予刑事处罚 缓刑".split(),
            (*OUTCOMES, *PENALTIES, "suspended"),
            strict=True,
        )
    ),
}


def court_level(court: str) -> str:
    if "最高" in court:
        return "supreme"
    if re.search("高级|高院|兵团分院|解放军军事法院", court):
        return "high"
    return "intermediate" if _RANKED_AS_INTERMEDIATE.search(court) else "basic"


def court_above(name: str, region: str | None) -> str | None:
    """The next higher court today. One that the directory lacks may tell it by its name."""
    if court := find_court(name, region=region):
        return court.above.name if court.above else None
    if court_level(name) != "basic":
        high = find_court(f"{region}高级人民法院")
        return SUPREME_COURT.name if court_level(name) == "high" else high and high.name
    if city := city_court(name):
        return city.name
    named = _CITY.fullmatch(name)
    return f"{named[1]}中级人民法院" if named and not PROVINCE.fullmatch(named[1]) else None


def is_same_court(one: str, other: str, region: str | None) -> bool:
    """Under any spelling or former name. Either name may lack its province."""
    first, second = (find_court(name, region=region) for name in (one, other))
    if first or second:
        return first is second
    province = f"^(?:{region}|.{{2,3}}(?=省))(?:省|.{{0,3}}自治区|(?!市))"
    return re.sub(province, "", short_name(one)) == re.sub(province, "", short_name(other))


def find_court_level(name: str) -> str | None:
    names = _LEVELS.items()
    return next((en for en, zh in names if name.lower() == en or name.startswith(zh)), None)


def find_value(field: str, name: str) -> str | None:
    if field == "region":
        named = PROVINCE.match(name)
        return PROVINCES.get(name) or (named[1] if named else None)
    return _NAMES[field].get(name.removesuffix("书"))


def region(court: str, case_number: str) -> str | None:
    """The province in which the court sits. None where namesakes leave it open."""
    if known := find_court(court, case_number):
        return known.region
    named = PROVINCE.match(court)
    if named and not courts_named(court):
        return named[1]
    if coded := re.match(r"\W[0-9]{4}\W(.)[0-9]{2}", case_number):
        return PROVINCES.get(coded[1])
    regions = {own.region for own in courts_named(court) or filter(None, [city_court(court)])}
    return regions.pop() if len(regions) == 1 else None


def full_name(court: str, case_number: str) -> str:
    """A name as it is printed; but the directory's for a short one, or for none and a number."""
    if not court:
        known = court_numbering(case_number)
    else:
        is_short = re.search("[中高]院|最高法$", court)
        known = find_court(court, case_number) if is_short else None
    return known.name if known else court


def respelt_number(number: str) -> str:
    """With the year in brackets and in digits: （2016）苏01刑终80号 for 2O16苏01刑终80号."""
    slip = re.match(r"\W?([12][09Oo][0-9Ool]{2})\W?(?=[一-鿿])", number)
    if not slip or re.match(r"\W[0-9]{4}\W", number):
        return number
    return f"（{slip[1].translate(str.maketrans('Ool', '001'))}）{number[slip.end() :]}"


def recited_procedure(text: str, sections: Mapping[str, Span], court: str) -> str | None:
    """The supreme court publishes its reviews of death sentences without their numbers."""
    opening = sections.get("parties", Span(0, 0)).of(text)
    is_review = court_level(court) in ("supreme", "high") and _REVIEWED.search(opening)
    return "death-penalty review" if is_review else None


def kind(*clues: str) -> str | None:
    """Criminal, civil or administrative, by the first clue (case number, form) that tells."""
    return _first_match(_KINDS, clues)


def procedure(*clues: str) -> str | None:
    return _first_match(_PROCEDURES, clues)


def form(*clues: str) -> str | None:
    return _first_match({name: f"{word}书?(?:（.*）)?$" for name, word in _FORMS.items()}, clues)


def _first_match(patterns: dict[str, str], clues: tuple[str, ...]) -> str | None:
    found = (name for clue in clues for name, cue in patterns.items() if re.search(cue, clue))
    return next(found, None)
