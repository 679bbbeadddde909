import pytest

from casekin.core.records import Conviction, Sentence
from casekin.law import china
from casekin.law.china.doubts import doubts
from casekin.law.china.penalties import read_sum
from tests.samples import civil

FIRST = "（2020）示0102刑初7号"


def criminal(verdict, *, below=None, names="赵甲", reasoning="", facts="", indicted="盗窃罪"):
    number, role = ("（2021）示01刑终9号", "上诉人（原审被告人）") if below else (FIRST, "被告人")
    history = f"东岭区人民法院作出{FIRST}刑事判决。宣判后，被告人不服，提出上诉。" if below else ""
    lines = [
        "示例省青禾市中级人民法院\n刑事判决书",
        number,
        *(
            f"{role}{name}，男。曾因犯抢劫罪被判处有期徒刑九年。因涉嫌诈骗罪被逮捕。"
            for name in names.split()
        ),
        f"青禾市人民检察院指控被告人{'、'.join(names.split())}犯{indicted}一案，{history}现已审理终结。",
        f"经审理查明：{facts or '被告人实施了指控的行为'}。",
        *([f"原审法院依照《中华人民共和国刑法》第六十一条之规定，判决：{below}"] if below else []),
        f"本院认为，{reasoning}依照《中华人民共和国刑法》第六十一条之规定，判决如下：",
        verdict,
        "如不服本判决，可以上诉。\n审判员　孙明\n二〇二一年三月五日",
    ]
    return china.parse_judgment("", china.normalise("\n".join(lines)), {})


def told(case):
    return [(one.name, one.result, one.charges, one.sentence) for one in case.defendants]


def years(count, is_suspended=False):
    return Sentence("imprisonment", round(12 * count), is_suspended)


@pytest.mark.parametrize(
    ("verdict", "sentence"),
    [
        ("被告人赵甲犯盗窃罪，判处有期徒刑一年六个月，缓刑二年。", years(1.5, True)),
        ("被告人赵甲犯盗窃罪，判处有期徒刑一年半。宣告缓刑二年。", years(1.5, True)),
        (
            "被告人赵甲犯盗窃罪，判处有期徒刑三年；犯诈骗罪，判处有期徒刑二年，决定执行有期徒刑四年零三个月。",
            years(4.25),
        ),
        (
            "被告人赵甲犯盗窃罪，判处有期徒刑三年；犯诈骗罪，判处有期徒刑二年，总和有期徒刑五年，决定执行四年，并处罚金一万元。",
            years(4),
        ),
        ("被告人赵甲犯危险驾驶罪，判处拘役2个月，并处罚金三千元。", ("detention", 2, False)),
        (
            "被告人赵甲犯故意杀人罪，判处死刑，缓期二年执行，剥夺政治权利终身。",
            ("death", None, True),
        ),
        ("被告人赵甲犯贪污罪，免予刑事处罚。", ("exempted", None, False)),
        ("被告人赵甲犯盗窃罪，单处罚金二千元。", ("fine", None, False)),
        ("以盗窃罪判处被告人赵甲有期徒刑三年。", years(3)),
        (
            "被告人赵甲犯盗窃罪，判处拘役二个月；犯诈骗罪，判处拘役三个月，合并执行拘役四个月。",
            ("detention", 4, False),
        ),
        ("撤销本院5号判决中的缓刑。被告人赵甲犯盗窃罪，判处有期徒刑一年。", years(1)),
        ("被告人赵甲犯盗窃罪，判处拘役一个月。撤销5号裁定的假释，决定执行有期徒刑二年。", years(2)),
        ("被告人赵甲犯盗窃罪，判处有期徒刑一年，撤销缓刑。", years(1)),
        (
            "被告人赵甲犯盗窃罪，判处有期徒刑一年，与前罪判处的有期徒刑十年的余刑并罚，决定执行有期徒刑二年。",
            years(2),
        ),
        ("被告人赵甲犯盗窃罪，判处有期徒刑XX年。", ("imprisonment", None, False)),  # masked
        ("被告人赵甲无罪。", None),
    ],
)
def test_the_sentence_that_is_to_be_served(verdict, sentence):
    assert criminal(verdict).sentence == sentence


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("5，000.00元", 5000),
        ("1.5万元", 15000),
        ("一万五千元", 15000),
        ("贰万元", 20000),
        ("三千零六十万元", 30_600_000),
        ("1250余万元", 12_500_000),
        ("一万零五百元", 10500),
    ],
)
def test_sums(words, value):
    assert read_sum(words) == value


def test_each_defendant_has_his_own_charges_sentence_and_fine():
    case = criminal(
        "一、被告人赵甲犯盗窃罪，判处有期徒刑三年，并处罚金五千元；犯抢劫罪，判处有期徒刑五年，并处罚金一万元，决定执行有期徒刑七年，并处罚金一万五千元。\n"
        "二、被告人钱乙犯盗窃（未遂）罪，判处有期徒刑一年，缓刑一年六个月，并处罚金2000元。\n"
        "三、被告人孙丙无罪。\n四、责令被告人赵甲退赔被害人三万元。",
        names="赵甲 钱乙 孙丙",
    )
    first, second, third = case.defendants
    assert first.convictions == (
        Conviction("盗窃罪", years(3), 5000),
        Conviction("抢劫罪", years(5), 10000),
    )
    assert (first.sentence, first.fine) == (years(7), 15000)
    assert (second.charges, second.sentence, second.probation_months, second.fine) == (
        ("盗窃罪",),
        years(1, True),
        18,
        2000,
    )
    assert (third.result, third.acquitted_of) == ("acquitted", ("盗窃罪",))
    assert (case.outcome, case.results, case.sentence) == (
        "convicted",
        ("convicted", "acquitted"),
        years(7),
    )


def test_penalties_that_are_given_in_one_breath():
    verdict = "被告人赵甲、钱乙、孙丙犯盗窃罪，分别判处有期徒刑三年、二年、一年。"
    case = criminal(verdict, names="赵甲 钱乙 孙丙")
    assert [one.sentence for one in case.defendants] == [years(3), years(2), years(1)]
    ranged = criminal("以盗窃罪判处被告人赵甲等八人有期徒刑十个月至四年不等。")
    assert ranged.sentence == ("imprisonment", None, False)


def test_what_follows_a_range_of_sentences_is_nobodys_in_particular():
    rest = "有期徒刑一年至四年不等，对部分被告人适用缓刑，各处罚金2万元至50万元不等。"
    [one] = criminal(f"以盗窃罪判处被告人赵甲等八人{rest}").defendants
    assert (one.sentence, one.fine) == (("imprisonment", None, False), None)
    nameless = criminal(f"被告人赵甲等八人犯盗窃罪；对八名被告人分别判处{rest}")
    assert "分别" not in [one.name for one in nameless.defendants]


def test_defendants_with_one_masked_name_are_two_people():
    verdict = "一、被告人王某犯盗窃罪，判处有期徒刑二年。\n二、被告人王某犯盗窃罪，判处有期徒刑一年。\n三、被告人王某荣无罪。"
    assert [one.sentence for one in criminal(verdict, names="王某 王某").defendants] == [
        years(2),
        years(1),
        None,
    ]


@pytest.mark.parametrize(
    "verdict",
    [
        "被告人赵甲犯盗窃罪，判处有期徒刑一年；与原犯抢劫罪判处的有期徒刑三年并罚，决定执行有期徒刑三年六个月。",
        "一、撤销本院（2019）示0102刑初1号刑事判决，即“被告人赵甲犯抢劫罪，判处有期徒刑三年，缓刑五年”。\n二、被告人赵甲犯盗窃罪，判处有期徒刑一年，数罪并罚，决定执行有期徒刑三年六个月。",
    ],
)
def test_an_earlier_conviction_is_combined_and_is_no_charge_of_this_case(verdict):
    assert told(criminal(verdict)) == [("赵甲", "convicted", ("盗窃罪",), years(3.5))]


def test_the_indictment_is_kept_apart_from_the_verdict():
    case = criminal("被告人赵甲犯故意伤害罪，判处有期徒刑十年。", indicted="故意杀人罪")
    assert (case.charges, case.indicted) == (("故意伤害罪",), ("故意杀人罪",))
    assert case.defendants[0].not_convicted_of == ("故意杀人罪",)


def test_an_acquittal_is_of_the_indicted_charge_and_not_of_the_suspected_one():
    assert criminal("被告人赵甲无罪。").charges == ("盗窃罪",)


BELOW = "一、被告人赵甲犯盗窃罪，判处有期徒刑五年。二、被告人钱乙犯盗窃罪，判处有期徒刑二年。"
STANDS = ("钱乙", "convicted", ("盗窃罪",), years(2))


@pytest.mark.parametrize(
    ("verdict", "outcome", "first"),
    [
        (f"撤销{FIRST}刑事判决第一项，宣告赵甲无罪。", "changed", ("acquitted", (), None)),
        ("驳回上诉，维持原判。", "affirmed", ("convicted", ("盗窃罪",), years(5))),
        (
            f"一、维持{FIRST}刑事判决第二项；\n二、撤销{FIRST}刑事判决第一项，即：一、被告人赵甲犯盗窃罪，判处有期徒刑五年。\n三、上诉人赵甲犯侵占罪，判处有期徒刑一年。",
            "changed",
            ("convicted", ("侵占罪",), years(1)),
        ),
        (
            f"一、维持{FIRST}刑事判决第二项；\n二、撤销{FIRST}刑事判决第一项：\n三、宣告上诉人赵甲无罪。",
            "changed",
            ("acquitted", (), None),
        ),
        (
            f"撤销{FIRST}刑事判决对赵甲的量刑部分，改判上诉人赵甲有期徒刑三年。",
            "changed",
            ("convicted", ("盗窃罪",), years(3)),
        ),
    ],
)
def test_an_appeal_leaves_what_it_does_not_change(verdict, outcome, first):
    plea = "上诉人赵甲请求宣告无罪，或者判处有期徒刑一年。"
    case = criminal(verdict, below=BELOW + plea, names="赵甲 钱乙")
    assert (case.outcome, told(case)) == (outcome, [("赵甲", *first), STANDS])
    assert case.defendants[1].is_recited


def test_an_acquittal_on_appeal_has_both_results_and_a_remand_has_no_sentence():
    below = "被告人赵甲犯盗窃罪，判处有期徒刑五年。"
    freed = criminal(f"一、撤销{FIRST}刑事判决，即{below}\n二、上诉人赵甲无罪。", below=below)
    assert (freed.outcome, freed.result, freed.sentence) == ("reversed", "acquitted", None)
    sent_back = criminal("撤销原判，发回重审。", below=below)
    assert (sent_back.outcome, sent_back.result, sent_back.sentence) == ("remanded", None, None)


def test_findings_are_each_defendants_own_and_a_rejected_plea_is_none():
    reasoning = (
        "被告人赵甲盗窃财物价值8万元，被告人钱乙参与盗窃财物价值1.2万元。被告人赵甲系主犯，且系累犯；"
        "被告人钱乙在赵甲的安排下望风，系从犯，已退赔9万元。二被告人均如实供述。"
        "辩护人提出被告人赵甲构成自首的意见，经查，其系被抓获，不予采纳。"
        "辩护人提出被告人钱乙有立功表现的意见，经查属实，予以采纳。"
    )
    verdict = (
        "一、被告人赵甲犯盗窃罪，判处有期徒刑四年。\n二、被告人钱乙犯盗窃罪，判处有期徒刑一年。"
    )
    first, second = criminal(verdict, names="赵甲 钱乙", reasoning=reasoning).defendants
    assert first.findings == ("principal", "recidivism", "confession")
    assert second.findings == ("accessory", "restitution", "confession", "merit")
    assert [one.amounts[0][:2] for one in (first, second)] == [("money", 80000), ("money", 12000)]


def test_the_bounds_of_a_band_are_no_amounts():
    verdict, facts = "被告人赵甲犯贩卖毒品罪，判处有期徒刑七年。", "被告人赵甲贩卖甲基苯丙胺11克"
    reasoning = "被告人赵甲贩卖甲基苯丙胺已满十克不满五十克。"
    [one] = criminal(verdict, facts=facts, reasoning=reasoning).defendants
    assert [amount[:2] for amount in one.amounts] == [("drugs", 11)]


def test_a_sum_before_a_shortfall_is_an_amount():
    facts = "被告人赵甲骗取他人20万元，不足部分另行筹集"
    [one] = criminal("被告人赵甲犯诈骗罪，判处有期徒刑四年。", facts=facts).defendants
    assert [amount[:2] for amount in one.amounts] == [("money", 200000)]


def test_only_the_amounts_that_bear_on_the_charge_are_kept():
    facts = "被告人赵甲持刀伤人，致一人重伤、二人轻伤，被害人花去5万元"
    [one] = criminal("被告人赵甲犯故意伤害罪，判处有期徒刑四年。", facts=facts).defendants
    assert [amount[:2] for amount in one.amounts] == [
        ("serious injuries", 1),
        ("minor injuries", 2),
    ]


@pytest.mark.parametrize(
    ("verdict", "result"),
    [
        ("驳回上诉，维持原判。", "partly upheld"),
        ("一、撤销原判；\n二、驳回原告的诉讼请求。", "dismissed"),
        ("一、维持原判第二项；\n二、变更原判第一项为：被告返还借款三万元。", "partly upheld"),
        ("撤销原判，发回重审。", None),
    ],
)
def test_what_is_left_of_a_claim_after_an_appeal(verdict, result):
    facts = "一审法院依照《中华人民共和国民法典》第六百七十五条规定，判决：一、被告返还借款五万元；二、驳回原告的其他诉讼请求。"
    text = civil(appeal_of="（2020）示0102民初7号", facts=facts, verdict=verdict)
    assert china.parse_judgment("", china.normalise(text), {}).result == result


@pytest.mark.parametrize(
    ("verdict", "keys"),
    [
        ("被告人赵甲犯盗窃罪，判处有期徒刑一年。", []),
        ("被告人赵甲犯危险驾驶罪，判处有期徒刑一年。", ["doubt_above_maximum"]),
        ("被告人赵甲犯盗窃罪，判处有期徒刑四年，缓刑五年。", ["doubt_probation"]),
        ("被告人赵甲犯盗窃罪，判处有期徒刑X年。", ["doubt_no_term"]),
    ],
)
def test_what_cannot_be_right_is_doubted(verdict, keys):
    assert [d.key for d in doubts(criminal(verdict)) if d.key != "doubt_no_region"] == keys
