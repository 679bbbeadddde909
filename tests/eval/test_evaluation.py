import json
import shutil
from dataclasses import replace
from math import log2

import numpy as np
import pytest

from casekin import DenseTraining, InputError, Library
from casekin.core.records import silent
from casekin.eval import civil, statutes
from casekin.eval.trec import read_qrels, read_run
from casekin.law import china
from casekin.numerics import metrics
from tests.samples import DRUNK_DRIVING, lines, write


def test_measures_by_their_definitions():
    scores = metrics.measure(
        {"q": ["b", "a", "x", "c"]}, {"q": {"a": 3, "b": 1, "c": 3}, "lost": {"a": 3}}, 3
    )
    assert scores["MAP"].tolist() == [(1 / 2 + 2 / 4) / 2, 0]
    assert scores["P@5"].tolist() == [2 / 5, 0]
    assert scores["NDCG@5"][0] == pytest.approx(
        (1 + 3 / log2(3) + 3 / log2(5)) / (3 + 3 / log2(3) + 1 / 2)
    )


def test_statistics_match_known_values():
    assert metrics.paired_p(np.ones(5), np.zeros(5)) == pytest.approx(2 / 32, abs=0.01)
    assert metrics.paired_p(np.ones(5), np.ones(5)) == 1
    assert metrics.interval(np.array([0.0, 1.0] * 50)) == pytest.approx((0.402, 0.598), abs=0.01)


def test_a_runs_ties_break_by_id_as_a_string(tmp_path):
    path = write(tmp_path, "r.trec", "q Q0 9 1 0.5 t\nq Q0 10 2 0.5 t\r\n\nq\tQ0\t8\t3\t0.9\tt")
    assert read_run(path) == {"q": ["8", "10", "9"]}


@pytest.mark.parametrize("text", ["q 0 a", "q 0 a high", "q 0 a 1\nq 0 a 2"])
def test_bad_qrels_name_their_line(tmp_path, text):
    with pytest.raises(InputError, match=r"line \d"):
        read_qrels(write(tmp_path, "qrels", text))


@pytest.fixture
def lecard(demo, tmp_path):
    """The demo laid out as LeCaRD, with one query whose own judgment is a candidate."""
    cases = list(demo.cases())
    for number, case in enumerate(cases):
        record = {"ajId": "a", "qw": case.text, "writId": f"w{number}"}
        write(tmp_path, f"data/candidates/inner/-7/{number}.json", json.dumps(record))
    drunk = [str(n) for n, case in enumerate(cases) if "危险驾驶罪" in case.charges]
    theft = [str(n) for n, case in enumerate(cases) if "盗窃罪" in case.charges]
    query = {"ridx": -7, "q": DRUNK_DRIVING, "path": f"a/w{drunk[0]}.json", "crime": ["盗窃罪"]}
    write(tmp_path, "data/query/query.json", json.dumps(query))
    labels = {"-7": dict.fromkeys(theft, 0) | dict.fromkeys(drunk, 3)}
    write(tmp_path, "data/label/label_top30_dict.json", json.dumps(labels))
    unlabelled = next(str(n) for n in range(40) if str(n) not in labels["-7"])
    write(tmp_path, "theirs.json", json.dumps({"-7": [unlabelled, drunk[0]]}))
    return tmp_path / "data"


@pytest.mark.slow
def test_eval_lecard(run, lecard, tmp_path):
    assert "ingest them first" in run("eval", "lecard", lecard)[2]
    run("ingest", lecard / "candidates", "--library", "lib")
    status, out, _ = run(
        "eval",
        "lecard",
        lecard,
        "--run",
        "theirs.json",
        "--hold-out-sources",
        "--library",
        "lib",
        "--json",
    )
    rows = {(row["system"], row["protocol"]): row for row in lines(out)}
    assert status == 0
    assert (
        rows["default", "judged"]["metrics"]["MAP"]
        == rows["default, sources held out", "judged"]["metrics"]["MAP"]
        == 1
    )
    assert (
        rows["theirs", "judged"]["metrics"]["MAP"],
        rows["theirs", "pool"]["metrics"]["MAP"],
    ) == (1 / 4, 1 / 8)
    assert rows["G-DPR (published)", "judged"]["published"]
    # The query is of drunk driving, and the dataset's charge for it is theft.
    assert rows["oracle: true charges assumed", "judged"]["metrics"]["MAP"] < 1
    written = tmp_path / "casekin-eval"
    assert len(read_run(written / "without-DPR.pool.trec")["-7"]) == 40
    assert json.loads((written / "settings.json").read_bytes())["relevant_grade"] == 3
    assert lines((written / "per-query.jsonl").read_text("utf-8"))[0]["query_id"] == "-7"
    assert (written / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_eval_run_scores_the_search_that_users_get(run, demo, tmp_path):
    write(tmp_path, "q.jsonl", json.dumps({"id": "q", "text": DRUNK_DRIVING}))
    write(tmp_path, "qrels", f"q 0 {demo.search(DRUNK_DRIVING).hits[3].id} 1")
    assert lines(run("eval", "run", "q.jsonl", "qrels", "--json")[1])[0]["metrics"]["MAP"] == 1 / 4
    assert "25.00" in run("eval", "run", "q.jsonl", "qrels")[1]


def test_eval_selfcheck(run, tmp_path):
    facts = [
        {"fact": f"{n}日窃得他人手机", "meta": {"relevant_articles": [264, 67]}} for n in range(8)
    ]
    write(tmp_path, "cail.jsonl", "\n".join(map(json.dumps, facts)))
    same_offence, _, known_item, _ = lines(run("eval", "selfcheck", "cail.jsonl", "--json")[1])
    # The demo has four thefts, and nearly every case cites 67, which is no offence.
    assert same_offence["metrics"] == pytest.approx(
        {"same-offence@10": 0.4, "per-article mean": 0.4}
    )
    assert known_item["metrics"] == {"known-item@3": 1}


def test_eval_charges(run, tmp_path):
    told = "深夜入户盗窃他人手机，窃得现金，盗窃后销赃"
    facts = [{"fact": f"{n}日{told}", "meta": {"relevant_articles": [264]}} for n in range(12)]
    write(tmp_path, "cail.jsonl", "\n".join(map(json.dumps, facts)))
    default, bm25, _, *short = lines(run("eval", "charges", "cail.jsonl", "--json")[1])
    assert default["metrics"]["NDCG@10"] >= bm25["metrics"]["NDCG@10"] > 0.5
    assert [row["metrics"]["first"] for row in short] == [1, 1, 1]


@pytest.mark.slow
def test_eval_graph_adds_a_layer_at_a_time(run, lecard):
    run("ingest", lecard / "candidates", "--library", "lib")
    rows = lines(run("eval", "graph", lecard, "--library", "lib", "--json")[1])
    added = {row["system"]: row["details"]["edges added"] for row in rows if row["details"]}
    assert list(added) == [
        f"graph, with {n}" for n in ("citations", "hierarchy", "elements", "paths")
    ]
    [stats] = lines(run("graph", "stats", "--library", "lib", "--json")[1])
    assert sum(added.values()) == sum(edge["count"] for edge in stats["edges"])


@pytest.mark.slow
def test_no_fold_is_trained_on_its_own_labels(run, lecard, tiny_bert, tmp_path, monkeypatch):
    texts = {"-7": DRUNK_DRIVING, "8": "深夜入户盗窃"}
    shutil.copytree(lecard / "candidates/inner/-7", lecard / "candidates/8")
    records = (json.dumps({"ridx": int(query), "q": text}) for query, text in texts.items())
    write(lecard, "query/query.json", "\n".join(records))
    write(lecard, "label/label_top30_dict.json", json.dumps({q: {"1": 3, "2": 0} for q in texts}))
    run("ingest", lecard / "candidates", "--library", "lib")
    events, tune, rank = [], Library.fine_tune, Library.rank

    def tuning(self, training, **how):
        events.append([text for text, _ in training.judged])
        return tune(self, training, **how)

    monkeypatch.setattr(Library, "fine_tune", tuning)
    monkeypatch.setattr(Library, "rank", lambda s, q, **how: events.append(q) or rank(s, q, **how))
    command = ("eval", "lecard", lecard, "--library", "lib", "--base", tiny_bert, "--steps", 1)
    assert run(*command)[0] == 2
    status, out, error = run(*command, "--train", "dense", "--folds", 2, "--tokens", 64, "--json")
    assert status == 0, error
    first, second = events[1], events[4]
    assert events[:6] == [[second], first, first, [first], second, second] and first != second
    assert "dense, supervised, out of fold" in {row["system"] for row in lines(out)}


def test_a_model_that_has_seen_the_test_is_refused(run, lecard, tiny_bert):
    run("ingest", lecard / "candidates", "--library", "lib")
    with Library.open("lib") as library:
        library.fine_tune(
            DenseTraining(base=tiny_bert, steps=1, tokens=64, use=True, validate=False)
        )
    command = ("eval", "lecard", lecard, "--library", "lib")
    assert "cannot be held out" in run(*command, "--hold-out-sources")[2]
    assert "may have seen these labels" in run(*command, "--train", "dense")[2]


def test_provision_measures_by_their_definitions():
    truths = [{"a", "b"}, {"a"}, {"c"}]
    inferred = [{"a": 0.9, "x": 0.6, "b": 0.1}, {"a": 0.9}, {"a": 0.3}]
    scores = statutes._by_item(inferred, truths)
    assert (scores["R@-1"].tolist(), scores["R@10"].tolist()) == ([1, 0, 1, 0], [1, 1, 1, 0])
    assert scores["P@5"].tolist() == [2 / 5, 1 / 5, 0]
    assert statutes._by_label(scores, inferred, truths) == pytest.approx(
        {
            "micro F1": 2 * 2 / (4 + 4),
            "macro F1": (2 * 2 / (3 + 2)) / 3,
            "macro R@-1": 1 / 3,
            "macro R@10": 2 / 3,
            "ECE": (0.2 + 0.3) / 3,
        }
    )


def test_civil_provisions_are_scored_on_cases_that_taught_nothing(run, monkeypatch):
    held, train = set(), Library.train
    monkeypatch.setattr(
        Library, "train", lambda s, **how: held.update(how["hold_out"]) or train(s, **how)
    )
    rows = lines(run("eval", "statutes", "--json")[1])
    assert [row["system"] for row in rows] == ["default", "most frequent"]
    assert rows[0]["details"]["facts"] == len(held) > 0


@pytest.mark.slow
def test_eval_lecard_has_the_papers_rows_and_refuses_a_reranker_that_saw_labels(
    run, lecard, tmp_path
):
    shutil.copytree(lecard / "candidates/inner/-7", lecard / "candidates/8")
    records = (json.dumps({"ridx": q, "q": f"{DRUNK_DRIVING}{q}"}) for q in (-7, 8))
    write(lecard, "query/query.json", "\n".join(records))
    write(lecard, "label/label_top30_dict.json", json.dumps({q: {"1": 3, "2": 0} for q in (-7, 8)}))
    run("ingest", lecard / "candidates", "--library", "lib")
    run("train", "fusion", "--steps", 1, "--use", "--library", "lib")
    command = ("eval", "lecard", lecard, "--train", "fusion", "--folds", 2, "--steps", 1)
    rows = lines(run(*command, "--from-current", "--library", "lib", "--json")[1])
    systems = {"graph and DPR", "dense", "graph", "reranked", "before reranking"}
    assert systems | {"reranked, supervised, out of fold"} <= {row["system"] for row in rows}
    pairs = write(tmp_path, "pairs.tsv", "醉酒驾驶\t酒后驾车\t1")
    run("train", "fusion", "--steps", 1, "--pairs", pairs, "--no-use", "--library", "lib")
    assert "may have seen these labels" in run(*command, "--library", "lib")[2]


def test_civil_tasks_hold_their_cases_out_and_mask_the_cause(demo, monkeypatch):
    held = [case for case in demo.cases() if case.cause == "民间借贷纠纷"][:1]
    trained, train = [], Library.train
    monkeypatch.setattr(Library, "train", lambda s, **how: trained.append(how) or train(s, **how))
    same_cause, _, *_, known_item, _ = civil.civil_tasks(demo, held, "report", silent)
    others = sum(case.cause == "民间借贷纠纷" for case in demo.cases()) - 1
    assert trained[0]["hold_out"] == [held[0].id] and known_item.metrics == {"known-item@3": 1}
    assert (
        same_cause.metrics["same-cause@10"]
        == others / 10
        < same_cause.metrics["with partial credit"]
    )
    told = replace(held[0], text="双方的民间借贷关系属于合同纠纷", sections={}, parties=())
    assert civil.masked_facts(told, china) == "双方的，关系属于，"
    assert (
        civil.credit("民间借贷纠纷", "借款合同纠纷", china)
        > civil.credit("民间借贷纠纷", "买卖合同纠纷", china)
        > 0
    )
