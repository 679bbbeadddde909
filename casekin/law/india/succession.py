"""Follow a section to the ones that took its place, and back."""

import datetime

from casekin.core.records import Case, Counterpart, Provision
from casekin.law.india import acts, sections
from casekin.law.india.fates import has_ended, in_edition, status


def counterparts(provision: Provision, on: datetime.date) -> list[Counterpart] | None:
    """Of law that has not ended, no successor is known."""
    provision = in_edition(provision, on)
    links = sections.successors().get(provision)
    if links is None or not has_ended(status(provision, on)):
        return None
    found: dict[Provision, Counterpart] = {}
    for link in links:
        if not has_ended(status(link.provision, on)):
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


def repealed_on(act: str, version: str | None = None) -> datetime.date | None:
    last = status(Provision(act, "", version), datetime.date.max)
    return last.day if has_ended(last) else None


def successor_act(provision: Provision) -> tuple[str, str | None] | None:
    if links := counterparts(provision, datetime.date.max):
        return links[0].provision.act, links[0].provision.version
    return (acts.NEW_CODES[provision.act], None) if provision.act in acts.NEW_CODES else None


def known_successors() -> dict[Provision, list[Provision]]:
    found = {old: counterparts(old, datetime.date.max) for old in sections.successors()}
    return {old: [link.provision for link in links] for old, links in found.items() if links}


def quotations(case: Case) -> list[tuple[Provision, str]]:
    return []
