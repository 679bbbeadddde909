"""After a removal, no byte of the folder holds a word that only that case had."""

import json
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress

import pytest
import zstandard

from casekin import FusionTraining, KBertTraining, Library, RerankerTraining
from casekin.law import china
from tests.llm.scripted import ScriptedServer, findings
from tests.samples import DRUNK_DRIVING, judgment, lines, write

NAME, PHONE, IDENTITY = "鄢霁鹞", "13912340077", "110101199003074477"
DETAILS = f"被告人{NAME}（电话{PHONE}，身份证{IDENTITY}）窃得zanzibarite和单峰骆驼。"
# Long enough to fill several pages of the store, with the details in each.
FACTS = (DETAILS + "其后将赃物藏匿于出租屋内，经多次转卖获利。" * 40) * 12
PRIVATE = judgment(77, f"{FACTS}此前已有（2019）示0909刑初4477号刑事判决。")
SECRETS = [PHONE, IDENTITY, "zanzibarite", "骆驼", "0909刑初4477", "confidential", "case-k4471"]


def contents(folder):
    """Every file, and whatever can be inflated from any place in the store."""
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield file.name, (data := file.read_bytes())
        for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), data):
            with suppress(zstandard.ZstdError):
                rest = data[frame.start() :][:100_000]
                yield f"{file.name}, inflated", zstandard.ZstdDecompressor().decompress(rest)


def traces(folder, words=SECRETS):
    forms = {
        form: word
        for word in words
        for form in (word.encode(), word.encode("utf-16-le"), json.dumps(word)[1:-1].encode())
    }
    return {(name, forms[f]) for name, data in contents(folder) for f in forms if f in data}


def add(library, tmp_path, text=PRIVATE, **how):
    row = json.dumps({"id": "case-k4471", "text": text})
    return library.add(write(tmp_path, "confidential/a.jsonl", row), **how)[0]


@pytest.fixture
def llm():
    with ScriptedServer() as server:
        server.script = lambda text: findings(
            *(
                ("object", word)
                for word in ("zanzibarite", "单峰骆驼", PHONE, "财物")
                if word in text
            )
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_long_judgment_leaves_no_word(library, folder, tmp_path, llm):
    others = "".join(case.text for case in library.cases())
    own = [word for word in china.count_words(PRIVATE) if len(word) > 1 and word not in others]
    add(library, tmp_path, retrain=True, llm=llm.url)
    library.fine_tune(FusionTraining(steps=1, step_size=2, validate=False, use=False))
    found = {name for name, _ in traces(folder)}
    assert found >= {"values.json", "llm-cache.sqlite"}
    assert "cases.sqlite, inflated" in found or library.info()["storage"]["backend"] == "elastic"
    with Library.open(folder) as reader:  # which stays open, with the old models loaded
        assert reader.search("zanzibarite").hits[0].id == "case-k4471"
        removal = library.remove("case-k4471")
        assert removal.is_finished and "(fusion) may have learnt" in removal.notes[0]
        assert len(own) > 8 and not traces(folder, SECRETS + own)
        assert not reader.search("zanzibarite").hits and not (folder / "checkpoints").exists()
        assert reader.search(DRUNK_DRIVING, rerank=True).hits[0].case.charges == ("危险驾驶罪",)
    llm.texts.clear()
    library.add(llm=llm.url, llm_model="scripted")
    assert not llm.texts  # the other cases' replies were kept


def test_a_correction_erases_what_it_replaces(library, folder, tmp_path):
    add(library, tmp_path, retrain=True)
    assert (
        add(library, tmp_path, PRIVATE.replace(PHONE, "").replace("骆驼", "牲畜")).status
        == "replaced"
    )
    assert {word for _, word in traces(folder, [PHONE, "骆驼", IDENTITY])} == {IDENTITY}
    assert library.rank("zanzibarite").ids[0] == "case-k4471"


def test_the_last_case_of_a_law_takes_its_labels(library, folder):
    bribery = [case.id for case in library.cases() if "受贿罪" in case.charges]
    before = library.rank(DRUNK_DRIVING).ids[:4]
    library.remove(*bribery)
    assert not traces(folder, ["受贿罪", "刑法:385", *bribery])
    assert library.rank(DRUNK_DRIVING).ids[:4] == before


def test_a_held_out_id_goes_too(empty, tmp_path):
    empty.add(write(tmp_path, "other.txt", judgment()))
    add(empty, tmp_path)
    empty.train(hold_out=["case-k4471"])
    empty.remove("case-k4471")
    assert not traces(tmp_path / "empty")


def test_a_reader_of_the_old_state_delays_it_and_the_user_is_told(
    library, folder, tmp_path, run, monkeypatch
):
    monkeypatch.setattr("casekin.backend.folder._ERASER_WAIT_SECONDS", 0.01)
    monkeypatch.setattr("casekin.backend.folder._WAIT_SECONDS", 0.01)
    add(library, tmp_path)
    status, _, err = library.read(lambda _: run("remove", "case-k4471", "--library", folder))
    assert status == 1 and "still being read" in err and "remove --finish" in err
    assert len(library) == 40
    assert run("remove", "--finish", "--library", folder)[0] == 0
    assert not traces(folder) and not [*folder.glob("erasing-*")]


@pytest.mark.slow
def test_the_next_change_finishes_an_erasure_that_was_killed(library, folder, tmp_path):
    add(library, tmp_path)
    killed = "import os, sys; from casekin import Library; from casekin.backend.folder import Folder; Folder._sweep_after = lambda *_, **__: os._exit(9); Library.open(sys.argv[1]).remove('case-k4471')"
    assert subprocess.run([sys.executable, "-c", killed, folder]).returncode == 9
    assert len(library) == 40 and traces(folder)
    library.add(write(tmp_path, "other.txt", judgment()))
    assert not traces(folder)


def test_a_number_names_a_case_however_its_brackets_are_typed(library, folder, run, tmp_path):
    case = library.get("（2022）示0102刑初118号")
    for typed in (
        "(2022)示0102刑初118号",
        "〔2022〕示0102刑初118号",
        "【２０２２】 示0102刑初118号",
    ):
        assert library.get(typed) == case
    assert (
        lines(run("show", "[2022]示0102刑初118号", "--original", "--json")[1])[0]["id"] == case.id
    )
    for other in (case.title, case.parties[0], f"{case.case_number}之一"):
        assert "no case with the id" in run("remove", other, "--library", folder)[2]
    twin = judgment().replace(
        china.parse_judgment("", judgment(), {}).case_number, case.case_number
    )
    [added] = library.add(write(tmp_path, "twin.txt", twin))
    for command in ("show", "remove"):
        status, _, err = run(command, "(2022)示0102刑初118号", "--library", folder)
        assert status == 1 and case.id in err and added.id in err
    assert len(library) == 41
    library.remove(added.id)
    assert library.remove("(2022)示0102刑初118号", case.id).ids == (case.id,)


@pytest.mark.slow
def test_every_kind_of_model_forgets(library, folder, tmp_path, llm, tiny_bert):
    add(library, tmp_path, retrain=True, llm=llm.url, encoder=tiny_bert)
    sizes = {"steps": 1, "step_size": 2, "validate": False, "use": True}
    library.fine_tune(KBertTraining(base=tiny_bert, tokens=32, knowledge="graph", **sizes))
    library.fine_tune(RerankerTraining(**sizes | {"steps": 25}))

    def vectors():
        with closing(sqlite3.connect(folder / "vector-cache.sqlite")) as cache:
            return cache.execute("SELECT count(*) FROM vectors").fetchone()[0]

    before = vectors()
    assert "(kbert, reranker)" in library.remove("case-k4471").notes[0]
    assert not traces(folder) and vectors() == before - 1
    assert library.search(DRUNK_DRIVING, rerank=True).hits[0].case.charges == ("危险驾驶罪",)
    library.add(encoder="static")
    assert not (folder / "vector-cache.sqlite").exists()


@pytest.mark.slow
def test_a_case_removed_during_a_training_leaves_its_model(library, folder, tmp_path):
    add(library, tmp_path, retrain=True)

    def remove(step, *_):
        if step == "Training fusion":
            library.remove("case-k4471")

    library.fine_tune(FusionTraining(steps=1, step_size=2, validate=False), progress=remove)
    assert [*folder.glob("fusion-*")] and not traces(folder)


@pytest.mark.slow
def test_only_the_latest_checkpoint_of_a_kind_is_kept(library, folder):
    library.fine_tune(FusionTraining(steps=1, step_size=2, validate=False, use=True))
    for seed in (1, 2):
        library.fine_tune(FusionTraining(steps=1, step_size=2, validate=False, seed=seed))
    assert len([*(folder / "checkpoints").iterdir()]) == 1
