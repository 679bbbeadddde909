"""Compare one case with one or two others, and say what they share."""

import math
import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal

import numpy as np

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.query import Query
from casekin.core.records import Case, Span, custody
from casekin.core.results import Comparison, Likeness, Overlap
from casekin.graph import nodes
from casekin.graph.similarity import likeness
from casekin.numerics.vocabulary import Vocabulary
from casekin.rerank.groups import Group
from casekin.rerank.reading import Reading, dot, set_cosine
from casekin.rerank.reranker import CAPSULE, VERDICT, Reranker
from casekin.search.searcher import AnalysedQuery, Searcher

_DIGITS = 6  # of a similarity: beyond them, two scores differ only by rounding
_LONGEST_ID = 200
_ID = re.compile("[!-~]*[0-9][!-~]*")  # no facts, even if no case has it


def compare(
    searcher: Searcher, first: str | Case, others: Sequence[str | Case], rerank: bool | None
) -> Comparison:
    searcher.snapshot.require_cases()
    reranker, words = searcher.snapshot.reranker(rerank), searcher.snapshot.models.words
    a, *rest = (_analysed(searcher, *named) for named in zip("ABC", [first, *others], strict=False))
    b, *c = (_likeness(a, other, words, reranker, searcher) for other in rest)
    if not c:
        return Comparison(b=b)
    closer: Literal["B", "C"] = "B" if b.similarity > c[0].similarity else "C"
    return Comparison(b=b, c=c[0], closer=None if b.similarity == c[0].similarity else closer)


def cosines(a: AnalysedQuery, b: AnalysedQuery, words: Vocabulary) -> dict[str, float]:
    """The signals that need no reranker."""
    rows = words.tfidf([a.terms, b.terms])
    x, y = a.nodes, b.nodes
    lengths = math.hypot(*x.values()) * math.hypot(*y.values())
    found = {
        "words": (rows[[0]] @ rows[[1]].T).sum(),
        "dense": a.vector @ b.vector,
        "graph": dot(x, y) / (lengths or 1),
        "elements": set_cosine(a.reading.particulars, b.reading.particulars),
    }
    return {name: float(np.clip(value, 0, 1)) for name, value in found.items()}


def _analysed(searcher: Searcher, name: str, given: str | Case) -> AnalysedQuery:
    """A whole judgment states its law, wherever it comes from."""
    law, store = searcher.law, searcher.store
    try:
        if not isinstance(given, str | Case):
            raise InputError(f"give facts, a case or its id, not {type(given).__name__}")
        if isinstance(given, str):
            limits.check_characters(len(given), limits.TEXT_CHARACTERS)
            if len(given) <= _LONGEST_ID and (_ID.fullmatch(given) or store.present([given])):
                given = store.cases.get(given)
            elif (text := law.normalise(given)) and law.recognises(text):
                case = law.parse_judgment("", text, {})
                given = case if case.section("verdict") and nodes.law_of(case, law) else given
        return searcher.analyse(Query.of(given))
    except InputError as error:
        raise type(error)(Message("at", place=name, cause=error)) from error


def _likeness(
    a: AnalysedQuery,
    b: AnalysedQuery,
    words: Vocabulary,
    reranker: Reranker | None,
    searcher: Searcher,
) -> Likeness:
    plain, models = cosines(a, b, words), reranker.models if reranker else {}
    texts = a.reading, b.reading
    trained = {n: float(m.scores([Group(texts[0], texts[1:])])[0]) for n, m in models.items()}
    # Where one has no sentence to compare, the signal is zero or neutral.
    if trained.get(VERDICT) == 0 or (b.reading.case and not custody(b.reading.case.sentence)):
        trained.pop(VERDICT, None)
    first = fmean(plain.values())
    if a.reading.case and b.reading.case and (model := searcher.snapshot.similarity):
        cases = a.reading.case, b.reading.case
        signals = model.signals(cases, [searcher.law.count_words(case.text) for case in cases])
        plain |= {name: float(own[0]) for name, own in signals.items()}
        first = max(float(likeness(signals)[0]), 0.0)
    if weigh_words := getattr(models.get(CAPSULE), "weigh_words", None):
        weights = weigh_words(*texts)
    else:
        weights = [_shared_words(*texts, words), _shared_words(*texts[::-1], words)]
    return Likeness(
        similarity=round(fmean([first, *trained.values()]), _DIGITS),
        signals=plain | trained,
        provisions=_overlap(a.reading.provisions, b.reading.provisions),
        elements=_overlap(a.reading.particulars, b.reading.particulars),
        passages=(_weightiest(a.reading, weights[0]), _weightiest(b.reading, weights[1])),
    )


def _overlap(a: Sequence[str], b: Sequence[str]) -> Overlap:
    only_a, only_b = (tuple(n for n in own if n not in other) for own, other in ((a, b), (b, a)))
    return Overlap(tuple(name for name in a if name in b), only_a, only_b)


def _shared_words(own: Reading, other: Reading, words: Vocabulary) -> dict[int, float]:
    """By their starts. A word that a text repeats has its weight spread over its uses."""
    return {
        word.span.start: words.idf_of(word.term) ** 2 / own.counts[word.term]
        for word in own.telling_words()
        if word.term in other.counts and word.term in words.columns
    }


def _weightiest(reading: Reading, weights: Mapping[int, float]) -> str:
    """The sentence with the most weight, or as much of a long one as two passages hold."""
    text, law = reading.text, reading.law
    ends = [*(mark.end() for mark in law.SENTENCE_END.finditer(text)), len(text)]
    sums = np.bincount(np.searchsorted(ends, [*weights], "right"), [*weights.values()], len(ends))
    best = int(sums.argmax())
    sentence = Span(ends[best - 1] if best else 0, ends[best]).of(text)
    # A narrative has a comma where a party's name stood.
    return re.sub("，+(?=[，。、])|^，+", "", sentence.strip())[: 2 * law.PASSAGE_CHARACTERS]
