"""Order cases by article 4 of the Supreme People's Court's opinion 法发〔2020〕24号."""

import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

from casekin.core.errors import InputError
from casekin.core.records import UNVERIFIED, Case, Filters
from casekin.core.results import Hit
from casekin.law.china import courts, normalise, precedent_keys
from casekin.library import Library

GUIDING, SUPREME, HIGH, LOCAL, REST = TIERS = range(1, 6)
_RECENT_YEARS = 3
_HEAD = 200  # characters, in which a published case says who published it
_NO_LONGER_FOLLOWED = {"指导案例9号", "指导案例20号"}  # by 法〔2020〕343号


class Forum(NamedTuple):
    """The court that hears the pending case. `higher` is None where it cannot be told."""

    name: str
    region: str | None
    higher: str | None


def find_forum(name: str, higher: str | None, library: Library) -> Forum:
    if library.jurisdiction != "china":
        raise InputError("a forum orders cases by a Chinese rule; leave it out for this library")
    name, higher = normalise(name).strip(), higher and normalise(higher).strip()
    for court in filter(None, (name, higher)):
        if not court.endswith(("法院", "分院")):
            raise InputError(f"{court!r} is no court's name; write it in full, ending in 法院")
    name = re.sub("(?<=[区县旗市级高])法院$", "人民法院", name)
    if courts.court_level(name) == "supreme":
        return Forum(name, None, None)
    region = courts.region(name, "") or courts.region(higher or "", "")
    if not region and len(known := library.facets(Filters(court=name))["region"]) == 1:
        [region] = known
    if not region and not re.match(".{2,3}省", name):
        raise InputError(f"the province of {name} is unknown; write it before the court's name")
    return Forum(name, region, higher or courts.court_above(name, region))


def binds(case: Case) -> bool:
    return case.authority == "guiding" and not _NO_LONGER_FOLLOWED & {*precedent_keys(case)}


def tier_of(hit: Hit, forum: Forum) -> int:
    """The opinion counts only judgments in force, so one that was upset is in no tier."""
    case = hit.case
    head = case.title + case.text[:_HEAD]
    if case.authority == "guiding":
        return GUIDING if binds(case) else REST
    if hit.history.finality != UNVERIFIED:
        return REST
    is_typical = "典型案例" in head and "最高人民法院" in head
    if case.court_level == "supreme" or case.authority == "reference" or is_typical:
        return SUPREME
    is_own_province = forum.region is not None and case.region == forum.region
    if is_own_province and (case.court_level == "high" or "参考性案例" in head):
        return HIGH
    is_local = any(_is_court(case, name, forum) for name in (forum.name, forum.higher))
    return LOCAL if is_local else REST


def _is_court(case: Case, name: str | None, forum: Forum) -> bool:
    """Two provinces may have a district of one name."""
    if not (name and case.court) or (case.region and forum.region and case.region != forum.region):
        return False
    return courts.is_same_court(case.court, name, forum.region)


def is_old(case: Case, today: datetime.date) -> bool:
    """Outside the years that the opinion prefers. A guiding case does not age."""
    day = case.date or datetime.date.min
    is_past = (day.year + _RECENT_YEARS, day.month, day.day) < (today.year, today.month, today.day)
    return is_past and case.authority != "guiding"


def arrange(hits: Sequence[Hit], forum: Forum, today: datetime.date) -> dict[int, list[Hit]]:
    """Every tier, with the recent cases first, and otherwise in the order given."""
    ordered = sorted(hits, key=lambda hit: is_old(hit.case, today))
    return {tier: [hit for hit in ordered if tier_of(hit, forum) == tier] for tier in TIERS}
