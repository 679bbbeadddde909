"""What a court's name and a case number tell: level, region, kind of case and procedure."""

import re

from casekin.core.records import FORMS, KINDS, OUTCOMES, PENALTIES

_LEVELS = {"supreme": "最高", "high": "高级", "intermediate": "中级", "basic": "基层"}
_RANKED_AS_INTERMEDIATE = re.compile("中级|海事法院|知识产权法院|金融法院")

# Since 2016 a case number gives the province by its one-character name.
_PROVINCES: dict[str, str] = dict(
    zip(
        "京津冀晋内辽吉黑沪苏浙皖闽赣鲁豫鄂湘粤桂琼渝川黔云藏陕甘青宁新",
        re.findall(
            "内蒙古|黑龙江|..",
            "北京天津河北山西内蒙古辽宁吉林黑龙江上海江苏浙江安徽福建江西山东河南"
            "湖北湖南广东广西海南重庆四川贵州云南西藏陕西甘肃青海宁夏新疆",
        ),
        strict=True,
    )
)

_MUNICIPALITIES = ("北京", "天津", "上海", "重庆")  # each has several intermediate courts
_AUTONOMOUS = {"内蒙古": "", "西藏": "", "广西": "壮族", "宁夏": "回族", "新疆": "维吾尔"}
_BARE = {"中级法院", "高级法院", "法院"}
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
    if "高级" in court:
        return "high"
    return "intermediate" if _RANKED_AS_INTERMEDIATE.search(court) else "basic"


def court_above(name: str, region: str | None) -> str | None:
    """The next higher court, where the name tells it."""
    level = court_level(name)
    if level == "high":
        return "最高人民法院"
    if level == "intermediate":
        suffix = "市" if region in _MUNICIPALITIES else "省"
        suffix = f"{_AUTONOMOUS[region]}自治区" if region in _AUTONOMOUS else suffix
        return region and f"{region}{suffix}高级人民法院"
    city = _CITY.fullmatch(name)
    return f"{city[1]}中级人民法院" if city and region not in _MUNICIPALITIES else None


def is_same_court(one: str, other: str, region: str | None) -> bool:
    """Either name may lack its province."""
    province = f"^{region}(?:省|.{{0,3}}自治区|(?!市))|人民"
    one, other = (re.sub(province, "", court) for court in (one, other))
    # A name that is left without any place must not match every court of its level.
    is_tail = one.endswith(other) or other.endswith(one)
    return one == other or (is_tail and not _BARE & {one, other})


def find_court_level(name: str) -> str | None:
    names = _LEVELS.items()
    return next((en for en, zh in names if name.lower() == en or name.startswith(zh)), None)


def find_value(field: str, name: str) -> str | None:
    if field == "region":
        return _PROVINCES.get(name) or region(name, "")
    return _NAMES[field].get(name.removesuffix("书"))


def region(court: str, case_number: str) -> str | None:
    if named := next((name for name in _PROVINCES.values() if court.startswith(name)), None):
        return named
    coded = re.match(r"\W[0-9]{4}\W(.)[0-9]{2}", case_number)
    return _PROVINCES.get(coded[1]) if coded else None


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
