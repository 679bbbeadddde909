"""Libraries that releases made open whole. `frozen/README.md` says what each holds."""

import json
import secrets
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

import pytest

from casekin import Columns, Filters, Library
from casekin.backend.elastic.cases import allow_cluster
from casekin.core.records import Entity, Extraction, Relation, Span
from casekin.graph.inference import likeliest
from casekin.index import migration
from casekin.law import china
from tests.backend import opensearch
from tests.samples import DRUNK_DRIVING, judgment, write

FROZEN = Path(__file__).with_name("frozen")
CLUSTER = pytest.param("cluster", marks=pytest.mark.cluster)
EVERY = ["ingested", "india", "transformers", "rerankers", CLUSTER]
MIXED = ["ingested", CLUSTER]  # the same files, embedded and in a cluster


@contextmanager
def in_cluster(folder, url):
    """Load the frozen indices under a new alias, and write where they are into the old store."""
    alias = f"casekin-test-{secrets.token_hex(4)}"

    allow_cluster(url, None)

    def renamed(text):
        return text.replace("casekin-frozen", alias)

    with closing(sqlite3.connect(folder / "library/cases.sqlite")) as store, store:
        store.execute("UPDATE state SET value = replace(value, 'casekin-frozen', ?)", [alias])
        store.execute(
            "UPDATE state SET value = json_set(value, '$.url', ?) WHERE name = 'cluster'", [url]
        )
    try:
        for name, index in json.loads(
            renamed((folder / "indices.json").read_text("utf-8"))
        ).items():
            documents = index.pop("documents")
            opensearch.ask(url, name, index, "PUT")
            for case_id, document in documents.items():
                opensearch.ask(url, f"{name}/_doc/{case_id}", document, "PUT")
            opensearch.ask(url, f"{name}/_refresh", method="POST")
        yield
    finally:
        opensearch.delete_indices(url, alias)


@pytest.fixture
def old(request, tmp_path):
    """The frozen library that the test names, unpacked in `tmp_path` and opened."""
    with zipfile.ZipFile(FROZEN / f"{request.param}.zip") as archive:
        archive.extractall(tmp_path)
    with ExitStack() as stack:
        if request.param == "cluster":
            stack.enter_context(in_cluster(tmp_path, request.getfixturevalue("server_url")))
        yield stack.enter_context(Library.open(tmp_path / "library"))


@pytest.fixture
def expected(old, tmp_path):
    return json.loads((tmp_path / "expected.json").read_bytes())


@pytest.mark.parametrize("old", ["india"], indirect=True)
def test_the_store_gets_pages_that_show_damage(old, tmp_path):
    with closing(sqlite3.connect(tmp_path / "library/cases.sqlite")) as store:
        found = store.execute("SELECT * FROM pragma_page_size, pragma_journal_mode").fetchone()
    assert found == (4096, "wal")


def edges(library, origin):
    found = library.graph().edges(data=True)
    return {(a, edge["relation"], b) for a, b, edge in found if edge["origin"] == origin}


def models(info):
    return {name: info["models"][name] for name in ("encoder", "provision_model", "reranker")}


def signal(ranking, name):
    return dict(zip(ranking["ids"], ranking["signals"][name], strict=True))


@pytest.mark.parametrize("old", EVERY, indirect=True)
def test_it_keeps_its_cases_statutes_and_models(old, expected):
    assert old.ids() == sorted(expected["cases"])
    for case in old.cases():
        before = expected["cases"][case.id]
        assert list(case.sources) == before["sources"]
        assert old.original(case.id) == before["original"]
        assert (case.case_number, str(case.date)) == (before["case_number"], before["date"])
    for act, articles in expected["articles"].items():
        assert {article.article: article.text for article in old.articles(act)} == articles
    info, before = old.info(), expected["info"]
    for name in ("jurisdiction", "cases", "acts", "articles"):
        assert info[name] == before[name]
    assert info["storage"]["backend"] == before["storage"]["backend"]
    assert models(info) == models(before)
    for ranking in expected["rankings"]:
        assert ranking["ids"][0] in [hit.id for hit in old.search(ranking["query"], k=2).hits]


@pytest.mark.parametrize("old", EVERY, indirect=True)
def test_ingesting_the_same_files_adds_nothing(old, expected, tmp_path):
    files, outcomes = tmp_path / "judgments", []
    for ingest in expected["ingests"]:
        statutes = [files / ingest["statutes"]] if "statutes" in ingest else []
        columns = Columns(**ingest.get("columns", {}))
        outcomes += old.add(files / ingest["path"], statutes=statutes, columns=columns)
    assert {outcome.status for outcome in outcomes} == {"unchanged"}
    assert sorted({outcome.id for outcome in outcomes}) == old.ids() == sorted(expected["cases"])
    assert old.info()["articles"] == expected["info"]["articles"]
    assert models(old.info()) == models(expected["info"])


@pytest.mark.parametrize("old", [*MIXED, "transformers", "rerankers"], indirect=True)
def test_it_takes_and_gives_up_cases_and_opens_again(old, expected, tmp_path):
    [added] = old.add(write(tmp_path, "new.txt", judgment(9, "被告人王某窃得孔雀两只。")))
    removed, *kept = sorted(expected["cases"])
    old.remove(removed)
    with Library.open(tmp_path / "library") as again:
        assert again.ids() == sorted([*kept, added.id])
        assert again.rank("孔雀", signals=["bm25"]).ids[0] == added.id


@pytest.mark.parametrize("old", MIXED, indirect=True)
def test_what_a_table_stated_and_a_correction_are_kept(old, expected):
    row = old.get("row-1")  # its text has none of these
    assert (row.title, row.court) == ("周某与吴某借款案（虚构）", "示例省云汀县人民法院")
    assert old.rank("借款", filters=Filters(cause="民间借贷纠纷", court="云汀")).ids == ["row-1"]
    assert old.get("row-2").title == "表中所载的名称（虚构）"  # its text has another
    assert old.rank("盗窃", filters=Filters(phrases=["铝锭"])).ids == [expected["corrected"]]
    assert not old.rank("盗窃", filters=Filters(phrases=["铜线"])).ids


@pytest.mark.parametrize("old", MIXED, indirect=True)
def test_an_llms_extractions_are_kept_without_its_server(old, expected):
    before = {(a, relation, b) for a, relation, b, _ in expected["llm_edges"]}
    assert {a.partition("/")[0] for a, _, _ in before} == {"case", "provision", "behaviour"}
    assert edges(old, "llm") == before
    for name in ("url", "model", "cases"):
        assert old.info()["llm"][name] == expected["info"]["llm"][name]


@pytest.mark.parametrize("old", ["transformers"], indirect=True)
def test_the_transformers_answer_as_before(old, expected):
    assert edges(old, "classifier") == {tuple(edge[:3]) for edge in expected["classifier_edges"]}
    for ranking in expected["rankings"]:
        now = old.rank(ranking["query"], within=ranking["ids"])
        dense = dict(zip(now.ids, now.signals["dense"].tolist(), strict=True))
        assert dense == pytest.approx(signal(ranking, "dense"), abs=0.05)
    with_kbert = {query: old.statutes(query, k=3) for query in expected["provisions"]}
    for query, before in expected["provisions"].items():
        kbert = old._read(lambda snapshot: snapshot.kbert)
        own = likeliest(
            dict(zip(kbert.labels, kbert.queries.get(china.normalise(query)), strict=True)), 1
        )
        assert next(iter(own)).removeprefix("provision/") in before
    assert old.drop("kbert")
    assert all(old.statutes(query, k=3) != found for query, found in with_kbert.items())


@pytest.mark.parametrize("old", ["rerankers"], indirect=True)
def test_the_rerankers_still_run_by_default(old, expected):
    for ranking in expected["rankings"]:
        now = old.rank(ranking["query"], within=ranking["ids"])
        for name in ("capsule", "fusion"):
            scores = dict(zip(now.ids, now.signals[name].tolist(), strict=True))
            assert scores == pytest.approx(signal(ranking, name), abs=0.05)


@pytest.mark.parametrize("old", ["india"], indirect=True)
def test_an_indian_case_still_cites_its_precedent(old):
    cases = {case.title.partition(" v ")[0]: case for case in old.cases()}
    assert [case.id for case in old.links(cases["Hari Kamat"]).cites] == [cases["Tara Naik"].id]
    assert "No boatman" in old.statutes("an overloaded ferry sank", k=1)[0].text


def test_the_smallest_library_opens_whole(tmp_path):
    with zipfile.ZipFile(FROZEN / "format-2.zip") as archive:
        archive.extractall(tmp_path)
    with Library.open(tmp_path) as library:
        assert library.ids() == ["drunk", "loan", "theft"]
        result = library.search(DRUNK_DRIVING)
        assert (result.hits[0].id, result.hits[0].case.charges) == ("drunk", ("危险驾驶罪",))
        assert "醉酒驾驶" in result.provisions[0].text
        assert library.original("theft") == judgment()
        assert library.get("theft").sentence == ("imprisonment", 8, False)
        assert library.search(issue="应予惩处").hits[0].signals["issue"] > 0


def test_a_library_of_format_3_opens_whole(tmp_path):
    with zipfile.ZipFile(FROZEN / "format-3.zip") as archive:
        archive.extractall(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_bytes())
    with Library.open(tmp_path) as library:
        assert {i: library.original(i) for i in library.ids()} == expected["originals"]
        assert library.facets()["charges"] == expected["charges"]
        found = library.search(DRUNK_DRIVING, rerank=True)
        assert found.hits[0].id == expected["drunk"]
        facts = china.narrative(found.hits[0].case)
        assert library.search(facts, rerank=True).hits[0].signals["verdict"] > 0.5
        assert "醉酒驾驶" in found.provisions[0].text
        [late] = library.cases(Filters(phrases=["骆驼"]))
        assert library.search(late).hits[0].signals["doc2vec"] > 0
        library.remove(late.id)
        assert len(library) == 15 and not library.rank("骆驼", signals=["bm25"]).ids


# An upgrade that is killed when it reaches one step.
KILLED = """
import os, sys
from pkgutil import resolve_name
from casekin import Library

owner, _, name = sys.argv[2].rpartition(".")
setattr(resolve_name(owner), name, lambda *_, **__: os._exit(9))
Library.open(sys.argv[1])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "step",
    [
        "casekin.index.migration.analyse",
        "casekin.index.builder.train_models",
        "casekin.backend.folder.write_manifest",  # all is indexed, and nothing committed
        "casekin.backend.folder.write_format",  # all is committed
    ],
)
def test_a_killed_upgrade_is_finished_by_the_next_opening(tmp_path, step, caplog):
    check_killed("ingested", tmp_path, step, None)
    assert len(caplog.records) == (0 if step.endswith("write_format") else 1)


@pytest.mark.cluster
def test_so_is_one_that_has_rewritten_a_clusters_cases(tmp_path, server_url):
    check_killed("cluster", tmp_path, "casekin.backend.folder.write_manifest", server_url)


def check_killed(name, tmp_path, step, url):
    with zipfile.ZipFile(FROZEN / f"{name}.zip") as archive:
        archive.extractall(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_bytes())
    with in_cluster(tmp_path, url) if url else nullcontext():
        killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "library", step])
        assert killed.returncode == 9
        assert json.loads((tmp_path / "library/manifest.json").read_bytes()) == {"format": 2}
        with Library.open(tmp_path / "library") as library:
            sources = {case.id: list(case.sources) for case in library.cases()}
            assert sources == {i: case["sources"] for i, case in expected["cases"].items()}
            assert edges(library, "llm") == {tuple(edge[:3]) for edge in expected["llm_edges"]}
            assert sorted(library.rank("借款", within=library.ids()).ids) == library.ids()


@pytest.mark.parametrize(("words", "folded"), [("駕駛", "驾驶"), ("於", "于")])
def test_an_llms_spans_follow_a_text_into_simplified_characters(words, folded):
    old = "被告人於酒後駕駛機動車"
    new, span = china.normalise(old), Span(old.index(words), old.index(words) + len(words))
    moved = migration._relocated(
        Extraction((Entity("object", words, span, "llm"),)), old, new, china
    )
    assert [entity.span.of(new) for entity in moved.entities] == [folded]


def test_an_llms_spans_follow_a_text_that_is_now_normalised_otherwise():
    old, new = "甲  持棍殴打乙，又殴打丙", "甲持棍殴打乙，又殴打丙"
    beats, gone = (
        Entity("behaviour", "殴打", Span(10, 12), "llm"),
        Entity("role", "丁", Span(0, 3), "llm"),
    )
    found = Extraction((beats, gone), (Relation(gone, "performs", beats),))
    moved = migration._relocated(found, old.replace("甲", "丁"), new, china)
    assert moved == Extraction((beats._replace(span=Span(8, 10)),))


def test_a_damaged_encoder_does_not_lock_the_library(tmp_path, caplog):
    with zipfile.ZipFile(FROZEN / "transformers.zip") as archive:
        archive.extractall(tmp_path)
    shutil.rmtree(next(tmp_path.glob("library/encoder-*")))
    with Library.open(tmp_path / "library") as library:
        assert library.info()["models"]["encoder"] == "static"
        assert library.search("盗窃").hits[0].case.charges == ("盗窃罪",)
    assert "the static encoder takes its place" in caplog.text


def test_the_cases_of_a_broken_first_ingest_tell_their_jurisdiction(tmp_path):
    with zipfile.ZipFile(FROZEN / "india.zip") as archive:
        archive.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "library/cases.sqlite")) as store, store:
        store.execute("DELETE FROM state")
    with Library.open(tmp_path / "library") as library:
        assert library.jurisdiction == "india"
