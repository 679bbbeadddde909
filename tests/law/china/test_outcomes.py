import pytest

from casekin.law import china
from casekin.law.china import outcomes
from tests.samples import civil

FIRST = "（2020）示0102民初7号"


def parse(text):
    return china.parse_judgment("", china.normalise(text), {})


@pytest.mark.parametrize(
    ("verdict", "outcome"),
    [
        ("被告于十日内返还原告借款五万元。\n案件受理费由被告负担。", "upheld"),
        ("一、被告退还货款；\n二、驳回原告的其他诉讼请求。", "partly upheld"),
        ("驳回原告的诉讼请求。\n案件受理费由原告承担。", "dismissed"),  # costs are no relief
        ("一、原告将货物退还被告；\n二、驳回原告的全部诉讼请求。", "dismissed"),
        ("一、被告支付货款；\n二、驳回被告的反诉请求。", "upheld"),
        ("不准原告与被告离婚。", "dismissed"),
        ("一、不准原告与被告离婚；\n二、驳回原告的其他诉讼请求。", "dismissed"),
        ("准许原告撤回起诉。", "withdrawn"),
        ("一、驳回原告（反诉被告）的全部诉讼请求；\n二、驳回反诉原告的全部诉讼请求。", "dismissed"),
        ("准许申请执行人撤回执行申请。", "withdrawn"),
        ("终结本院关于被告支付货款一案的执行。", None),
        ("本案转为普通程序。", None),
        ("驳回原告的诉讼请求。\n本案诉讼费50元，由原告承担。余款退还原告。", "dismissed"),
        ("准许原告撤回起诉。\n诉讼费50元，减半收取，由原告承担。", "withdrawn"),
        ("一、被告支付五万元；\n二、驳回原告对被告孙某的全部诉讼请求。", "partly upheld"),
        ("被告支付原告五万元，驳回原告要求利息的请求。", "partly upheld"),
        ("被告于十日内腾退房屋。", "upheld"),
        ("驳回原告要求被告赔偿医疗费及其他损失的诉讼请求。", "dismissed"),
    ],
)
def test_what_became_of_a_claim(verdict, outcome):
    assert parse(civil(verdict=verdict)).outcome == outcome


@pytest.mark.parametrize(
    ("verdict", "outcome", "effect"),
    [
        ("驳回上诉，维持原判。", "affirmed", "affirmed"),
        (
            f"一、撤销东岭区人民法院{FIRST}民事判决；\n二、驳回原告的诉讼请求。",
            "reversed",
            "reversed",
        ),
        (f"一、维持{FIRST}民事判决第一项；\n二、撤销{FIRST}民事判决第二项。", "changed", "changed"),
        (f"一、撤销{FIRST}民事判决；\n二、发回东岭区人民法院重审。", "remanded", "remanded"),
        (f"一、维持{FIRST}民事判决第一项，撤销第二项。", "changed", "changed"),
        (f"撤消{FIRST}民事判决。", "reversed", "reversed"),  # a common misspelling
        ("撤销原判，发回重审。", "remanded", "remanded"),
        ("准许上诉人撤回上诉。", "withdrawn", "withdrawn"),
        (f"一、维持{FIRST}判决的定罪部分；\n二、撤销对王某的量刑部分。", "changed", "changed"),
        (f"一、维持{FIRST}判决第一项及案件受理费部分；\n二、撤销第二项。", "changed", "changed"),
        (f"维持{FIRST}民事判决，即被告将登记变更为原告。", "affirmed", "affirmed"),
        ("驳回上诉，维持原判。\n一审诉讼费变更为各半负担。", "affirmed", "affirmed"),
        (f"一、撤销{FIRST}民事判决；二、钱某乙将货物发回赵某甲。", "reversed", "reversed"),
        (f"一、撤销{FIRST}民事判决；二、改判驳回原告的请求。", "reversed", "reversed"),
    ],
)
def test_what_an_appeal_did(verdict, outcome, effect):
    case = parse(civil(appeal_of=FIRST, verdict=verdict))
    assert (case.outcome, [(r.case_number, r.effect) for r in case.reviews]) == (
        outcome,
        [(FIRST, effect)],
    )


def test_an_acquittal_on_appeal_reverses_and_an_earlier_remand_is_seen():
    history = "（2019）示0102刑初1号刑事判决，本院（2019）示01刑终2号刑事裁定发回重审。后不服（2020）示0102刑初3号"
    text = civil("（2020）示01刑终9号", appeal_of=history, verdict="上诉人钱某乙无罪。")
    effects = [review.effect for review in parse(text.replace("民事", "刑事")).reviews]
    assert (effects[0], effects[2]) == ("remanded", "reversed")


@pytest.mark.parametrize(
    ("number", "history", "verdict", "effect"),
    [
        (
            "（2020）示01民终9号",
            FIRST,
            "撤销（2020）示0102民初77号民事判决。",
            "reversed",
        ),  # a slip
        (
            "（2021）示民再1号",
            f"{FIRST}民事判决和（2020）示01民终9号",
            "撤销（2020）示01民终9号民事判决及一审判决。",
            "reversed",
        ),
        ("（2021）示0102民初1号", f"{FIRST}民事判决，二审裁定发回重审的", "被告还款。", "remanded"),
    ],
)
def test_a_judgment_that_the_verdict_does_not_number(number, history, verdict, effect):
    first = parse(civil(number, appeal_of=history, verdict=verdict)).reviews[0]
    assert (first.case_number, first.effect) == (FIRST, effect)


def test_an_earlier_conviction_is_no_instance():
    verdict = f"一、撤销{FIRST}判决；二、撤销（2018）示0102刑初5号刑事判决的缓刑部分。"
    assert [r.case_number for r in parse(civil(appeal_of=FIRST, verdict=verdict)).reviews] == [
        FIRST
    ]


def test_revoking_a_probation_sets_no_judgment_aside():
    verdict = "核准（2020）示刑终9号对甲判处死刑；撤销缓刑，决定执行死刑的刑事裁定。"
    assert outcomes.outcome(verdict, "criminal", "death-penalty review") == "affirmed"


def test_a_retrial_may_restore_the_first_judgment_and_other_cases_are_no_instances():
    second = "（2020）示01民终9号"
    verdict = f"一、撤销{second}民事判决；\n二、维持{FIRST}民事判决。"
    facts = "另案（2019）示0102民初3号民事判决已经生效。"
    case = parse(civil("（2021）示民再1号", facts, appeal_of=second, verdict=verdict))
    assert {r.case_number: r.effect for r in case.reviews} == {
        second: "reversed",
        FIRST: "affirmed",
    }


@pytest.mark.parametrize(
    ("reasoning", "issues"),
    [
        (
            "本案争议焦点为：一、合同是否有效；二、违约金是否过高。\n一、合同是否有效。合同有效。",
            ["合同是否有效", "违约金是否过高"],
        ),
        (
            "双方争议的焦点之一是货物是否合格。货物合格。\n焦点之二是应否退款。",
            ["货物是否合格", "应否退款"],
        ),
        ("本案的焦点在于被告是否构成欺诈。被告不构成欺诈。", ["被告是否构成欺诈"]),
        ("\n一、关于保证期间是否届满的问题。已经届满。", ["保证期间是否届满"]),  # a heading alone
        (
            "本案争议焦点为如下问题：\n一、关于合同是否无效的问题。合同有效。",
            ["合同是否无效的问题"],
        ),
        ("关于本案争议是否应当仲裁的问题。应当。", ["本案争议是否应当仲裁"]),
        ("本案争议焦点为是否属于欺诈？依据该条可以认定为欺诈。", ["是否属于欺诈"]),
        ("首先，关于中文标签问题。标签合格。", ["中文标签"]),
        ("产品是否含糖不是本案争议焦点。", []),
    ],
)
def test_issues(reasoning, issues):
    case = parse(civil(reasoning=reasoning))
    assert [span.of(case.text) for span in case.issues] == issues


def test_claims_are_kept_apart_from_findings():
    case = parse(civil(facts="被告已还款一万元。"))
    [claims], [findings] = case.claims, case.findings
    assert "分文未还" in claims.of(case.text) and "辩称" in claims.of(case.text)
    assert findings.of(case.text).strip() == "经审理查明：被告已还款一万元。"


def test_a_ruling_among_the_facts_is_the_courts():
    facts = "借条属实。\n被告辩称已经还清，经查，被告未提交任何凭证。其陈述前后矛盾。"
    case = parse(civil(facts=facts))
    assert "已经还清" in case.claims[-1].of(case.text)
    assert case.findings[-1].of(case.text).startswith("经查，被告未提交任何凭证。其陈述")


def test_each_step_of_a_long_dispute_keeps_its_own_fate():
    history = (
        "（2018）示0102民初1号民事判决。本院作出（2018）示01民终2号民事判决，驳回上诉，维持原判。"
        "省法院作出（2019）示民申3号民事裁定，提审本案，并作出（2019）示民再4号民事裁定，撤销原判，发回重审。"
        "重审后作出（2020）示0102民初5号"
    )
    case = parse(civil("（2021）示01民终6号", appeal_of=history, verdict="驳回上诉，维持原判。"))
    effects = [review.effect for review in case.reviews]
    assert effects == ["remanded", "remanded", "reviewed", "reviewed", "affirmed"]
