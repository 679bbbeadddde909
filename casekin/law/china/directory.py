"""The directory of China's courts: find one by any spelling of its name, or by its case numbers.

`python -m scripts.courts` derives `courts.txt`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from casekin.law.tables import table_lines

# Since 2016 a case number gives the province by its one-character name. 兵 is 新疆's 兵团.
PROVINCES: dict[str, str] = dict(
    zip(
        "京津冀晋内辽吉黑沪苏浙皖闽赣鲁豫鄂湘粤桂琼渝川黔云藏陕甘青宁新兵",
        re.findall(
            "内蒙古|黑龙江|..",
            "北京天津河北山西内蒙古辽宁吉林黑龙江上海江苏浙江安徽福建江西山东河南"
            "湖北湖南广东广西海南重庆四川贵州云南西藏陕西甘肃青海宁夏新疆新疆",
        ),
        strict=True,
    )
)
PROVINCE = re.compile(f"({'|'.join(PROVINCES.values())})(?:省|市|.{{0,4}}自治区)?")

_LONGEST_NAME = 60
_NEW_CODE = re.compile(r"\W[0-9]{4}\W([^\W0-9](?:[0-9]{2}){0,2})[民刑行执赔破财委司知证清协强认]")
_OLD_CODE = re.compile(r"\W[0-9]{4}\W([一-鿿]{1,6}?)[民刑行执商知]")
# Before 2016 a court's code joined a character for its city to one of its own: 杭余 for 余杭区.
# These cities' characters are not the first of their names.
_CITY_MARKS = dict(
    zip("宁波 广州 南京 无锡 南通 福州 南昌 东莞".split(), "甬穗宁锡通榕洪莞", strict=True)
)
_NAMED_FOR_A_CITY = re.compile("市|.{0,8}(?:开发区|园区|新区|[实试]验区|示范区|合作区)")


class Court(NamedTuple):
    name: str
    region: str | None  # none for the supreme and the military courts
    above: "Court | None"  # none for the supreme court, and where it is not known
    codes: tuple[str, ...]
    short_names: tuple[str, ...]

    @property
    def cities(self) -> list[str]:
        """The names of its prefecture."""
        names = (*self.short_names, *(self.above.short_names if self.above else ()))
        return [name[:-2] for name in names if name.endswith("中级")]


SUPREME_COURT = Court("最高人民法院", None, None, ("最高法",), ("最高",))


def short_name(name: str) -> str:
    """Without the words that writers drop: 浙江省杭州市中级 for 浙江省杭州市中级人民法院."""
    name = re.sub("^中[华国]人民(?:法?共和国)?|赔偿委员会$|(?:第.巡回|知识产权)法庭$", "", name)
    name = re.sub("([一二三四五])中院$", r"第\1中院", name).replace("第第", "第")
    return re.sub("人民|法院$|(?<=最高)[法院]$", "", re.sub("(?<!最)([中高])院$", r"\1级", name))


@lru_cache(maxsize=20_000)
def courts_named(name: str) -> tuple[Court, ...]:
    """Several provinces have a 西湖区. 和县 is not 太和县: all before a name must be its place."""
    name = short_name(name) if len(name) <= _LONGEST_NAME else ""
    for start in range(len(name)):
        courts = _by_short_name().get(name[start:], ())
        if found := tuple(court for court in courts if _lies_in(court, name[:start])):
            return found
    if len(name) < 2 or f"{name}中级" in _by_short_name():
        return ()
    # 余杭法院 is short for 余杭区人民法院.
    return tuple(court for unit in "区县市" for court in _by_short_name().get(name + unit, ()))


def find_court(name: str, case_number: str = "", region: str | None = None) -> Court | None:
    """The one court of that name. The number or the province may tell namesakes apart."""
    named = [court for court in courts_named(name) if not region or court.region == region]
    if len(named) > 1:
        named = [court for court in named if _may_number(court, case_number)]
    return named[0] if len(named) == 1 else None


def court_numbering(case_number: str) -> Court | None:
    """The court whose code a number has, in the national style of 2016."""
    if case_number[6:].startswith("最高法"):
        return SUPREME_COURT
    code = _NEW_CODE.match(case_number)
    # Before then 苏 or 宁 alone could be a city's code.
    if not code or (len(code[1]) == 1 and ("字" in case_number or case_number[1:5] < "2016")):
        return None
    return _by_code().get(code[1])


def city_court(name: str) -> Court | None:
    """The intermediate court of the city with which an unlisted court's name starts."""
    province = PROVINCE.match(name)
    for rest in (name, name[province.end() :] if province else ""):
        for end in range(2, 6):
            courts = _by_short_name().get(f"{rest[:end]}中级", ())
            if len(courts) == 1 and _NAMED_FOR_A_CITY.match(rest, end):
                return courts[0] if not province or province[1] == courts[0].region else None
    return None


def court_names(typed: str, limit: int) -> list[str]:
    """The courts that it names, then those whose names or codes hold it, the higher first."""
    part = short_name(typed)
    holding = [
        court
        for court in _courts()
        if typed in court.name
        or typed in court.codes
        or (part and any(part in name for name in (short_name(court.name), *court.short_names)))
    ]
    names = [court.name for court in (*courts_named(typed), *sorted(holding, key=_depth))]
    return list(dict.fromkeys(names))[:limit]


def _depth(court: Court) -> int:
    return _depth(court.above) + 1 if court.above else 0 if court is SUPREME_COURT else 3


def _lies_in(court: Court, place: str) -> bool:
    province = PROVINCE.match(place)
    within = place[province.end() :] if province and province[1] == court.region else place
    return not within or place in court.cities or within in court.cities


def _may_number(court: Court, case_number: str) -> bool:
    if (new := _NEW_CODE.match(case_number)) and len(new[1]) > 1:
        return new[1] in court.codes
    old = _OLD_CODE.match(case_number)
    marks = {_CITY_MARKS.get(city[:2], city[:1]) for city in court.cities}
    return old is not None and len(old[1]) > 1 and old[1][0] in marks and old[1][1] in court.name


@cache
def _courts() -> Sequence[Court]:
    courts = [SUPREME_COURT]
    path: list[Court | None] = [SUPREME_COURT]
    for line in table_lines(__package__, "courts.txt"):
        depth = len(line) - len(line.lstrip())
        if line == "?":
            path[1:] = [None]
            continue
        name, codes, *names = line.split()
        court = Court(name, PROVINCES.get(codes[0]), path[depth], (*codes.split(","),), (*names,))
        path[depth + 1 :] = [court]
        courts.append(court)
    return courts


@cache
def _by_short_name() -> dict[str, list[Court]]:
    courts = defaultdict(list)
    for court in _courts():
        for name in court.short_names:
            courts[name].append(court)
    return courts


@cache
def _by_code() -> dict[str, Court]:
    """A province's character alone is its high court's code, and elsewhere stands for no code."""
    return {
        code: court
        for court in _courts()
        for code in court.codes
        if len(code) > 1 or court.above is SUPREME_COURT
    }
