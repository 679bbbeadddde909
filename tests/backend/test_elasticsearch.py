"""The official client against OpenSearch in disguise. Elasticsearch itself does not run here.

Each request is checked against `elasticsearch.dsl` and the client's methods, both of which are
generated from Elasticsearch's API specification.
"""

import copy as copying
import inspect
from contextlib import closing

import pytest
from elasticsearch import Elasticsearch
from elasticsearch.dsl import aggs, field, query, types, wrappers

from casekin import Cluster, Filters, Library, LibraryError
from casekin.backend.elastic.server import Server
from casekin.retriever.bm25 import K1
from tests.backend.test_cluster import assert_alike
from tests.samples import DRUNK_DRIVING, judgment, write

pytestmark = pytest.mark.cluster

BY_FIELD = {
    "term": types.TermQuery,
    "match_phrase": types.MatchPhraseQuery,
}
INTERVALS = {"all_of": types.IntervalsAllOf, "match": types.IntervalsMatch}


def parameters(kind):
    return {name.rstrip("_") for name in inspect.signature(kind).parameters} - {"kwargs", "args"}


def check_query(clause):
    [(name, body)] = clause.items()
    if name in BY_FIELD:
        [own] = body.values()
        assert set(own) <= parameters(BY_FIELD[name]), clause
    elif name == "range":
        wrappers.Range(*body.values())
    elif name == "intervals":
        check_intervals(*body.values())
    elif name != "terms":
        assert set(body) <= parameters(query.Query.get_dsl_class(name)), clause
        for part in ("should", "filter", "must_not"):
            inner = body.get(part, [])
            for each in inner if isinstance(inner, list) else [inner]:
                check_query(each)


def check_intervals(rule):
    [(name, body)] = rule.items()
    assert name in parameters(types.IntervalsContainer), rule
    assert set(body) <= parameters(INTERVALS[name]), rule
    assert set(body.get("filter", ())) <= parameters(types.IntervalsFilter), rule
    for inner in [*body.get("intervals", ()), *body.get("filter", {}).values()]:
        check_intervals(inner)


def check_search(body):
    assert {name.removeprefix("_") for name in body} <= parameters(Elasticsearch.search)
    assert body.get("size", 0) <= 10_000
    if knn := body.get("knn"):
        assert set(knn) <= parameters(query.Knn) and knn["k"] <= knn["num_candidates"] <= 10_000
    check_query(knn["filter"] if knn else body["query"])
    for aggregation in body.get("aggs", {}).values():
        assert set(aggregation["terms"]) <= parameters(aggs.Terms)
    for order in body.get("sort", ()):
        for own in order.values() if isinstance(order, dict) else ():
            assert set(own) <= parameters(types.FieldSort), order
    if "search_after" in body:
        assert len(body["search_after"]) == len(body["sort"])


def check_mapping(properties):
    for own in properties.values():
        kind = field.Field.get_dsl_class(own.get("type", "object"))
        assert set(own) - {"type"} <= parameters(kind), own
        check_mapping(own.get("properties", {}) | own.get("fields", {}))


def disguise(call):
    """Vectors are stored and not searched, so a kNN search gives whatever passes its filter."""
    sent = copying.copy(call)
    sent.lines = copying.deepcopy(call.lines)
    for line in sent.lines:
        if "vector" in (properties := line.get("mappings", {}).get("properties", {})):
            properties["vector"] = {"type": "float", "index": False}
        if knn := line.pop("knn", None):
            line["query"] = knn["filter"]
    status, reply = sent.forward()
    if call.path == "/":
        reply["version"] = {"number": "9.1.0"}
    for answer in reply.get("responses", ()):
        for hit in answer["hits"]["hits"]:
            hit["_score"] = (hit["_score"] or 0) * (K1 + 1)
    return status, reply


def test_every_request_goes_through_the_official_client_and_fits_its_specification(
    copy, between, index, embedded, tmp_path
):
    between.script = disguise
    filters = Filters(court="法院", since=next(embedded.cases()).date, without_phrases=["骆驼"])
    with Library.open(copy) as library:
        library.push(Cluster(between.url, index=index))
        storage = library.info()["storage"]
        assert (storage["server"], storage["vector_search"]) == ("Elasticsearch 9.1.0", True)
        assert_alike(
            *(each.rank(DRUNK_DRIVING, k=40, filters=filters) for each in (library, embedded))
        )
        assert (
            library.search("盗窃", exclude=["抢劫罪"]).hits
            and library.facets() == embedded.facets()
        )
        near = Filters(where="被告人 NEAR/20 盗窃 OR 被告人 SAME 驾驶", sentence="1m-9y")
        ours, theirs = (each.browse(near, sort="date") for each in (library, embedded))
        assert ours == theirs and ours.total
        assert [*library.cases(near, sort="date")] == [*embedded.cases(near, sort="date")]
        [added] = library.add(write(tmp_path, "new.txt", judgment(1, "窃得骆驼。")), retrain=True)
        library.remove(added.id)
    greeting, *calls = between.calls
    assert greeting.path == "/"
    assert all("compatible-with=8" in call.headers["accept"] for call in calls)
    searches = [line for call in calls if "_msearch" in call.path for line in call.lines]
    for header, body in zip(searches[::2], searches[1::2], strict=True):
        assert set(header) == {"index", "search_type"}
        check_search(body)
    for new in ("intervals", "not_containing", "range", "search_after", "missing"):
        assert f"'{new}'" in str(searches), new
    paths = [call.path.rpartition("/")[2] for call in calls]
    assert {"_settings", "_flush", "_forcemerge?only_expunge_deletes=true"} <= set(paths)
    [settings] = calls[paths.index("_settings")].lines
    assert settings == {"index.merge.policy.expunge_deletes_allowed": 0}
    mappings = [line["mappings"] for call in calls for line in call.lines if "mappings" in line]
    for mapping in mappings:
        check_mapping(mapping["properties"])
    dimensions = mappings[1]["properties"]["vector"]["dims"]
    assert dimensions == len(
        next(body for body in searches if "knn" in body)["knn"]["query_vector"]
    )


def test_the_check_refuses_what_the_specification_lacks():
    with pytest.raises(AssertionError):
        check_query({"bool": {"should": [{"rank_feature": {"field": "a", "straight": {}}}]}})
    with pytest.raises(AssertionError):
        check_query({"intervals": {"a": {"all_of": {"intervals": [{"match": {"slop": 1}}]}}}})
    with pytest.raises(AssertionError):
        check_mapping({"vector": {"type": "dense_vector", "dimension": 3}})


def serverless(call):
    body = call.lines[0] if call.lines else {}
    if set(body.get("settings", ())) - {"analysis", "similarity"}:
        return 400, {"error": "Settings are not available when running in serverless mode"}
    if "_source" in body.get("mappings", ()):
        return 400, {"error": "Parameter [excludes] is not allowed in source"}
    if any(api in call.path for api in ("_nodes", "_flush", "_forcemerge", "_settings")):
        return 410, {"error": "api_not_available_exception"}
    status, reply = disguise(call)
    if call.path == "/":
        reply["version"] = {"number": "8.11.0", "build_flavor": "serverless"}
    return status, reply


def test_the_serverless_service_is_sent_nothing_that_it_refuses(copy, between, index):
    between.script = serverless
    with Library.open(copy) as library:
        library.push(Cluster(between.url, index=index))
        [note] = library.remove(library.search(DRUNK_DRIVING).hits[0].id).notes
    assert "serverless service" in note


def test_opensearch_is_known_in_compatibility_mode(between, server_url):
    def compatible(call):
        status, reply = call.forward()
        if call.path == "/":
            reply["version"] = {"number": "7.10.2"}
        return status, reply

    between.script = compatible
    with closing(Server(between.url, None)) as ours, closing(Server(server_url, None)) as plain:
        assert ours.dialect.is_opensearch and ours.dialect.major == plain.dialect.major
    between.script = lambda call: (200, {"version": {"number": "7.10.2"}, "tagline": "You Know"})
    with pytest.raises(LibraryError, match=r"Elasticsearch 7\.10\.2 is too old"):
        Server(between.url, None)


def test_a_proxy_that_strips_the_products_header_is_named(copy, between, index):
    between.script, between.names_product = disguise, False
    with Library.open(copy) as library, pytest.raises(LibraryError, match="X-Elastic-Product"):
        library.push(Cluster(between.url, index=index))
