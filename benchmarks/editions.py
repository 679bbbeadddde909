"""How much of the law that judgments cite is known, and whether its text is what they quote.

python -m benchmarks.editions $CASEKIN_DATA [--exceptions]

Of every citation and quotation in LeCaRD, `user-files` and `clcr`, as of the register's date.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from benchmarks.judgments import SOURCES, judgments
from casekin.core.records import Article, Case, Provision
from casekin.law import china

AGREES = 0.7  # the share of a quotation's pairs of characters that the article must have
SHOWN, SAMPLE, SEED = 60, 50, 1
Statutes = Mapping[str, Mapping[str, Sequence[Article]]]


def read_statutes(folder: Path) -> Statutes:
    statutes: defaultdict = defaultdict(lambda: defaultdict(list))
    for file in sorted(folder.glob("*/*.md")):
        for article in china.parse_statute(file.read_text("utf-8"), file.stem):
            statutes[article.act][article.article].append(article)
    return statutes


def fate(provision: Provision) -> tuple[str, str | None]:
    today = china.register_date()
    status = china.status(provision, today)
    if not status.has_ended:
        return status.state, None
    found = china.counterparts(provision, today)
    return status.state, "not known" if found is None else "a successor" if found else "none"


@cache
def pairs(text: str) -> frozenset[str]:
    return frozenset(map("".join, pairwise(filter(str.isalpha, text))))


def share(quote: str, text: str) -> float:
    return len(pairs(quote) & pairs(text)) / max(len(pairs(quote)), 1)


def verdict(shown: Article, quote: str, statutes: Statutes) -> str:
    act = statutes[shown.act]
    if share(quote, shown.text) >= AGREES:
        return "agrees"
    if any(share(quote, own.text) >= AGREES for own in act[shown.article]):
        return "is that number in another edition"
    if any(share(quote, own.text) >= AGREES for editions in act.values() for own in editions):
        return "is another article"
    return "is in no edition"


def print_shares(title: str, counts: Counter) -> None:
    total = counts.total()
    shares = (f"{name} {count:,} ({count / total:.2%})" for name, count in counts.most_common())
    print(f"{title}, of {total:,}: {'; '.join(shares)}")


def print_links(cited: Iterable[Provision], statutes: Statutes) -> None:
    """A seeded sample of those between other wordings, which are the ones that can be wrong."""
    today = china.register_date()
    links = [
        (old, own.provision)
        for old in sorted(cited, key=str)
        for own in china.counterparts(old, today) or ()
        if own.origin == "wording" and own.change == "reworded"
    ]
    print(f"\nOf {len(links):,} reworded links:")
    for pair in random.Random(SEED).sample(links, SAMPLE):
        for own in pair:
            editions = statutes.get(own.act, {}).get(own.article, ())
            article = china.article_in_force(own, today, editions)
            print(own, "".join(article.text.split())[:80] if article else "")


def measure(sources: Mapping[str, Iterable[Case]], statutes: Statutes, lists: bool) -> None:
    cited: defaultdict[str, Counter[Provision]] = defaultdict(Counter)
    quoted: defaultdict[str, list[str]] = defaultdict(list)
    of_its_day: Counter[str] = Counter()
    for source, cases in sources.items():
        for case in cases:
            for name in (source, "All"):
                cited[name].update(citation.provision for citation in case.citations)
            for provision, quote in dict.fromkeys(china.quotations(case)):
                line = f"{case.date} {provision} {' '.join(quote[:70].split())}"
                editions = statutes.get(provision.act, {}).get(provision.article, ())
                shown = china.article_in_force(provision, case.date, editions)
                found = verdict(shown, quote, statutes) if shown else "no text shown"
                quoted[found].append(line)
                if shown and china.is_of_day(shown, case.date):
                    of_its_day[found] += 1
    for source in (*sources, "All"):
        states, successors = Counter(), Counter()
        for provision, count in cited[source].items():
            state, successor = fate(provision)
            states[state] += count
            successors.update({successor: count} if successor else {})
        print_shares(f"{source}: citations", states)
        print_shares(f"{source}: repealed or superseded", successors)
    print_shares("Quotations", Counter({name: len(own) for name, own in quoted.items()}))
    with_text = {name: len(own) for name, own in quoted.items() if name != "no text shown"}
    print_shares("With a text shown", Counter(with_text))
    print_shares("With a text shown as that of the judgment's day", of_its_day)
    if lists:
        print_links(cited["All"], statutes)
        for kind in ("unknown", "not known", "none"):
            own = Counter({str(p): n for p, n in cited["All"].items() if kind in fate(p)})
            print(f"\n{kind}:", "  ".join(f"{name} {n}" for name, n in own.most_common(SHOWN)))
        for name, lines in quoted.items():
            if name.startswith("is "):
                print(f"\n{name}:", *lines, sep="\n")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    everything = {source: judgments(data, source) for source in SOURCES}
    measure(everything, read_statutes(data / "laws-official"), "--exceptions" in sys.argv)
