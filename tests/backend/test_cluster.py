"""What only a cluster has. `pytest --cluster` also runs the other tests' libraries on one."""

import json
import shutil
import sqlite3

import pytest

from casekin import Cluster, Filters, InputError, Library, LibraryError
from casekin.backend.elastic.server import Server
from casekin.datasets.demo import JUDGMENTS
from tests.commands import test_india as india
from tests.ingest.files import as_csv
from tests.samples import DRUNK_DRIVING, judgment, lines, write

pytestmark = pytest.mark.cluster


@pytest.fixture
def ask(server_url):
    server = Server(server_url, None)
    yield server.ask
    server.close()


def assert_alike(ours, theirs):
    """Lucene rounds a text's length, which moves BM25 by a few percent."""
    assert sorted(ours.ids) == sorted(theirs.ids) and list(ours.signals) == list(theirs.signals)
    for name in ours.signals:
        own, other = (
            dict(zip(r.ids, r.signals[name].tolist(), strict=True)) for r in (ours, theirs)
        )
        assert own == pytest.approx(other, rel=0.05 if name == "bm25" else 0, abs=1e-5), name


def test_a_push_keeps_every_case_and_score_and_leaves_none_in_the_folder(
    pushed, embedded, copy, tmp_path
):
    assert list(pushed.cases()) == list(embedded.cases())
    assert pushed.original(pushed.ids()[0]) == embedded.original(pushed.ids()[0])
    assert pushed.facets() == embedded.facets()
    assert_alike(pushed.rank(DRUNK_DRIVING, k=40), embedded.rank(DRUNK_DRIVING, k=40))
    assert not list(copy.glob("index-*"))
    number = next(pushed.cases()).case_number.encode()
    assert not any(number in file.read_bytes() for file in copy.glob("cases.sqlite*"))
    assert {outcome.status for outcome in pushed.add(JUDGMENTS)} == {"unchanged"}
    with pushed.copy(tmp_path / "back") as back:
        assert back.info()["storage"] == {"backend": "embedded"}
        assert back.search(DRUNK_DRIVING) == embedded.search(DRUNK_DRIVING)
    assert len(pushed) == 40


def test_an_ingest_into_a_cluster_trains_the_same_models(run, server_url, index, tmp_path):
    assert (
        run("ingest", JUDGMENTS, "--server", server_url, "--index", index, "--library", "far")[0]
        == 0
    )
    run("ingest", JUDGMENTS, "--library", "near")
    with Library.open("far") as far, Library.open("near") as near:
        assert_alike(far.rank(DRUNK_DRIVING, k=40), near.rank(DRUNK_DRIVING, k=40))
        has_vectors = far.info()["storage"]["vector_search"]
    assert ("no vector search" in run("info", "--library", "far")[1]) != has_vectors
    assert run("ingest", JUDGMENTS, "--index", index)[0] == 2


def test_the_explained_requests_run_as_they_are_printed(run, pushed, copy, ask):
    [found] = lines(run("search", DRUNK_DRIVING, "--explain-query", "--json", "--library", copy)[1])
    first = found["requests"][0]
    hits = ask(lambda client: client.search(index=first["index"], body=first["body"]))["hits"][
        "hits"
    ]
    assert found["hits"][0]["id"] in [hit["fields"]["id"][0] for hit in hits]
    assert run("search", "盗窃", "--explain-query", "--library", copy)[1].startswith(
        f"GET /{first['index']}/"
    )


def test_a_rebuild_moves_the_alias_even_under_a_search(pushed, copy, index, ask, monkeypatch):
    def behind_alias():
        [(name, found)] = ask(lambda client: client.indices.get_mapping(index=index)).items()
        assert found["mappings"]["_meta"]["models"] == pushed.info()["models"]["name"]
        return name

    old, search = behind_alias(), Server.search

    def rebuilt_meanwhile(*arguments, **options):
        monkeypatch.setattr(Server, "search", search)
        with Library.open(copy) as writer:
            writer.train()
        return search(*arguments, **options)

    monkeypatch.setattr(Server, "search", rebuilt_meanwhile)
    assert len(pushed.search(DRUNK_DRIVING).hits) == 10
    names = set(ask(lambda client: client.indices.get_mapping(index=f"{index}*")))
    assert names == {behind_alias(), f"{index}-cases"} and old not in names
    body = {"query": {"match_phrase": {"text": "醉酒"}}, "size": 1}
    [hit] = ask(lambda client: client.search(index=index, body=body))["hits"]["hits"]
    assert "醉酒" in hit["_source"]["text"] and hit["_source"]["charges"]


def test_a_lost_search_index_is_named_and_can_be_rebuilt(pushed, index, ask):
    [name] = ask(lambda client: client.indices.get_mapping(index=index))
    ask(lambda client: client.indices.delete(index=name))
    with pytest.raises(LibraryError, match="ingest --retrain"):
        pushed.search("盗窃")
    pushed.add(retrain=True)
    assert pushed.search("盗窃").hits[0].case.charges == ("盗窃罪",)


@pytest.mark.parametrize("ending", ["", "-cases"])
def test_an_index_of_another_is_refused(copy, server_url, index, ask, ending):
    ask(lambda client: client.indices.create(index=index + ending))
    with Library.open(copy) as library:
        with pytest.raises(LibraryError, match="is not this library's"):
            library.push(Cluster(server_url, index=index))
        assert len(library.search("盗窃").hits) == 10
    assert list(ask(lambda client: client.indices.get_mapping(index=f"{index}*"))) == [
        index + ending
    ]


def test_an_index_that_only_looks_like_ours_is_left_alone(pushed, index, ask):
    ask(lambda client: client.indices.create(index=f"{index}-0123456789ab"))
    pushed.train()
    assert ask(lambda client: client.indices.exists(index=f"{index}-0123456789ab"))


def test_a_copied_folder_cannot_push_over_its_original(
    pushed, copy, embedded_demo, tmp_path, server_url, index
):
    with Library.open(embedded_demo) as original, original.copy(tmp_path / "twin") as twin:
        with sqlite3.connect(tmp_path / "twin/cases.sqlite") as connection:
            connection.execute("ATTACH ? AS other", (str(copy / "cases.sqlite"),))
            identity = "(SELECT value ->> 'identity' FROM other.manifest)"
            connection.execute(
                f"UPDATE manifest SET value = json_set(value, '$.identity', {identity})"
            )
        with pytest.raises(LibraryError, match="a copy of this library"):
            twin.push(Cluster(server_url, index=index))
    assert len(pushed) == 40


def test_text_is_never_syntax_and_length_meets_no_limit(pushed, tmp_path):
    odd = 'a*b? "OR" (x:y) {{z}} \\ ~1 _exists_'
    words = " ".join(f"w{n}x" for n in range(3000))
    rows = [
        ["id", "text"],
        ["长" * 200, judgment(1, f"写下{odd}。")],
        ["*,_all", judgment(2, words)],
    ]
    pushed.add(write(tmp_path, "odd.csv", as_csv(rows)))
    assert pushed.rank(odd, filters=Filters(phrases=[odd])).ids == ["长" * 200]
    assert pushed.rank(words).ids[0] == "*,_all"
    for filters in (Filters(court="*"), Filters(phrases=["a.b"])):
        assert not pushed.rank("盗窃", filters=filters).ids
    pushed.remove("*,_all", "长" * 200)
    assert len(pushed) == 40
    with pytest.raises(InputError, match="at most 5,000 hits"):
        pushed.rank("盗窃", k=5001)


def test_lists_and_pools_pass_ten_thousand(pushed, copy, tmp_path, run, monkeypatch):
    monkeypatch.setattr("casekin.index.builder.Builder._is_outgrown", lambda *_: False)
    records = (json.dumps({"id": f"x{n}", "text": f"窃得骆驼{n}头"}) for n in range(10_050))
    pushed.add(write(tmp_path, "many.jsonl", "\n".join(records)))
    listed = [case["id"] for case in lines(run("list", "--json", "--library", copy)[1])]
    assert listed == pushed.ids() == sorted(set(listed)) and len(listed) == 10_090
    assert len(pushed.rank("骆驼", within=listed).ids) == 10_090


def test_round_trips_do_not_grow_with_the_hits(proxied, between):
    counts = []
    for k in (1, 10, 40):
        between.calls.clear()
        proxied.search(DRUNK_DRIVING, k=k)
        counts.append(len(between.calls))
    assert counts[0] == counts[1] <= 5
    assert counts[2] <= 2 * counts[0]  # two of these are one dispute, so the search goes deeper


def test_precedents_vote_as_they_do_embedded(server_url, index, tmp_path):
    query = "The boatman overloaded a ferry with cattle"
    india.write_cases(tmp_path)
    with Library.open(tmp_path / "india", create=True) as library:
        library.add(tmp_path / "cases")
        before = library.rank(query)
        library.push(Cluster(server_url, index=index))
        assert before.signals["cited"].any()
        assert_alike(library.rank(query), before)


def test_an_older_copy_of_the_folder_deletes_nothing(pushed, copy, tmp_path):
    shutil.copytree(copy, tmp_path / "backup")
    pushed.train()
    with (
        Library.open(tmp_path / "backup") as stale,
        pytest.raises(LibraryError, match="another copy"),
    ):
        stale.remove("absent")
    assert pushed.search("盗窃").hits[0].case.charges == ("盗窃罪",)
