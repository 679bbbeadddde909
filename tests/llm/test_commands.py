import json
import re

import pytest

from casekin import Library
from casekin.datasets.demo import JUDGMENTS
from tests.llm.scripted import completion, error, findings
from tests.samples import CRIMINAL_LAW, write

KEY = "sk-not-a-real-key-0451"
QUERY = "某人深夜翻墙入院，窃取电动车一辆"


def reader(text):
    if "Names to keep" in text:
        return completion(json.dumps({"sentence": "In short, " + text.splitlines()[0]}))
    return findings(
        ("role", "被告人"),
        ("object", "财物"),
        ("object", "宇宙飞船"),
        relations=[("被告人", "acts on", "财物")],
    )


@pytest.fixture
def ingest(run, server, folder, monkeypatch):
    """Have the LLM read a copy of the demo library, which the other commands then use."""
    monkeypatch.setenv("CASEKIN_LIBRARY", str(folder))
    monkeypatch.setenv("CASEKIN_LLM_KEY", KEY)
    server.script = reader
    return lambda: run("ingest", "--llm", server.url, "--llm-model", "scripted")


def report(run):
    return json.loads(run("info", "--json")[1])["llm"]


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_ingest_reports_keeps_no_key_and_reruns_for_nothing(ingest, run, server, folder):
    status, out, err = ingest()
    assert status == 0
    first = report(run)
    assert (first["url"], first["model"]) == (f"{server.url}/v1", "scripted")
    assert first["cases"] == len(list(JUDGMENTS.iterdir()))
    assert first["counts"]["entities accepted"] > 0
    assert first["counts"]["descriptions: accepted"] > 0
    assert "entities not in the text" in err
    assert f"will get {first['counts']['replies']} requests of about" in err
    assert any(text.strip() in CRIMINAL_LAW for text in server.texts)
    with Library.open(folder) as library:
        graph = library.graph()
    assert "llm" in {origin for *_, origin in graph.edges(data="origin")}
    assert not any("宇宙飞船" in node for node in graph)

    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert KEY.encode() not in stored(folder) + (out + err).encode()

    server.texts.clear()
    status, _, err = ingest()
    assert status == run("ingest", JUDGMENTS / "fraud-1.txt")[0] == 0
    assert not server.texts and "will get" not in err
    assert "replies" not in report(run)["counts"]

    def reasons():
        return re.findall(r'In short, [^"]+', run("search", "醉酒驾驶", "--json")[1])

    before = reasons()
    assert run("ingest", "--retrain")[0] == 0
    assert reasons() == before != [] and not server.texts


def test_a_short_run_without_a_usable_reply_fails(run, server, tmp_path):
    server.script = lambda text: completion("{", "length")
    case = JUDGMENTS / "theft-1.txt"
    status, _, err = run("ingest", case, "--llm", server.url, "--library", tmp_path / "new")
    assert (status, "cut off" in err) == (1, True)


def test_an_interrupted_ingest_resumes(ingest, run, server, monkeypatch):
    monkeypatch.setenv("CASEKIN_LLM_CONCURRENCY", "1")
    server.script = lambda text: reader(text) if len(server.texts) <= 5 else error(401)
    status, _, err = ingest()
    assert status == 1
    assert "refuses the key" in err

    answered = set(server.texts[:5])
    server.script = reader
    server.texts.clear()
    assert ingest()[0] == 0
    assert not answered & set(server.texts)
    assert report(run)["counts"]["from the cache"] >= 5


def test_bad_replies_leave_the_rules_and_are_counted(ingest, run, server):
    answers = [completion("{", "length"), completion("No."), completion(""), findings()]
    server.script = lambda text: answers[len(text) % 4]
    assert ingest()[0] == 0
    counts = report(run)["counts"]
    assert counts["cut off"] and counts["invalid"] and counts["empty"]
    assert "盗窃罪" in json.loads(run("search", QUERY, "--json")[1])["hits"][0]["charges"]


def test_a_query_goes_out_only_on_request_and_needs_no_server(ingest, run, server, folder):
    ingest()
    server.texts.clear()
    plain = json.loads(run("search", QUERY, "--json")[1])
    assert not server.texts

    assert run("search", QUERY, "--ask-llm")[0] == 0
    assert len(server.texts) == 1
    assert "翻墙入院" in server.texts[0]
    assert "翻墙入院".encode() not in stored(folder)

    server.go_away()
    status, out, err = run("search", QUERY, "--ask-llm", "--json")
    assert status == 0
    assert json.loads(out)["hits"] == plain["hits"]
    assert "is away" in out + err


def test_a_query_goes_only_to_an_address_that_this_user_named(
    ingest, run, server, monkeypatch, request
):
    ingest()
    server.paths.clear()
    monkeypatch.setenv("CASEKIN_HOME", "another user")
    if request.config.getoption("cluster"):
        assert run("allow", "--server", request.getfixturevalue("server_url"))[0] == 0
    status, _, err = run("search", QUERY, "--ask-llm")
    assert (status, server.paths) == (1, []) and f"`casekin allow --llm {server.url}/v1`" in err
    assert run("allow", "--llm", server.url)[0] == run("search", QUERY, "--ask-llm")[0] == 0
    assert len(server.paths) == 1


def test_the_cache_keeps_only_the_last_models_extractions(ingest, run, server, folder):
    server.script = lambda _: findings(("object", "宇宙飞船"))
    assert run("ingest", "--llm", server.url, "--llm-model", "older")[0] == 0
    assert "宇宙飞船".encode() in stored(folder)
    server.script = lambda _: findings()
    assert ingest()[0] == 0
    assert "宇宙飞船".encode() not in stored(folder)


@pytest.mark.slow
def test_the_llm_writes_the_glosses_that_a_file_lacks(run, folder, server, tiny_bert, tmp_path):
    server.script = lambda term: completion(json.dumps({"sentence": f"指{term}"}))
    write(tmp_path, "glosses.json", json.dumps({"殴打": "打人"}))
    command = ("train", "hypernyms", "--base", tiny_bert, "--steps", 1, "--library", folder)
    status, _, error = run(*command, "--no-use", "--glosses", "glosses.json", "--llm", server.url)
    assert status == 0, error
    assert ("暴力行为" in server.texts, "殴打" in server.texts) == (True, False)


@pytest.mark.slow
def test_the_papers_whole_system_on_the_demo(run, server, tiny_bert, place, tmp_path, monkeypatch):
    """Scripted, since a real model small enough for a test takes minutes over each Chinese case."""
    monkeypatch.setenv("CASEKIN_LIBRARY", str(place(tmp_path / "library")))
    server.script = reader
    models = ("--llm", server.url, "--llm-model", "scripted", "--encoder", tiny_bert)
    sizes = ("--tokens", 16, "--max-windows", 1, "--steps", 1, "--step-size", 2)
    status, _, err = run("ingest", JUDGMENTS, "--preset", "paper", *models, *sizes)
    assert status == 0, err
    info = json.loads(run("info", "--json")[1])
    assert info["models"]["encoder"].endswith("fine-tuned")
    assert (info["models"]["reranker"], info["llm"]["cases"]) == ("paper", 40)
    assert "capsule" in run("search", "醉酒驾驶", "--rerank")[1]
