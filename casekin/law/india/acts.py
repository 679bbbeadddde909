"""The names of acts, and which of an act's enactments a citation means."""

import datetime
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from casekin.core.records import Article, Case, Provision, Role
from casekin.law.india.names import STATES
from casekin.law.tables import table_lines

CONSTITUTION = "Constitution of India"
PENAL_CODE = "Indian Penal Code"
CRIMINAL_PROCEDURE = "Code of Criminal Procedure"
CIVIL_PROCEDURE = "Code of Civil Procedure"
LIMITATION = "Limitation Act"
NEW_CODES = {
    PENAL_CODE: "Bharatiya Nyaya Sanhita",
    CRIMINAL_PROCEDURE: "Bharatiya Nagarik Suraksha Sanhita",
    "Indian Evidence Act": "Bharatiya Sakshya Adhiniyam",
}
UNKNOWN_VERSION = "unknown"

SMALL_WORDS = frozenset("of and or the for in to from on with by at against".split())
_YEAR = re.compile(r"(?<!\d)(?:1[789]|20)\d\d")
_INITIALS = re.compile(r"\b(?:[a-z](?:\. ?| ?& ?)){1,7}[a-z]\b")
_PASSED_EVERY_YEAR = re.compile(r"Amend|^Finance\b|Ordinance$")
# The Hindi titles of the codes of 2023 are spelt in many ways.
_SPELLINGS = {
    **dict.fromkeys(("bhartiya", "bharatiy", "bharathiya", "bhartiye"), "bharatiya"),
    **dict.fromkeys(("nyay", "nayaya", "nyaaya"), "nyaya"),
    **dict.fromkeys(("nagrik", "nagarika"), "nagarik"),
    **dict.fromkeys(("sakshay", "saksya", "saksha"), "sakshya"),
    "samhita": "sanhita",
}
# For this long, appeals that began under an act's predecessor are still being decided.
_TRANSITION = datetime.timedelta(days=5 * 365)


class Act(NamedTuple):
    name: str
    year: str | None = None


class _Table(NamedTuple):
    by_key: dict[str, Act]
    enactments: dict[str, dict[str, datetime.date | None]]


@lru_cache(maxsize=20_000)
def read_act(title: str) -> Act:
    """An act's standard name, and the year that its title states or implies."""
    dated = _YEAR.search(title)
    name, year = (title[: dated.start()], dated[0]) if dated else (title, None)
    table = _table().by_key
    if known := table.get(f"{key(name)} {year}") or table.get(key(name)):
        return Act(known.name, year or known.year)
    words = [word for word in _words(name) if word not in ("the", "indian")]
    return Act(" ".join(w if w in SMALL_WORDS else w.capitalize() for w in words), year)


@lru_cache(maxsize=50_000)
def key(name: str) -> str:
    return "".join(significant_words(name))


def significant_words(name: str) -> list[str]:
    return [
        w.removesuffix("s") or w for w in _words(name) if w not in SMALL_WORDS and w != "indian"
    ]


def is_known(name: str) -> bool:
    return key(name) in _table().by_key


def named_version(act: Act) -> str | None:
    """The version that an act's year names; None where the name alone is enough."""
    years = enactments(act.name)
    if not act.year or not (years or _PASSED_EVERY_YEAR.search(act.name)):
        return None
    # The Code of 1973 is Act 2 of 1974.
    before = str(int(act.year) - 1)
    return before if act.year not in years and before in years else act.year


def version_in_force(name: str, on: datetime.date | None) -> str | None:
    """The enactment that a court means on that day, if it names no year."""
    starts = enactments(name)
    if not starts:
        return UNKNOWN_VERSION if _PASSED_EVERY_YEAR.search(name) else None
    if None in starts.values():
        return next(iter(starts))
    begun = [(year, start) for year, start in starts.items() if on and start and start <= on]
    if not on or not begun or (len(begun) > 1 and on - begun[-1][1] < _TRANSITION):
        return UNKNOWN_VERSION
    return begun[-1][0]


def enactments(name: str) -> Mapping[str, datetime.date | None]:
    """By year, the day on which each began. Empty for a name that has had one numbering."""
    return _table().enactments.get(name, {})


def versions_by(name: str, on: datetime.date | None) -> list[str]:
    """The enactments that had followed one another by that day, oldest first."""
    return [year for year, start in enactments(name).items() if start and on and start <= on]


def version_of(article: Article) -> str | None:
    return named_version(Act(article.act, str(article.edition.year) if article.edition else None))


def article_in_force(
    provision: Provision, on: datetime.date | None, editions: Sequence[Article]
) -> Article | None:
    """Rather no text than another article's. Of two that fit, the one under more headings."""
    version = provision.version or version_in_force(provision.act, on)
    fitting = [
        article
        for article in editions
        if version_of(article) == version
        and not (on and article.edition and on.year < article.edition.year)
    ]
    return max(fitting, key=lambda article: len(article.headings), default=None)


def role(provision: Provision) -> Role:
    """Procedure is often the very issue of an Indian appeal, so no provision is set aside."""
    return "substantive"


def deciding_provisions(case: Case) -> list[Provision]:
    return list(case.provisions)


def _words(name: str) -> list[str]:
    lower = re.sub(r"(?<=[a-z])Act\b", " Act", name).lower().replace("'", "").replace("’", "")
    lower = re.sub(r"^\W*the ", "", lower).replace("co-op", "coop")
    words = re.findall(r"[a-z0-9]+", _INITIALS.sub(_close_up, lower).replace("&", " and "))
    words = [_SPELLINGS.get(word, word) for word in words]
    return [*STATES.get(words[0], words[0]).split(), *words[1:]] if words else []


def _close_up(initials: re.Match[str]) -> str:
    return re.sub("[. &]", "", initials[0])


@cache
def _table() -> _Table:
    table = _Table({}, {})
    for line in table_lines(__package__, "acts.txt"):
        name, enactments, others = (column.strip() for column in line.split("|"))
        for enactment in filter(None, enactments.split(", ")):
            year, _, start = enactment.partition(">")
            began = datetime.date.fromisoformat(start) if start else None
            table.enactments.setdefault(name, {})[year] = began
        for other in filter(None, [name, *others.split(", ")]):
            dated = _YEAR.search(other)
            spelling, act = _YEAR.sub("", other), Act(name, dated[0] if dated else None)
            table.by_key[f"{key(spelling)} {act.year}"] = act
            table.by_key.setdefault(key(spelling), act)
            if spelling.isupper():
                table.by_key[key(f"{spelling} Act")] = act
    return table
