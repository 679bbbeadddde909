import json

import pytest

from casekin.core.errors import InputError
from casekin.core.records import silent
from casekin.eval.selfcheck import half_of
from casekin.eval.subjects import calibration_error, evaluate_subjects


def in_report(text):
    return next(own for n in range(99) if half_of(own := text + "。" * n) == "report")


def test_facts_are_scored_by_their_cause_charge_and_articles(library, tmp_path):
    drunk = in_report("被告人醉酒驾驶轿车，血液酒精含量为180毫克")
    records = [
        {"text": drunk, "label": "危险驾驶罪、妨害作证罪"},
        {"text": drunk, "label": "危险驾驶罪"},
        {"text": drunk, "label": "间谍罪"},
        {
            "facts": in_report("被告绕过中介公司跳单，拒付居间服务费和佣金"),
            "causes": ["居间合同纠纷"],
            "articles": ["《中华人民共和国合同法》第四百二十六条", "《民事诉讼法》第一百四十四条"],
        },
    ]
    file = tmp_path / "facts.jsonl"
    file.write_text("\n".join(map(json.dumps, records)), "utf-8")
    causes, charges, articles = evaluate_subjects(library, file, "report", silent)
    assert (causes.metrics["first"], articles.metrics["in five"]) == (1, 1)
    assert charges.metrics["first"] == charges.metrics["in five"] == pytest.approx(2 / 3)
    assert charges.details == {"facts": 3, "labels": 3}
    with pytest.raises(InputError, match="no facts in its choose half"):
        evaluate_subjects(library, file, "choose", silent)


def test_a_record_of_another_layout_is_refused_by_its_line(library, tmp_path):
    file = tmp_path / "facts.jsonl"
    file.write_text('{"text": "借款"}', "utf-8")
    with pytest.raises(InputError, match="line 1: expected"):
        evaluate_subjects(library, file, "report", silent)


def test_the_calibration_error_is_taken_within_each_tenth():
    assert calibration_error([0.8] * 5, [1, 1, 1, 1, 0]) == pytest.approx(0)
    assert calibration_error([1.0, 0.2], [0, 1]) == pytest.approx(0.9)
