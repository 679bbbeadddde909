"""Tell a hit that is like the query from one that is merely the library's nearest."""

from collections.abc import Mapping
from typing import Literal

from casekin.core.records import Case
from casekin.graph import nodes
from casekin.graph.inference import WHOLE_FACTS_WORDS
from casekin.index.models import Models
from casekin.law import LegalSystem
from casekin.retriever import bm25
from casekin.retriever.graph import FAIR_CHANCE
from casekin.search.searcher import AnalysedQuery

# Tuned on the choosing half of benchmarks/small_library.py.
_LIKELY_PROVISION = 0.3
_POSSIBLE_SUBJECT = 0.03  # for whole facts, whose chance is spread over many near causes
_SURE_KIND = 0.7
_LIKE_FACTS = 0.25  # of BM25's ceiling, for whole facts
_MOST_WORDS = 0.6  # of the query's, by weight, in one passage


class Matcher:
    def __init__(self, query: AnalysedQuery, models: Models, law: LegalSystem) -> None:
        self._law, self._graph, self._chances = law, models.graph, query.shown_law.scores
        self._assumed = query.shown_law.assumed
        self._number = query.number
        self._is_full = len(query.terms) >= WHOLE_FACTS_WORDS
        self._ceiling = bm25.ceiling(query.terms, models.words)
        terms = filter(law.is_telling, query.points or query.terms)
        self._weights = {term: models.words.idf_of(term) for term in terms}

    def match(
        self, case: Case, signals: Mapping[str, float], passage: str
    ) -> Literal["strong", "weak"]:
        """Strong if it is named or quoted, is under the query's law, or tells of the same thing."""
        if self._number:  # other numbers have most of its words
            return "strong" if signals["name"] or self._number in case.text else "weak"
        if not (signals["name"] or self._weights or self._assumed):
            return "weak"  # the query has only words that any case has
        if signals["name"] or self._shares_law(case, _LIKELY_PROVISION):
            return "strong"
        share = self._share_of_words(passage)
        # A long judgment on a fraud has most words of a claim for the same money, though scattered.
        is_quoted = self._is_full and signals.get("verbatim")
        if is_quoted and (share >= _MOST_WORDS or not self._is_of_other_kind(case)):
            return "strong"
        if share >= _MOST_WORDS / 2 and self._shares_law(case, FAIR_CHANCE):
            return "strong"
        is_alike = self._is_full and signals["bm25"] >= _LIKE_FACTS * self._ceiling
        is_alike = is_alike or share >= _MOST_WORDS
        return "strong" if is_alike and not self._is_of_other_kind(case) else "weak"

    def _shares_law(self, case: Case, least: float) -> bool:
        """Claims of all causes cite the same few provisions, so a case's cause comes first."""
        subjects = nodes.subjects_of(case, self._law)
        kin = sum(chance for node, chance in self._chances.items() if self._is_kin(node, subjects))
        if kin >= (_POSSIBLE_SUBJECT if self._is_full else FAIR_CHANCE):
            return True
        own = nodes.of_kind(nodes.law_of(case, self._law), nodes.PROVISION)
        rules = {rule for node in own for rule in self._graph.rules(node)}
        likely = [node for node, chance in self._chances.items() if chance >= least]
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

    def _is_of_other_kind(self, case: Case) -> bool:
        """A crime is no answer to a claim, nor a claim to a crime, whatever words they share."""
        other = nodes.CAUSE if case.kind == "criminal" else nodes.CHARGE
        chance = sum(self._chances[node] for node in nodes.of_kind(self._chances, other))
        return bool(case.kind) and chance >= _SURE_KIND

    def _share_of_words(self, passage: str) -> float:
        lower, stems = passage.lower(), self._law.count_words(passage)
        found = sum(
            weight for term, weight in self._weights.items() if term in stems or term in lower
        )
        return found / (sum(self._weights.values()) or 1)
