"""The register of editions: when each edition of a national act began, and when the act ended.

`python -m scripts.editions` derives `editions.txt`. A line is parsed when it is asked for.
"""

import datetime
import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import NamedTuple

from casekin.core.records import Status
from casekin.law.tables import table_lines

# Words of a title that courts add, drop and exchange. One character of the rest can make another
# act, as with 抢劫 (robbery) and 抢夺 (snatching), so no edit distance is allowed.
_FORMULA = re.compile(
    "最高人?民?(?:法院|检察院)?|人民法院|[关源]于|[审办处]理|[适应运使]用|执行(?=.{2,6}法)|贯彻|具体|法律"
    "|若干|有关|相关|问题|刑事(?=案件)|案件|纠纷|(?<!公)司法(?=解释)|试行|[的中和与及等]|\\W"
)
_DIGITS = str.maketrans("123456", "一二三四五六")


class Edition(NamedTuple):
    published: datetime.date
    start: datetime.date
    version: str | None  # the name of its numbering, which several editions may share
    last_article: int | None  # None where the register was derived without its text


class Act(NamedTuple):
    editions: tuple[Edition, ...]  # oldest first; none for an act known only by its repeal
    end: Status | None
    heirs: tuple[str, ...]  # the acts that took its place

    def on(self, day: datetime.date) -> Edition | None:
        """The latest edition that had begun by that day."""
        return next((own for own in reversed(self.editions) if own.start <= day), None)

    def numbered(self, version: str | None) -> list[Edition]:
        return [edition for edition in self.editions if edition.version == version]

    def has_ended(self, day: datetime.date) -> bool:
        return self.end is not None and (self.end.day or register_date()) <= day


def register_date() -> datetime.date:
    """The day of the latest act that the register has."""
    return datetime.date.fromisoformat(_lines()["date"])


@lru_cache(maxsize=10_000)
def registered(name: str) -> Act | None:
    if name == "date" or name not in _lines():
        return None
    editions, end, heirs = (*_lines()[name].split("\t"), "", "")[:3]
    return Act(tuple(map(_edition, editions.split())), _end(end), tuple(heirs.split()))


@lru_cache(maxsize=20_000)
def respelt(name: str, on: datetime.date | None) -> str:
    """The registered act that a near spelling, or a short name such as 公司法解释三, meant then."""
    day = on or register_date()
    if (exact := registered(name)) and _is_published(exact, day):
        return name
    near = {
        title: act
        for title in _by_key().get(spelling_key(name), ())
        if (act := registered(title)) and _is_published(act, day)
    }

    def fit(title: str) -> tuple[bool, float]:
        is_current = on is not None and not near[title].has_ended(on)
        return is_current, SequenceMatcher(None, name, title).ratio()

    return max(near, key=fit, default=name)


def spelling_key(name: str) -> str:
    return _FORMULA.sub("", name).replace("规定", "解释").translate(_DIGITS)


def _is_published(act: Act, day: datetime.date) -> bool:
    return not act.editions or act.editions[0].published <= day


def _edition(written: str) -> Edition:
    published, start, version, last = written.split(",")
    days = (datetime.date.fromisoformat(day) for day in (published, start or published))
    return Edition(next(days), next(days), version or None, int(last) if last else None)


def _end(written: str) -> Status | None:
    if not written:
        return None
    state, _, day = written.partition(" ")
    ended = datetime.date.fromisoformat(day) if day else None
    return Status("repealed" if state == "repealed" else "superseded", ended)


@cache
def _lines() -> dict[str, str]:
    rows = (line.partition("\t") for line in table_lines(__package__, "editions.txt"))
    return {name: rest for name, _, rest in rows}


@cache
def _by_key() -> dict[str, list[str]]:
    titles = defaultdict(list)
    for name in _lines():
        # Without its formula, the title of 关于执行和解的规定 has little left to tell it by.
        if len(key := spelling_key(name)) > len("解释一"):
            titles[key].append(name)
    return titles
