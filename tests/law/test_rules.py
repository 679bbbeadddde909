import pytest

from casekin.core.records import Span
from casekin.law import china, rules
from casekin.law.china.figures import find_quantities


def extract(text):
    text = china.normalise(text)
    return text, rules.extract(text, [Span(0, len(text))], china)


def names(text):
    return {entity.name for entity in extract(text)[1].entities}


def test_finds_typed_entities_and_their_relations():
    text, found = extract("被告人对店主拳打脚踢，致其轻伤，后自首。")
    assert [(e.kind, e.name, e.span.of(text)) for e in found.entities][:2] == [
        ("role", "被告人", "被告人"),
        ("behaviour", "殴打", "拳打脚踢"),
    ]
    assert {(head.name, kind, tail.name) for head, kind, tail in found.relations} == {
        ("被告人", "performs", "殴打"),
        ("殴打", "causes", "轻伤"),
        ("自首", "accompanies", "殴打"),
    }


@pytest.mark.parametrize(
    ("text", "name", "stated"),
    [
        ("被告人系自首。", "自首", True),
        ("被告人不构成自首。", "自首", False),
        ("其行为不能认定为自首。", "自首", False),
        ("辩护人提出被告人系自首的意见，本院不予采纳。", "自首", False),
        ("被告人辩称系自首。经查，其不构成自首。", "自首", False),  # the court speaks last
        ("未取得被害人谅解。", "谅解", False),
        ("被告人不构成自首，但系累犯。", "累犯", True),  # a denial ends with its clause
        ("其虽未赔偿，但取得了谅解。", "谅解", True),
    ],
)
def test_minds_negation(text, name, stated):
    assert (name in names(text)) == stated


@pytest.mark.parametrize(
    ("text", "elements"),
    [
        ("要求退还货款", {"退还钱物"}),
        ("上诉人借款人民币若干", {"上诉人", "借款"}),
        ("请求返还和解除合同", {"解除合同"}),
        ("部分包装已送给朋友", set()),
    ],
)
def test_civil_facts_get_no_criminal_element(text, elements):
    assert names(text) == elements


def test_a_sum_is_named_by_its_size():
    assert names("窃得4200元") == names("窃得人民币4,300元") != names("窃得42万元")
    assert names("窃得420，000元") == names("窃得42万元")


@pytest.mark.parametrize(
    ("text", "band"),
    [
        ("冰毒0.5克，又查获9.9克", "不足10克"),
        ("冰毒0.5克，又查获10克", "10克至50克"),  # the largest, and a threshold is included
        ("冰毒不满10克", "不足10克"),
        ("冰毒0.5g", "不足10克"),
        ("冰毒五十克", "50克至1千克"),
        ("冰毒1.2千克", "1千克以上"),
        ("冰毒一千克", "1千克以上"),
        ("冰毒2公斤", "1千克以上"),
        ("冰毒和1克拉的钻戒", None),
        ("金项链20克", None),
        ("乙醇203.5mg/100ml", "酒精含量200以上"),
        ("乙醇180 mg/100 ml", "酒精含量150至200"),
        ("乙醇180㎎/100㎖", "酒精含量150至200"),
        ("乙醇180mg/dL", "酒精含量150至200"),
        ("乙醇1.8mg/ml", "酒精含量150至200"),
        ("每百毫升血液中含乙醇141毫克", "酒精含量不足150"),
        ("乙醇160mg/100ml，未达到200mg/100ml", "酒精含量150至200"),
        ("铅3mg/ml", None),
    ],
)
def test_a_weight_or_blood_alcohol_is_named_by_its_threshold(text, band):
    assert [found.name for found in find_quantities(text, Span(0, len(text)))] == [band] * bool(
        band
    )
