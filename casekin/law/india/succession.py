"""Follow a section to the ones that took its place, and back."""

import datetime
from collections.abc import Sequence

from casekin.core.records import Amendment, Article, Case, Counterpart, Provision
from casekin.law.india import acts, sections
from casekin.law.india.fates import in_edition, status

_LAST_DAY_OF_OLD_CODES = datetime.date(2024, 6, 30)


def counterparts(provision: Provision, on: datetime.date) -> list[Counterpart] | None:
    """Of law that has not ended, no successor is known."""
    provision = in_edition(provision, on)
    links = sections.successors().get(provision)
    if links is None or not status(provision, on).has_ended:
        return None
    found: dict[Provision, Counterpart] = {}
    for link in links:
        if not status(link.provision, on).has_ended:
            found[link.provision] = link
        elif (further := counterparts(link.provision, on)) is None:
            return None
        else:
            found |= {step.provision: _joined(link, step) for step in further}
    return list(found.values())


def predecessors(provision: Provision) -> list[Counterpart]:
    links = sections.predecessors().get(in_edition(provision, datetime.date.max), ())
    earlier = [_joined(link, step) for link in links for step in predecessors(link.provision)]
    found: dict[Provision, Counterpart] = {}
    for link in [*links, *earlier]:
        found.setdefault(link.provision, link)
    return list(found.values())


def _joined(near: Counterpart, far: Counterpart) -> Counterpart:
    """Two steps are as sure as the less sure, and have changed as much as the more changed."""
    origin = near.origin if near.origin == far.origin else sections.MODEL_WRITTEN
    changes = (near.change, far.change)
    greatest = next((change for change in sections.CHANGES[::-1] if change in changes), None)
    change = greatest if greatest == "changed" or None not in changes else None
    return Counterpart(far.provision, origin, change, far.note or near.note)


def standing_for(provision: Provision) -> list[Provision]:
    """The old codes' sections. A new one often merges several, such as IPC 415 and 420."""
    if provision.act in acts.NEW_CODES.values():
        links: Sequence[Counterpart] = sections.predecessors().get(provision, ())
    else:
        links = counterparts(provision, _LAST_DAY_OF_OLD_CODES) or ()
    return [link.provision for link in links] or [provision]


def amendments(provision: Provision, since: datetime.date, until: datetime.date) -> list[Amendment]:
    """Amendments of single sections are not recorded."""
    return []


def is_of_day(article: Article, on: datetime.date | None) -> None:
    """A file gives the year of an act, and not of its last amendment."""


def register_date() -> None:
    """The table of acts is model-written, and follows no collection."""


def successor_acts(provision: Provision) -> list[tuple[str, str | None]]:
    """The tables are checked against the texts, so loaded texts are not matched again."""
    return []


def quotations(case: Case) -> list[tuple[Provision, str]]:
    return []
