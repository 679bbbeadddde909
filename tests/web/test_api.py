import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from fastapi.testclient import TestClient

from casekin import Library
from casekin.core.messages import LANGUAGES, templates
from casekin.datasets.demo import QUERY
from casekin.web.guard import for_reader
from casekin.web.server import create_app
from casekin.web.state import AppState
from tests.samples import CRIMINAL_LAW, civil, lines, write

TOKEN = "a-token-of-some-length"
CAMELS = civil(facts="被告购买骆驼十头，收货后没有付款。")


@pytest.fixture
def connect():
    shelves = []

    def client(folder, **settings):
        shelves.append(AppState(folder))
        app, headers = (
            create_app(shelves[-1], TOKEN, **settings),
            {"authorization": f"Bearer {TOKEN}"},
        )
        return TestClient(app, base_url="http://127.0.0.1:8765", headers=headers)

    yield client
    for shelf in shelves:
        shelf.close()


@pytest.fixture
def api(connect, demo_folder):
    return connect(demo_folder)


def finished(api):
    while (job := api.get("/api/ingest").json())["running"]:
        time.sleep(0.05)
    return job


def test_the_fields_are_those_of_the_commands(api, run):
    def printed(*arguments):
        return lines(run(*arguments, "--json")[1])

    found = api.post("/api/search", json={"text": QUERY, "filters": {"since": "2021-01-01"}}).json()
    assert [found | {"query_id": "1"}] == printed("search", QUERY, "--since", "2021")
    inferred = api.post("/api/statutes", json={"text": QUERY}).json()
    assert [inferred | {"query_id": "1"}] == printed("statutes", QUERY)
    first = found["hits"][0]["id"]
    assert [api.get(f"/api/cases/{first}").json()] == printed("show", first)
    number = found["hits"][0]["case_number"].replace("（", "(")
    assert api.get(f"/api/cases/{number}").json()["id"] == first
    compared = api.post("/api/compare", json={"a": {"id": first}, "b": {"text": QUERY}}).json()
    assert [compared] == printed("compare", first, QUERY)
    assert api.get("/api/cases?offset=38").json() == {"total": 40, "cases": printed("list")[38:]}


def test_the_promised_operations_have_plain_ids(api):
    paths = api.get("/openapi.json").json()["paths"].values()
    promised = {own["operationId"] for path in paths for own in path.values() if "tags" not in own}
    assert promised == {
        "health",
        "search",
        "statutes",
        "compare",
        "cases",
        "case",
        "facets",
        "article",
        "filtered_facets",
        "listing",
        "stats",
        "check",
    }


def test_reasons_in_chinese(api):
    [hit] = api.post(
        "/api/search", json={"text": QUERY, "k": 1}, headers={"page-language": "zh"}
    ).json()["hits"]
    assert hit["reasons"][0]["text"].startswith("涉及法条：《刑法》第133条之一（推断适用 ")
    assert not any("role/被告人" in reason["about"] for reason in hit["reasons"])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 400, "empty"),
        ({"text": QUERY, "like": "x"}, 422, "not both"),
        ({"text": QUERY, "rerank": True}, 409, "no reranker"),
        ({"text": QUERY, "k": 0}, 422, "body.k"),
        ({"text": QUERY, "filter": {}}, 422, "body.filter"),
        ({"text": QUERY, "assume": ["骆驼罪"]}, 400, "骆驼罪"),
        ({"text": "半个\ud83d"}, 422, "unicode"),
        ({"text": "长" * 200_001}, 422, "200000"),
        ({"text": "x" * 5_000_000}, 413, "4 MB"),
    ],
)
def test_a_bad_request_is_told_its_fault_and_not_its_facts(api, body, status, cause):
    headers = {"content-type": "application/json"}
    reply = api.post("/api/search", content=json.dumps(body), headers=headers)
    assert reply.status_code == status and cause in reply.json()["error"]
    assert QUERY not in reply.json()["error"]


def test_a_body_of_unstated_length_is_limited_too(api):
    reply = api.post("/api/search", content=(b" " * 1_000_000 for _ in range(5)))
    assert reply.status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8765", "origin": "http://localhost:8765"}, 200),
        ({"host": "[::1]:8765"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "127.0.0.1.other.example:8765"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9999"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_only_its_own_page_may_ask(api, headers, status):
    assert api.get("/api/health", headers=headers).status_code == status


def test_a_token_guards_the_api_under_any_name(connect, demo_folder, run, monkeypatch):
    api = connect(demo_folder, any_host=True)
    for given, status in {"": 401, "Bearer wrong": 401, f"Bearer {TOKEN}": 200}.items():
        headers = {"authorization": given, "host": "office.example"}
        assert api.get("/api/cases", headers=headers).status_code == status
    assert api.get("/").status_code == 200
    for language, told in {"en": "the token is wrong", "zh": "访问口令不正确"}.items():
        headers = {"authorization": "Bearer wrong", "page-language": language}
        assert api.get("/api/health", headers=headers).json() == {"error": told}
    monkeypatch.delenv("CASEKIN_TOKEN", raising=False)
    status, _, err = run("serve", "--host", "0.0.0.0")
    assert status == 1 and "set CASEKIN_TOKEN" in err


def test_a_crash_does_not_log_the_facts(api, monkeypatch, caplog):
    def crash(self, query, **_):
        raise ValueError(query)

    monkeypatch.setattr(Library, "answer", crash)
    assert api.post("/api/search", json={"text": QUERY}).status_code == 500
    assert "ValueError" in caplog.text and QUERY not in caplog.text


def test_the_demo_stands_in_until_files_are_added(connect, tmp_path):
    api = connect(tmp_path / "new")
    assert api.post("/api/search", json={"text": QUERY}).status_code == 409
    assert api.post("/api/demo").json()["cases"] == 40 and not (tmp_path / "new").exists()
    sent = [
        ("judgments", ("../../骆驼.txt", CAMELS.encode("gb18030"))),
        ("judgments", ("坏.docx", b"PK\x03\x04broken")),
        ("statutes", ("刑法.md", CRIMINAL_LAW.encode())),
    ]
    assert api.post("/api/ingest", files=sent).status_code == 202
    job = finished(api)
    assert job["counts"] == {"added": 1, "refused": 1} and job["refused"][0]["source"] == "坏.docx"
    health = api.get("/api/health").json()
    assert (health["cases"], health["demo_query"]) == (1, None)
    other = civil("（2021）示0102民初8号").encode()
    api.post("/api/ingest", files=[("judgments", ("../../骆驼.txt", other))])
    assert finished(api)["counts"] == {"added": 1}  # a file of the same name replaces nothing


def test_it_sees_the_ingests_of_others(connect, embedded_demo, folder, tmp_path):
    early = connect(tmp_path / "later")
    assert early.get("/api/health").json()["cases"] == 0
    shutil.copytree(embedded_demo, tmp_path / "later")
    assert early.get("/api/health").json()["cases"] == 40
    api = connect(folder)
    with Library.open(folder) as library, ThreadPoolExecutor() as pool:
        adding = pool.submit(library.add, write(tmp_path, "骆驼.txt", CAMELS))
        while not adding.done():
            assert "error" not in api.post("/api/search", json={"text": QUERY}).json()
    assert (
        api.post("/api/search", json={"text": "骆驼"}).json()["hits"][0]["id"]
        == adding.result()[0].id
    )


def test_a_case_has_those_that_it_cites_and_that_cite_it(connect, folder, library, tmp_path):
    write(tmp_path, "in/1.txt", CAMELS)
    write(tmp_path, "in/2.txt", civil(appeal_of="（2020）示0102民初7号", verdict="驳回上诉。"))
    first, appeal = (outcome.id for outcome in library.add(tmp_path / "in"))
    api = connect(folder)
    assert [case["id"] for case in api.get(f"/api/cases/{first}").json()["cited_by"]] == [appeal]
    assert [case["id"] for case in api.get(f"/api/cases/{appeal}").json()["cites"]] == [first]


def test_an_unknown_id_has_one_status(connect, folder):
    api = connect(folder)
    bodies = [
        ("search", {"like": "absent"}),
        ("search", {"text": QUERY, "within": ["absent"]}),
        ("compare", {"a": {"id": "absent"}, "b": {"text": QUERY}}),
        ("removal", {"ids": ["absent"]}),
        ("export", {"like": "absent"}),
    ]
    replies = [api.post(f"/api/{route}", json=body) for route, body in bodies]
    assert {reply.status_code for reply in (*replies, api.get("/api/cases/no/such"))} == {404}


def test_a_dropped_file_gives_its_text_or_its_fault(api):
    reply = api.post("/api/text", files={"file": ("案情.txt", QUERY.encode("utf-16"))})
    assert reply.json() == {"text": QUERY}
    assert (
        api.post("/api/text", files={"file": ("空.txt", b"")})
        .json()["error"]
        .startswith("空.txt: ")
    )


def test_openapi_describes_every_field_of_the_answers(api):
    described = api.get("/openapi.json").json()
    schemas = described["components"]["schemas"]
    answer = described["paths"]["/api/search"]["post"]["responses"]["200"]
    assert answer["content"]["application/json"]["schema"]["$ref"].endswith("/SearchResult")
    found = api.post("/api/search", json={"text": QUERY}).json()
    assert set(schemas["SearchResult"]["properties"]) == set(found)
    assert set(schemas["Hit"]["properties"]) == set(found["hits"][0])


def test_the_page_gets_errors_notes_and_provisions_in_its_language(api):
    def post(route, body):
        return api.post(f"/api/{route}", json=body, headers={"page-language": "zh"}).json()

    assert post("search", {"text": QUERY, "assume": ["骆驼罪"]})["error"].startswith("无法识别")
    assert post("search", {"text": QUERY, "assume": ["叛逃罪"]})["notes"][-1:] == [
        "案例库中没有涉及叛逃罪的案例"
    ]
    assert post("labels", {"provisions": ["合同法:52"]}) == {
        "合同法:52": "《合同法》第52条（2021-01-01废止）"
    }


def test_statutes_alone_are_served(connect, tmp_path):
    with Library.open(tmp_path / "library", create=True) as library:
        library.add(statutes=write(tmp_path, "刑法.md", CRIMINAL_LAW))
    api = connect(tmp_path / "library")
    health = api.get("/api/health").json()
    assert (health["cases"], health["demo_query"]) == (0, None) and health["articles"]
    found = api.post("/api/search", json={"text": QUERY}).json()
    assert not found["hits"] and "醉酒驾驶" in found["provisions"][0]["text"]
    article = api.get("/api/articles/刑法第133条之一").json()
    assert (article["article"], article["case_count"]) == ("133-1", 0)
    assert api.post("/api/statutes", json={"text": "刑法:133-1"}).json()["provisions"] == [article]
    assert api.get("/api/articles/骆驼").status_code == 404


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_message_tells_the_page_of_a_flag_or_a_command(language):
    headers = {"page-language": language}
    told = {
        key: for_reader(own, headers) for key, own in templates("casekin.core", language).items()
    }
    assert not [key for key, own in told.items() if re.search("`|--[a-z]|CASEKIN_", own) or not own]


def test_every_word_that_the_page_names_is_in_the_tables(api):
    scripts = "".join(
        path.read_text("utf-8") for path in (files("casekin.web") / "static").iterdir()
    )
    assert not {*re.findall(r'say\("([^"]+)"', scripts)} - {*api.get("/words/zh").json()}


@pytest.mark.slow
def test_over_a_thousand_files_are_taken_and_every_refusal_is_listed(connect, tmp_path):
    api = connect(tmp_path / "new")
    sent = api.post("/api/ingest", files=[("judgments", (f"{n}.txt", b"")) for n in range(1001)])
    assert len(finished(api)["refused"]) == 1001
    assert "counts" in api.get("/api/ingest", params=sent.json()).json()
    assert "counts" not in api.get("/api/ingest", params={"ticket": "another's"}).json()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "stated"),
    [
        ("十头", "九头", {}),
        ("民初7号", "民初8号", {}),
        ("十头", "十头", {"title": "骆驼案", "cause": "租赁合同纠纷"}),
    ],
)
def test_a_correction_leaves_one_case(connect, tmp_path, old, new, stated):
    with Library.open(tmp_path / "own", create=True) as library:
        [first] = library.add(write(tmp_path, "骆驼.txt", CAMELS))
        api = connect(tmp_path / "own")
        body = {"id": first.id, "text": CAMELS.replace(old, new), "stated": stated}
        assert api.post("/api/correction", json=body).status_code == 202
        job, [case] = finished(api), library.cases()
    assert not job["error"] and case.id == job["moved"].get(first.id, first.id)
    assert new in case.text and all(str(getattr(case, k)) == v for k, v in stated.items())
