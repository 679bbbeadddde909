"""Query clauses. Users' text goes only into `term` and `match_phrase`, which parse no syntax."""

from collections.abc import Collection, Iterable, Mapping

from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.documents import feature_name
from casekin.backend.store import Conditions

MOST_HITS = 10_000  # in one answer: the servers' default `max_result_window`
EVERY_CASE: Json = {"match_all": {}}


def term(field: str, value: object, boost: float | None = None) -> Json:
    return {"term": {field: {"value": value} | ({} if boost is None else {"boost": boost})}}


def any_of(field: str, values: Collection[str]) -> Json:
    return {"terms": {field: list(values)}}


def allowed(conditions: Conditions) -> dict[str, list[Json]]:
    """The parts of a `bool` query; none if there are no conditions."""
    days = {"gte": conditions.since, "lte": conditions.until}
    dates = {side: day.isoformat()[:10] for side, day in days.items() if day}
    required = [term("tags", tag) for tag in conditions.tags]
    required += [_holds("text", phrase) for phrase in conditions.phrases]
    required += [_holds("court.characters", conditions.court)] if conditions.court else []
    required += [term("court_level", conditions.court_level)] if conditions.court_level else []
    required += [{"range": {"date": dates}}] if dates else []
    barred = [_holds("text", phrase) for phrase in conditions.without_phrases]
    return {name: own for name, own in (("filter", required), ("must_not", barred)) if own}


def bm25(field: str, counts: Iterable[tuple[str, float]], weight: float) -> list[Json]:
    return [term(field, word, weight * count) for word, count in counts]


def graph(nodes: Mapping[str, float], weight: float) -> list[Json]:
    """The dot product. No score may be negative, so a case gains by lacking an excluded node."""
    return [
        {
            "rank_feature": {
                "field": f"nodes.{feature_name(node)}",
                "linear": {},
                "boost": weight * own,
            }
        }
        if own > 0
        else constant({"bool": {"must_not": [term("tags", node)]}}, -weight * own)
        for node, own in nodes.items()
    ]


def constant(query: Json, score: float) -> Json:
    return {"constant_score": {"filter": query, "boost": score}}


def values_only(body: Json, size: int, *fields: str) -> Json:
    """Doc values, which the server reads without unpacking any case's text."""
    reading = {"stored_fields": "_none_", "docvalue_fields": ["id", *fields]}
    return body | {"size": size, "track_total_hits": False, **reading}


def _holds(field: str, text: str) -> Json:
    return {"match_phrase": {field: {"query": text}}}
