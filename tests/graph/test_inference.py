import numpy as np
import pytest
import torch

from casekin.core.records import Analysed, silent
from casekin.graph.inference import sharpened
from casekin.graph.training import train_law_model
from tests.samples import CRIMINAL_LAW, write


def train(cases, descriptions=(), bare=()):
    told = [([facts], law) for facts, law in cases]
    return train_law_model(told, dict(descriptions), 0, torch.device("cpu"), silent, bare)


def test_an_article_that_no_case_cites_is_inferred_from_its_text():
    cases = [({"窃得": 1, "被告人": 1}, ["provision/刑法:264"])] * 30
    model = train(cases, {"provision/刑法:114": {"放火": 1, "焚烧": 1}})
    inferred = model.infer(Analysed("", {"被告人": 1, "放火": 1}), 1)
    assert list(inferred) == ["provision/刑法:114"]


def test_a_score_is_the_chance_that_a_provision_applies():
    """Three provisions always apply together, so none has more than a third of the softmax."""
    always = [f"provision/刑法:{number}" for number in (347, 356, 357)]
    random = np.random.default_rng(0)

    def facts(topic):
        return {f"{topic}{word}": 1 for word in random.choice(300, 20)}

    cases = [(facts("毒品"), always) for _ in range(1000)]
    cases += [(facts("窃得"), ["provision/刑法:264"]) for _ in range(1000)]
    model = train(cases)
    unseen = [model.infer(Analysed("", facts("毒品")), 5) for _ in range(50)]
    inferred = {node: np.mean([one[node] for one in unseen]) for node in unseen[0]}
    assert min(inferred[node] for node in always) > 0.75
    assert inferred["provision/刑法:264"] < 0.1


def test_a_charge_that_no_case_has_is_inferred_from_everyday_words(library, tmp_path):
    article = "第三百四十一条 违反狩猎法规，破坏野生动物资源的，处拘役。"
    library.add(statutes=write(tmp_path, "more.md", f"{CRIMINAL_LAW}\n{article}\n"))
    result = library.search("他在禁猎期用粘网捕鸟，捉到麻雀三十只")
    assert next(iter(result.charges)) == "非法狩猎罪"
    assert str(result.provisions[0].provision) == "刑法:341"


def test_the_cases_of_each_subject_are_read_back_from_the_priors():
    counts = {"cause/民间借贷纠纷": 30, "cause/离婚纠纷": 4, "charge/盗窃罪": 7}
    cases = [({"word": 1}, [label]) for label, count in counts.items() for _ in range(count)]
    described = {label: {label: 1} for label in [*counts, "charge/抢夺罪"]}
    model = train([*cases, ({"word": 1}, [])], described)
    found = dict(zip(model.heads[1], model.cases_of_subjects, strict=True))
    assert found == pytest.approx({"": 0, "charge/抢夺罪": 0, **counts}, abs=1e-3)
    assert model.cases_without_subject == pytest.approx(1)


def test_a_few_words_are_thin_evidence_against_a_common_offence():
    cases = [({"取走": 1, f"word{n}": 1}, ["charge/盗窃罪"]) for n in range(60)]
    model = train(cases, {"charge/抢夺罪": {"手机": 1}, "charge/盗窃罪": {"取走": 1}})
    row, theft = model.words.tfidf([{"手机": 1}]), model.heads[1].index("charge/盗窃罪")
    few, whole = (model.shares(model.evidence(row), told)[1][0, theft] for told in (1 / 25, 1))
    assert few > 1000 * whole > 0


def test_a_statutes_bare_wording_counts_for_less_than_an_offences_description():
    offence, claim = "provision/刑法:264", "provision/民法典:675"
    cases = [({f"word{n}": 1}, [offence, claim]) for n in range(10)]
    model = train(cases, {offence: {"财物": 1}, claim: {"借款": 1}}, bare=[claim])
    inferred = model.infer(Analysed("", {"财物": 1, "借款": 1}), 2)
    assert inferred[offence] > 10 * inferred[claim]


def test_sharpened_priors_leave_other_labels_their_share():
    odds = np.exp(sharpened(np.log([3, 1, 4.0]), np.array([True, True, False]), 2))
    assert odds == pytest.approx([3.6, 0.4, 4])


@pytest.mark.parametrize(
    ("query", "charge"),
    [("张某盗窃手机", "盗窃罪"), ("入户盗窃", "盗窃罪"), ("酒后驾车", "危险驾驶罪")],
)
def test_statutes_do_not_draw_a_short_query_to_a_rare_offence(library, tmp_path, query, charge):
    rare = "第一百一十四条 以其他危险方法危害公共安全的，处拘役。\n第一百二十条之六 明知是宣扬恐怖主义的物品而非法持有的，处拘役。"
    library.add(
        statutes=write(
            tmp_path,
            "more.md",
            CRIMINAL_LAW.replace("第一百三十三条", f"{rare}\n第一百三十三条", 1),
        )
    )
    assert next(iter(library.search(query).charges)) == charge
