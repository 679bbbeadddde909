"""What courts did in a set of cases. Every figure has its count, and the ids of its cases."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from casekin.core.query import Grouping

FEW = 20  # a figure that rests on fewer says so


@dataclass(frozen=True, kw_only=True)
class Rate:
    count: int
    of: int
    ids: tuple[str, ...]  # of those that are counted


@dataclass(frozen=True, kw_only=True)
class Quartiles:
    count: int
    lower: float
    median: float
    upper: float
    ids: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class DefendantFigures:
    """`months` is of custody, suspended or not. Life is 9000 in it, and death 9999."""

    count: int
    ids: tuple[str, ...]
    is_few: bool
    months: Quartiles | None
    fine: Quartiles | None
    suspended: Rate
    acquitted: Rate
    penalties: Mapping[str, Rate]


@dataclass(frozen=True, kw_only=True)
class ClaimFigures:
    """Also of criminal cases that are not read by defendant. `changed` is of decided appeals."""

    count: int
    ids: tuple[str, ...]
    is_few: bool
    results: Mapping[str, Rate]
    changed: Rate
    outcomes: Mapping[str, Rate]


@dataclass(frozen=True, kw_only=True)
class Group:
    """With neither a `name` nor a `band`, it is the total, or those whose group is not known."""

    name: str | None
    band: tuple[float, float | None] | None = None  # from, and below
    defendants: DefendantFigures | None
    claims: ClaimFigures | None


class Point(NamedTuple):
    id: str
    name: str
    amount: float
    months: int
    is_suspended: bool


@dataclass(frozen=True, kw_only=True)
class Statistics:
    """Of the `cases` that were found, one stands for each of the `disputes`."""

    cases: int
    disputes: int
    total: Group
    by: Grouping | None
    groups: tuple[Group, ...]
    amount: str | None  # the kind in `points` and in bands
    points: tuple[Point, ...]
    notes: tuple[str, ...] = ()

    @property
    def uncounted(self) -> int:
        """The disputes that are in no figure."""
        people, claims = self.total.defendants, self.total.claims
        ids = {*(people.ids if people else ()), *(claims.ids if claims else ())}
        return self.disputes - len(ids)
