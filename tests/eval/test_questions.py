import json

import pytest

from casekin import InputError, Provision
from casekin.core.records import silent
from casekin.eval import questions
from casekin.eval.questions import Question
from casekin.law import china

THEFT = "被告人深夜潜入他人住宅，窃取现金三千元和手机一部"
LOAN = "被告向原告借款十万元并出具借条，到期后没有还款"


def written(path, *records):
    path.write_text("\n".join(json.dumps(record) for record in records), "utf-8")
    return path


def test_reads_stard_and_json_lines_alike(tmp_path):
    written(
        tmp_path / "queries.json",
        [{"问题": "甲", "match_name": ["中华人民共和国民法典第五十六条"]}],
    )
    lines = written(tmp_path / "own.jsonl", {"text": "甲", "articles": ["民法典:56"]})
    expected = [Question("甲", (Provision("民法典", "56"),))]
    assert questions.read_questions(tmp_path, china, None) == expected
    assert questions.read_questions(lines, china, None) == expected


def test_splits_by_the_hash_of_the_text(tmp_path):
    path = written(tmp_path / "q.jsonl", *({"text": t, "articles": ["刑法:1"]} for t in "ace"))
    halves = [questions.read_questions(path, china, half) for half in ("choose", "report")]
    # Their SHA-256 digests start with 0xca, 0x2e and 0x3f.
    assert [[question.text for question in half] for half in halves] == [["a", "c"], ["e"]]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": "甲", "articles": []}, "line 1: a question looks like"),
        ({"text": "甲", "articles": ["民法典"]}, "'民法典' is no provision"),
    ],
)
def test_refuses_a_malformed_question(tmp_path, record, cause):
    with pytest.raises(InputError, match=cause):
        questions.read_questions(written(tmp_path / "q.jsonl", record), china, None)


def test_scores_the_share_of_each_questions_articles_in_any_numbering(demo):
    absent = Provision("示例法", "1")
    asked = [Question(THEFT, (Provision("刑法", "264", "1979"), absent)), Question(LOAN, (absent,))]
    [row] = questions.score_questions(demo, asked, "own", silent)
    assert [row.metrics[name] for name in ("R@1", "R@10", "MRR")] == [0.25, 0.25, 0.5]


def test_counts_civil_questions_that_get_criminal_law_first(demo, tmp_path):
    topics = [(THEFT, "侵权"), (LOAN, "债权债务"), (THEFT, "刑事辩护")]
    path = written(tmp_path / "t.jsonl", *({"text": text, "topic": t} for text, t in topics))
    texts = questions.read_civil_topics(path, None)
    [row] = questions.score_civil_topics(demo, texts, "topics", silent)
    assert row.metrics == {"criminal first": 0.5}
