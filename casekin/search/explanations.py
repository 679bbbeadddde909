"""Say why a case was found: its best passage, and what it shares with the query."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from casekin.core.messages import Message
from casekin.core.records import Case, Extraction
from casekin.core.results import Passage, Reason
from casekin.graph import nodes
from casekin.index.models import Models
from casekin.law.dated import DatedLaw
from casekin.retriever.graph import FAIR_CHANCE
from casekin.retriever.sentencing import are_near
from casekin.search.changes import changes
from casekin.search.searcher import AnalysedQuery
from casekin.search.snippets import PassageFinder

_SHOWN_WORDS = 6
_SHOWN_LAW = 5
_SHOWN_CHANGES = 3
_SHOWN_PRECEDENTS = 3
_SAME_ISSUE = 0.5  # of the words' weight: any two issues may share "whether it must pay"
_IN_HALF_THE_CASES = math.log(2)  # as an idf
_RELATIONS = {
    "unchanged": "same_rule",
    "moved": "same_rule",
    "reworded": "reworded_rule",
    "changed": "changed_rule",
    None: "linked_rule",
}


class _Path(NamedTuple):
    rough_share: float
    is_to_subject: bool
    share: float
    description: str
    ends: tuple[str, str]


class Explainer:
    def __init__(self, query: AnalysedQuery, models: Models, dated: DatedLaw) -> None:
        self._nodes = query.nodes
        self._query_law = query_law = query.shown_law
        self._graph = models.graph
        self._dated = dated
        self._law = law = dated.system
        self._plausible = [node for node, score in query_law.scores.items() if score >= FAIR_CHANCE]
        # For each node at or above the query's law, the shortest way up to it.
        lines = self._lines(self._plausible)
        ascents = [line[:end] for line in lines for end in range(1, len(line) + 1)]
        self._ascents = {way[-1]: way for way in sorted(ascents, key=len)[::-1]}
        self._passages = PassageFinder(
            query.points or query.terms, models.words, law, in_reasoning=bool(query.points)
        )
        self._amounts = law.stated_amounts(query.reading.text) if query.sentencing else {}
        self._issue = {term: models.words.idf_of(term) for term in query.points}

    def explain(
        self, case: Case, extraction: Extraction, signals: Mapping[str, float]
    ) -> tuple[Passage, tuple[Reason, ...]]:
        passage, words = self._passages.find(case)
        parties = " ".join(case.parties)
        words = [word for word in words if self._law.is_telling(word) and word not in parties]
        own = nodes.law_of(case, self._law)
        elements = self._shared(self._graph.elements(extraction, self._law))
        elements = [element for element in elements if not self._is_usual_role(element)]
        precedents = nodes.precedents_of(case)
        reasons = [Reason("name", Message("reason_name"))] if signals["name"] else []
        reasons += (shared_law := list(self._legal_reasons(case, own))[:_SHOWN_LAW])
        reasons += islice(self._changes(case), _SHOWN_CHANGES)
        if issue := self._closest_issue(case):
            reasons.append(Reason("issue", Message("reason_issue", issue=issue), (issue,)))
        if path := self._key_path(elements, own) or (None if shared_law else self._meeting(own)):
            reasons.append(path)
        if elements:
            shown = tuple(elements[:_SHOWN_WORDS])
            names = [*map(nodes.name_of, shown)]
            reasons.append(Reason("elements", Message("reason_elements", names=names), shown))
        if cited := self._shared(list(precedents))[:_SHOWN_PRECEDENTS]:
            shown = tuple(precedents[node][0].name for node in cited)
            reasons.append(
                Reason("precedents", Message("reason_precedents", names="; ".join(shown)), shown)
            )
        if amounts := self._like_amounts(case):
            reasons.append(Reason("amounts", Message("reason_amounts", amounts=amounts)))
        if signals.get("cited"):
            reasons.append(Reason("cited", Message("reason_cited")))
        if words:
            names = words[:_SHOWN_WORDS]
            reasons.append(Reason("words", Message("reason_words", names=names), tuple(words)))
        scores = ", ".join(
            f"{name} {score:.2f}"
            for name, score in signals.items()
            if name != "name" and (score or name != "verbatim")
        )
        return passage, (*reasons, Reason("signals", scores))

    def _like_amounts(self, case: Case) -> list[str]:
        """In the judgment's own words."""
        like = (
            span.of(case.text)
            for one in case.defendants
            for kind, value, span in one.amounts
            if kind in self._amounts and are_near(kind, value, self._amounts[kind])
        )
        return [*dict.fromkeys(like)][:_SHOWN_PRECEDENTS]

    def _is_usual_role(self, element: str) -> bool:
        """That both cases have a defendant is no reason."""
        if nodes.kind_of(element) != "role":
            return False
        is_common = self._graph.frequencies.idf_of(element) < _IN_HALF_THE_CASES
        return is_common or not self._law.is_telling(nodes.name_of(element))

    def _is_plausible(self, node: str) -> bool:
        return node in self._plausible or any(
            rule in self._plausible for rule in self._graph.rules(node)
        )

    def _closest_issue(self, case: Case) -> str | None:
        weights = self._issue

        def shared(issue: str) -> float:
            return sum(weights.get(term, 0.0) for term in self._law.count_words(issue))

        issues = [span.of(case.text) for span in case.issues if weights]
        least = _SAME_ISSUE * sum(weights.values())
        return max((issue for issue in issues if shared(issue) >= least), key=shared, default=None)

    def _lines(self, law: Iterable[str]) -> list[list[str]]:
        """Each node, and what is above it, or above its successors."""
        graph = self._graph
        return [
            list(dict.fromkeys([node, *graph.climb(rule)]))
            for node in law
            for rule in graph.rules(node)
        ]

    def _shared(self, own: Sequence[str]) -> list[str]:
        """Rarest first."""
        return sorted((n for n in own if n in self._nodes), key=lambda node: -self._nodes[node])

    def _legal_reasons(self, case: Case, own: Mapping[str, float]) -> Iterator[Reason]:
        cited = set(nodes.provisions_of(case, self._law))
        # An old provision stands where today's does.
        stated = {rule: node for node in own for rule in self._graph.rules(node)}
        given = set()
        for asked in self._plausible:
            same = (stated[rule] for rule in self._graph.rules(asked) if rule in stated)
            if (node := asked if asked in own else next(same, None)) and node not in given:
                given.add(node)
                kind, score = nodes.kind_of(node), self._query_law.scores[asked]
                key = kind if kind != nodes.PROVISION else "applies" if node in cited else "defines"
                law = nodes.shown(node, self._dated)
                if asked != node:
                    other = nodes.shown(asked, self._dated)
                    law = Message(self._relation(node, asked), law=law, other=other)
                is_assumed = asked in self._query_law.assumed
                basis = Message("basis_assumed" if is_assumed else "basis_inferred", score=score)
                yield Reason(kind, Message(f"reason_{key}", law=law, basis=basis), (node,), score)

    def _relation(self, *ends: str) -> str:
        """The key of the words for two linked provisions. Only one wording makes the same rule."""
        one, other = map(nodes.provision_of, ends)
        found = (
            link.change
            for new, old in ((one, other), (other, one))
            for link in self._law.predecessors(new)
            if link.provision == old
        )
        return _RELATIONS[next(found, None)]

    def _changes(self, case: Case) -> Iterator[Reason]:
        """Those of the query's own law come first."""
        cited = sorted(
            nodes.provisions_of(case, self._law), key=lambda n: not self._is_plausible(n)
        )
        for node in cited:
            for text in changes(nodes.provision_of(node), case, self._dated):
                yield Reason("changed", text, (node,))

    def _key_path(self, elements: Sequence[str], own: Mapping[str, float]) -> Reason | None:
        """The surest way from an element that both have to the case's law; by a charge if tied."""
        paths = [
            _Path(
                round(share, 1), nodes.kind_of(law) != nodes.PROVISION, share, text, (element, law)
            )
            for element in elements
            for law, (share, text) in self._graph.indications.get(element, {}).items()
            if law in own and self._is_plausible(law)
        ]
        best = max(paths, default=None)
        if best is None:
            return None
        element, law = (nodes.shown(end, self._dated) for end in best.ends)
        # It was written when the models were trained, and so names the law without its status.
        description = best.description
        for node in filter(None, (best.ends[1], nodes.definition_of(best.ends[1], self._law))):
            description = description.replace(nodes.name_of(node), nodes.shown(node, self._dated))
        text = Message("reason_indicates", element=element, law=law, description=description)
        return Reason("path", text, best.ends)

    def _meeting(self, own: Mapping[str, float]) -> Reason | None:
        """The shortest way from the query's law up the hierarchy, and down again to the case's."""
        lines = self._lines(own)
        ways = [
            (self._ascents[top], line[: level + 1])
            for line in lines
            for level, top in enumerate(line)
            if top in self._ascents
        ]
        scores = self._query_law.scores
        ways.sort(key=lambda way: (len(way[0]) + len(way[1]), -scores[way[0][0]]))
        if not ways:
            return None
        up, down = ways[0]
        start, top, end = (nodes.shown(node, self._dated) for node in (up[0], up[-1], down[0]))
        key = "nested" if top in (start, end) else "sibling"
        text = Message(f"reason_{key}_law", start=start, top=top, end=end)
        return Reason("path", text, (*up, *down[-2::-1]))
