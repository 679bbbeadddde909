"""Tell a hit that is like the query from one that is merely the library's nearest."""

from collections.abc import Mapping
from typing import Literal

from casekin.core.records import Case, Span
from casekin.graph import nodes
from casekin.index.models import Models
from casekin.law import LegalSystem
from casekin.search.searcher import AnalysedQuery

# Tuned on the choosing half of benchmarks/small_library.py.
_LIKELY_SUBJECT = 0.2
_LIKELY_PROVISION = 0.3
_MOST_WORDS = 0.8  # of the query's, by weight


class Matcher:
    def __init__(self, query: AnalysedQuery, models: Models, law: LegalSystem) -> None:
        self._law, self._graph, self._chances = law, models.graph, query.shown_law.scores
        self._assumed = query.shown_law.assumed
        self._weights = {
            term: models.words.idf_of(term)
            for term in {**query.terms, **query.points}
            if law.is_telling(term)
        }
        self._find_words = law.word_finder(self._weights)

    def match(self, case: Case, signals: Mapping[str, float]) -> Literal["strong", "weak"]:
        """Strong if it is named or quoted, is under the query's law, or has most of its words."""
        is_strong = signals["name"] or signals.get("verbatim") or self._shares_law(case)
        return "strong" if is_strong or self._share_of_words(case) >= _MOST_WORDS else "weak"

    def _shares_law(self, case: Case) -> bool:
        """Claims of all causes cite the same few provisions, so a case's cause comes first."""
        own = nodes.law_of(case, self._law)
        rules = {
            rule for node in nodes.of_kind(own, nodes.PROVISION) for rule in self._graph.rules(node)
        }
        subjects = nodes.subjects_of(case, self._law)
        if (
            sum(chance for node, chance in self._chances.items() if self._is_kin(node, subjects))
            >= _LIKELY_SUBJECT
        ):
            return True
        likely = [node for node, chance in self._chances.items() if chance >= _LIKELY_PROVISION]
        return any(
            rule in rules
            for node in (self._assumed if subjects else likely)
            for rule in self._graph.rules(node)
        )

    def _is_kin(self, node: str, subjects: list[str]) -> bool:
        """Courts file one dispute under a cause, or under the one next above it."""
        if node in subjects or nodes.kind_of(node) != nodes.CAUSE:
            return node in subjects
        name, names = nodes.name_of(node), [*map(nodes.name_of, subjects)]
        above = self._law.cause_ancestors
        return any(own in above(name)[:1] or name in above(own)[:1] for own in names)

    def _share_of_words(self, case: Case) -> float:
        found = {term for _, _, term in self._find_words(case.text, Span(0, len(case.text)))}
        return sum(map(self._weights.__getitem__, found)) / (sum(self._weights.values()) or 1)
