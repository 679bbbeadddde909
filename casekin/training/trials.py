"""Searches whose candidates have gains: what a reranker learns from, and is judged on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from statistics import median
from typing import NamedTuple

import numpy as np

from casekin.core.errors import InputError
from casekin.core.query import SIGNALS, Query
from casekin.core.records import Case, Floats, Progress, Ranking
from casekin.graph import nodes
from casekin.numerics.metrics import Scores, ndcg
from casekin.numerics.vocabulary import Bag
from casekin.rerank.groups import Group, split_by_group
from casekin.rerank.reading import Reading, dot, set_cosine
from casekin.rerank.reranker import DEPTH, PairModel, mixed
from casekin.rerank.verdicts import nearness, severity
from casekin.retriever import sentencing
from casekin.search.searcher import AnalysedQuery, Searcher
from casekin.training.training_set import excerpts

LIKENESS, SAME_LAW, KNOWN_ITEM = "NDCG@10", "same-law NDCG@10", "known-item@3"
SENTENCE = "nearness of the sentence"  # of the median of the first ten, to the case's own

_REASONING = 2000  # characters
# Of the gain of a case under the same law. The cosines of two reasonings seldom pass a half.
_LAW_SHARE, _ELEMENTS_SHARE, _REASONING_SHARE, _VERDICT_SHARE = 0.3, 0.1, 0.3, 0.3
_WEIGHTS = (0.0, 0.025, 0.05, 0.1, 0.2, 0.4)


class Trial(NamedTuple):
    group: Group
    first: Ranking  # before reranking, in the order of the group's others
    laws: Sequence[float] = ()  # the gains by the law alone, where the graph has given them
    severity: float | None = None  # of the sentence that the query's own case got, for one offence

    def with_signal(self, name: str, scores: Floats) -> "Trial":
        signals = {**self.first.signals, name: scores}
        return self._replace(first=replace(self.first, signals=signals))


class _Judgment(NamedTuple):
    """Unit vectors of what a whole judgment says. A reranker sees only a query's facts."""

    law: Bag
    elements: Bag
    reasoning: Bag
    sentencing: Bag  # its amounts and circumstances
    case: Case

    def gain(self, other: "_Judgment") -> float:
        shared = _ELEMENTS_SHARE * dot(self.elements, other.elements)
        shared += _REASONING_SHARE * dot(self.reasoning, other.reasoning)
        shared += _VERDICT_SHARE * self._same_verdict(other)
        return dot(self.law, other.law) * (_LAW_SHARE + shared)

    def _same_verdict(self, other: "_Judgment") -> float:
        """For a claim, whether it met the same fate."""
        if not (own := severity(self.case)):
            return float(bool(self.case.result) and self.case.result == other.case.result)
        alike = set_cosine(self.sentencing, other.sentencing)
        return (alike + nearness(own, severity(other.case))) / 2


Tasks = Mapping[str, Sequence[Trial]]


@dataclass(frozen=True)
class TrialMaker:
    """Makes trials with the search that users get."""

    searcher: Searcher
    progress: Progress
    _readings: dict[object, Reading] = field(default_factory=dict)  # so that each is cut once

    def from_graph(self, cases: Sequence[Case], *, hard_negatives: bool = False) -> list[Trial]:
        """A case's facts are the query, and its judgment says which candidates are like it.

        The models know the law of a case that they have seen, and would offer only cases under
        it. So for `hard_negatives`, half of the candidates are BM25's.
        """
        searcher, trials = self.searcher, []
        systems = [SIGNALS, ("bm25",)] if hard_negatives else [SIGNALS]
        depth = DEPTH // len(systems) + 1
        stored = cache(lambda case_id: self._judgment(searcher.store.cases.get(case_id)))
        for done, case in enumerate(cases, start=1):
            if question := self._question(searcher.law.narrative(case)):
                own = self._judgment(case)
                found = [
                    case_id
                    for signals in systems
                    for case_id in self._rank(question, Query(k=depth, signals=signals)).ids
                ]
                gains = {i: own.gain(stored(i)) for i in found if stored(i).case.text != case.text}
                trial = self._trial(question, gains)
                laws = [dot(own.law, stored(i).law) for i in trial.first.ids]
                is_single = [len(one.convictions) for one in case.defendants] == [1]
                trials.append(
                    trial._replace(laws=laws, severity=severity(case) if is_single else None)
                )
            self.progress("Finding candidates", done, len(cases))
        return [trial for trial in trials if len(set(trial.group.gains)) > 1]

    def from_judgments(self, judged: Sequence[tuple[str, Mapping[str, int]]]) -> list[Trial]:
        """Where only relevant cases were judged, the best of the others count as grade 0."""
        trials = []
        highest = max([1, *(grade for _, grades in judged for grade in grades.values())])
        for text, grades in judged:
            known = self.searcher.store.present(grades)
            gains = {case: max(g, 0) / highest for case, g in grades.items() if case in known}
            if any(gains.values()) and (question := self._question(text)):
                if len(set(gains.values())) == 1:
                    found = self._rank(question, Query(k=DEPTH)).ids
                    gains = dict.fromkeys(found, 0.0) | gains
                trials.append(self._trial(question, gains))
            self.progress("Finding candidates", len(trials), len(judged))
        return [trial for trial in trials if len(set(trial.group.gains)) > 1]

    def known_items(self, cases: Sequence[Case]) -> list[Trial]:
        trials = []
        for case, excerpt in zip(cases, excerpts(cases), strict=True):
            if question := self._question(excerpt):
                found = self._rank(question, Query(k=DEPTH)).ids
                gains = {hit: float(hit == case.id) for hit in found}
                if case.id in gains:
                    trials.append(self._trial(question, gains))
        return trials

    def _judgment(self, case: Case) -> _Judgment:
        law, models = self.searcher.law, self.searcher.snapshot.models
        elements = models.graph.elements(self.searcher.extraction(case), law)
        words = models.words.tfidf([law.count_words(case.section("reasoning")[:_REASONING])])
        return _Judgment(
            models.graph.place(nodes.law_of(case, law)),
            models.graph.place(dict.fromkeys(elements, 1.0)),
            {
                models.words.names[i]: float(w)
                for i, w in zip(words.indices, words.data, strict=True)
            },
            sentencing.of_case(case, law),
            case,
        )

    def _question(self, text: str) -> AnalysedQuery | None:
        try:
            return self.searcher.analyse(Query(text=text))
        except InputError:  # a case may tell no facts
            return None

    def _rank(self, question: AnalysedQuery, query: Query) -> Ranking:
        return self.searcher.rank(replace(query, rerank=False), question)

    def _trial(self, question: AnalysedQuery, gains: Mapping[str, float]) -> Trial:
        first = self._rank(question, Query(within=list(gains)))
        others = [
            self._readings.setdefault((own.case and own.case.id, own.text[:20]), own)
            for own in self.searcher.readings(first.ids, question)
        ]
        return Trial(Group(question.reading, others, [gains[i] for i in first.ids]), first)


def scored(tasks: Tasks, models: Mapping[str, PairModel], progress: Progress) -> Tasks:
    """With each model's signal."""
    done = dict(tasks)
    for (signal, model), task in product(models.items(), tasks):
        progress(f"Validating {signal} on {task}", 0, None)
        groups = [trial.group for trial in done[task]]
        scores = split_by_group(model.scores(groups), groups) if groups else []
        done[task] = [t.with_signal(signal, s) for t, s in zip(done[task], scores, strict=True)]
    return done


def measure(tasks: Tasks, weights: Mapping[str, float]) -> dict[str, Scores]:
    found: defaultdict[str, list[float]] = defaultdict(list)
    for task, trials in tasks.items():
        for trial in trials:
            scores = mixed(trial.first.scores, trial.first.signals, weights)
            order = np.argsort(-scores, kind="stable")
            gains = np.take(trial.group.gains, order)
            found[task].append(ndcg(gains) if task == LIKENESS else float(gains[:3].any()))
            if trial.laws:
                found[SAME_LAW].append(ndcg(np.take(trial.laws, order)))
            if trial.severity:
                cases = (trial.group.others[place].case for place in order[:10])
                given = [own for case in cases if case and (own := severity(case))]
                found[SENTENCE].append(nearness(trial.severity, median(given or [0.0])))
    return {task: np.array(values) for task, values in found.items()}


def best_weights(tasks: Tasks, signals: Sequence[str]) -> dict[str, float]:
    """Those that rank best, and lose least on any task. Some model is always used."""
    before = measure(tasks, {})

    def merit(weights: Mapping[str, float]) -> tuple[float, float]:
        found = measure(tasks, weights)
        gained = (min((found[task] - before[task]).mean(), 0) for task in found)
        return sum(gained), sum(found[task].mean() for task in found.keys() & {LIKENESS, SENTENCE})

    names = [*signals, "graph"]
    grid = (own for own in product(_WEIGHTS, repeat=len(names)) if any(own[:-1]))
    return max((dict(zip(names, weights, strict=True)) for weights in grid), key=merit)
