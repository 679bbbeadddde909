"""Link the old articles that the register could not, by their words in the library."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from casekin.core.records import Article, Provision
from casekin.graph import edges

# The share of a text's character bigrams that its successor must have, and its lead over the next.
_LEAST_SHARE, _LEAST_LEAD = 0.7, 0.1
_LEAST_PAIRS = 12


class Link(NamedTuple):
    successor: Provision
    origin: str
    case_id: str | None = None  # of a judgment that quotes it


class Matcher:
    """Finds the article of one edition that has most of a text's words."""

    def __init__(self, articles: Mapping[Provision, Article]) -> None:
        self._holders: defaultdict[tuple[str, str], list[Provision]] = defaultdict(list)
        for provision, article in articles.items():
            for pair in _pairs(article.text):
                self._holders[pair].append(provision)
        self.match = cache(self._match)

    def _match(self, text: str) -> Provision | None:
        if len(pairs := _pairs(text)) < _LEAST_PAIRS:
            return None
        shared = Counter(holder for pair in pairs for holder in self._holders.get(pair, ()))
        (best, most), (_, next_most) = [*shared.most_common(2), (None, 0), (None, 0)][:2]
        has_lead = most - next_most >= _LEAST_LEAD * len(pairs)
        return best if most >= _LEAST_SHARE * len(pairs) and has_lead else None


def find_links(
    quotations: Iterable[tuple[Provision, str, str]],
    old_texts: Mapping[Provision, str],
    match: Callable[[Provision, str], Provision | None],
) -> dict[Provision, Link]:
    """`quotations` have their case's id. Courts miscite, so most of those that match must agree."""
    votes: defaultdict[Provision, defaultdict[Provision, set[str]]]
    votes = defaultdict(lambda: defaultdict(set))
    for old, quote, case_id in quotations:
        if new := match(old, quote):
            votes[old][new].add(case_id)
    links = {
        old: Link(new, edges.QUOTATION, min(quoters))
        for old, voted in votes.items()
        for new, quoters in voted.items()
        if 2 * len(quoters) > sum(map(len, voted.values()))
    }
    for old, text in old_texts.items():
        if new := match(old, text):
            links[old] = Link(new, edges.WORDING)
    return links


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(filter(str.isalnum, text)))
