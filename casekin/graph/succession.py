"""Link repealed and renumbered articles to today's, by their words or else by a table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from casekin.core.records import Article, Provision
from casekin.graph import edges
from casekin.law import LegalSystem

# The share of a text's character bigrams that its successor must have, and its lead over the next.
_LEAST_SHARE, _LEAST_LEAD = 0.7, 0.1
_LEAST_PAIRS = 12
_ENOUGH_TO_OVERRULE = 3  # judgments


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
    matchers: Mapping[tuple[str, str | None], Matcher],
    law: LegalSystem,
) -> dict[Provision, list[Link]]:
    """`quotations` have their case's id. The table gives the links that no text shows.

    Courts miscite, so one quotation does not overrule the table. A majority of three or more does.
    """

    def match(old: Provision, text: str) -> Provision | None:
        matcher = matchers.get(law.successor_act(old) or ("", None))
        return matcher.match(text) if matcher else None

    links = {
        old: [Link(successor, edges.TABLE) for successor in successors]
        for old, successors in law.known_successors().items()
    }
    votes: defaultdict[Provision, defaultdict[Provision, dict[str, str]]]
    votes = defaultdict(lambda: defaultdict(dict))
    for old, quote, case_id in quotations:
        if new := match(old, quote):
            votes[old][new].setdefault(case_id, quote)
    for old, voted in votes.items():
        listed = [link.successor for link in links.get(old, ())]
        total = sum(map(len, voted.values()))
        for new, quoters in voted.items():
            leads = 2 * len(quoters) > total and (not listed or len(quoters) >= _ENOUGH_TO_OVERRULE)
            if new in listed or leads:
                _add(links, old, Link(new, edges.QUOTATION, min(quoters)))
    for old, text in old_texts.items():
        if new := match(old, text):
            _add(links, old, Link(new, edges.WORDING))
    return links


def _add(links: dict[Provision, list[Link]], old: Provision, link: Link) -> None:
    """A link found in a text replaces the table's, if they disagree."""
    known: Sequence[Link] = links.get(old, ())
    if all(other.successor != link.successor for other in known):
        known = [other for other in known if other.origin != edges.TABLE]
    links[old] = [link, *(other for other in known if other.successor != link.successor)]


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(filter(str.isalnum, text)))
