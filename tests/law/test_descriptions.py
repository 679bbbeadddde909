import pytest

from casekin.graph import nodes
from casekin.law import china, india
from casekin.law.china.charges import official_charge
from casekin.law.tables import table_lines


@pytest.mark.parametrize(
    ("law", "name", "node"),
    [
        (china, "帮信罪", "charge/帮助信息网络犯罪活动罪"),
        (china, "帮信", "charge/帮助信息网络犯罪活动罪"),
        (china, "掩隐", "charge/掩饰、隐瞒犯罪所得、犯罪所得收益罪"),
        (china, "贩毒", "charge/走私、贩卖、运输、制造毒品罪"),
        (china, "偷税罪", "charge/逃税罪"),
        (china, "信用卡", "cause/信用卡纠纷"),
        (china, "劳资纠纷", "cause/劳动争议"),
        (china, "居间合同", "cause/中介合同纠纷"),
        (china, "网络购物合同纠纷", "cause/信息网络买卖合同纠纷"),
        (india, "Dowry  death", "provision/Indian Penal Code:304B"),
        (india, "anticipatory bail", "provision/Code of Criminal Procedure:438"),
    ],
)
def test_a_user_may_give_an_everyday_or_an_older_name(law, name, node):
    assert nodes.find_node(name, law) == node


def test_a_judgment_is_not_read_by_everyday_names():
    assert official_charge("贩毒") is None


@pytest.mark.parametrize("cause", ["居间合同纠纷", "中介合同纠纷"])
def test_a_case_keeps_the_name_it_was_filed_under_and_stands_at_todays(cause):
    case = china.parse_judgment("1", f"民事判决书\n原告甲诉被告乙{cause}一案，本院依法审理。", {})
    assert case.cause == cause
    assert nodes.subjects_of(case, china) == ["cause/中介合同纠纷"]


def test_every_charge_and_cause_is_described_under_todays_name():
    charges = [line.split()[0] for line in table_lines(china.__name__, "charges.txt")]
    tree = china.cause_tree()
    named = set(map(china.current_name, [*charges, *tree, *tree.values()]))
    assert named <= set(china.subjects())
    assert [n for n in china.subjects() if (china.find_charge(n) or china.find_cause(n)) != n] == []


def test_a_charges_first_article_is_the_one_that_defines_it():
    charges = [one for one in china.subjects().values() if china.defining_provision(one.name)]
    assert [
        one.name for one in charges if one.provisions[0] != china.defining_provision(one.name)
    ] == []
