import json

import pytest

from casekin import CrossEncoderTraining, InputError, QuestionTraining
from casekin.core.records import Topic, silent
from casekin.eval.experiment import run_systems
from tests.samples import lines, write

THINGS = ("手机", "轿车", "房屋", "电缆")
ACT = "# 示例物品保管法\n\n" + "".join(
    f"第{number}条 {thing}丢失的，保管人应当赔偿。\n\n"
    for number, thing in zip("一二三四", THINGS, strict=True)
)
# No word of a question tells its article, so only a model that has learnt can.
PEOPLE = ("学生", "司机", "工人", "医生")
QUESTIONS = [
    (f"{who}的东西丢失{days}天，保管人赔偿吗", ["示例物品保管法:3"])
    for who in PEOPLE
    for days in range(1, 11)
]


@pytest.fixture
def statutes(empty, tmp_path):
    empty.add(statutes=write(tmp_path, "示例物品保管法.md", ACT))
    return empty


def firsts(library):
    asked = (f"{who}的东西丢失了，保管人赔偿吗" for who in PEOPLE)
    found = ([own.provision for own in library.statutes(text, k=30)] for text in asked)
    return "".join(next(p.article for p in own if p.act == "示例物品保管法") for own in found)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (QuestionTraining, {"steps": 15, "step_size": 4}),
        (CrossEncoderTraining, {"steps": 120, "step_size": 2, "negatives": 3}),
    ],
)
def test_it_learns_what_the_words_cannot_tell(statutes, tiny_bert, kind, settings):
    assert (before := firsts(statutes)) != "3333"
    training = kind(base=tiny_bert, questions=QUESTIONS, learning_rate=0.003, use=True, **settings)
    assert statutes.fine_tune(training).held_out == 8
    assert firsts(statutes) == "3333"
    assert statutes.drop(kind.MODEL) and firsts(statutes) == before


def test_a_model_that_does_not_win_is_not_used(statutes, run, tiny_bert, tmp_path):
    rows = (json.dumps({"text": text, "articles": names}) for text, names in QUESTIONS[:10])
    file, folder = write(tmp_path, "asked.jsonl", "\n".join(rows)), statutes.info()["library"]
    before = statutes.statutes(QUESTIONS[0][0], k=4)
    for command in ("questions", "cross-encoder"):
        options = ("--base", tiny_bert, "--steps", 1, "--step-size", 2, "--library", folder)
        [report] = lines(run("train", command, file, *options, "--json")[1])
        assert [*report["validation"]["new"]] == ["recall@10"] and not report["used"]
    assert statutes.statutes(QUESTIONS[0][0], k=4) == before


def test_a_cross_encoder_reads_passages_only_on_request(library, demo, tiny_bert, tmp_path):
    library.add(statutes=write(tmp_path, "示例物品保管法.md", ACT))
    settings = {"steps": 1, "step_size": 2, "validate": False, "use": True}
    library.fine_tune(CrossEncoderTraining(base=tiny_bert, questions=QUESTIONS, **settings))
    plain, read = (library.search(issue="利息是否过高", rerank=r).hits for r in (None, True))
    assert "cross-encoder" not in plain[0].signals
    scores = {hit.id: hit.score for hit in plain}
    assert read[0].score == pytest.approx(scores[read[0].id] + read[0].signals["cross-encoder"] / 2)
    assert library.info()["optional_models"] == ["cross-encoder"]
    runs = run_systems(library, [Topic("q", question := "利息是否过高")], silent)
    assert runs["reranked"]["q"][:10] == [*library.rank(question, k=10, rerank=True).ids]


def test_questions_whose_articles_are_not_loaded_are_refused(library):
    with pytest.raises(InputError, match="among the loaded statutes"):
        library.fine_tune(QuestionTraining(questions=QUESTIONS))
