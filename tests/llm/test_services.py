"""Hosted services, scripted with the answers that their users have reported."""

import json
import threading

import pytest

from casekin.graph.describing import earlier_rewordings
from casekin.llm import LLM, Unreachable
from casekin.llm.client import FAILURES_LATER, UNUSABLE_AT_FIRST
from tests.llm.scripted import completion, error
from tests.llm.test_client import TASK, ask, echo, numbers

THOUGHT = "First, the user wants"


@pytest.fixture
def server(server):
    server.script = echo
    return server


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "llm-cache.sqlite"


def thinking_unless(request, field, value, where="reasoning_content"):
    return None if request.get(field) == value else completion("", "length", **{where: THOUGHT})


def deepseek(request):
    if request["response_format"]["type"] != "json_object":
        return error(400, "This response_format type is unavailable now")
    if '"said"' not in request["messages"][0]["content"]:
        return completion('{"guess": 1}')
    if "reasoning_effort" in request:
        return error(400, "unknown variant `none`")
    return thinking_unless(request, "thinking", {"type": "disabled"})


def kimi(request):
    if "temperature" in request:
        return error(400, "invalid temperature: only 1 is allowed for this model")
    return thinking_unless(request, "thinking", {"type": "disabled"})


def dashscope(request):
    words = "parameter.enable_thinking must be set to false for non-streaming calls"
    return None if request.get("enable_thinking") is False else error(400, words)


def ollama(request):
    return thinking_unless(request, "reasoning_effort", "none", "reasoning")


def vllm(request):
    is_off = request.get("chat_template_kwargs") == {"enable_thinking": False}
    return None if is_off else completion(f"<think>{THOUGHT}", "length")


def openai(request):
    if "max_tokens" in request:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    return None if request.get("reasoning_effort") == "none" else completion(None, "length")


def plain(request):
    unknown = request.keys() - {"model", "messages", "temperature", "max_tokens"}
    return error(422, f"extra fields: {sorted(unknown)}") if unknown else None


@pytest.mark.parametrize("patient", [True, pytest.param(False, marks=pytest.mark.slow)])
@pytest.mark.parametrize("service", [deepseek, kimi, dashscope, ollama, vllm, openai, plain])
def test_a_service_is_asked_in_its_own_way(server, service, patient):
    server.service = service
    with LLM(server.url, "m", patient=patient) as llm:
        assert ask(llm, *numbers(4)) == numbers(4)
        server.texts.clear()
        assert ask(llm, "a") == server.texts == ["a"]
    assert llm.counts == {"replies": 5}


def test_a_refused_text_changes_no_setting(server):
    server.service = ollama
    server.script = lambda text: error(400, f"bad: {text}") if "temp" in text else echo(text)
    with LLM(server.url, "m") as llm:
        assert [*ask(llm, "a"), *ask(llm, "temperature"), *ask(llm, "b")] == ["a", None, "b"]
    assert server.requests[-1]["temperature"] == 0


def test_the_users_fields_have_the_last_word(server, monkeypatch):
    fields = {"max_tokens": 99, "top_k": 1, "temperature": None, "response_format": None}
    monkeypatch.setenv("CASEKIN_LLM_EXTRA_BODY", json.dumps(fields))
    with LLM(server.url, "m") as llm:
        assert ask(llm, "a") == ["a"]
    [sent] = server.requests
    assert '"said"' in sent.pop("messages")[0]["content"]
    assert sent == {"model": "m", "max_tokens": 99, "top_k": 1}


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (completion("", "length", reasoning=THOUGHT), "cut off.*thinking off"),
        (completion('{"said": "', "length"), "cut off"),
        (completion("Certainly!"), "without the JSON"),
        (error(402, "Insufficient Balance"), "out of credit"),
        (error(400, "Access denied", code="Arrearage"), "out of credit"),
    ],
)
@pytest.mark.slow
def test_a_useless_run_stops_early_and_caches_nothing(server, cache, answer, words):
    server.script = lambda text: answer
    with LLM(server.url, "m", cache=cache) as llm, pytest.raises(Unreachable, match=words):
        ask(llm, *numbers(1000))
    assert len(set(server.texts)) < 60
    server.script = echo
    with LLM(server.url, "m", cache=cache) as llm:
        assert ask(llm, *numbers(UNUSABLE_AT_FIRST)) == numbers(UNUSABLE_AT_FIRST)


def test_long_replies_to_some_texts_end_no_run_and_are_asked_for_again(server, cache):
    server.script = lambda text: echo(text) if text == "0" else completion("{", "length")
    for cached in (0, 1):
        with LLM(server.url, "m", cache=cache) as llm:
            ask(llm, *numbers(FAILURES_LATER + 2))
        assert (llm.counts["cut off"], llm.counts["from the cache"]) == (FAILURES_LATER + 1, cached)


def test_a_bad_reply_is_asked_for_again_under_other_settings(server, cache, monkeypatch):
    server.script = lambda text: completion("No.")
    for fields in ("", "", '{"top_k": 1}'):
        monkeypatch.setenv("CASEKIN_LLM_EXTRA_BODY", fields)
        with LLM(server.url, "m", cache=cache) as llm:
            ask(llm, "a")
    assert server.texts == ["a", "a"]


@pytest.mark.parametrize(
    ("answer", "counted"),
    [
        (error(400, "Content Exists Risk"), "filtered"),
        (error(400, "Inappropriate", code="data_inspection_failed"), "filtered"),
        (error(400, "It was considered high risk", type="content_filter"), "filtered"),
        (error(400, "系统检测到输入或生成内容可能包含不安全或敏感内容"), "filtered"),
        (completion(None, "content_filter"), "filtered"),
        (error(400, "No comment"), "failed"),
    ],
)
@pytest.mark.slow
def test_a_content_filter_stops_no_run(server, answer, counted):
    server.script = lambda text: answer if text.isdigit() else echo(text)
    with LLM(server.url, "m") as llm:
        assert ask(llm, *numbers(FAILURES_LATER + 4), "a")[-1] == "a"
    assert llm.counts[counted] == FAILURES_LATER + 4


def test_identical_requests_in_flight_are_sent_once(server, monkeypatch):
    monkeypatch.setenv("CASEKIN_LLM_CONCURRENCY", "4")
    both = threading.Barrier(2, timeout=30)
    server.script = lambda text: (both.wait(), echo(text))[1]
    with LLM(server.url, "m") as llm:
        assert ask(llm, *"aaab") == [*"aaab"]
    assert sorted(server.texts) == ["a", "b"]


def test_the_estimate_leaves_out_repeats_and_what_is_cached(server, cache):
    with LLM(server.url, "m", cache=cache) as llm:
        ask(llm, "a")
        assert llm.estimate(TASK, ["a"]) is None
        values = llm.estimate(TASK, ["a", "盗" * 1000, "b" * 1000, "b" * 1000]).values
    assert (values["requests"], values["tokens"], server.texts) == (2, 920, ["a"])


def test_a_socks_proxy_is_used_and_a_bad_one_is_named(server, monkeypatch):
    monkeypatch.setattr("casekin.llm.server._LOOPBACK", ())
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("all_proxy", server.url.replace("http", "socks5"))
    LLM(server.url).close()
    assert server.paths == ["SOCKS", "/v1/models"]
    monkeypatch.setenv("all_proxy", server.url.replace("http://", "socks://me:hunter2@"))
    with pytest.raises(Unreachable, match="ALL_PROXY") as stop:
        LLM(server.url)
    assert "hunter2" not in str(stop.value)


@pytest.mark.parametrize(
    ("share", "old", "new"),
    [
        (
            0.75,
            "Of 8 cases of 含量80, 6 apply 刑法:133-1.",
            "Of 8 cases of 含量80, 6 apply 刑法:133-1.",
        ),
        (
            0.8,
            "Of 5 cases of 含量80, 4 apply 刑法:133-1.",
            "Of 8 cases of 含量80, 6 apply 刑法:133-1.",
        ),
        (
            1.0,
            "含量80 means 刑法:133-1 in 5 of 5 cases.",
            "含量80 means 刑法:133-1 in 6 of 8 cases.",
        ),
        (1.0, "含量80 means 刑法:133-1 in all 6 cases.", None),
        (0.8, "含量80 points to 刑法:133-1, in 4 of the 5 cases with it", None),
    ],
)
def test_an_earlier_rewording_gets_todays_figures(share, old, new):
    reword = earlier_rewordings({"result/含量80": {"provision/刑法:133-1": (share, old)}})
    draft = "含量80 points to 刑法:133-1, in 6 of the 8 cases with it"
    assert reword([(draft, ["含量80", "刑法:133-1", "6"])]) == [new]
