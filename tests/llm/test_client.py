import signal
import sqlite3
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from pydantic import BaseModel

from casekin.core.errors import InputError, LibraryError
from casekin.llm import LLM, Task, Unreachable
from casekin.llm.client import FAILURES_AT_FIRST, FAILURES_LATER, LOOK_AHEAD
from casekin.llm.server import RETRIES
from tests.llm.scripted import completion, error, hang_up

KEY = "sk-not-a-real-key-0451"


class Echo(BaseModel):
    said: str


TASK = Task("Repeat the text.", Echo, max_tokens=20)


def echo(text):
    return completion(Echo(said=text).model_dump_json())


def ask(llm, *texts, task=TASK):
    answers = llm.ask(task, ((text, [text]) for text in texts))
    return [reply and reply.said for _, (reply,) in answers]


def numbers(count):
    return [str(number) for number in range(count)]


@pytest.fixture
def server(server):
    server.script = echo
    return server


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "llm-cache.sqlite"


@pytest.mark.parametrize(
    ("given", "base"),
    [
        ("", "/v1"),
        ("/", "/v1"),
        ("/v1/", "/v1"),
        ("/v1/chat/completions", "/v1"),
        ("/team", "/team/v1"),
        ("/api/v3", "/api/v3"),  # a service with a version of its own
    ],
)
def test_finds_the_api_and_the_only_model(server, given, base):
    with LLM(server.url + given) as llm:
        assert ask(llm, "a") == ["a"]
    assert (llm.url, llm.model) == (server.url + base, "scripted")
    assert server.paths == [f"{base}/models", f"{base}/chat/completions"]


@pytest.mark.parametrize(
    "url",
    [
        "http://me:hunter2@{}",
        "http://hunter2@{}",
        "http://{}/v1?key=hunter2",
        "me:hunter2@{}",
        "{}/hunter2",
        "ftp://{}/hunter2",
        "http://{}hunter2",
    ],
)
def test_refuses_a_bad_url_without_repeating_it(server, url):
    with pytest.raises(InputError, match="URL") as refusal:
        LLM(url.format(server.url.removeprefix("http://")))
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))
    assert not server.paths


@pytest.mark.parametrize(("models", "words"), [(["a", "b"], r"\(a, b\)"), ([], "no model")])
def test_asks_which_model_unless_there_is_one(server, models, words):
    server.models = models
    with pytest.raises(Unreachable, match=f"{words}.*--llm-model"):
        LLM(server.url)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CASEKIN_LLM_CONCURRENCY", "0"),
        ("CASEKIN_LLM_CONCURRENCY", "many"),
        ("CASEKIN_LLM_KEY", "two\nlines"),
        ("CASEKIN_LLM_EXTRA_BODY", "top_p=1"),
        ("CASEKIN_LLM_EXTRA_BODY", "[]"),
        ("CASEKIN_LLM_EXTRA_BODY", '{"top_p": NaN}'),
        ("CASEKIN_LLM_EXTRA_BODY", '{"stream": true}'),
    ],
)
def test_refuses_a_bad_setting(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name):
        LLM(server.url)


@pytest.mark.parametrize("key", ["", KEY])
def test_sends_its_own_key_and_nothing_meant_for_openai(server, monkeypatch, key):
    monkeypatch.setenv("CASEKIN_LLM_KEY", key)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: foreign\nAuthorization: foreign")
    with LLM(server.url) as llm:
        ask(llm, "a")
    assert [sent.get("authorization", "") for sent in server.headers] == [
        key and f"Bearer {key}"
    ] * 2
    assert "foreign" not in str(server.headers)


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_never_repeats_the_key(server, monkeypatch, status):
    monkeypatch.setenv("CASEKIN_LLM_KEY", KEY)
    server.script = lambda text: error(status, f"{'x' * 185} {KEY} \x1b[2J")
    with LLM(server.url) as llm, pytest.raises(Unreachable, match=str(status)) as stop:
        ask(llm, *numbers(FAILURES_AT_FIRST))
    shown = "".join(traceback.format_exception(stop.value))
    assert KEY[:8] not in shown
    assert "\x1b" not in shown


def test_a_local_server_is_reached_by_no_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    LLM(server.url).close()
    assert server.paths == ["/v1/models"]  # a proxy would be given the whole URL


@pytest.mark.parametrize("fault", [429, 500, 503])
def test_retries(server, fault):
    server.script = lambda text: echo(text) if len(server.texts) > 2 else error(fault)
    with LLM(server.url) as llm:
        assert ask(llm, "a") == ["a"]
    assert server.texts == ["a"] * 3
    assert llm.counts == {"replies": 1}


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (completion("Certainly!"), "invalid"),
        (completion('{"said": 3}'), "invalid"),
        (completion('{"said": "\\ud800"}'), "invalid"),
        (completion("\ud800"), "invalid"),
        (completion(" \n"), "empty"),
        (completion(None), "empty"),
    ],
)
def test_counts_and_remembers_a_bad_reply(server, cache, answer, outcome):
    server.script = lambda text: answer
    for source in ("replies", "from the cache"):
        with LLM(server.url, cache=cache) as llm:
            assert ask(llm, "a") == [None]
        assert llm.counts == {source: 1, outcome: 1}
    assert server.texts == ["a"]


@pytest.mark.parametrize(
    "content",
    [
        '```json\n{"said": "a"}\n```',
        'Here it is: {"said": "a"}',
        '<think>\n\n</think>\n\n{"said": "a"}',
        '<think>Perhaps {"said": "b"}?</think>{"said": "a"}',
        'The form is {said}.</think>{"said": "a"}',  # the template opened the tag
    ],
)
def test_reads_json_among_other_words(server, content):
    server.script = lambda text: completion(content)
    with LLM(server.url) as llm:
        assert ask(llm, "a") == ["a"]


@pytest.mark.parametrize(
    ("answer", "attempts"),
    [
        (error(500), 1 + RETRIES),
        (error(429), 1 + RETRIES),
        (error(400, "the context is too long"), 1),
        ((200, "<html>Welcome</html>"), 1),
        ((200, {"choices": []}), 1),
        (completion('{"said": "b"}', "insufficient_system_resource"), 1),
        (completion('{"said": "', "aborted"), 1),
    ],
)
def test_a_failed_text_is_counted_and_asked_again_next_time(server, cache, answer, attempts):
    server.script = lambda text: answer if text == "b" else echo(text)
    with LLM(server.url, cache=cache) as llm:
        assert ask(llm, "a", "b", "c") == ["a", None, "c"]
    assert (llm.counts, server.texts.count("b")) == ({"replies": 2, "failed": 1}, attempts)
    server.script = echo
    with LLM(server.url, cache=cache) as llm:
        assert ask(llm, "a", "b", "c") == ["a", "b", "c"]
    assert llm.counts == {"from the cache": 2, "replies": 1}


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (lambda text: error(401), "CASEKIN_LLM_KEY"),
        (lambda text: error(404, "no such model"), "no such model.*--llm-model"),
        (lambda text: error(307), "check the URL"),
        (lambda text: error(400, "unknown response_format"), "unknown response_format"),
        (lambda text: error(500), "in a row"),
        (lambda text: echo(text) if text == "0" else error(500), f"{FAILURES_LATER} requests"),
        (hang_up, "is away"),
    ],
)
def test_gives_up_soon_on_a_useless_server(server, no_retries, script, words):
    server.script = script
    with LLM(server.url) as llm, pytest.raises(Unreachable, match=words):
        ask(llm, *numbers(1000))
    assert len(server.texts) < 60
    assert "/elsewhere" not in server.paths


def test_scattered_failures_do_not_end_a_rerun(server, cache):
    server.script = lambda text: error(400) if int(text) % 2 else echo(text)
    for source in ("replies", "from the cache"):
        with LLM(server.url, cache=cache) as llm:
            ask(llm, *numbers(2 * FAILURES_LATER))
        assert llm.counts == {source: FAILURES_LATER, "failed": FAILURES_LATER}


def test_a_query_is_tried_once_and_the_next_starts_afresh(server):
    server.script = lambda text: error(503) if text == "a" else echo(text)
    with LLM(server.url, patient=False) as llm:
        with pytest.raises(Unreachable, match="503"):
            ask(llm, "a")
        assert ask(llm, "b") == ["b"]
    assert server.texts == ["a", "b"]


def test_a_query_does_not_wait_for_a_silent_server(server, monkeypatch):
    monkeypatch.setattr("casekin.llm.server.QUERY_SECONDS", 0.05)
    over = threading.Event()
    server.script = lambda text: over.wait(30) and None
    with LLM(server.url, "m", patient=False) as llm, pytest.raises(Unreachable, match="in time"):
        ask(llm, "a")
    over.set()


def test_calls_are_concurrent_and_bounded_across_threads(server, monkeypatch):
    monkeypatch.setenv("CASEKIN_LLM_CONCURRENCY", "3")
    together, room = threading.Barrier(3, timeout=30), threading.Semaphore(3)

    def script(text):
        if not room.acquire(blocking=False):
            return error(401)
        together.wait()
        room.release()
        return echo(text)

    server.script, texts = script, [numbers(36)[start::3] for start in range(3)]
    with LLM(server.url) as llm, ThreadPoolExecutor() as callers:
        answers = list(callers.map(lambda own: ask(llm, *own), texts))
    assert answers == texts
    assert llm.counts == {"replies": 36}


@pytest.mark.parametrize("texts", [["a"], []])
def test_looks_only_a_little_ahead(server, monkeypatch, texts):
    monkeypatch.setenv("CASEKIN_LLM_CONCURRENCY", "2")
    tags = iter(range(1000))
    with LLM(server.url) as llm, closing(llm.ask(TASK, ((t, texts) for t in tags))) as answers:
        assert next(answers)[0] == 0
    assert next(tags) == 2 * LOOK_AHEAD + 1


def test_the_cache_goes_by_text_prompt_and_model(server, cache):
    with LLM(server.url, "one", cache=cache) as llm:
        for text, task in [("a", TASK), ("b", TASK), ("a", Task("Say it.", Echo, 20)), ("a", TASK)]:
            ask(llm, text, task=task)
    assert llm.counts == {"replies": 3, "from the cache": 1}
    with LLM(server.url, "two", cache=cache) as llm:
        ask(llm, "a")
    assert llm.counts == {"replies": 1}
    server.go_away()
    with LLM(server.url, "one", cache=cache) as llm:
        assert ask(llm, "a", "b") == ["a", "b"]


def test_a_damaged_cache_says_what_to_do(server, cache):
    cache.write_bytes(b"not a database" * 100)
    with pytest.raises(LibraryError, match=r"llm-cache\.sqlite.*delete it"):
        LLM(server.url, cache=cache)


def test_a_full_disk_says_what_to_do(server, cache, monkeypatch):
    connect = sqlite3.connect

    def cramped(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 3")
        return database

    monkeypatch.setattr(sqlite3, "connect", cramped)
    with LLM(server.url, cache=cache) as llm, pytest.raises(LibraryError, match=r"full.*room"):
        ask(llm, "a" * 10_000)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_does_not_wait_for_replies(server):
    asked, over = threading.Event(), threading.Event()
    server.script = lambda text: asked.set() or (over.wait(120) and None)
    program = """
import sys
from casekin.llm import LLM, Task
assert "openai" not in sys.modules
from pydantic import create_model
with LLM(sys.argv[1], "m") as llm:
    list(llm.ask(Task("", create_model("Form"), 1), [(0, ["a"] * 20)]))
"""
    with subprocess.Popen([sys.executable, "-c", program, server.url]) as process:
        try:
            assert asked.wait(30)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()
            over.set()
