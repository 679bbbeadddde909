"""Order cases by article 4 of the Supreme People's Court's opinion 法发〔2020〕24号."""

import datetime
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.query import Filters
from casekin.core.records import UNVERIFIED, Case
from casekin.law.china import courts, guiding
from casekin.law.china.directory import PROVINCES, courts_named, find_court, short_name
from casekin.law.china.typography import normalise

GUIDING, SUPREME, HIGH, LOCAL, REST = TIERS = range(1, 6)
_RECENT_YEARS = 3
_HEAD = 200  # characters, in which a published case says who published it
_NO_LONGER_FOLLOWED = {"指导案例9号", "指导案例20号"}  # by 法〔2020〕343号
_WITHDRAWN = re.compile("[【（](?:不再参照|已?失效)[】）]")


class ChineseForum(NamedTuple):
    name: str
    region: str | None
    higher: str | None
    tiers: range = TIERS

    def tier_of(self, case: Case, finality: str) -> int:
        """The opinion counts only judgments in force, so one that was upset is in no tier."""
        head = case.title + case.text[:_HEAD]
        if is_guiding(case):
            return GUIDING if binds(case) else REST
        if finality != UNVERIFIED:
            return REST
        is_typical = "典型案例" in head and "最高人民法院" in head
        if case.court_level == "supreme" or case.authority == "reference" or is_typical:
            return SUPREME
        is_own_province = self.region is not None and case.region == self.region
        if is_own_province and (case.court_level == "high" or "参考性案例" in head):
            return HIGH
        return (
            LOCAL if self._is_court(case, self.name) or self._is_court(case, self.higher) else REST
        )

    def searches(self, tier: int) -> list[Filters]:
        """Between them these pass all the cases of a tier, and some others."""
        region = self.region if self.region in PROVINCES.values() else None
        if tier == GUIDING:
            return [Filters(authority="guiding")]
        if tier == SUPREME:
            typical = Filters(phrases=["典型案例"])
            return [Filters(court_level="supreme"), Filters(authority="reference"), typical]
        if tier == HIGH:
            own = Filters(court_level="high", region=region)
            return [own, Filters(phrases=["参考性案例"], region=region)] if region else []
        names = (part for name in (self.name, self.higher) if name for part in self._parts(name))
        return [Filters(court=part, region=region) for part in dict.fromkeys(names)]

    def _parts(self, name: str) -> tuple[str, ...]:
        """Every spelling of a court's name has one of these."""
        court = find_court(name, region=self.region)
        return court.short_names if court else (short_name(re.sub("^.{2,3}省", "", name)) or name,)

    def is_old(self, case: Case, today: datetime.date) -> bool:
        """Outside the years that the opinion prefers. A guiding case does not age."""
        day = case.date or datetime.date.min
        is_past = (day.year + _RECENT_YEARS, day.month, day.day) < today.timetuple()[:3]
        return is_past and not is_guiding(case)

    def _is_court(self, case: Case, name: str | None) -> bool:
        """Two provinces may have a district of one name."""
        if not (name and case.court) or (
            case.region and self.region and case.region != self.region
        ):
            return False
        # A name that several courts have is the forum's only if the case is of its province.
        if not case.region and len(courts_named(case.court)) > 1:
            return False
        return courts.is_same_court(case.court, name, self.region)


def find_forum(
    name: str, higher: str | None, regions_of: Callable[[str], Collection[str]]
) -> ChineseForum:
    name, higher = _in_full(name), higher and _in_full(higher)
    for court in filter(None, (name, higher)):
        if not court.endswith(("法院", "分院")):
            raise InputError(Message("no_court", name=court))
    name = re.sub("(?<=[区县旗市级高])法院$", "人民法院", name)
    if courts.court_level(name) == "supreme":
        return ChineseForum(name, None, "")
    region = courts.region(name, "") or courts.region(higher or "", "")
    if not region and len(known := regions_of(name)) == 1:
        [region] = known
    if not region and not find_court(name) and not re.match(".{2,3}省|.*军事法院", name):
        raise InputError(Message("unknown_province", name=name))
    return ChineseForum(name, region, higher or courts.court_above(name, region))


def _in_full(typed: str) -> str:
    """杭州中院 is 浙江省杭州市中级人民法院."""
    name = normalise(typed).strip()
    court = find_court(name)
    return court.name if court else name


def is_guiding(case: Case) -> bool:
    """For courts. The Procuratorate's guiding cases are addressed to prosecutors."""
    return case.authority == "guiding" and case.issuer != guiding.PROCURATORATE


def binds(case: Case) -> bool:
    is_marked = _WITHDRAWN.search(case.section("heading"))
    return is_guiding(case) and not is_marked and case.guiding_number not in _NO_LONGER_FOLLOWED
