import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from casekin import InputError
from casekin.datasets.fetch import fetch
from tests.ingest.files import as_zip

ARCHIVE = as_zip(
    {"Data-main/README.md": "x", "Data-main/candidates/1.zip": as_zip({"7/938.json": "{}"})}
)
BODIES = {"/whole": ARCHIVE, "/cut": ARCHIVE, "/page": b"<html>", "/escape": as_zip({"../x": "x"})}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in BODIES:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(BODIES[self.path])))
        self.end_headers()
        return self.wfile.write(BODIES[self.path][: 50 if self.path == "/cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_fetches_and_unpacks(run, address, tmp_path):
    status, _, err = run("fetch", "lecard", "--url", f"{address}/whole")
    files = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*"))
    assert (status, "Downloading" in err) == (0, True)
    assert files == ["lecard/README.md", "lecard/candidates/7/938.json"]
    assert "exists already" in run("fetch", "lecard", "--url", f"{address}/whole")[2]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/cut", "connection closed"),
        ("/absent", "404"),
        ("/page", "whole zip"),
        ("/escape", "outside its folder"),
    ],
)
def test_a_failure_leaves_nothing(run, address, tmp_path, path, cause):
    status, _, err = run("fetch", "lecard", "--url", address + path)
    assert (status, cause in err, list(tmp_path.iterdir())) == (1, True, [])


@pytest.mark.parametrize(("url", "cause"), [("http://[x", "could not be"), ("x", "not an http")])
def test_a_malformed_address_is_refused(tmp_path, url, cause):
    with pytest.raises(InputError, match=cause):
        fetch("lecard", tmp_path / "lecard", url)
