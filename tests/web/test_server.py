"""What only a real server shows."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from fastapi.testclient import TestClient

from casekin import Library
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
