"""One search, on one snapshot of a library: from a query to its features and a ranking."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from casekin.backend.interfaces import FINGERPRINT, TAGS, WORDS, Condition, unknown_case
from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.query import SIGNALS, Filters, Query
from casekin.core.records import (
    KINDS,
    Analysed,
    Case,
    Extraction,
    Features,
    Floats,
    Provision,
    Ranking,
    Span,
)
from casekin.graph import nodes
from casekin.graph.inference import WHOLE_FACTS_WORDS, likeliest
from casekin.index.expressions import phrase_condition
from casekin.index.fields import (
    NODES,
    POINTS,
    PROCEDURAL,
    SENTENCING,
    STAGE,
    VECTOR,
    Reader,
    conditions_of,
    name_tag,
)
from casekin.index.snapshot import Snapshot
from casekin.law import LegalSystem, rules
from casekin.law.dated import DatedLaw
from casekin.rerank.groups import Group
from casekin.rerank.reading import LONGEST, Reading
from casekin.rerank.reranker import DEPTH
from casekin.retriever import bm25, sentencing
from casekin.retriever.fusion import Fusion
from casekin.retriever.graph import FAIR_CHANCE, QueryLaw
from casekin.retriever.passages import PassageScorer
from casekin.search.asking import Asked, read_query
from casekin.search.inference import LawFinder
from casekin.search.provisions import Provisions
from casekin.search.ranking import Ranker
from casekin.search.rescoring import LIKE_DEPTH, by_likeness, by_reading

# How many provisions, and how many charges or causes, tie a query to the graph.
_INFERRED = 8
_FEW_WORDS, _MOST_UNCUT = 3, 20


@dataclass(frozen=True)
class AnalysedQuery:
    """What the rules and the models make of a query's facts and issue."""

    terms: Mapping[str, int]
    vector: Floats
    nodes: Mapping[str, float]
    points: Mapping[str, int]  # the terms of the issue
    name: str | None  # a short query's tag, in case it is a case number or a party
    number: str | None  # the query, if it is a case number
    law: QueryLaw  # by the models alone, which places the query in the graph
    shown_law: QueryLaw  # joined with the loaded articles, if they were searched
    provision: Provision | None  # where the query is just its name
    like: str | None  # the case that stands for the query, and is no answer to it
    notes: tuple[str, ...]
    reading: Reading
    asked: Asked
    sentencing: Mapping[str, float]

    @property
    def features(self) -> Features:
        name = {self.name: 1.0} if self.name else {}
        return {
            WORDS: self.terms,
            VECTOR: self.vector,
            NODES: self.nodes,
            POINTS: self.points,
            SENTENCING: self.sentencing,
            TAGS: name,
            STAGE: {} if self.asked.is_of_procedure else {PROCEDURAL: 1.0},
        }


class Searcher:
    def __init__(
        self,
        snapshot: Snapshot,
        ask_llm: Callable[[str, LegalSystem], Extraction] | None = None,
        as_of: datetime.date | None = None,
    ) -> None:
        self.snapshot, self.store, self.law = snapshot, snapshot.store, snapshot.law
        self.dated = DatedLaw(
            self.law,
            as_of or datetime.date.today(),
            lambda provision: self.store.statutes.articles(provision.act, provision.article),
        )
        self.provisions = Provisions(snapshot, self.dated)
        self._finder = LawFinder(snapshot, self.dated)
        self._ask_llm = ask_llm

    def analyse(self, query: Query, *, with_articles: bool = False) -> AnalysedQuery:
        models, law = self.snapshot.models, self.law
        case = self.store.cases.get(query.like) if isinstance(query.like, str) else query.like
        assume, provision = query.assume, None
        asked = read_query(query, law)
        notes = [*asked.notes]
        if case:
            text = self._words(law.narrative(case) or case.text[: limits.QUERY_CHARACTERS])
            stated = dict.fromkeys(nodes.law_of(case, law), 1.0)
            found = self.extraction(case)
        else:
            text, stated = self._words(asked.text), {}
            if provision := self.provisions.named(text.text):
                stated = {nodes.node(nodes.PROVISION, provision): 1.0}
                assume = (
                    [*assume, str(provision)] if law.role(provision) == "substantive" else assume
                )
            found = rules.extract(text.text, [Span(0, len(text.text))], law)
            try:
                found = found.joined(self._ask_llm(text.text, law)) if self._ask_llm else found
            except InputError as error:
                notes.append(Message("note_no_llm", cause=error))
        assumed, excluded = self._corrections(assume), self._corrections(query.exclude)
        if both := set(assumed) & set(excluded):
            raise InputError(Message("assumed_and_excluded", name=nodes.name_of(both.pop())))
        chances = shown = stated
        issue = None if asked.issue is None else self._words(asked.issue, "the_issue")
        name = name_tag(text.text, law)
        number = text.text if name and law.is_case_number(text.text) else None
        if not (stated or number):
            # An issue often names the law that the facts only hint at.
            beside = issue if query.text and asked.is_issue_given else None
            matter = self._joined(text, beside) if beside else text
            inferred = self._finder.by_models(matter, self._kind(query.filters.kind))
            mentioned = self._mentioned(text)
            chances = shown = _led_by(mentioned, inferred.chances, _INFERRED)
            if with_articles:
                shown = self._finder.with_articles(matter, inferred, _INFERRED)
                if beside:
                    shown = self._finder.with_issue(shown, beside, inferred, _INFERRED)
                shown = _led_by(mentioned, shown, _INFERRED)
        query_law = shown_law = QueryLaw(chances).corrected(assumed, excluded, models.graph, law)
        if shown is not chances:
            shown_law = QueryLaw(shown).corrected(assumed, excluded, models.graph, law)
        vector = (self.snapshot.transformer or models.encoder).encode([text], queries=True)[0]
        elements, precedents = (
            models.graph.elements(found, law),
            nodes.precedents_of(case) if case else (),
        )
        placed = query_law.vector(models.graph) | models.graph.place_beside_law(
            elements, precedents
        )
        charges = {law.current_name(c): p for c, p in query_law.of_kind(nodes.CHARGE).items()}
        unused = [
            node
            for node in dict.fromkeys([*assumed, *excluded, *(stated if provision else ())])
            if not self._is_used(node)
        ]
        notes += [Message("note_unused_law", name=nodes.name_of(node)) for node in unused]
        for own in map(nodes.provision_of, nodes.of_kind(unused, nodes.PROVISION)):
            any_edition = nodes.node(nodes.PROVISION, Provision(own.act, own.article))
            if own.version and self.store.has_tag(any_edition):
                notes.append(Message("note_other_edition", act=own.act, number=own.article))
        if name and number and not self.store.has_tag(name):
            notes.append(Message("note_unknown_number"))
        likely = [
            p for p, score in query_law.of_kind(nodes.PROVISION).items() if score >= FAIR_CHANCE
        ]
        reading = Reading(text.text[:LONGEST], law, likely, found, case)
        like = case.id if case else None
        return AnalysedQuery(
            text.terms,
            vector,
            placed,
            issue.terms if issue else {},
            name,
            number,
            query_law,
            shown_law,
            provision,
            like,
            tuple(notes),
            reading,
            asked,
            sentencing.of_query(
                text.text, min(1, len(text.terms) / WHOLE_FACTS_WORDS), charges, law
            ),
        )

    def prepare(self, queries: Sequence[str]) -> None:
        snapshot = self.snapshot
        models = snapshot.kbert, snapshot.transformer, snapshot.question_encoder
        for prepared in (model.queries for model in models if model):
            short = (text for text in queries if len(text) <= limits.QUERY_CHARACTERS)
            prepared.prepare([*filter(None, map(self.law.normalise, short))])

    def extraction(self, case: Case) -> Extraction:
        if self.store.entries("id", case.id):
            return self.store.cases.extraction(case.id)
        return rules.extract(case.text, self.law.key_passages(case), self.law)

    def readings(self, ids: Sequence[str], query: AnalysedQuery) -> list[Reading]:
        """A model takes in only the start of a text, so the passage that matched comes first."""
        cases, scorer, found = self.store.cases, self._passage_scorer(query), []
        for case in cases.read(ids):
            own = Reading.of_case(case, cases.extraction(case.id), self.law)
            is_of_law = query.asked.issue and self.law.WEIGHTS.passage
            found.append(
                replace(own, text=scorer.best(case) if is_of_law else scorer.from_best(own.text))
            )
        return found

    def _passage_scorer(self, query: AnalysedQuery) -> PassageScorer:
        sought = query.asked.issue or query.asked.text or query.reading.text
        return PassageScorer(self.law.normalise(sought), self.snapshot.models.pairs)

    def conditions(self, filters: Filters) -> list[Condition]:
        return [*conditions_of(filters, Reader(self.law, self.store.has_tag))]

    def rank(self, query: Query, analysed: AnalysedQuery) -> Ranking:
        """Every hit has been reranked, or none, so no score depends on `k`."""
        models, asked = self.snapshot.models, analysed.asked
        words, conditions = models.words, [*self.conditions(query.filters), *asked.conditions]
        reranker, like = self.snapshot.reranker(query.rerank), analysed.reading.case
        # Whatever else the user has said of the law or the issue, the embeddings would ignore.
        is_plain = {*query.signals} == {*SIGNALS} and not (
            query.assume or query.exclude or query.issue or query.rerank
        )
        similarity = self.snapshot.similarity if like and is_plain else None
        if not self.snapshot.has_cases:
            if not self.snapshot.articles:
                self.snapshot.require_cases()
            for case_id in query.within or ():
                raise unknown_case(case_id)
            return Ranking([], np.zeros(0, np.float32), {})
        if analysed.provision and query.within is None:
            conditions.append(self.provisions.citing(analysed.provision))
        bags = {"bm25": analysed.terms, "issue": analysed.points}
        ceilings = {name: bm25.ceiling(bag, words) for name, bag in bags.items()}
        form = asked.form(len(analysed.terms), bool(analysed.sentencing))
        usual = self.law.WEIGHTS
        if not (self.snapshot.transformer or like):
            usual = usual._replace(dense=usual.dense * usual.static_share)
        fusion = Fusion.of(usual, query.signals, ceilings, form, analysed.law)
        index, also = self.store.index, []
        if "passage" in fusion.weights and len(analysed.terms) <= _FEW_WORDS and not query.within:
            # A segmenter may have cut the text where the query has a word: 开花 and 店.
            sought = [phrase_condition(term, self.law) for term in analysed.terms if len(term) > 1]
            also = index.match([*conditions, *sought], _MOST_UNCUT) if sought else []

        def passages(ids: Sequence[str]) -> Floats:
            scorer = self._passage_scorer(analysed)
            return np.array([*map(scorer.score, self.store.cases.read(ids))], np.float32)

        scorer = index.scorer(analysed.features, words.idf_of)
        ranker = Ranker(index, scorer, fusion, passages, set(also))
        if query.within is not None:
            ranking = ranker.among(query.within, conditions)
        else:
            for own in self.store.entries("id", analysed.like) if analysed.like else ():
                conditions.append(Condition(FINGERPRINT, "is", [own.fingerprint], negated=True))
            depth = LIKE_DEPTH if similarity else DEPTH if reranker or query.rerank else 0
            ranking = ranker.best(max(query.size, depth), conditions)
        if similarity and like:
            return by_likeness(ranking, like, similarity, self.store).top(query.size)
        if query.rerank and asked.issue and (model := self.snapshot.cross_encoder):
            best = map(self._passage_scorer(analysed).best, self.store.cases.read(ranking.ids))
            ranking = by_reading(ranking, partial(model.logits, asked.issue), [*best])
        if reranker:
            ranking = reranker.rescore(
                ranking, Group(analysed.reading, self.readings(ranking.ids, analysed))
            )
        return ranking.top(query.size)

    def infer(self, facts: str, most: int, kind: str | None) -> QueryLaw:
        text = self._words(facts)
        inferred = self._finder.by_models(text, self._kind(kind))
        chances = self._finder.with_articles(text, inferred, most)
        return QueryLaw(_led_by(self._mentioned(text), chances, most))

    def _mentioned(self, text: Analysed) -> list[Provision]:
        """A question is about the articles that it names. Whole facts may only recite a plea."""
        return self.provisions.mentioned(text.text) if len(text.terms) < WHOLE_FACTS_WORDS else []

    def _kind(self, given: str | None) -> str | None:
        return Reader(self.law, self.store.has_tag).choice("kind", given, KINDS) if given else None

    def _words(self, given: str, what: str = "the_query") -> Analysed:
        limits.check_characters(len(given), limits.QUERY_CHARACTERS, what)
        text = self.law.normalise(given)
        if not any(character.isalnum() for character in text):
            raise InputError(Message("empty_query", what=Message(what)))
        return Analysed(text, self.law.count_words(text))

    def _joined(self, facts: Analysed, issue: Analysed) -> Analysed:
        text = f"{facts.text}\n{issue.text}"
        return Analysed(text, self.law.count_words(text))

    def _is_used(self, node: str) -> bool:
        return self.store.has_tag(*self.snapshot.models.graph.linked(node))

    def _corrections(self, names: Sequence[str]) -> list[str]:
        found = [
            nodes.node(nodes.PROVISION, self.dated.meant(nodes.provision_of(node)))
            if nodes.kind_of(node) == nodes.PROVISION
            else node
            for node in (nodes.find_node(name, self.law) for name in names)
        ]
        for node in nodes.of_kind(found, nodes.PROVISION):
            if self.law.role(nodes.provision_of(node)) != "substantive":
                raise InputError(Message("not_substantive", name=nodes.name_of(node)))
        return found


def _led_by(
    named: Sequence[Provision], chances: Mapping[str, float], most: int
) -> dict[str, float]:
    return likeliest({**chances, **{nodes.node(nodes.PROVISION, own): 1.0 for own in named}}, most)
