import base64
import ssl
import subprocess
from contextlib import closing

import pytest

from casekin import Cluster, InputError, Library, LibraryError
from casekin.backend.elastic.server import Server
from tests.backend.opensearch import free_ports
from tests.backend.proxy import proxy
from tests.commands import test_india as india
from tests.samples import DRUNK_DRIVING, judgment, write

cluster = pytest.mark.cluster
BUSY = {"type": "rejected_execution_exception", "reason": "the queue is full"}


def new_files(tmp_path):
    for number in range(3):
        write(tmp_path, f"new/{number}.txt", judgment(number, f"窃得骆驼{number}头。"))
    return tmp_path / "new"


def camels(library):
    return len(library.rank("骆驼", signals=["bm25"]).ids)


def refusing_first_item(call, status, error):
    first, call.lines = call.lines[0]["index"], call.lines[2:]
    items = call.forward()[1]["items"] if call.lines else []
    return 200, {
        "errors": True,
        "items": [{"index": first | {"status": status, "error": error}}, *items],
    }


@cluster
def test_a_busy_server_is_asked_again_for_what_it_refused(proxied, between, tmp_path):
    faults = [
        lambda call: (429, {"error": BUSY}),
        lambda call: refusing_first_item(call, 429, BUSY),
    ]
    between.script = lambda call: "_bulk" in call.path and faults and faults.pop(0)(call)
    proxied.add(new_files(tmp_path))
    assert camels(proxied) == 3
    assert [len(call.lines) for call in between.calls if "_bulk" in call.path][:3] == [6, 4, 2]


@cluster
@pytest.mark.parametrize("ending", ["cases", "0-9a-f"])
def test_a_refused_item_fails_the_ingest_and_a_rerun_finishes(proxied, between, tmp_path, ending):
    def script(call):
        is_truth = "_bulk" in call.path and call.lines[0]["index"]["_index"].endswith("cases")
        if "_bulk" in call.path and is_truth == (ending == "cases"):
            return refusing_first_item(call, 400, {"type": "mapper_parsing_exception"})
        return None

    between.script, told = script, []
    with pytest.raises(LibraryError, match="mapper_parsing_exception"):
        proxied.add(new_files(tmp_path), on_outcome=told.append)
    assert not told
    between.script = lambda call: None
    proxied.add(new_files(tmp_path))
    assert (len(proxied), camels(proxied)) == (43, 3)


@cluster
def test_a_broken_push_leaves_the_library_whole_and_can_be_repeated(copy, between, index):
    between.script = lambda call: "_bulk" in call.path and "packed" in call.lines[1] and (503, {})
    with Library.open(copy) as library:
        with pytest.raises(LibraryError, match="answered 503"):
            library.push(Cluster(between.url, index=index))
        library.remove(library.ids()[0])
        assert library.info()["storage"]["backend"] == "embedded"
        between.script = lambda call: None
        library.push(Cluster(between.url, index=index))
        assert len(library) == len(library.rank(DRUNK_DRIVING, k=40).ids) == 39


@cluster
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"timed_out": True}, "ran out of time"),
        ({"_shards": {"total": 2, "successful": 1, "failed": 1}}, "1 of 2 shards"),
        ({"_shards": {"total": 2, "successful": 1, "failed": 0}}, "1 of 2 shards"),
        ({"status": 429, "error": BUSY}, "the queue is full"),
    ],
)
def test_a_partial_answer_is_an_error(proxied, between, fault, message):
    def script(call):
        status, reply = call.forward()
        reply["responses"][-1] |= fault
        return status, reply

    between.script = script
    for work in (lambda: proxied.search("盗窃"), proxied.ids, proxied.facets):
        with pytest.raises(LibraryError, match=message):
            work()


@cluster
@pytest.mark.parametrize("by_key", [True, False])
def test_credentials_are_sent_and_neither_stored_nor_printed(
    run, copy, between, index, monkeypatch, by_key
):
    secret = "bWFkZS11cDpzZWNyZXQ="
    monkeypatch.setenv("CASEKIN_SERVER_USER", "clerk")
    monkeypatch.setenv("CASEKIN_SERVER_API_KEY" if by_key else "CASEKIN_SERVER_PASSWORD", secret)
    assert run("push", "--server", between.url, "--index", index, "--library", copy)[0] == 0
    basic = base64.b64encode(f"clerk:{secret}".encode()).decode()
    sent = {call.headers["authorization"] for call in between.calls}
    assert sent == {f"ApiKey {secret}" if by_key else f"Basic {basic}"}
    assert not any(
        secret.encode() in file.read_bytes() for file in copy.rglob("*") if file.is_file()
    )
    between.script = lambda call: (401, {"error": f"bad {secret}"})
    status, out, err = run("info", "--library", copy)
    assert status == 1 and "CASEKIN_SERVER_API_KEY" in err and secret not in out + err


@cluster
def test_tls_is_verified_against_the_given_authority(copy, server_url, index, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with proxy(server_url, tls) as secure:
        with Library.open(copy) as library:
            with pytest.raises(LibraryError, match="--ca"):
                library.push(Cluster(secure.url, index=index))
            library.push(Cluster(secure.url, index=index, ca=certificate))
        with Library.open(copy) as library:
            assert library.search("盗窃").hits[0].case.charges == ("盗窃罪",)


@cluster
def test_a_case_that_a_broken_remove_leaves_is_found_again(proxied, between):
    def script(call):
        target = call.lines[0].get("delete", {}).get("_index", "") if call.lines else ""
        return target.endswith("cases") and (400, {})

    between.script, case_id = script, proxied.ids()[0]
    with pytest.raises(LibraryError):
        proxied.remove(case_id)
    proxied.add()
    assert proxied.rank("盗窃", within=[case_id]).ids == [case_id]


@cluster
def test_a_broken_first_ingest_keeps_its_jurisdiction(between, index, tmp_path):
    india.write_cases(tmp_path)
    between.script = lambda call: "_bulk" in call.path and "packed" in call.lines[1] and (400, {})
    with Library.open(tmp_path / "india", create=True) as library:
        library.push(Cluster(between.url, index=index))
        with pytest.raises(LibraryError):
            library.add(tmp_path / "cases")
        between.script = lambda call: None
        library.train()
        assert library.info()["jurisdiction"] == "india"


@cluster
def test_a_dead_node_is_passed_over(pushed, server_url):
    pushed.push(f"http://127.0.0.1:{free_ports(1)[0]},{server_url}")
    assert all(pushed.search("盗窃").hits for _ in range(3))


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("https://clerk:hunter2@127.0.0.1:1", "may hold no password"),
        ("clerk:hunter2@127.0.0.1", "must look like"),
        ("http://clerk:hunter2", "must look like"),
        ("ftp://127.0.0.1:1", "must look like"),
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(copy, url, message):
    with Library.open(copy) as library, pytest.raises(InputError, match=message) as refusal:
        library.push(url)
    assert "hunter2" not in str(refusal.value)


def test_what_is_no_server_is_named_and_changes_nothing(run, copy):
    with proxy(None) as other:
        other.script = lambda call: (200, {"hello": "world"})
        assert (
            "neither Elasticsearch nor" in run("push", "--server", other.url, "--library", copy)[2]
        )
        assert (
            "no index name"
            in run("push", "--server", other.url, "--index", "a*", "--library", copy)[2]
        )
    assert "cannot be reached" in run("push", "--server", other.url, "--library", copy)[2]
    assert run("search", "盗窃", "--library", copy)[0] == 0


@pytest.mark.parametrize("nodes", [1, 3])
@pytest.mark.parametrize(("method", "seconds"), [("ask", 4), ("change", 64)])
def test_other_nodes_are_tried_at_once_and_then_the_waits_double(
    monkeypatch, nodes, method, seconds
):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    with proxy(None) as node:
        node.script = lambda call: (
            200,
            {"version": {"distribution": "opensearch", "number": "3.5.0"}},
        )
        server = Server(",".join(f"{node.url}/{n}" for n in range(nodes)), None)
        node.script = lambda call: (429, {"error": BUSY})
        with closing(server), pytest.raises(LibraryError, match="the queue is full"):
            getattr(server, method)(lambda client: client.info())
    at_once, later = waits[: nodes - 1], waits[nodes - 1 :]
    assert not any(at_once)
    assert later == pytest.approx([0.25 * 2**n for n in range(len(later))], abs=0.13)
    assert sum(later) == pytest.approx(seconds, abs=0.8)


@cluster
def test_nothing_goes_to_a_cluster_that_this_user_has_not_named(
    proxied, between, copy, run, monkeypatch
):
    monkeypatch.setenv("CASEKIN_HOME", "another user")
    for command in (["search", "盗窃"], ["info"], ["remove", "absent"], ["backup", "a.zip"]):
        status, _, err = run(*command, "--library", copy)
        assert status == 1 and f"`casekin allow --server {between.url}`" in err
    assert not between.calls
    assert run("allow", "--server", between.url)[0] == run("info", "--library", copy)[0] == 0


@cluster
def test_a_removal_asks_the_cluster_to_expunge(proxied, between):
    [note] = proxied.remove(proxied.ids()[0]).notes
    assert "asked to expunge" in note
    assert any("only_expunge_deletes=true" in call.path for call in between.calls)
