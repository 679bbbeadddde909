"""One search, on one pinned state of a library: from a query to features, a ranking and hits."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from casekin.backend.store import Request, Store
from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.records import (
    Analysed,
    Case,
    Extraction,
    Features,
    Filters,
    Ranking,
    Span,
)
from casekin.graph import nodes
from casekin.graph.inference import likeliest
from casekin.graph.joining import infer_law
from casekin.index.builder import Generation
from casekin.index.fields import conditions_of, name_tag
from casekin.law import LegalSystem, rules
from casekin.rerank.groups import Group
from casekin.rerank.reading import LONGEST, Reading
from casekin.rerank.reranker import DEPTH
from casekin.retriever import bm25
from casekin.retriever.fusion import signal_weights
from casekin.retriever.graph import QueryLaw

# How many provisions, and how many charges or causes, tie a query to the graph.
_INFERRED = 8
_PLAUSIBLE = 0.1
_LONGEST_PROVISION = 80


@dataclass(frozen=True)
class Question:
    features: Features
    law: QueryLaw
    like: str | None  # the case that stands for the query, and is no answer to it
    notes: tuple[str, ...]
    reading: Reading


@dataclass(frozen=True)
class Searcher:
    store: Store
    generation: Generation
    law: LegalSystem
    ask_llm: Callable[[str, LegalSystem], Extraction] | None = None

    def question(
        self,
        query: str | Case,
        assume: Sequence[str],
        exclude: Sequence[str],
        issue: str | None = None,
    ) -> Question:
        models = self.generation.models
        notes = []
        if isinstance(query, Case):
            text = self._analyse(self.law.narrative(query) or query.text[: limits.QUERY_CHARACTERS])
            stated = dict.fromkeys(nodes.law_of(query, self.law), 1.0)
            found = self.extraction(query)
        else:
            text, stated = self._analyse(query), {}
            assume = [*assume, *self._as_provision(text.text)]
            found = rules.extract(text.text, [Span(0, len(text.text))], self.law)
            try:
                found = found.joined(self.ask_llm(text.text, self.law)) if self.ask_llm else found
            except InputError as error:
                notes.append(f"the query was read by the rules alone: {error}")
        assumed, excluded = self._corrections(assume), self._corrections(exclude)
        if both := set(assumed) & set(excluded):
            raise InputError(f"{nodes.name_of(both.pop())} is both assumed and excluded; drop one")
        law = QueryLaw(stated or self._infer(text, _INFERRED))
        law = law.corrected(assumed, excluded, models.graph, self.law)
        vector = (self.generation.encoder or models.encoder).encode([text], queries=True)[0]
        precedents = nodes.precedents_of(query) if isinstance(query, Case) else ()
        placed = law.vector(models.graph)
        placed |= models.graph.place_beside_law(models.graph.elements(found, self.law), precedents)
        points = {} if issue is None else self._analyse(issue, "the issue").terms
        features = Features(text.terms, vector, placed, name_tag(text.text, self.law), points)
        unused = [node for node in assumed + excluded if not self._is_used(node)]
        notes += [f"no case in the library has {nodes.name_of(node)}" for node in unused]
        if (
            features.name
            and self.law.is_case_number(text.text)
            and not self.store.has_tag(features.name)
        ):
            notes.append("no case in the library has that number")
        likely = [p for p, score in law.of_kind(nodes.PROVISION).items() if score >= _PLAUSIBLE]
        reading = Reading(text.text[:LONGEST], self.law, likely, found)
        like = query.id if isinstance(query, Case) else None
        return Question(features, law, like, tuple(notes), reading)

    def extraction(self, case: Case) -> Extraction:
        if self.store.entries("id", case.id):
            return self.store.extraction(case.id)
        return rules.extract(case.text, self.law.key_passages(case), self.law)

    def readings(self, ids: Sequence[str]) -> list[Reading]:
        cases = self.store.cases(ids)
        return [Reading.of_case(case, self.store.extraction(case.id), self.law) for case in cases]

    def rank(
        self,
        question: Question,
        k: int,
        filters: Filters,
        within: Sequence[str] | None,
        signals: Collection[str],
    ) -> Ranking:
        """Every hit has been reranked, or none, so no score depends on `k`."""
        if not (reranker := self.generation.reranker):
            return self._retrieve(question, k, filters, within, signals)
        depth = max(k, DEPTH) if within is None else len(within)
        ranking = self._retrieve(question, depth, filters, within, signals)
        group = Group(question.reading, self.readings(ranking.ids))
        return reranker.rescore(ranking, group).top(k)

    def infer(self, facts: str, most: int) -> QueryLaw:
        return QueryLaw(self._infer(self._analyse(facts), most))

    def _retrieve(
        self,
        question: Question,
        k: int,
        filters: Filters,
        within: Sequence[str] | None,
        signals: Collection[str],
    ) -> Ranking:
        features, words = question.features, self.generation.models.words
        bags = {"bm25": features.terms, "issue": features.points}
        ceilings = {name: bm25.ceiling(bag, words) for name, bag in bags.items()}
        weights = signal_weights(signals, ceilings, len(features.terms), question.law, self.law)
        conditions = conditions_of(filters, self.law, self.store.has_tag)
        request = Request(
            features,
            weights,
            k,
            conditions,
            within,
            question.like,
            ceiling=ceilings["bm25"],
            mere_likeness=bm25.CIVIL_LIKENESS if question.law.is_civil else bm25.CRIMINAL_LIKENESS,
            idf_of=words.idf_of,
        )
        return self.generation.index.rank(request, self.store)

    def _infer(self, text: Analysed, most: int) -> dict[str, float]:
        """A chosen model is not trained again, so the default one speaks for later law."""
        models, chosen = self.generation.models, self.generation.law_model
        inferred = infer_law(text, most, None, self.law, models.law_model).chances
        if chosen is None:
            return inferred
        cited = models.graph.frequencies.columns
        later = {n: p for n, p in inferred.items() if n in cited and not chosen.knows_any([n])}
        return likeliest(chosen.infer(text, most) | later, most)

    def _analyse(self, query: str, what: str = "the query") -> Analysed:
        limits.check_characters(len(query), limits.QUERY_CHARACTERS, what)
        text = self.law.normalise(query)
        if not any(character.isalnum() for character in text):
            raise InputError(f"{what} is empty; describe the case in words")
        return Analysed(text, self.law.count_words(text))

    def _as_provision(self, query: str) -> list[str]:
        """A query that is just a provision asks for the cases under it."""
        provision = self.law.find_provision(query) if len(query) <= _LONGEST_PROVISION else None
        named = provision and self.law.role(provision) == "substantive"
        return [query] if named and self._is_used(nodes.node(nodes.PROVISION, provision)) else []

    def _is_used(self, node: str) -> bool:
        return any(map(self.store.has_tag, self.generation.models.graph.linked(node)))

    def _corrections(self, names: Sequence[str]) -> list[str]:
        found = [nodes.find_node(name, self.law) for name in names]
        for node in found:
            is_provision = nodes.kind_of(node) == nodes.PROVISION
            if is_provision and self.law.role(nodes.provision_of(node)) != "substantive":
                raise InputError(
                    f"{nodes.name_of(node)} states no offence or claim, so it has no part in "
                    "likeness; filter by it with --provision"
                )
        return found
