"""Query clauses. Users' text goes only into `term` and `match_phrase`, which parse no syntax."""

from collections.abc import Collection, Iterable, Sequence

from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.documents import CHARACTERS, feature_name
from casekin.backend.interfaces import TAGS, TEXT, Condition

MOST_HITS = 10_000  # in one answer: the servers' default `max_result_window`
EVERY_CASE: Json = {"match_all": {}}


def term(field: str, value: object, boost: float | None = None) -> Json:
    return {"term": {field: {"value": value} | ({} if boost is None else {"boost": boost})}}


def any_of(field: str, values: Collection[str]) -> Json:
    return {"terms": {field: list(values)}}


def meeting(conditions: Sequence[Condition], should: Sequence[Json] = (), least: int = 0) -> Json:
    """The cases that meet the conditions and at `least` so many of the clauses that score them."""
    parts = {
        "should": should,
        "minimum_should_match": least,
        "filter": [_clause(each) for each in conditions if not each.negated],
        "must_not": [_clause(each) for each in conditions if each.negated],
    }
    return {"bool": {name: part for name, part in parts.items() if part}}


def bm25(field: str, counts: Iterable[tuple[str, float]], weight: float) -> list[Json]:
    return [term(field, word, weight * count) for word, count in counts]


def dot_product(field: str, nodes: Iterable[tuple[str, float]], weight: float) -> list[Json]:
    """No score may be negative, so a case gains by lacking the tag of a node that is."""
    return [
        {
            "rank_feature": {
                "field": f"{field}.{feature_name(node)}",
                "linear": {},
                "boost": weight * own,
            }
        }
        if own > 0
        else constant({"bool": {"must_not": [term(TAGS, node)]}}, -weight * own)
        for node, own in nodes
    ]


def constant(query: Json, score: float) -> Json:
    return {"constant_score": {"filter": query, "boost": score}}


def values_only(body: Json, size: int, *fields: str) -> Json:
    """Doc values, which the server reads without unpacking any case's text."""
    reading = {"stored_fields": "_none_", "docvalue_fields": ["id", *fields]}
    return body | {"size": size, "track_total_hits": False, **reading}


def _clause(condition: Condition) -> Json:
    field, test, values, _ = condition
    if test == "is":
        return any_of(field, values)
    if test == "contains":
        return {
            "match_phrase": {
                field if field == TEXT else f"{field}.{CHARACTERS}": {"query": values[0]}
            }
        }
    return {"range": {field: {"gte" if test == "from" else "lte": values[0]}}}
