import io
import json
import subprocess
import sys
from importlib.metadata import version

import pytest
from rich.cells import cell_len

from tests.ingest.files import as_csv, as_pdf
from tests.samples import DRUNK_DRIVING, casekin, judgment, lines, write

CASE_FIELDS = {"id", "title", "case_number", "court", "date", "charges", "cause", "provisions"}


def test_demo_builds_and_searches(run, folder, tmp_path):
    status, out, err = run("demo", "--library", "new")
    assert (status, "赵某岚" in out, "fictional" in err) == (0, True, True)
    assert max(map(cell_len, out.splitlines())) <= 80
    run("ingest", write(tmp_path, "a.txt", judgment()), "--library", folder)
    assert "holds real cases" in run("demo", "--library", folder)[2]


def test_search_json_has_the_promised_fields(run):
    [result] = lines(run("search", DRUNK_DRIVING, "-k", 2, "--json")[1])
    assert {"act": "刑法", "article": "133-1"}.items() <= result["provisions"][0].items()
    assert [hit["rank"] for hit in result["hits"]] == [1, 2]
    hit = result["hits"][0]
    assert CASE_FIELDS | {"score", "signals", "passage", "reasons"} <= hit.keys()
    assert hit["passage"].keys() == {"text", "start", "end", "section", "voice"}
    assert hit["reasons"][0].keys() == {"kind", "text", "about", "score"}


def test_a_query_may_come_any_way(run, tmp_path):
    expected = run("search", DRUNK_DRIVING, "--json")
    write(tmp_path, "q.jsonl", json.dumps({"id": "1", "text": DRUNK_DRIVING}))
    assert run("search", "--json", stdin=DRUNK_DRIVING.encode("gbk")) == expected
    assert run("search", "--json", "--queries", "q.jsonl") == expected
    assert run("search", "--json", "--file", write(tmp_path, "a.txt", DRUNK_DRIVING)) == expected
    printed = lines(
        run("search", "--json", "--file", write(tmp_path, "a.pdf", as_pdf(DRUNK_DRIVING)))[1]
    )
    assert printed[0]["hits"][0]["id"] == lines(expected[1])[0]["hits"][0]["id"]


def test_an_issue_takes_piped_facts_and_never_waits_for_a_terminal(run, monkeypatch):
    search = ("search", "--issue", "是否构成自首", "--json")
    assert run(*search, stdin=DRUNK_DRIVING.encode()) == run(*search, DRUNK_DRIVING)
    alone = run(*search, "是否构成自首")
    assert run(*search, stdin=b"\n") == alone
    monkeypatch.setattr(
        io, "TextIOWrapper", type("Terminal", (io.TextIOWrapper,), {"isatty": lambda _: True})
    )
    assert run(*search, stdin=DRUNK_DRIVING.encode()) == alone


def test_the_version(run):
    assert run("--version") == (0, f"casekin {version('casekin')}\n", "")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("判决.pdf", ["graph", "draw", "盗窃罪", "--out", "判决.pdf"]),
        ("q.jsonl", ["train", "dense", "--triples", "q.jsonl"]),
        ("settings.json", ["eval", "run", "queries", "qrels", "--out", "."]),
        ("chart.png", ["eval", "lecard", "data", "--out", "."]),
    ],
)
def test_no_file_of_the_user_is_overwritten(run, tmp_path, name, arguments):
    file = write(tmp_path, name, "mine")
    status, _, err = run(*arguments)
    assert (status, f"{name} exists" in err, file.read_text()) == (1, True, "mine")


def test_within_ranks_all_and_a_bad_query_costs_no_other(run, demo, tmp_path):
    pools = [["absent"], demo.ids()[:15]]
    write(
        tmp_path,
        "q.jsonl",
        "\n".join(json.dumps({"id": n, "text": "盗窃", "within": p}) for n, p in enumerate(pools)),
    )
    status, out, err = run("search", "--queries", "q.jsonl", "--json")
    assert (status, err.startswith("error: query 0:")) == (1, True)
    assert sorted(hit["id"] for hit in lines(out)[0]["hits"]) == pools[1]


def test_filters_and_like(run):
    options = [
        "--since",
        "2022",
        "--until",
        "2022年12月31日",
        "--charge",
        "危险驾驶",
        "--without-phrase",
        "骆驼",
    ]
    [hit] = lines(run("search", "驾驶", "--json", *options)[1])[0]["hits"]
    assert hit["date"] == "2022-05-18"
    [result] = lines(run("search", "--like", hit["id"], "--json")[1])
    assert (result["query_id"], result["hits"][0]["charges"]) == (hit["id"], ["危险驾驶罪"])


def test_statutes_list_show_and_info(run):
    assert "醉酒驾驶机动车" in run("statutes", DRUNK_DRIVING)[1]
    assert len(lines(run("statutes", DRUNK_DRIVING, "-k", 7, "--json")[1])[0]["provisions"]) == 7
    cases = lines(run("list", "--json")[1])
    assert len(cases) == len(run("list")[1].splitlines()) == 40
    assert "trained" in run("info")[1]
    # This appeal cites 177 in the numbering of 2021, and the loaded one is that of 2023.
    appeal = next(case for case in cases if case["case_number"] == "（2023）示01民终2087号")
    [shown] = lines(run("show", appeal["id"], "--json")[1])
    cited = {"act": "民事诉讼法", "article": "177", "version": "2021"}
    assert cited | {"status": "superseded", "superseded": "2024-01-01"} in shown["provisions"]
    assert (shown["articles"], "本院认为" in shown["text"]) == ([], True)
    assert "审判长　娄某慎" in run("show", appeal["id"], "--original")[1]


def test_ingest_reports_each_input_and_remove_undoes_it(run, folder, tmp_path):
    write(tmp_path, "表.csv", as_csv([["编号", "内容"], ["a1", judgment()], ["a2", ""]]))
    status, out, err = run(
        "ingest",
        "表.csv",
        "--text-column",
        "内容",
        "--id-column",
        "编号",
        "--library",
        folder,
        "--json",
    )
    added, refused = lines(out)
    assert (status, added["id"], added["status"], refused["error"]) == (
        1,
        "a1",
        "added",
        "its text is empty",
    )
    assert "1 added, 0 replaced, 0 unchanged, 1 refused" in err
    assert run("remove", "a1", "--library", folder)[0] == 0
    assert run("show", "a1", "--library", folder)[0] == 1


def test_ingesting_the_folder_that_holds_the_library(run, tmp_path):
    write(tmp_path, "a.txt", judgment())
    assert [run("ingest", ".", "--library", "lib")[0] for _ in range(2)] == [0, 0]


def test_users_text_stays_text(run, folder, tmp_path):
    write(
        tmp_path,
        "a.csv",
        as_csv([["id", "title", "text"], ["\x1b[2J", "[bold]甲[/red]案", "窃得骆驼[/x]"]]),
    )
    run("ingest", "a.csv", "--library", folder)
    out = run("search", "骆驼", "--library", folder)[1]
    assert ("[bold]甲[/red]案" in out, "骆驼[/x]" in out, "\x1b" in out) == (True, True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", ""], "query is empty"),
        (["show", "absent"], "no case with the id"),
        (["search", "--like", "absent"], "no case with the id"),
        (["search", "盗窃", "--library", "absent"], "no library at"),
        (["search", "--file", "absent.txt"], "No such file"),
        (["eval", "lecard", "absent"], "query.json"),
    ],
)
def test_errors_are_one_line(run, tmp_path, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n"), message in err) == (1, "", 1, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["ingest"],
        ["search", "甲", "--like", "1"],
        ["search", "甲", "-k", "0"],
        ["search", "甲", "--since", "5/7/2018"],
        ["search", "path/to/案情.txt"],
        ["statutes", __file__],
        ["graph", "export", "notes.docx"],
        ["train", "reranker", "--from-current", "--preset", "small"],
        ["train", "reranker", "--layers", "2"],
        ["train", "reranker", "--articles", "cited", "--no-law"],
        ["train", "fusion", "--drop", "--steps", "2"],
        ["train", "hypernyms", "--drop", "--use"],
        ["train", "dense", "--relevant", "2"],
        ["eval", "lecard", "data", "--folds", "3"],
        ["eval", "lecard", "data", "--train", "fusion", "--base", "bert"],
        ["eval", "pairs", "data", "--base", "bert"],
    ],
)
def test_wrong_usage_exits_with_2(run, arguments):
    assert run(*arguments)[0] == 2


def test_a_gbk_console(demo_folder):
    plain = casekin("search", "盗窃😀", "--library", demo_folder, PYTHONIOENCODING="gbk")
    assert "盗窃罪" in plain.stdout.decode("gbk")
    as_json = casekin("search", "盗窃", "--json", "--library", demo_folder, PYTHONIOENCODING="gbk")
    assert lines(as_json.stdout.decode("ascii"))[0]["hits"][0]["charges"] == ["盗窃罪"]


def test_a_search_imports_no_training_library(demo_folder):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "casekin",
        "search",
        "盗窃",
        "--library",
        demo_folder,
    ]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert imported & {"numpy", "torch", "sklearn", "matplotlib"} == {"numpy"}
