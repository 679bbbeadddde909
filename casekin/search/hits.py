"""From a query to what a lawyer reads: one hit for each dispute, and the law that applies."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from casekin.backend.interfaces import Condition
from casekin.core.messages import Message
from casekin.core.query import Query
from casekin.core.records import Case, Extraction
from casekin.core.results import Hit, InferredProvision, SearchResult
from casekin.graph import nodes
from casekin.retriever.graph import FAIR_CHANCE
from casekin.search.explanations import Explainer
from casekin.search.history import histories
from casekin.search.matching import Matcher
from casekin.search.searcher import AnalysedQuery, Searcher

_SHOWN = 5


def answer(searcher: Searcher, query: Query, analysed: AnalysedQuery) -> SearchResult:
    hits = tuple(_hits(searcher, query, analysed))
    provisions, charges, causes = (
        _worth_showing(analysed.shown_law.of_kind(kind))
        for kind in (nodes.PROVISION, nodes.CHARGE, nodes.CAUSE)
    )
    inferred = searcher.provisions.inferred(provisions, query.text or "")
    notes = (*analysed.notes, *_older_law(searcher, inferred))
    if not any(hit.match == "strong" for hit in hits):
        notes = (_none_similar(searcher, query, analysed, bool(hits)), *notes)
    return SearchResult(
        hits=hits,
        provisions=inferred,
        charges=charges,
        causes=causes,
        notes=notes,
        requests=tuple(searcher.store.requests),
    )


def statutes(
    searcher: Searcher, facts: str, k: int | None, kind: str | None
) -> tuple[InferredProvision, ...]:
    """With `k`, the less likely ones too, provided that together they have a fair chance."""
    if named := searcher.provisions.named(facts):
        return (searcher.provisions.look_up(named),)
    chances = searcher.infer(facts, k or _SHOWN, kind).of_kind(nodes.PROVISION)
    least = 0 if k and sum(chances.values()) >= FAIR_CHANCE else FAIR_CHANCE
    kept = {name: chance for name, chance in chances.items() if chance > 0 and chance >= least}
    return searcher.provisions.inferred(kept, facts)


def _older_law(searcher: Searcher, provisions: Iterable[InferredProvision]) -> Iterator[str]:
    marked = searcher.dated.marked
    for own in (own for own in provisions if own.predecessors):
        older = [marked(link.provision) for link in own.predecessors]
        yield Message("note_older_law", law=marked(own.provision), older=older)


def _hits(searcher: Searcher, query: Query, analysed: AnalysedQuery) -> Iterator[Hit]:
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
    models = searcher.snapshot.models
    explainer, matcher = Explainer(analysed, models, searcher.dated), Matcher(analysed, models, law)
    point = analysed.asked.point
    for rank, place in enumerate(places, start=1):
        case, extraction = read[ranking.ids[place]]
        signals = {name: float(scores[place]) for name, scores in ranking.signals.items()}
        passage, reasons = explainer.explain(case, extraction, signals)
        yield Hit(
            case=case,
            rank=rank,
            score=float(ranking.scores[place]),
            match="strong"
            if (analysed.provision and within is None) or analysed.asked.is_exact
            else matcher.match(case, signals, passage.text),
            signals=signals,
            passage=passage,
            reasons=reasons,
            history=found[case.id],
            holding=law.holding(case, law.normalise(point)) if point else None,
        )


def _none_similar(searcher: Searcher, query: Query, analysed: AnalysedQuery, has_hits: bool) -> str:
    if not searcher.snapshot.has_cases:
        return Message("note_statutes_only")
    is_narrowed = query.within is not None or any(vars(query.filters).values())
    is_narrowed = is_narrowed or bool(analysed.asked.conditions)
    if has_hits and not is_narrowed and (subject := _subject_held(searcher, analysed)):
        return Message("note_alike_elsewhere", name=subject)
    where = Message("among_filtered" if is_narrowed else "in_library")
    return Message("note_only_weak" if has_hits else "note_no_hits", where=where)


def _subject_held(searcher: Searcher, analysed: AnalysedQuery) -> str | None:
    """A likely charge or cause, or the cause next above, that some case below the hits has."""
    for node, chance in analysed.shown_law.scores.items():
        if chance < FAIR_CHANCE or nodes.kind_of(node) == nodes.PROVISION:
            continue
        if searcher.store.has_tag(node):
            return nodes.name_of(node)
        for above in searcher.law.cause_ancestors(nodes.name_of(node))[:1]:
            if searcher.store.index.match([Condition("cause", "is", [above])], most=1):
                return above
    return None


def _worth_showing(scores: dict[str, float]) -> dict[str, float]:
    return {
        name: score
        for place, (name, score) in enumerate(scores.items())
        if score == 1 or (place < _SHOWN and score >= FAIR_CHANCE)
    }
