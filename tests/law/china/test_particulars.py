import pytest

from casekin.law import china, india


@pytest.mark.parametrize(
    ("text", "amount", "rate"),
    [
        ("借款5万元，月息2%", 50_000, 24),
        ("借款430，000元，月利率按2.5％计算", 430_000, 30),  # a full-width comma between thousands
        ("借款1，200万元", 12_000_000, 0),
        ("月息一分五", 0, 18),
        ("月利二分五厘", 0, 30),
        ("年息1分", 0, 10),  # a 分 is ten times as much by the year
        ("月利率15‰", 0, 18),
        ("日利率万分之五", 0, 18.25),
        ("按年利率6%，另按月利率百分之三", 0, 36),
        ("2015年6月利息的50%", 0, 0),  # June's interest, not a monthly rate
    ],
)
def test_figures(text, amount, rate):
    assert china.figures(china.normalise(text)) == (amount, rate)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("约定月息3分", ["约定利息", "年利率24%至36%"]),
        ("月利率2%", ["年利率24%以内"]),  # the ceiling itself is within it
        ("双方未约定利息", ["未约定利息"]),
        ("没有抵押", []),
        ("借款用于工程周转", ["用于经营"]),
        ("借用资质承包工程", []),
        ("被告：示例贸易有限公司。", ["单位为被告"]),
        ("血液中乙醇含量为200mg/100ml", ["酒精含量200以上"]),
        ("冰毒0.5克，海洛因1.2千克", ["1千克以上"]),
        ("海洛因1，005克", ["1千克以上"]),
    ],
)
def test_particulars(text, found):
    assert china.particulars(text) == found


def test_a_text_without_parts_is_all_findings():
    assert china.parts("被告人盗窃手机") == (0, 0)


def test_indian_figures_and_parts():
    text = "He lent Rs. 2 lakhs at 1.5% per month. The trial court found the loan proved."
    assert india.figures(text) == (200_000, 18)
    assert india.parts(text) == (0, text.index("trial"))
