import pytest
import torch

from casekin.core.errors import InputError
from casekin.core.records import Analysed, silent
from casekin.graph import nodes
from casekin.graph.joining import infer_law
from casekin.graph.subjects import shipped_model
from casekin.graph.training import train_law_model
from casekin.law import china, india

LOAN = (
    "被告因资金周转向原告借款五万元，出具借条，约定月息二分，到期后经多次催要，至今未偿还本金及利息"
)
HONEY = (
    "原告在被告经营的超市购买蜂蜜十瓶，回家后发现标签没有生产日期，且已经超过保质期，不符合食品安全标准，"
    "原告持购物小票找商家协商未果，请求退还价款并支付十倍赔偿"
)


def infer(query, library=None, kind=None, law=china):
    text = law.normalise(query)
    return infer_law(Analysed(text, law.count_words(text)), 5, kind, law, library)


def first(inferred, *kinds):
    return next(nodes.name_of(node) for node in inferred.chances if nodes.kind_of(node) in kinds)


def library_of(*groups, law=china):
    cases = [
        ([law.count_words(text)], labels) for text, labels, count in groups for _ in range(count)
    ]
    subjects = (
        node for _, labels, _ in groups for node in labels if not node.startswith("provision")
    )
    described = {node: law.count_words(nodes.name_of(node)) for node in subjects}
    return train_law_model(cases, described, 0, torch.device("cpu"), silent)


@pytest.fixture(scope="module")
def lending():
    return library_of((LOAN, ["cause/民间借贷纠纷", "provision/合同法:206"], 60))


@pytest.mark.parametrize(
    ("query", "kind", "subject", "provision"),
    [
        ("老板拖欠工资三个月怎么办", "civil", "追索劳动报酬纠纷", "劳动合同法:30"),
        ("小股东要求查阅公司会计账簿和会计凭证", "civil", "股东知情权纠纷", "公司法@2023:57"),
        ("被邻居家没拴绳的狗咬了", "civil", "饲养动物损害责任纠纷", "民法典:1245"),
        ("酒后驾车", "criminal", "危险驾驶罪", "刑法:133-1"),
        (
            "跑分",
            "criminal",
            "帮助信息网络犯罪活动罪",
            "刑法:287-2",
        ),  # slang for moving fraud money
        ("仙人跳", "criminal", "敲诈勒索罪", "刑法:274"),  # a badger game
        ("侵公", "criminal", "侵犯公民个人信息罪", "刑法:253-1"),
        ("我弟弟在网上给人跑分被抓了", "criminal", "帮助信息网络犯罪活动罪", "刑法:287-2"),
        ("被人仙人跳要了两万块", "criminal", "敲诈勒索罪", "刑法:274"),
        ("因为侵公被公安传唤了", "criminal", "侵犯公民个人信息罪", "刑法:253-1"),
        ("人社局不认工伤", "administrative", "工伤认定", "工伤保险条例:14"),
    ],
)
def test_law_is_inferred_with_no_library_or_one_of_other_matters(
    lending, query, kind, subject, provision
):
    for inferred in (infer(query), infer(query, lending)):
        assert max(inferred.kinds, key=inferred.kinds.get) == kind
        assert first(inferred, nodes.CHARGE, nodes.CAUSE) == subject
        assert first(inferred, nodes.PROVISION) == provision


def test_small_talk_has_no_law(lending):
    for library in (None, lending):
        inferred = infer("今天天气很好，我想吃红烧肉", library)
        assert max(inferred.chances.values(), default=0) < 0.05
        assert inferred.no_matter > 0.9


def test_a_library_adds_what_its_cases_cite_to_the_defining_articles(lending):
    chances = infer(LOAN, lending).chances
    assert chances["cause/民间借贷纠纷"] > 0.7
    assert chances["provision/合同法:206"] > 0.4
    assert "provision/民法典:667" in chances


@pytest.mark.parametrize(
    "cause", ["买卖合同纠纷", "打假索赔纠纷"]
)  # the courts' tree lacks the second
def test_many_like_cases_teach_how_their_court_files_a_matter(cause):
    library = library_of((HONEY, [f"cause/{cause}"], 300), (LOAN, ["cause/民间借贷纠纷"], 300))
    assert infer(HONEY, library).chances[f"cause/{cause}"] > 3 * infer(HONEY).chances.get(
        f"cause/{cause}", 0.01
    )
    assert first(infer("前妻不让我见孩子", library), nodes.CAUSE) == "探望权纠纷"


def test_a_kind_rules_the_others_out():
    query = "在饭店与人争吵，被对方打成轻伤，花了医疗费"
    criminal, civil = (infer(query, kind=kind) for kind in ("criminal", "civil"))
    assert first(criminal, nodes.CHARGE, nodes.CAUSE) == "故意伤害罪"
    assert first(civil, nodes.CHARGE, nodes.CAUSE) == "生命权、身体权、健康权纠纷"
    assert (criminal.kinds["civil"], civil.kinds["criminal"]) == (0, 0)
    assert not any("刑法" in node for node in civil.chances)
    with pytest.raises(InputError, match="no kind of matter"):
        infer(query, kind="tort")


def test_an_indian_section_is_inferred_whatever_the_library_cites():
    text = "land acquired by notification and the collector awarded compensation to the wife"
    library = library_of((text, ["provision/Land Acquisition Act:23"], 60), law=india)
    for own in (None, library):
        inferred = infer("Wife claims maintenance from her husband", own, law=india)
        assert first(inferred, nodes.PROVISION) == "Code of Criminal Procedure@1973:125"


def test_a_local_act_is_inferred_from_the_librarys_cases_alone():
    ferry = "provision/Goa Ferries Act:7"
    library = library_of(
        ("the boatman overloaded the ferry with cattle", [ferry], 3),
        ("the accused stabbed a shepherd with a knife", ["provision/Indian Penal Code:302"], 3),
        law=india,
    )
    assert infer("an overloaded ferry", library, law=india).chances[ferry] > 0.5
    for other in ("who won the cricket match", "Wife claims maintenance from her husband"):
        assert infer(other, library, law=india).chances.get(ferry, 0) < 0.05


@pytest.mark.parametrize("law", [china, india])
def test_the_shipped_weights_are_those_of_the_tables(law):
    model, subjects = shipped_model(law), law.subjects().values()
    assert [nodes.name_of(label) for label in model.labels] == [one.name for one in subjects]
    words = {
        word for one in subjects for word in law.count_words(law.normalise(" ".join(one.wordings)))
    }
    assert words - set(model.terms.names) == set()
