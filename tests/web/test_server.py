"""What only a real server shows."""

import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest
from fastapi.testclient import TestClient

from casekin import Library
from casekin.index import builder
from casekin.web.server import create_app
from casekin.web.state import AppState
from tests.samples import judgment
from tests.web.serving import served

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs modes and signals")


def ask(server, route, headers, data=None):
    try:
        reply = build_opener(ProxyHandler({})).open(Request(server.url + route, data, headers))
    except HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, json.load(reply)


def upload(server):
    head = '--x\r\nContent-Disposition: form-data; name="judgments"; filename="private.txt"\r\n\r\n'
    headers = server.headers | {"Content-Type": "multipart/form-data; boundary=x"}
    return ask(server, "api/ingest", headers, f"{head}{judgment()}\r\n--x--\r\n".encode())[0]


@pytest.mark.slow
def test_a_token_is_made_and_uploads_outlive_no_server(tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    settings = {"TMPDIR": str(temporary), "CASEKIN_HOME": str(tmp_path / "home")}
    with served(tmp_path / "new", **settings) as killed:
        file = tmp_path / "home" / "token"
        assert (file.read_text().strip(), file.stat().st_mode & 0o777) == (killed.token, 0o600)
        assert ask(killed, "api/health", {})[0] == 401
        assert upload(killed) == 202
        killed.process.kill()
    assert [*temporary.rglob("private.txt")]
    for stop in (signal.SIGTERM, signal.SIGINT):
        with served(tmp_path / "new", **settings) as server:
            assert server.token == killed.token and not [*temporary.rglob("private.txt")]
            assert upload(server) == 202
            server.process.send_signal(stop)
            assert server.process.wait(30) == 0
        assert not [*temporary.glob(".casekin-*")] and server.log.count("\n") == 2


def test_health_answers_while_every_thread_is_taken(demo_folder, monkeypatch):
    taken, release = threading.Barrier(41), threading.Event()
    monkeypatch.setattr(Library, "facets", lambda _: (taken.wait(30), release.wait(30), {})[2])
    state, headers = AppState(demo_folder), {"authorization": "Bearer t"}
    with (
        TestClient(create_app(state, "t"), "http://127.0.0.1", headers=headers) as api,
        ThreadPoolExecutor(40) as pool,
    ):
        held = [pool.submit(api.get, "/api/facets") for _ in range(40)]
        taken.wait(30)
        assert api.get("/api/health").json()["cases"] == 40
        assert not any(request.done() for request in held)
        release.set()
    state.close()


@pytest.mark.slow
def test_searches_that_overlap_go_to_workers_which_end_with_the_server(embedded_demo):
    def search(text):
        headers = server.headers | {"Content-Type": "application/json"}
        return ask(server, "api/search", headers, json.dumps({"text": text}).encode())

    with served(embedded_demo) as server, ThreadPoolExecutor(8) as pool:
        alone, process = search("醉酒驾驶"), psutil.Process(server.process.pid)
        assert not process.children()
        assert [*pool.map(search, ["醉酒驾驶"] * 24)] == [alone] * 24
        assert search("。")[0] == 400
        workers = [own for own in process.children() if "spawn_main" in " ".join(own.cmdline())]
        workers[0].kill()
        assert [*pool.map(search, ["醉酒驾驶"] * 24)] == [alone] * 24
        workers = process.children()
        server.process.kill()
        while any(own.is_running() and own.status() != "zombie" for own in workers):
            time.sleep(0.05)


def test_an_upload_waits_for_no_training(folder, monkeypatch):
    training, train = threading.Event(), builder.train_models

    def held_up(sample, layer, law, progress, hardware):
        training.set()
        while len(sample.cases) == 60:  # until the next upload stops it
            progress("Training", 0, None)
            time.sleep(0.01)
        return train(sample, layer, law, progress, hardware)

    def add(numbers):
        files = [("judgments", (f"{n}.txt", judgment(n, f"窃得骆驼{n}头。"))) for n in numbers]
        assert api.post("/api/ingest", files=files).status_code == 202
        while (job := api.get("/api/ingest").json())["running"]:
            time.sleep(0.02)
        return job["counts"]

    monkeypatch.setattr(builder, "train_models", held_up)
    state, headers = AppState(folder), {"authorization": "Bearer t"}
    with TestClient(create_app(state, "t"), "http://127.0.0.1", headers=headers) as api:
        assert add(range(20)) == {"added": 20} and training.wait(30)
        assert add([20]) == {"added": 1}
        while (models := state.library().info()["models"])["is_training_due"]:
            time.sleep(0.05)
    assert models["trained_on"]["cases"] == 61 and state.stop_adding()
    state.close()
