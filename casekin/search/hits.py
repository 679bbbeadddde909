"""From a query to what a lawyer reads: one hit for each dispute, and the law as it is today."""

import datetime
from collections.abc import Mapping
from dataclasses import replace

from casekin.core.query import Query
from casekin.core.records import Article, Case, Extraction, Provision
from casekin.core.results import Hit, InferredProvision, SearchResult, Successor
from casekin.graph import nodes
from casekin.search.explanations import Explainer
from casekin.search.history import histories
from casekin.search.searcher import AnalysedQuery, Searcher

_SHOWN = 5
_WORTH_SHOWING = 0.02


def answer(searcher: Searcher, query: Query, analysed: AnalysedQuery) -> SearchResult:
    """Outside a pool, the best instance of a dispute stands for the others."""
    store, law, within = searcher.store, searcher.law, query.within
    k = depth = query.size
    read: dict[str, tuple[Case, Extraction]] = {}
    while True:
        ranking = searcher.rank(query if depth == k else replace(query, k=depth), analysed)
        unread = store.cases.read(case_id for case_id in ranking.ids if case_id not in read)
        read |= {case.id: (case, store.cases.extraction(case.id)) for case in unread}
        cases = [read[case_id][0] for case_id in ranking.ids]
        found = histories(cases, store, law)
        first = {found[case.id].dispute: place for place, case in reversed([*enumerate(cases)])}
        places = sorted(first.values())[:k] if within is None else list(range(len(cases)))
        if len(places) == k or len(cases) < depth or within is not None:
            break
        depth += 2 * max(k - len(places), depth - k)
    explainer = Explainer(analysed, searcher.snapshot.models, law)
    hits = []
    for rank, place in enumerate(places, start=1):
        case, extraction = read[ranking.ids[place]]
        signals = {name: float(scores[place]) for name, scores in ranking.signals.items()}
        passage, reasons = explainer.explain(case, extraction, signals)
        score = float(ranking.scores[place])
        hits.append(
            Hit(
                case=case,
                rank=rank,
                score=score,
                signals=signals,
                passage=passage,
                reasons=reasons,
                history=found[case.id],
            )
        )
    provisions, charges, causes = (
        _worth_showing(analysed.law.of_kind(kind))
        for kind in (nodes.PROVISION, nodes.CHARGE, nodes.CAUSE)
    )
    inferred, requests = with_texts(searcher, provisions), tuple(store.requests)
    return SearchResult(
        hits=tuple(hits),
        provisions=inferred,
        charges=charges,
        causes=causes,
        notes=analysed.notes,
        requests=requests,
    )


def with_texts(searcher: Searcher, scores: Mapping[str, float]) -> tuple[InferredProvision, ...]:
    inferred = []
    for name, score in scores.items():
        provision = Provision.parse(name)
        text = _text(searcher, provision, searcher.snapshot.models.graph.cited_since(provision.act))
        today = successors(searcher, provision)
        inferred.append(
            InferredProvision(provision=provision, score=score, text=text, successors=today)
        )
    return tuple(inferred)


def successors(searcher: Searcher, provision: Provision) -> tuple[Successor, ...]:
    found = []
    for name, origin, case_id in searcher.snapshot.models.graph.successors.get(str(provision), ()):
        today = Provision.parse(name)
        text = _text(searcher, today, datetime.date.max)
        found.append(Successor(provision=today, origin=origin, case_id=case_id, text=text))
    return tuple(found)


def article(searcher: Searcher, provision: Provision, on: datetime.date | None) -> Article | None:
    editions = searcher.store.statutes.articles(provision.act, provision.article)
    return searcher.law.article_in_force(provision, on, editions)


def _text(searcher: Searcher, provision: Provision, on: datetime.date | None) -> str | None:
    found = article(searcher, provision, on)
    return found.text if found else None


def _worth_showing(scores: dict[str, float]) -> dict[str, float]:
    return {
        name: score
        for place, (name, score) in enumerate(scores.items())
        if score == 1 or (place < _SHOWN and score >= _WORTH_SHOWING)
    }
