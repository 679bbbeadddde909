"""The weights that make one score of the signals.

They depend on the query and the library alone, never on which cases are candidates. So `k`, filters
and `within` change no score, and a library of one case needs no special treatment.
"""

from collections.abc import Collection, Mapping

from casekin.core.errors import InputError
from casekin.graph.inference import WHOLE_FACTS_WORDS
from casekin.law import LegalSystem
from casekin.retriever.graph import QueryLaw

SIGNALS = ("bm25", "dense", "graph")

# For signals that reach one at most. Tuned on same-offence@10 and known-item.
_WEIGHTS = {"bm25": 1.0, "dense": 0.5, "graph": 0.25}
# Where precedent binds, what the closest cases cite is wanted too. Tuned on finding the
# precedents that held-out Indian judgments cite, from their facts.
_COMMON_LAW_WEIGHTS = {"bm25": 1.0, "dense": 0.1, "graph": 0.1, "cited": 0.1}
# A lawyer who corrects the law knows more than the models do.
_CORRECTED_GRAPH_WEIGHT = 2.0
# A point of law that the lawyer names counts as much as the words of all the facts.
_ISSUE_WEIGHT = 1.0
# The law that is inferred from whole facts deserves more trust than that of a few words, and gains
# this much. A cause of action has its own extra weight in the graph. Tuned on same-offence@10.
_TOLD_OFFENCE_WEIGHT = 0.75
# The law then weighs so much that a case which a query quotes would be lost, were the law inferred
# wrongly. A few words are hardly a quotation. Tuned on known-item.
_VERBATIM_WEIGHT = 20.0
# More than all the others can add up to: a case that is asked for by name comes first.
_NAME_WEIGHT = 3.0


def usual_weights(law: LegalSystem) -> dict[str, float]:
    return dict(_COMMON_LAW_WEIGHTS if law.PRECEDENT_BINDS else _WEIGHTS)


def signal_weights(
    signals: Collection[str],
    ceilings: Mapping[str, float],
    words: int,
    query_law: QueryLaw,
    law: LegalSystem,
) -> dict[str, float]:
    """`ceilings` are those of `bm25` and `issue`, and `words` is how many the query has."""
    if not signals or set(signals) - set(SIGNALS):
        raise InputError(f"signals must be some of {', '.join(SIGNALS)}, not {list(signals)}")
    weights = usual_weights(law)
    weights["bm25"] /= ceilings["bm25"] or 1.0
    if query_law.assumed or query_law.excluded:
        weights["graph"] = _CORRECTED_GRAPH_WEIGHT
    elif not law.PRECEDENT_BINDS:
        told = min(1, words / WHOLE_FACTS_WORDS) ** 2
        weights["graph"] += 0 if query_law.is_civil else _TOLD_OFFENCE_WEIGHT * told
        weights |= {"verbatim": _VERBATIM_WEIGHT * told} if words and "bm25" in signals else {}
    chosen = {*signals, "verbatim", *["cited"] * ("graph" in signals)}
    issue = {"issue": _ISSUE_WEIGHT / ceilings["issue"]} if ceilings["issue"] else {}
    used = {name: weight * (name in chosen) for name, weight in weights.items()}
    return used | issue | {"name": _NAME_WEIGHT + used.get("verbatim", 0)}
