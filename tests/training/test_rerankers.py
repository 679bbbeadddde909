import json
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from casekin import (
    Filters,
    FusionTraining,
    InputError,
    Library,
    LibraryError,
    RerankerTraining,
    VerdictTraining,
)
from casekin.core.records import Ranking
from casekin.datasets.demo import JUDGMENTS
from casekin.rerank.groups import Group
from casekin.retriever.passages import PairFrequencies, PassageScorer
from casekin.training import trials
from tests.samples import DRUNK_DRIVING, judgment, lines, write

SHORT = {"steps": 4, "step_size": 4}
THEFT = "被告人深夜入户窃取现金三千元和手机一部"
DRUNK = "被告人醉酒驾驶轿车被查获，血液酒精含量190mg/100ml"


@pytest.fixture(scope="module")
def reranking_folder(embedded_demo, tmp_path_factory):
    folder = shutil.copytree(embedded_demo, tmp_path_factory.mktemp("reranking") / "library")
    with Library.open(folder) as library:
        library.fine_tune(FusionTraining(validate=False, **SHORT))
        library.fine_tune(RerankerTraining(validate=False, **SHORT))
    return folder


@pytest.fixture
def reranking(reranking_folder, place, tmp_path):
    with Library.open(place(shutil.copytree(reranking_folder, tmp_path / "reranking"))) as library:
        yield library


def scores(ranking):
    return dict(zip(ranking.ids, ranking.scores.tolist(), strict=True))


def test_reranking_adds_the_models_signals_and_only_on_request(reranking, demo):
    plain = scores(demo.rank(DRUNK_DRIVING, k=40))
    assert scores(reranking.rank(DRUNK_DRIVING, k=40)) == plain
    hits = reranking.search(DRUNK_DRIVING, rerank=True).hits
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        added = (
            0.1
            * (hit.signals["capsule"] + hit.signals["fusion"])
            * np.clip(hit.signals["graph"], 0.1, 1)
        )
        assert added > 0 and hit.score == pytest.approx(plain[hit.id] + added, abs=1e-6)


def test_a_reranked_score_does_not_depend_on_its_company(reranking):
    every = scores(reranking.rank(DRUNK_DRIVING, k=40, rerank=True))
    scopes = [{"k": 2}, {"within": list(every)[-3:]}, {"filters": Filters(charges=["盗窃罪"])}]
    for scope in scopes:
        some = scores(reranking.rank(DRUNK_DRIVING, rerank=True, **scope))
        assert some and some == pytest.approx({case: every[case] for case in some}, abs=1e-5)
    assert not reranking.search(THEFT, filters=Filters(phrases=["没有这句话"]), rerank=True).hits
    case = next(reranking.cases())
    assert reranking.search(case.case_number, rerank=True).hits[0].id == case.id


@pytest.mark.slow
def test_a_search_that_does_not_rerank_imports_no_torch(reranking_folder):
    program = "import sys, casekin; casekin.Library.open(sys.argv[1]).search('盗窃'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, reranking_folder]).returncode == 0


def test_the_reranker_outlives_an_ingest_and_can_be_mended_or_dropped(reranking, run):
    folder = reranking.info()["library"]
    reranking.remove(reranking.ids()[0])
    reranking.add(JUDGMENTS, retrain=True)
    assert "capsule" in reranking.rank(THEFT, rerank=True).signals
    next(reranking._folder.folder.glob("reranker-*/head.importance.npy")).write_bytes(b"x")
    assert run("search", THEFT, "--library", folder)[0] == 0
    assert "`casekin train reranker`" in run("search", THEFT, "--rerank", "--library", folder)[2]
    assert run("train", "reranker", "--drop", "--library", folder)[0] == 0
    assert set(reranking.rank(THEFT, rerank=True).signals) & {"capsule", "fusion"} == {"fusion"}
    models = reranking.info()["models"]["name"]
    assert [reranking.drop(model) for model in ("fusion", "fusion", "hypernyms")] == [
        True,
        False,
        False,
    ]
    assert reranking.info()["models"]["name"] == models
    with pytest.raises(LibraryError, match="has no reranker"):
        reranking.search(THEFT, rerank=True)


@pytest.mark.slow
def test_training_validates_and_a_loser_waits_to_be_asked(run, folder):
    train = ("train", "reranker", "--steps", 2, "--library", folder, "--json")
    search = ("search", THEFT, "--library", folder, "--json")
    [report] = lines(run(*train, "--articles", "cited")[1])
    assert set(report["validation"]["new"]) == {
        "NDCG@10",
        "same-law NDCG@10",
        "known-item@3",
        trials.SENTENCE,
    }
    assert report["weights"]["capsule"] > 0 and not report["used"]  # two cases prove nothing
    assert "capsule" not in run(*search)[1] and "capsule" in run(*search, "--rerank")[1]
    assert "Searches now rerank" in run(*train, "--use", "--from-current")[2]
    assert "capsule" in run(*search)[1] and "capsule" not in run(*search, "--no-rerank")[1]
    before = run("info", "--library", folder)[1], run(*search)[1]
    assert "in every search" in before[0] and "keeps its model" in run(*train, "--seed", 1)[2]
    assert (run("info", "--library", folder)[1], run(*search)[1]) == before


@pytest.mark.slow
def test_an_interrupted_training_ends_as_an_unbroken_one(library, monkeypatch):
    monkeypatch.setattr("casekin.neural.fitting.CHECKPOINT_SECONDS", 0)
    training, told = RerankerTraining(validate=False, tokens=32, **SHORT), []

    def interrupt(step, done, total):
        if step == "Training reranker" and done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.fine_tune(training, progress=interrupt)
    resumed = library.fine_tune(training, progress=lambda step, *_: told.append(step))
    assert "Resuming after step 2" in told
    assert resumed.losses == pytest.approx(library.fine_tune(training).losses, abs=1e-5)


@pytest.mark.parametrize("labels", ["triplets", "pairs", "qrels"])
def test_training_on_labels(run, folder, demo, tmp_path, labels):
    queries = [f"{DRUNK}，第{n}次" for n in range(10)]
    drunk = [case.id for case in demo.cases() if "危险驾驶罪" in case.charges]
    texts = {
        "triplets": [
            json.dumps({"A": q, "B": THEFT + q[-3:], "C": DRUNK_DRIVING + q[-3:], "label": "C"})
            for q in queries
        ],
        "pairs": [
            f"{q}\t{text}，第{q[-2]}回\t{n}"
            for q in queries
            for n, text in enumerate([THEFT, DRUNK])
        ],
        "qrels": [f"q{n} 0 {case} 1" for n in range(10) for case in drunk],
        "queries": [json.dumps({"id": f"q{n}", "text": q}) for n, q in enumerate(queries)],
    }
    given = [labels, "queries"] if labels == "qrels" else [labels]
    files = [f"--{name}={write(tmp_path, name, chr(10).join(texts[name]))}" for name in given]
    status, out, err = run("train", "fusion", *files, "--steps", 8, "--library", folder, "--json")
    assert status == 0, err
    assert lines(out)[0]["validation"]["new"]["NDCG@10" if labels == "qrels" else "accuracy"] == 1
    [info] = lines(run("info", "--json", "--library", folder)[1])
    assert info["models"]["reranking"]["labelled"] == ["fusion"]


def test_a_triplet_whose_documents_were_taught_proves_nothing(library, tmp_path):
    records = (json.dumps({"A": f"{DRUNK}{n}", "B": DRUNK_DRIVING, "C": THEFT}) for n in range(10))
    file = write(tmp_path, "triplets.jsonl", "\n".join(records))
    assert (
        "accuracy"
        not in library.fine_tune(FusionTraining(triplets=file, steps=1)).validation["new"]
    )


def test_what_cannot_teach_is_refused(empty, library, tmp_path):
    empty.add(next(JUDGMENTS.iterdir()))
    with pytest.raises(InputError, match="too few"):
        empty.fine_tune(RerankerTraining())
    with pytest.raises(InputError, match="check the ids"):
        library.fine_tune(RerankerTraining(judged=[(THEFT, {"absent": 1}), (DRUNK, {})]))
    with pytest.raises(InputError, match="no reranker to go on from"):
        library.fine_tune(RerankerTraining(from_current=True))
    with pytest.raises(InputError, match="one kind of labels"):
        RerankerTraining(pairs="a", triplets="b")
    with pytest.raises(InputError, match="keeps its shape"):
        RerankerTraining(from_current=True, law=False)


def test_weights_help_the_ranking_but_lose_no_known_item():
    def trial(gains, first, capsule):
        signals = {"capsule": np.array(capsule), "graph": np.ones(4), "name": np.zeros(4)}
        return trials.Trial(
            Group(None, [None] * 4, gains), Ranking("abcd", np.array(first), signals)
        )

    likeness = trial([0, 0.5, 1, 0], [0.3, 0.26, 0, -1], [0, 0.5, 1, 0])
    known = trial([1, 0, 0, 0], [0.15, 0, 0, 0], [0, 1, 1, 1])
    tasks = {trials.LIKENESS: [likeness]}
    assert trials.best_weights(tasks, ["capsule"])["capsule"] == 0.4
    assert trials.best_weights(tasks | {trials.KNOWN_ITEM: [known]}, ["capsule"])["capsule"] == 0.1


@pytest.mark.parametrize("trained", [False, True])
def test_compare_names_the_closer_whichever_comes_first(reranking, trained):
    compare = partial(reranking.compare, rerank=trained or None)
    one, other = (compare(DRUNK_DRIVING, *pair) for pair in ((DRUNK, THEFT), (THEFT, DRUNK)))
    assert (one.closer, other.closer) == ("B", "C") and one.b == other.c
    assert compare(DRUNK_DRIVING, THEFT, THEFT).closer is None
    assert compare(DRUNK, DRUNK_DRIVING).b.similarity == pytest.approx(one.b.similarity, abs=1e-5)
    assert ("capsule" in one.b.signals) == trained
    assert "刑法:133-1" in one.b.provisions.shared and "刑法:264" in one.c.provisions.only_second
    assert "醉酒驾驶" in one.b.elements.shared and "入户" in one.c.elements.only_second
    assert one.b.passages[0] in DRUNK_DRIVING and one.b.passages[1] == DRUNK


def test_compare_takes_ids_files_and_text(run, demo):
    case = next(case for case in demo.cases() if "盗窃罪" in case.charges)
    [found] = lines(run("compare", case.id, DRUNK, case.sources[0], "--json")[1])
    assert found["closer"] == "C" and found["pairs"][1]["similarity"] == pytest.approx(1)
    theft = {"act": "刑法", "article": "264", "status": "in force"}
    assert theft in found["pairs"][1]["provisions"]["shared"]
    assert "[bold]" in run("compare", f"[bold]{THEFT}", case.id)[1]
    for bad, message in (
        ("0123abcd", "no case with the id"),
        ("判决.docx", "判决.docx"),
        ("。", "B: "),
    ):
        status, _, err = run("compare", THEFT, bad)
        assert status == 1 and message in err


@pytest.mark.slow
def test_the_paper_preset_resumes_at_the_stage_that_broke(run, folder, tiny_bert, monkeypatch):
    sizes = ("--tokens", 16, "--max-windows", 1, "--steps", 1, "--step-size", 2)
    ingest = ("ingest", "--preset", "paper", "--encoder", tiny_bert, *sizes, "--library", folder)

    def fail(*_):
        raise InputError("broken off")

    with monkeypatch.context() as patch:
        patch.setattr("casekin.rerank.matcher.Matcher.learn", fail)
        assert "Training dense" in run(*ingest)[2]
    status, _, err = run(*ingest)
    assert status == 0 and "Training reranker" in err and "Training dense" not in err
    assert "Training" not in run(*ingest)[2]
    assert "capsule" in run("search", THEFT, "--rerank", "--library", folder)[1]
    assert run("ingest", JUDGMENTS, "--steps", 1, "--library", folder)[0] == 2


def test_verdicts_prefer_cases_as_grave_as_the_facts_without_torch(empty, tmp_path):
    told = "被告人王某深夜翻墙进入仓库，趁看守熟睡之机撬开房门，窃取铜线若干，雇车运往外地销赃，所得款项用于赌博挥霍，次日经群众举报被民警抓获，{}。"
    for number, (how, term) in enumerate([("手段恶劣", "九年"), ("情节一般", "八个月")] * 8):
        text = judgment(number, told.format(how) + f"窃得骆驼{number}头。")
        write(tmp_path, f"cases/{number}.txt", text.replace("八个月", term))
    empty.add(tmp_path / "cases")
    empty.fine_tune(VerdictTraining(validate=False))
    for how, months in (("手段恶劣", 108), ("情节一般", 8)):
        hits = empty.search(told.format(how), k=16, rerank=True).hits
        best = max(hits, key=lambda hit: hit.signals["verdict"])
        assert best.case.sentence.months == months
    assert {hit.signals["verdict"] for hit in empty.search("盗窃", rerank=True).hits} == {0}
    fined = judgment(99, told.format("情节轻微")).replace("有期徒刑八个月", "罚金一千元")
    [added] = empty.add(write(tmp_path, "fined.txt", fined))
    compared = empty.compare(told.format("手段恶劣"), hits[0].id, added.id, rerank=True)
    assert "verdict" in compared.b.signals and "verdict" not in compared.c.signals


def test_verdicts_need_sentences(empty, run):
    empty.add(*JUDGMENTS.glob("private-lending-*"), *JUDGMENTS.glob("divorce-*"))
    status, _, error = run("train", "verdicts", "--library", empty.info()["library"])
    assert status == 1 and "only 0 of the library's cases give a term" in error


def test_a_reranker_reads_from_the_passage_that_matched():
    text = "被告人白天在家休息。" * 90 + "当晚窃得骆驼一头。" + "次日外出。" * 10
    read = PassageScorer("窃得骆驼", PairFrequencies.of([])).from_best(text)
    assert read.index("骆驼") < 600 < text.index("骆驼") and sorted(read) == sorted(text)
