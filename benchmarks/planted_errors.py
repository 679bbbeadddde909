"""Plant errors in real judgments, and count what `check` finds and what it wrongly flags.

    python -m benchmarks.planted_errors LIBRARY... [--seed N] [--show]

Each judgment is checked as of its own date. An error is planted by the text alone, at a citation
that the check has passed, and is found if a citation there is then `wrong`.
"""

import argparse
import datetime
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from casekin import Case, Check, CheckedCitation, Library, Span
from casekin.inspection import dated_law
from casekin.output.checks import check_lines
from casekin.output.serialise import Serialiser

_SWAPS = (
    *(("应当", "可以"), ("可以", "应当"), ("不得", "可以"), ("以上", "以下"), ("以下", "以上")),
    *(("有权", "无权"), ("无效", "有效"), ("人民法院", "仲裁机构"), ("当事人", "第三人")),
    *(("shall", "may"), ("may", "shall"), (" and ", " or "), (" or ", " and ")),
)
_INVENTED = {
    "china": "任何一方均有权随时解除，并且无须向对方承担任何形式的责任",
    "india": "every such person is entitled as of right to twice the amount claimed",
}
# Each had ended by the first day, or began on the second.
_DEAD = {
    "china": [("经济合同法", "1999-10-01"), ("合同法", "2021-01-01"), ("担保法", "2021-01-01")],
    "india": [
        ("Indian Companies Act, 1913", "1956-04-01"),
        ("Arbitration Act, 1940", "1996-08-22"),
    ],
}
_FUTURE = {"china": ("民法典", "2021-01-01"), "india": ("Bharatiya Nyaya Sanhita", "2024-07-01")}
_FORMS = {"china": "《中华人民共和国{}》第{}条", "india": "Section {1} of the {0}"}


class Site(NamedTuple):
    check: Check
    citation: CheckedCitation
    system: str


Edit = tuple[Span, str] | None


def no_such_article(site: Site, chance: random.Random) -> Edit:
    number = re.search("[0-9零一二三四五六七八九十百千]+", site.citation.span.of(site.check.text))
    if not number or not site.citation.provision:
        return None
    start = site.citation.span.start
    high = (1261, 1999) if site.system == "china" else (700, 999)
    return Span(start + number.start(), start + number.end()), str(chance.randint(*high))


def dead_law(site: Site, chance: random.Random) -> Edit:
    ended = [act for act, day in _DEAD[site.system] if day <= str(site.check.as_of)]
    return _cite(site, chance.choice(ended), chance) if ended else None


def future_law(site: Site, chance: random.Random) -> Edit:
    act, day = _FUTURE[site.system]
    return _cite(site, act, chance) if str(site.check.as_of) < day else None


def _cite(site: Site, act: str, chance: random.Random) -> Edit:
    if not site.citation.provision or site.citation.quotation:
        return None
    return site.citation.span, " " + _FORMS[site.system].format(act, chance.randint(1, 40))


def neighbouring_number(site: Site, chance: random.Random) -> Edit:
    """Only its quotation can show that a number is a little off."""
    edit, provision = no_such_article(site, chance), site.citation.provision
    if not (edit and provision and provision.article.isdigit() and site.citation.quotation):
        return None
    return edit[0], str(int(provision.article) + chance.randint(1, 3))


def _in_quotation(change: Callable[[str, Site, random.Random], str | None]) -> Callable[..., Edit]:
    def plant(site: Site, chance: random.Random) -> Edit:
        quoted = site.citation.quotation
        if not quoted or (changed := change(quoted.text, site, chance)) in (None, quoted.text):
            return None
        start = site.check.text.index(quoted.text, site.citation.span.end)
        return Span(start, start + len(quoted.text)), changed

    return plant


def _swap(text: str, site: Site, chance: random.Random) -> str | None:
    swaps = [swap for swap in _SWAPS if swap[0] in text]
    return text.replace(*chance.choice(swaps), 1) if swaps else None


def _figure(text: str, site: Site, chance: random.Random) -> str:
    return re.sub("[一二三四五六七八九十](?=年|日|个月|倍|万)", "二十八", text, count=1)


def _negation(text: str, site: Site, chance: random.Random) -> str:
    return re.sub(r"(?<=.{4})(?:[不未]|\bnot )(?=.{4})", "", text, count=1)


PLANTS: dict[str, Callable[[Site, random.Random], Edit]] = {
    "no such article": no_such_article,
    "repealed act": dead_law,
    "act not yet in force": future_law,
    "neighbouring number": neighbouring_number,
    "word changed": _in_quotation(_swap),
    "figure changed": _in_quotation(_figure),
    "negation dropped": _in_quotation(_negation),
    "quotation invented": _in_quotation(lambda text, site, chance: _INVENTED[site.system]),
}


def _edits(
    plant: Callable[[Site, random.Random], Edit], sites: list[Site], chance: random.Random
) -> Iterator[tuple[Site, tuple[Span, str]]]:
    for site in chance.sample(sites, len(sites)):
        if edit := plant(site, chance):
            yield site, edit


def drafts(library: Library, count: int, chance: random.Random) -> Iterator[Case]:
    ids = library.ids()
    for case in map(library.get, chance.sample(ids, min(count, len(ids)))):
        if case.date and len(case.text) < 150_000:
            yield case


def measure(folder: str, arguments: argparse.Namespace) -> None:
    chance = random.Random(arguments.seed)
    with Library.open(folder) as library:

        def show(mark: str, check: Check, own: CheckedCitation) -> None:
            if arguments.show:
                serialiser = Serialiser(dated_law(library, check.as_of))
                [line] = check_lines(replace(check, citations=(own,)), serialiser)
                around = check.text[max(0, own.span.start - 40) : own.span.end + 20]
                print(mark, check.as_of, line, "@", " ".join(around.split()))

        verdicts: Counter[str] = Counter()
        sites = []
        for case in drafts(library, arguments.judgments, chance):
            check = library.check(case.text, as_of=case.date or datetime.date.today())
            verdicts.update(own.verdict for own in check.citations)
            passed = (own for own in check.citations if own.verdict == "ok")
            sites += [Site(check, own, library.jurisdiction) for own in passed]
            for own in check.wrong:
                show("FLAGGED", check, own)
        total = verdicts.total()
        print(f"{folder}: {total:,} untouched citations, {dict(verdicts)}")
        print(f"  flagged as wrong: {verdicts['wrong'] / total:.2%}")

        found: Counter[str] = Counter()
        planted: Counter[str] = Counter()
        edits = {kind: _edits(plant, sites, chance) for kind, plant in PLANTS.items()}
        while edits and planted.total() < arguments.errors:
            kind = min(edits, key=planted.__getitem__)
            if not (drawn := next(edits[kind], None)):
                del edits[kind]
                continue
            (before, citation, _), (span, words) = drawn
            text = before.text[: span.start] + words + before.text[span.end :]
            check = library.check(text, as_of=before.as_of)
            start = citation.span.start
            there = [own for own in check.citations if start - 9 <= own.span.start <= start + 30]
            planted[kind] += 1
            if len(check.wrong) > len(before.wrong) and any(o.verdict == "wrong" for o in there):
                found[kind] += 1
            else:
                show(f"MISSED {kind} {words[:40]}", check, there[0] if there else citation)
        for kind, count in planted.items():
            print(f"  {kind}: {found[kind]} of {count}")
        print(f"  found: {found.total()} of {planted.total()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+")
    parser.add_argument("--judgments", type=int, default=500)
    parser.add_argument("--errors", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="Print each miss and each flag.")
    given = parser.parse_args()
    for name in given.libraries:
        measure(name, given)
