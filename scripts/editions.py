"""Derive China's register of editions, and the links between their articles, from `laws-official`.

python -m scripts.editions $CASEKIN_DATA

It writes `editions.txt` and `successors.txt` in `casekin/law/china`. They hold titles, dates and
numbers, and no article's words.
"""

import datetime
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from casekin.core.records import Provision
from casekin.law.china.editions import MISDATED
from casekin.law.tables import table_lines
from scripts import official_laws
from scripts.alignment import align, wording
from scripts.official_laws import Text

FOLDER = Path(__file__).parents[1] / "casekin" / "law" / "china"
_UNNAMED = "-"
_CRIMINAL_LAW, _CIVIL_CODE = "刑法", "民法典"
_CIVIL_CODE_DAY = datetime.date(2021, 1, 1)
_LONGEST_WAIT = datetime.timedelta(days=600)  # between an edition's adoption and its taking effect

# How an article is linked: the same wording; other wording; by the table, with other wording; by
# the table, with no texts to compare.
SAME, REWORDED, LISTED, UNCOMPARED = "=~^?"
# From an old numbering and a new one, to each old article's mark and number there. An article
# without a successor is under the new numbering "".
Links = defaultdict[tuple[str, str], dict[str, list[tuple[str, str]]]]


@dataclass
class Edition:
    published: datetime.date
    start: datetime.date
    articles: Mapping[str, str] = field(default_factory=dict)
    version: str = ""
    amended: list[str] | None = None  # since the edition before, where that is known


@dataclass
class Act:
    name: str
    editions: list[Edition] = field(default_factory=list)
    end: str = ""
    repealed_on: datetime.date | None = None
    heirs: list[str] = field(default_factory=list)

    def label(self, edition: Edition) -> str:
        return f"{self.name}@{edition.version}" if edition.version else self.name

    def texts(self, version: str) -> list[Edition]:
        return [own for own in self.editions if own.version == version and own.articles]


class Supplied(NamedTuple):
    numberings: dict[datetime.date, str]
    repealed_on: datetime.date | None
    heirs: list[str]


def derive(texts: Sequence[Text], supplement: Mapping[str, Supplied]) -> dict[str, Act]:
    by_act: defaultdict[str, list[Text]] = defaultdict(list)
    # Of two files of one edition, the act's own comes before a reprint in a decision.
    for text in sorted(texts, key=lambda text: (text.published, not text.status)):
        if all(text.published != other.published for other in by_act[text.act]):
            by_act[text.act].append(text)
    acts = {}
    for name in sorted({*by_act, *supplement}):
        own = by_act.get(name, [])
        if own and own[-1].status == "未知" and name not in supplement:
            continue
        numberings = supplement[name].numberings if name in supplement else {}
        acts[name] = act = Act(name, _editions(own, numberings))
        _name_numberings(act, numberings)
        act.end = (
            {"已废止": "repealed", "已修改": "superseded"}.get(own[-1].status, "") if own else ""
        )
    _add_amendments(acts[_CRIMINAL_LAW], texts)
    _add_repeals(acts, texts, supplement)
    return acts


def _editions(texts: Sequence[Text], numberings: Mapping[datetime.date, str]) -> list[Edition]:
    """Those at hand, those that their notes of history name, and those of the supplement."""
    editions = []
    for text in texts:
        original = MISDATED.get((text.act, text.published))
        start = text.first_start if original and text.first_start else text.start
        editions.append(Edition(original or text.published, start, text.articles))
    history = sorted({day for text in texts for day in text.history})
    for day, following in pairwise(history):
        is_held = any(text.history[-1:] == (day,) for text in texts) or any(
            -60 < (own.published - day).days < 150 and own.articles for own in editions
        )
        if not is_held and day < editions[len(texts) - 1].published:
            starts = [*numberings, *(text.first_start for text in texts if text.first_start)]
            soon = (start for start in starts if day <= start < following)
            start = min(soon, default=day)
            editions.append(Edition(day, start if start - day < _LONGEST_WAIT else day))
    editions += [Edition(day, day) for day in numberings if all(day != e.start for e in editions)]
    return sorted(editions, key=lambda edition: (edition.start, edition.published))


def _name_numberings(act: Act, supplied: Mapping[datetime.date, str]) -> None:
    """A numbering has the year of its first edition. The only one that is known needs no name."""
    known: set[str] = set(supplied.values())
    held: Edition | None = None
    for before, edition in zip([None, *act.editions], act.editions, strict=False):
        if edition.start in supplied:
            edition.version = supplied[edition.start]
        elif held and edition.articles and not _moves_any(held, edition):
            for between in act.editions[act.editions.index(held) : act.editions.index(edition) + 1]:
                between.version = held.version
        elif before and before.version in supplied.values() and not held:
            edition.version = before.version
        else:
            year = str(edition.published.year)
            is_taken = any(own.version[:4] == year for own in act.editions)
            edition.version = edition.published.isoformat()[:7] if is_taken else year
        if edition.articles:
            if held and held is before and held.version == edition.version:
                edition.amended = _amended(held, edition)
            known.add(edition.version)
            held = edition
        elif edition.start in supplied:
            held = None
    present = act.editions[-1].version if act.editions else ""
    for edition in act.editions:
        if edition.version == _UNNAMED or (edition.version == present and len(known) <= 1):
            edition.version = ""


def _moves_any(old: Edition, new: Edition) -> bool:
    numbers = list(new.articles)
    links = align(list(old.articles.values()), list(new.articles.values()))
    return any(
        found and number not in (numbers[place] for place in found)
        for number, found in zip(old.articles, links, strict=True)
    )


def _amended(old: Edition, new: Edition) -> list[str]:
    return [f"-{number}" for number in old.articles if number not in new.articles] + [
        number if number in old.articles else f"+{number}"
        for number, text in new.articles.items()
        if wording(text) != wording(old.articles.get(number, ""))
    ]


def _add_amendments(code: Act, texts: Iterable[Text]) -> None:
    """The Criminal Law is seldom reprinted: each amendment says which articles it changes."""
    for text in texts:
        if text.act.startswith(f"{_CRIMINAL_LAW}修正案"):
            edition = next((own for own in code.editions if own.start == text.start), None)
            if not edition:
                code.editions.append(edition := Edition(text.published, text.start))
            edition.amended = official_laws.amended_articles(text)
    kept = (own for own in code.editions if own.version or own.articles or own.amended)
    code.editions = sorted(kept, key=lambda edition: edition.start)


def _add_repeals(
    acts: dict[str, Act], texts: Sequence[Text], supplement: Mapping[str, Supplied]
) -> None:
    today = max(text.published for text in texts)
    repeals = (repeal for text in texts for repeal in official_laws.repeals(text))
    for name, day, heirs in sorted(repeals, key=lambda repeal: repeal.day):
        act = acts.setdefault(name, Act(name))
        # The collection's status is right up to its own date, so a list that repeals an act in
        # force means another of that title.
        is_this_act = not act.editions or (
            act.editions[-1].start < day and (act.end or day > today)
        )
        if is_this_act and not act.repealed_on:
            act.end, act.repealed_on = "repealed", day
        if is_this_act:
            act.heirs += [heir for heir in heirs if heir != name and heir not in act.heirs]
    for name, supplied in supplement.items():
        act = acts[name]
        act.heirs = supplied.heirs or act.heirs
        if supplied.repealed_on:
            act.end, act.repealed_on = "repealed", supplied.repealed_on
    for act in acts.values():
        act.heirs = [heir for heir in act.heirs if heir in acts]


def link(acts: Mapping[str, Act], table: Mapping[Provision, Sequence[Provision]]) -> Links:
    """Each numbering to the next, and a repealed act's last to the acts that took its place."""
    links: Links = defaultdict(dict)
    listed: defaultdict[str, dict[str, Sequence[Provision]]] = defaultdict(dict)
    for provision, successors in table.items():
        listed[_label(provision)][provision.article] = successors
    for act in acts.values():
        firsts = [next(own) for _, own in groupby(act.editions, lambda edition: edition.version)]
        firsts = firsts or [Edition(datetime.date.min, datetime.date.min)]  # known by its repeal
        for old, new in zip(firsts, [*firsts[1:], None], strict=True):
            editions, label = act.texts(old.version), act.label(old)
            aligned = _aligned(editions, [(act, new.version)] if new else _heirs(act, acts))
            if new and new.start == _CIVIL_CODE_DAY and act.name.startswith("关于"):
                # Interpretations were amended that day to leave out what the Code had absorbed.
                absorbed = _aligned(editions, [(acts[_CIVIL_CODE], "")])
                aligned = {number: own or absorbed[number] for number, own in aligned.items()}
            # The table has the last word.
            for number, successors in {**aligned, **listed[label]}.items():
                if not successors:
                    links[label, ""][number] = []
                for successor in successors:
                    mark = _mark(editions, number, successor, aligned.get(number, ()), acts)
                    own = links[label, _label(successor)].setdefault(number, [])
                    own.append((mark, successor.article))
    return links


def _label(provision: Provision) -> str:
    return str(provision).rpartition(":")[0]


def _heirs(act: Act, acts: Mapping[str, Act]) -> Iterator[tuple[Act, str]]:
    """Each with its numbering on the day of the repeal, or else its first."""
    for heir in (acts[name] for name in act.heirs if acts[name].editions):
        begun = [own for own in heir.editions if act.repealed_on and own.start <= act.repealed_on]
        yield heir, (begun[-1] if begun else heir.editions[0]).version


def _aligned(
    editions: Sequence[Edition], targets: Iterable[tuple[Act, str]]
) -> dict[str, list[Provision]]:
    """The last edition of a numbering, with the first of each of those that follow it."""
    new = {
        Provision(act.name, number, version or None): text
        for act, version in targets
        for edition in act.texts(version)[:1]
        for number, text in edition.articles.items()
    }
    if not editions or not new:
        return {}
    old, provisions = editions[-1].articles, list(new)
    places = align(list(old.values()), list(new.values()))
    return {n: [provisions[place] for place in own] for n, own in zip(old, places, strict=True)}


def _mark(
    editions: Sequence[Edition],
    number: str,
    successor: Provision,
    aligned: Sequence[Provision],
    acts: Mapping[str, Act],
) -> str:
    """A wording is the same only if it is so in every edition of the old numbering."""
    new = acts[successor.act].texts(successor.version or "")
    if not editions or not new:
        return UNCOMPARED
    wordings = {wording(edition.articles.get(number, "")) for edition in editions}
    if wordings == {wording(new[0].articles[successor.article])}:
        return SAME
    return REWORDED if successor in aligned else LISTED


def register_lines(acts: Mapping[str, Act], today: datetime.date) -> Iterator[str]:
    yield "# Derived by `python -m scripts.editions` from the national database of laws."
    yield "# act, editions (published, start, numbering, last article), end, the acts in its place"
    yield f"date\t{today}"
    for name, act in sorted(acts.items()):
        editions = (
            f"{own.published},{'' if own.start == own.published else own.start},{own.version},"
            + max((number.partition("-")[0] for number in own.articles), key=int, default="")
            for own in act.editions
        )
        end = f"{act.end} {act.repealed_on or ''}".strip()
        if name and (act.editions or _is_citable(name)):
            yield "\t".join([name, " ".join(editions), end, " ".join(act.heirs)]).rstrip()


def _is_citable(name: str) -> bool:
    """Hundreds of repealed replies to one court's question have no articles to cite."""
    return not re.search("(?:批复|答复|函|解答|通知|指示)[（）节录]*$", name)


def link_lines(acts: Mapping[str, Act], links: Links) -> Iterator[str]:
    yield "# Derived by `python -m scripts.editions`. See `links.py` for the marks."
    for (old, new), articles in sorted(links.items()):
        yield f"{old}\t{new}\t{' '.join(_runs(articles))}"
    for name, act in sorted(acts.items()):
        for edition in act.editions:
            if edition.amended is not None:
                yield f"{name}\t{edition.start}\t{' '.join(edition.amended)}"


def _runs(articles: Mapping[str, Sequence[tuple[str, str]]]) -> Iterator[str]:
    """`3=4*2` stands for `3=4 4=5`."""
    runs: list[tuple[str, str, str, int]] = []
    for number, found in articles.items():
        for mark, new in found or [("", "")]:
            if runs and new and (number + new + runs[-1][0] + runs[-1][2]).isdigit():
                first, kind, target, size = runs[-1]
                if (int(first) + size, kind, int(target) + size) == (int(number), mark, int(new)):
                    runs[-1] = first, kind, target, size + 1
                    continue
            runs.append((number, mark, new, 1))
    for number, mark, new, size in runs:
        yield f"{number}{mark}{new}" + (f"*{size}" if size > 1 else "")


def read_supplement() -> dict[str, Supplied]:
    supplement = {}
    for line in table_lines("scripts", "supplement.txt"):
        name, numberings, repealed, heirs = (*map(str.strip, line.split("|")), "", "")[:4]
        named = (numbering.split(">") for numbering in numberings.split())
        supplement[name] = Supplied(
            {datetime.date.fromisoformat(start): version for version, start in named},
            datetime.date.fromisoformat(repealed) if repealed else None,
            heirs.split(),
        )
    return supplement


def read_table() -> dict[Provision, list[Provision]]:
    table: defaultdict[Provision, list[Provision]] = defaultdict(list)
    old = new = ""
    for line in table_lines("scripts", "successors.txt"):
        if line.startswith("["):
            old, new = line.strip("[]").split(" > ")
            continue
        for first, last, targets in re.findall(r"(\d+)(?:-(\d+))?:(\S*)", line):
            for step in range(int(last or first) - int(first) + 1):
                table[Provision.parse(f"{old}:{int(first) + step}")] += [
                    Provision.parse(f"{new}:{int(target) + step}")
                    for target in filter(None, targets.split("+"))
                ]
    return dict(table)


def write(texts: Sequence[Text]) -> None:
    acts = derive(texts, read_supplement())
    files = {
        "editions.txt": register_lines(acts, max(text.published for text in texts)),
        "successors.txt": link_lines(acts, link(acts, read_table())),
    }
    for name, lines in files.items():
        (FOLDER / name).write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


if __name__ == "__main__":
    write(list(official_laws.texts(Path(sys.argv[1], "laws-official"))))
