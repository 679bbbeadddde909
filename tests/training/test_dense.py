import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sentence_transformers import SentenceTransformer

from casekin import DenseTraining, InputError, LibraryError
from casekin.neural import fitting
from casekin.retriever.mining import mine_judged_pairs
from casekin.training.training_set import CURRENT, compare_models
from tests.samples import DRUNK_DRIVING, lines, write


@pytest.fixture
def training(tiny_bert):
    return DenseTraining(base=tiny_bert, tokens=48, max_windows=2, steps=6, step_size=8)


@pytest.mark.slow
def test_training_lowers_the_loss_and_the_result_is_a_sentence_transformer(
    run, folder, tiny_bert, tmp_path
):
    status, out, error = run(
        *("train", "dense", "--base", tiny_bert, "--tokens", 48, "--steps", 40, "--use"),
        *("--step-size", 8, "--learning-rate", 0.003, "--negatives", 2, "--batch-size", 16),
        *("--triples", "triples.jsonl", "--out", "tuned", "--library", folder, "--json"),
    )
    assert status == 0, error
    [report] = lines(out)
    assert np.mean(report["losses"][-8:]) < 0.8 * np.mean(report["losses"][:8])
    assert (report["held_out"], set(report["validation"])) == (4, {"current", "new"})
    [info] = lines(run("info", "--json", "--library", folder)[1])
    assert info["models"]["encoder"].endswith("fine-tuned")
    saved, kept, base = (
        SentenceTransformer(str(name)).encode("醉驾")
        for name in (tmp_path / "tuned", info["models"]["encoder_folder"], tiny_bert)
    )
    assert np.allclose(saved, kept)
    assert not np.allclose(saved, base, atol=0.01)
    triples = lines((tmp_path / "triples.jsonl").read_text("utf-8"))
    charges = {c["id"]: set(c["charges"]) for c in lines(run("list", "--json")[1])}
    assert len(triples) == 2 * 36
    assert not any(charges[t["positive_id"]] & charges[t["negative_id"]] for t in triples)


def test_a_model_that_does_not_win_is_kept_aside(library, training, tmp_path):
    training = replace(training, out=tmp_path / "tuned")
    before = library.rank(DRUNK_DRIVING).scores.tolist()
    assert not library.fine_tune(training).used
    assert library.rank(DRUNK_DRIVING).scores.tolist() == before
    steps = []
    assert library.fine_tune(
        replace(training, use=True), progress=lambda s, *_: steps.append(s)
    ).used
    assert "Training dense" not in steps
    assert library.rank(DRUNK_DRIVING).scores.tolist() != before


@pytest.mark.parametrize(
    ("gains", "used"),
    [((0.2, 0.0), True), ((0.2, -0.01), False), ((0.0, 0.0), False), ((0.001, 0.0), False)],
)
def test_a_win_is_significant_on_one_task_and_no_loss_on_the_other(training, gains, used):
    def validate(system):
        noise = np.resize([0.1, -0.1], 50)
        return {
            task: np.full(50, 0.5) + (system != CURRENT) * (gain + noise * bool(gain))
            for task, gain in zip("ab", gains, strict=True)
        }

    assert compare_models(training, [], validate, 50, None).used == used


@pytest.mark.slow
def test_a_resumed_training_ends_as_an_unbroken_one(library, training, monkeypatch):
    training = replace(training, use=True)

    def interrupt(step, done, total):
        if (step, done) == ("Training dense", 3):
            raise KeyboardInterrupt

    unbroken = library.fine_tune(training).losses
    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        library.fine_tune(training, progress=interrupt)
    [checkpoint] = Path(library.info()["library"], "checkpoints").iterdir()
    whole = checkpoint.read_bytes()
    checkpoint.write_bytes(whole[:100])
    with pytest.raises(LibraryError, match="delete it"):
        library.fine_tune(training)
    checkpoint.write_bytes(whole)
    seen = []
    resumed = library.fine_tune(training, progress=lambda *step: seen.append(step[:2]))
    assert [done for step, done in seen if step == "Training dense"] == [4, 5, 6]
    assert resumed.losses == pytest.approx(unbroken, abs=1e-6)


@pytest.mark.slow
def test_positives_come_from_qrels(run, folder, demo, tiny_bert, tmp_path):
    good, poor = demo.rank(DRUNK_DRIVING, k=2, signals=["bm25"]).ids
    write(tmp_path, "queries.jsonl", json.dumps({"id": "q", "text": DRUNK_DRIVING}))
    write(tmp_path, "qrels", f"q 0 {good} 2\nq 0 {poor} 1")
    command = [
        *("train", "dense", "--base", tiny_bert, "--tokens", 32, "--steps", 1, "--no-use"),
        *("--queries", "queries.jsonl", "--qrels", "qrels", "--library", folder),
    ]
    assert run(*command, "--relevant", 2, "--negatives", 10, "--triples", "t.jsonl")[0] == 0
    triples = lines((tmp_path / "t.jsonl").read_text("utf-8"))
    assert {triple["positive_id"] for triple in triples} == {good}
    assert poor in {triple["negative_id"] for triple in triples}
    assert "check the ids, and --relevant" in run(*command, "--relevant", 3)[2]


def test_every_judged_positive_is_drawn():
    ones = sparse.csr_array(np.ones((40, 1), np.float32))
    pairs = mine_judged_pairs(ones[[0]], ones.T.tocsr(), ones, [dict.fromkeys(range(25), True)])
    assert set(pairs.draw(np.random.default_rng(0), 300, 0)[1]) == set(range(25))


def test_an_unjudged_case_under_the_relevant_law_is_no_negative():
    law = sparse.csr_array(np.eye(2, dtype=np.float32)[[0, 0, 0, 1]])
    words = sparse.csr_array(np.ones((4, 1), np.float32))
    pairs = mine_judged_pairs(words[[0]], words.T.tocsr(), law, [{0: True, 1: False}])
    assert pairs.false_negatives([0], np.arange(4)).tolist() == [[True, False, True, False]]


@pytest.mark.parametrize("setting", [{"steps": 0}, {"temperature": 0.0}, {"pooling": "x"}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        DenseTraining(**setting)
