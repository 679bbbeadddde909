import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from casekin import KBertTraining, Library
from casekin.core.records import Analysed, Span, silent
from casekin.core.settings import Hardware
from casekin.graph.injection import graph_knowledge, query
from casekin.graph.kbert import KBert, Task
from casekin.graph.mixing import EVEN, Opinions, fit_lines, mixed, opinion
from casekin.law import china
from casekin.neural.devices import fitting_into
from casekin.neural.fitting import Run
from tests.samples import DRUNK_DRIVING, lines, write

TEXT = "他殴打店主后逃逸"


def kbert(base, knowledge, layers=None, tokens=512):
    task = Task(["provision/刑法:234"], knowledge, tokens, "bce")
    return KBert(base, layers, task, china, Hardware("cpu"))


def test_without_knowledge_it_is_plain_bert(tiny_bert):
    model, texts = kbert(tiny_bert, {}), [TEXT, DRUNK_DRIVING]
    inputs = model.tokenizer(texts, padding=True, return_tensors="pt")
    real = inputs["attention_mask"].bool()
    ours = model.states([model.tree(text) for text in texts])
    assert torch.allclose(ours[real], model.body(**inputs).last_hidden_state[real], atol=1e-5)


def test_a_branch_follows_its_term_and_takes_soft_positions(tiny_bert):
    model = kbert(tiny_bert, {"殴打": ["伤害", "行为"]})
    tree = model.tree(TEXT)
    assert (
        "".join(model.tokenizer.convert_ids_to_tokens(tree.ids))
        == "[CLS]他殴打伤害行为店主后逃逸[SEP]"
    )
    assert tree.positions == [0, 1, 2, 3, 4, 5, 4, 5, 4, 5, 6, 7, 8, 9]
    assert tree.visible[4].nonzero()[0].tolist() == [2, 3, 4, 5]


def test_an_injected_token_is_invisible_outside_its_branch(tiny_bert):
    def changed(layers):
        models = [kbert(tiny_bert, {"殴打": [first, "行为"]}, layers) for first in ("伤害", "财物")]
        a, b = (model.states([model.tree(TEXT)])[0] for model in models)
        return (a != b).any(dim=1).nonzero()[:, 0].tolist()

    assert changed(layers=1) == [2, 3, 4, 5]
    assert 0 in changed(layers=2)  # [CLS] hears of it through the term


def test_a_tree_keeps_to_its_length(tiny_bert):
    tree = kbert(tiny_bert, {"殴打": ["伤害" * 4], "逃逸": ["行为" * 9]}, tokens=20).tree(TEXT * 9)
    assert (len(tree.ids), tree.in_trunk.sum()) == (20, 12)


def test_the_graph_gives_knowledge_of_any_spelling(demo):
    tree, whole = (graph_knowledge(demo.graph(), china, whole=w) for w in (False, True))
    assert query("他拳打脚踢", tree, china) == {Span(1, 5): ["是一种暴力行为"]}
    assert len(whole["殴打"]) > 1


@pytest.mark.slow
def test_once_chosen_it_serves_statutes_and_search(run, folder, tiny_bert):
    def inferred(command):
        [line] = lines(run(command, DRUNK_DRIVING, "--json", "--library", folder)[1])
        return line["provisions"][0]["article"], line["provisions"][0]["score"]

    linear = inferred("statutes")
    with Library.open(folder) as library:
        settings = {"tokens": 96, "steps": 60, "step_size": 16, "learning_rate": 0.002}
        report = library.fine_tune(KBertTraining(base=tiny_bert, use=True, **settings))
        assert report.losses[-1] < 0.3 * report.losses[0]
        own = next(case for case in library.cases() if "危险驾驶罪" in case.charges)
        assert library.statutes(china.narrative(own))[0].provision.article == "133-1"
    assert inferred("statutes") == inferred("search") != linear
    next(folder.glob("kbert-*/head.safetensors")).write_bytes(b"")
    assert "train statutes --model linear" in run("statutes", "醉驾", "--library", folder)[2]
    assert run("train", "statutes", "--model", "linear", "--library", folder)[0] == 0
    assert inferred("statutes") == linear


def test_law_that_it_never_saw_is_still_inferred(library, tiny_bert):
    thefts = [case.id for case in library.cases() if "盗窃罪" in case.charges]
    library.fine_tune(KBertTraining(base=tiny_bert, steps=1, use=True), hold_out=thefts)
    assert library.statutes("深夜入户窃得手机，盗窃财物")[0].provision.article == "264"


def test_held_out_cases_choose_the_mix_and_calibrate_it():
    """The default is right half of the time and says 0.95; K-BERT is sure, and guesses."""
    a, b = "provision/刑法:264", "provision/刑法:266"
    cases = [
        Opinions({a: 0.95, b: 0.01}, {a: guess, b: 1 - guess}, truth)
        for guess in (0.99, 0.01)
        for truth in ([a], [])
    ] * 50
    lines = fit_lines(cases)
    assert lines[0][2] < 0.02 < lines[0][1] and lines[1] == [*EVEN]
    assert mixed(cases[0].default, cases[0].kbert, lines)[a] == pytest.approx(0.5, abs=0.05)


def test_it_is_mixed_for_whole_facts_and_validated_by_label(library, demo, tiny_bert):
    report = library.fine_tune(KBertTraining(base=tiny_bert, tokens=64, steps=1, use=True))
    assert [*report.validation["new"]] == ["recall at tolerance -1", "its mean by label"]
    assert [*report.mix] == ["default", "K-BERT"]
    assert library.statutes("醉驾")[0].score == pytest.approx(demo.statutes("醉驾")[0].score, 0.01)
    alone, plain = (own.statutes(DRUNK_DRIVING, k=2) for own in (library, demo))
    assert alone[0].provision == plain[0].provision and alone != plain
    library.prepare([TEXT, DRUNK_DRIVING])
    assert library.statutes(DRUNK_DRIVING)[0].score == pytest.approx(alone[0].score, abs=0.01)


def test_a_label_that_no_case_has_is_learnt_from_its_description(tiny_bert, tmp_path):
    labels = ["charge/危险驾驶罪", "charge/盗窃罪", "charge/故意伤害罪"]
    model = KBert(tiny_bert, None, Task(labels, {}, 32, "bce"), china, Hardware("cpu"))
    run = Run(KBertTraining(steps=1, step_size=2), Hardware("cpu"), tmp_path / "checkpoint", silent)
    described = dict(zip(labels, ["醉酒驾驶", "入户窃取财物", "殴打他人致轻伤"], strict=True))
    model.learn([(DRUNK_DRIVING, labels[:1])] * 4, described, run)
    assert [np.argmax(model.queries.get(text)) for text in ("入户窃取", "殴打他人")] == [1, 2]
    model.task = replace(model.task, cases=[10**6, 0, 0])
    said = opinion(model, Analysed("殴打他人", {}), dict.fromkeys(labels, 0.25), 3)
    own = min(model.queries.get("殴打他人")[0], 0.99)
    assert [*said.values()] == pytest.approx([own, 0.25, 0.25], abs=1e-3)


@pytest.mark.parametrize(
    ("gigabytes", "texts"), [(0.1, 1), (6, 8), (22, 32), (78, 128), (900, 256)]
)
def test_a_cards_memory_chooses_the_batch(gigabytes, texts):
    assert fitting_into(int(gigabytes * 1e9)) == texts


@pytest.mark.parametrize(
    "flags",
    [
        ["--loss", "ce"],
        ["--tokens", 256],
        *(["--knowledge", k] for k in ("none", "graph", "a.spo")),
    ],
)
def test_each_ablation_is_scored(run, tiny_bert, tmp_path, flags):
    write(tmp_path, "a.spo", "驾车\t义原\t驾驶\r\n\n")
    facts = [
        {"fact": DRUNK_DRIVING + "。" * n, "meta": {"relevant_articles": [133]}} for n in range(6)
    ]
    write(tmp_path, "facts.jsonl", "\n".join(map(json.dumps, facts)))
    status, out, error = run(
        *("eval", "statutes", "facts.jsonl", "--model", "kbert", "--base", tiny_bert),
        *("--steps", 2, "--step-size", 2, "--json", *flags),
    )
    assert status == 0, error
    recalls = {row["system"]: row["metrics"]["R@-1"] for row in lines(out)}
    assert (list(recalls), recalls["default"]) == (["default", "K-BERT", "most frequent"], 1)


def test_a_win_on_the_librarys_own_cases_does_not_switch_it(library, tiny_bert, monkeypatch):
    scores = iter([np.zeros(50), np.ones(50)])
    monkeypatch.setattr("casekin.training.provisions._recalls", lambda _: {"recall": next(scores)})
    report = library.fine_tune(KBertTraining(base=tiny_bert, tokens=64, steps=1))
    assert report.validation == {"current": {"recall": 0}, "new": {"recall": 1}}
    assert not report.used and library.info()["optional_models"] == []
