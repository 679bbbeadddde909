"""Make one score of the signals.

The weights depend on the query and the library alone, never on which cases are candidates. So `k`,
filters and `within` change no score, and a library of one case needs no special treatment.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from casekin.core.records import Floats
from casekin.graph.inference import WHOLE_FACTS_WORDS
from casekin.law import FusionWeights
from casekin.retriever.graph import QueryLaw

# A lawyer who corrects the law knows more than the models do.
_CORRECTED_GRAPH_WEIGHT = 2.0
# A point of law that the lawyer names counts as much as the words of all the facts.
_ISSUE_WEIGHT = 1.0
_PROCEDURAL_SHARE = 0.5
_QUESTION_GRAPH_WEIGHT = 0.5  # tuned on finding the cases that cite a STARD question's articles
_QUESTION_ISSUE_WEIGHT = 0.5  # tuned on benchmarks/own_issue.py
# More than all the others can add up to: a case that is asked for by name comes first.
_NAME_WEIGHT = 3.0


class QueryForm(NamedTuple):
    words: int
    is_question: bool = False
    has_issue: bool = False  # that the lawyer named
    has_amounts: bool = False
    has_text: bool = False  # and is not a case that stands for it


@dataclass(frozen=True)
class Fusion:
    weights: Mapping[str, float]  # by signal, in the order in which signals are shown
    ceiling: float  # of BM25
    quotation_threshold: float  # the share of that ceiling above which a case is being quoted
    procedural_share: float  # of its score, that a ruling on procedure keeps

    @classmethod
    def of(
        cls,
        usual: FusionWeights,
        signals: Collection[str],
        ceilings: Mapping[str, float],
        form: QueryForm,
        query_law: QueryLaw,
    ) -> "Fusion":
        """`ceilings` are those of `bm25` and `issue`."""
        graph, verbatim = usual.graph, 0.0
        if query_law.assumed or query_law.excluded:
            graph = _CORRECTED_GRAPH_WEIGHT
        elif form.is_question and usual.passage:
            graph = _QUESTION_GRAPH_WEIGHT  # and a passage finds whatever the question quotes
        else:
            fullness = min(1, form.words / WHOLE_FACTS_WORDS) ** 2
            graph += 0 if query_law.is_civil else usual.full_facts_graph * fullness
            verbatim = usual.verbatim * fullness if "bm25" in signals else 0.0
        weights = {
            "bm25": usual.bm25 / (ceilings["bm25"] or 1),
            "dense": usual.dense,
            "graph": graph,
        }
        weights = {name: weight if name in signals else 0.0 for name, weight in weights.items()}
        is_joined = len(signals) > 1  # a signal that is asked for alone stays plain
        if ceilings["issue"]:
            unnamed = _QUESTION_ISSUE_WEIGHT * is_joined
            weights["issue"] = (_ISSUE_WEIGHT if form.has_issue else unnamed) / ceilings["issue"]
        passage = usual.passage * _passage_share(form) * (is_joined and "bm25" in signals)
        amounts = usual.amounts * (form.has_amounts and is_joined and "graph" in signals)
        weights |= {name: w for name, w in (("passage", passage), ("amounts", amounts)) if w}
        if usual.cited:
            weights["cited"] = usual.cited if "graph" in signals else 0.0
        if verbatim:
            weights["verbatim"] = verbatim
        weights["name"] = _NAME_WEIGHT + verbatim + passage + amounts
        threshold = usual.civil_quotation if query_law.is_civil else usual.criminal_quotation
        return cls(weights, ceilings["bm25"], threshold, _PROCEDURAL_SHARE if is_joined else 1.0)

    def verbatim(self, bm25: Floats) -> Floats:
        """By how much a case's share of the query's words exceeds that of a merely similar one."""
        return np.maximum(bm25 / np.float32(self.ceiling) - np.float32(self.quotation_threshold), 0)

    def fuse(self, signals: Mapping[str, Floats]) -> Floats:
        fused = np.zeros(len(signals["bm25"]), np.float32)
        for name, scores in signals.items():
            fused += np.float32(self.weights[name]) * scores
        return fused


def _passage_share(form: QueryForm) -> float:
    """A question is answered in one passage. Whole facts are like a whole case."""
    if form.is_question:
        return 1.0
    if form.has_issue:
        return 0.5
    return 0.25 if form.has_text and form.words < WHOLE_FACTS_WORDS else 0.0
