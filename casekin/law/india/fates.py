"""Whether an act, or a section of one, is in force on a day."""

import datetime
from functools import cache
from typing import NamedTuple

from casekin.core.records import Provision, Status
from casekin.law.india import acts, sections
from casekin.law.tables import table_lines

UNKNOWN = Status("unknown")


class _Fate(NamedTuple):
    began: str  # a day, a year, or nothing
    ended: datetime.date | None


def status(provision: Provision, on: datetime.date) -> Status:
    if not sections.may_exist(provision):
        return UNKNOWN
    starts = acts.enactments(provision.act)
    if provision.version == acts.UNKNOWN_VERSION:
        # Whichever was meant, it is gone if all that had begun are.
        each = [status(Provision(provision.act, provision.article, year), on) for year in starts]
        begun = [one for one in each if one.state != "not yet in force"]
        return begun[-1] if begun and all(one.has_ended for one in begun) else UNKNOWN
    version = in_edition(provision, on).version
    start, fates = starts.get(version or ""), _fates()
    fate = fates.get(Provision(provision.act, "", version))
    began = start.isoformat() if start else fate.began if fate else ""
    if on.isoformat() < began:
        day = None if began.isdigit() else datetime.date.fromisoformat(began)
        return Status("not yet in force", day)
    for known in (fates.get(Provision(provision.act, provision.article, version)), fate):
        if known and known.ended and known.ended <= on:
            return Status("repealed", known.ended)
    if fate:
        return UNKNOWN if began == str(on.year) else Status("in force")
    replaced = min((day for day in starts.values() if day and start and day > start), default=None)
    if not replaced:
        return UNKNOWN
    return Status("superseded", replaced) if replaced <= on else Status("in force")


def in_edition(provision: Provision, on: datetime.date) -> Provision:
    """The last enactment to have begun by that day, or else the first."""
    enactments = acts.enactments(provision.act)
    if provision.version or not enactments:
        return provision
    version = (acts.versions_by(provision.act, on) or [next(iter(enactments))])[-1]
    return Provision(provision.act, provision.article, version)


@cache
def _fates() -> dict[Provision, _Fate]:
    """A whole act is a provision without a number."""
    fates: dict[Provision, _Fate] = {}
    for line in table_lines(__package__, "fates.txt"):
        name, began, ended = (column.strip() for column in line.split("|"))
        edition, _, numbers = name.partition(":")
        fate = _Fate(began, datetime.date.fromisoformat(ended) if ended else None)
        fates |= {Provision.parse(f"{edition}:{number}"): fate for number in numbers.split(" ")}
    return fates
