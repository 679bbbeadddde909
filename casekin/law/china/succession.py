"""Follow an article through editions and repeals, and say whether its rule changed on the way."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from casekin.core.records import Amendment, Counterpart, Provision
from casekin.law.china.editions import amended_on, in_edition, status
from casekin.law.china.links import Link, links_from, links_to
from casekin.law.china.register import registered
from casekin.law.tables import table_lines

_EVER = datetime.date.min, datetime.date.max


@lru_cache(maxsize=20_000)
def counterparts(provision: Provision, on: datetime.date) -> tuple[Counterpart, ...] | None:
    if not status(provision, on).has_ended:
        return None
    if status(replace(provision, article=""), on).state == "in force":
        return ()  # an amendment deleted it
    paths = list(_paths_from(provision, on))
    found: dict[Provision, Counterpart] = {}
    for path in filter(None, paths):
        found.setdefault(path[-1].new, _counterpart(path[-1].new, path, on))
    return None if not found and None in paths else tuple(found.values())


@lru_cache(maxsize=20_000)
def predecessors(provision: Provision) -> tuple[Counterpart, ...]:
    found: dict[Provision, Counterpart] = {}
    paths = [[link] for link in links_to(provision)]
    for path in paths:  # which grows, so that the nearest come first
        found.setdefault(path[0].old, _counterpart(path[0].old, path, datetime.date.max))
        paths += [[link, *path] for link in links_to(path[0].old)]
    return tuple(found.values())


def amendments(provision: Provision, since: datetime.date, until: datetime.date) -> list[Amendment]:
    found = [
        Amendment(day, _notes().get(f"{provision}>{day}"))
        for day in amended_on(provision, since, until)
    ]
    note, ended = _notes().get(str(provision)), status(provision, until).day
    if note and ended and since < ended and counterparts(provision, until) == ():
        found.append(Amendment(ended, note))
    return found


def standing_for(provision: Provision) -> list[Provision]:
    """The latest law, since several old acts often have the rule of one article of the Code."""
    return [own.provision for own in counterparts(provision, _EVER[1]) or ()] or [provision]


def successor_acts(provision: Provision) -> list[tuple[str, str | None]]:
    if not (act := registered(provision.act)) or not status(provision, _EVER[1]).has_ended:
        return []
    if act.end:
        return [own for heir in act.heirs for own in _latest(heir)]
    return _latest(provision.act)


def _latest(act: str) -> list[tuple[str, str | None]]:
    whole = in_edition(Provision(act, ""), _EVER[1])
    return successor_acts(whole) if status(whole, _EVER[1]).has_ended else [(act, whole.version)]


def _paths_from(provision: Provision, on: datetime.date) -> Iterator[list[Link] | None]:
    """To the law of that day. A path that reaches an article which was never aligned is None."""
    links = links_from(provision)
    if links is None:
        yield None
    for link in links or ():
        reached = status(link.new, on)
        if reached.has_ended:
            yield from (rest and [link, *rest] for rest in _paths_from(link.new, on))
        elif reached.state != "not yet in force":
            yield [link]


def _counterpart(provision: Provision, path: Sequence[Link], on: datetime.date) -> Counterpart:
    origin = "model-written table" if any(link.is_listed for link in path) else "wording"
    amended = [own for link in path for own in amendments(link.new, _EVER[0], on)]
    notes = [note for link in path if (note := _notes().get(str(link.old)))] + [
        own.note for own in amended if own.note
    ]
    if notes:
        joined = {"zh": "".join(n["zh"] for n in notes), "en": " ".join(n["en"] for n in notes)}
        return Counterpart(provision, origin, "changed", joined)
    if amended or any(link.wording == "other" for link in path):
        return Counterpart(provision, origin, "reworded")
    if any(link.wording is None for link in path):
        return Counterpart(provision, origin, None)
    old, new = path[0].old, path[-1].new
    is_in_place = (old.act, old.article) == (new.act, new.article)
    return Counterpart(provision, origin, "unchanged" if is_in_place else "moved")


@cache
def _notes() -> dict[str, Mapping[str, str]]:
    lines = [line.strip() for line in table_lines(__package__, "changes.txt")]
    return {
        key: {"zh": chinese, "en": english}
        for keys, chinese, english in zip(lines[::3], lines[1::3], lines[2::3], strict=True)
        for key in keys.split()
    }
