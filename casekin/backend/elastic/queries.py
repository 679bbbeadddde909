"""Query clauses. Users' text goes only into clauses that parse no syntax."""

from collections.abc import Collection, Iterable, Sequence

from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.documents import CHARACTERS, feature_name, part_field
from casekin.backend.interfaces import TAGS, TEXT, Condition
from casekin.backend.tokens import PARAGRAPH_END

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


def _in_order(terms: Sequence[str], gap: int | None) -> Json:
    phrases = [{"match": {"query": term, "ordered": True, "max_gaps": 0}} for term in terms]
    bound: Json = {"max_gaps": gap}
    if gap is None:
        bound = {"filter": {"not_containing": {"match": {"query": PARAGRAPH_END}}}}
    return {"all_of": {"ordered": True, "intervals": phrases, **bound}}


def _clause(condition: Condition) -> Json:
    field, test, values = condition[:3]
    if test == "all":
        return meeting(condition.joined)
    if test == "any":
        return meeting((), [meeting([own]) for own in condition.joined], 1)
    if test == "has":
        phrases = ({"match_phrase": {part_field(p): {"query": values[0]}}} for p in condition.parts)
        return meeting((), [*phrases], 1)
    if test == "near":
        orders = (_in_order(terms, condition.gap) for terms in (values, values[::-1]))
        each = ({"intervals": {part_field(p): own}} for own in orders for p in condition.parts)
        return meeting((), [*each], 1)
    if test == "between":
        return {"range": {field: {"gte": values[0], "lte": values[1]}}}
    if test == "is":
        return any_of(field, values)
    if test == "contains":
        return {
            "match_phrase": {
                field if field == TEXT else f"{field}.{CHARACTERS}": {"query": values[0]}
            }
        }
    return {"range": {field: {"gte" if test == "from" else "lte": values[0]}}}
