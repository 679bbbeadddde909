"""Read `successors.txt`: how the articles of one numbering go on in the next, or in another act.

A line has an old numbering, a new one, and links: `9=12` for the same wording, `16~15` for other
wording, and `^` or `?` where the model-written table links two texts, or texts not at hand.
`3=4*2` stands for `3=4 4=5`. Under an empty new numbering are the articles without a successor.
A line with a date in its place has the articles that an edition amended without moving any: `+`
inserts one, and `-` deletes it.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from casekin.core.records import Provision
from casekin.law.tables import table_lines

_LINK = re.compile(r"([0-9-]+)(?:([=~^?])([0-9-]+)(?:\*([0-9]+))?)?")


class Link(NamedTuple):
    old: Provision
    new: Provision
    is_listed: bool  # by the model-written table, where wording shows no link
    wording: Literal["same", "other"] | None  # None where a text was not at hand


def links_from(provision: Provision) -> list[Link] | None:
    """One step forwards. None where the article was never aligned."""
    return _forwards(_label(provision)).get(provision.article)


def links_to(provision: Provision) -> list[Link]:
    return _backwards(_label(provision)).get(provision.article, [])


@cache
def amended_articles(act: str, start: datetime.date) -> frozenset[str] | None:
    """By the edition that began on that day; None where it was not compared with the one before."""
    amended = _lines().get(act, {}).get(start.isoformat())
    return None if amended is None else frozenset(amended.split())


@cache
def _forwards(old: str) -> dict[str, list[Link]]:
    lines = _lines().get(old, {})
    links: dict[str, list[Link]] = {number: [] for number in lines.get("", "").split()}
    for new in lines:
        for link in _links(old, new) if new and not new[0].isdigit() else ():
            links.setdefault(link.old.article, []).append(link)
    return links


@cache
def _backwards(new: str) -> dict[str, list[Link]]:
    links: dict[str, list[Link]] = {}
    for old, lines in _lines().items():
        for link in _links(old, new) if new in lines else ():
            links.setdefault(link.new.article, []).append(link)
    return links


def _links(old: str, new: str) -> Iterator[Link]:
    (old_act, _, old_version), (new_act, _, new_version) = old.partition("@"), new.partition("@")
    for first, mark, target, size in _LINK.findall(_lines()[old][new]):
        steps = range(1, int(size or 1))
        run = [(first, target), *((str(int(first) + n), str(int(target) + n)) for n in steps)]
        for before, after in run:
            yield Link(
                Provision(old_act, before, old_version or None),
                Provision(new_act, after, new_version or None),
                mark in "^?",
                "same" if mark == "=" else None if mark == "?" else "other",
            )


def _label(provision: Provision) -> str:
    return str(provision).rpartition(":")[0]


@cache
def _lines() -> dict[str, dict[str, str]]:
    lines: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for line in table_lines(__package__, "successors.txt"):
        old, new, links = (*line.split("\t"), "")[:3]
        lines[old][new] = links
    return dict(lines)
