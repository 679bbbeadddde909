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
ACT = "# 示例法\n\n第一条 甲。"
BODIES["/official"] = as_zip(
    {
        f"laws-main/{path}": ACT
        for path in (
            *("README.md", "layouts/single.html", "content/_index.md", "content/about/site.md"),
            *("content/法律/_index.md", "content/法律/0a1.md", "content/宪法/0b2.md"),
            *("content/appendix/大事记.md", "content/appendix/某会议纪要.md"),
        )
    }
)
BODIES["/zh"] = as_zip(
    {
        "Laws-master/刑法/示例法.md": ACT,
        "Laws-master/README.md": ACT,
        "Laws-master/db.sqlite3": "x",
        "Laws-master/scripts/tests/某条例.md": ACT,
        "Laws-master/案例/劳动/某案.md": ACT,
        "Laws-master/DLC/某市/地方性法规/某市条例.md": ACT,
        "Laws-master/DLC/某市.zip": as_zip({"某市条例.md": ACT}),
    }
)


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


@pytest.mark.parametrize(
    ("name", "path", "kept"),
    [
        ("laws-official", "/official", {"法律/0a1.md", "宪法/0b2.md", "appendix/某会议纪要.md"}),
        ("laws-zh", "/zh", {"刑法/示例法.md"}),
    ],
)
def test_keeps_only_the_national_law_of_a_repository(run, address, tmp_path, name, path, kept):
    assert run("fetch", name, "--url", address + path)[0] == 0
    files = (tmp_path / name).rglob("*.*")
    assert {file.relative_to(tmp_path / name).as_posix() for file in files} == kept


def test_another_zip_than_the_laws_is_refused(run, address, tmp_path):
    status, _, err = run("fetch", "laws-official", "--url", f"{address}/whole")
    assert (status, "none of the files" in err, list(tmp_path.iterdir())) == (1, True, [])
