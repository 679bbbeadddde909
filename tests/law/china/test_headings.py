from datetime import date
from pathlib import Path

import pytest

from casekin.law import china
from tests.samples import judgment, parse

FAULTS = Path(__file__).parent / "faults"
TONGLU = "浙江省桐庐县人民法院"


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("title-opens-with-party-role.txt", {"court": TONGLU, "case_number": "（2021）浙0122民初9001号", "kind": "civil"}),
        ("number-without-court-line.txt", {"court": TONGLU, "case_number": "（2021）浙0122民初9002号", "kind": "civil"}),
        ("date-above-a-footnote.txt", {"date": date(2021, 7, 2)}),
        ("criminal-judgment-with-civil-number.txt", {"kind": "criminal", "charges": ("盗窃罪",), "outcome": "convicted"}),
        ("death-review-mentions-revoked-probation.txt", {"outcome": "affirmed"}),
        ("ruling-ends-enforcement.txt", {"outcome": None}),
        ("withdrawal-by-enforcement-applicant.txt", {"outcome": "withdrawn"}),
        ("region-from-city.txt", {"region": "浙江"}),
        ("death-review-without-number.txt", {"procedure": "death-penalty review"}),
        ("cause-spelt-outside-the-tree.txt", {"cause": "保险纠纷"}),
        ("civil-cause-on-administrative-case.txt", {"kind": "administrative", "cause": None}),
        ("article-number-with-typo.txt", {"provisions": ("民法典:509",)}),
        ("interpretation-name-misspelt.txt", {"provisions": ("刑法:264", "关于处理自首和立功具体应用法律若干问题的解释:1")}),
        ("digest-headings-on-one-line.txt", {"authority": "guiding", "court": TONGLU, "date": date(2021, 3, 5), "kind": "civil", "cause": "保管合同纠纷"}),
        ("digest-judgment-named-with-yi.txt", {"court": TONGLU, "case_number": "（2020）浙0122民初9012号", "date": date(2021, 3, 5)}),
        ("digest-date-before-court.txt", {"date": date(2021, 3, 5)}),
        ("digest-outcome-of-earlier-instance.txt", {"outcome": "retrial refused", "procedure": "retrial"}),
        ("digest-title-joined-to-next-line.md", {"title": "逯云岫诉青禾县东岭仓储物流有限公司保管合同纠纷案", "guiding_number": "指导案例905号"}),
        ("digest-title-wrapped.txt", {"title": "宓闻溪诉青禾县东岭仓储有限公司保管合同纠纷案"}),
        ("procuratorate-case-read-as-civil.txt", {"kind": "criminal", "charges": ("故意毁坏财物罪",), "guiding_number": "检例第907号", "issuer": "最高人民检察院"}),
        ("gazette-report.txt", {"title": "仉明霁诉青禾县东岭游泳馆有限公司服务合同纠纷案", "court": "杭州市中级人民法院", "date": date(2020, 12, 8), "kind": "civil", "cause": "服务合同纠纷", "outcome": "affirmed"}),
        ("traditional-characters.txt", {"court": TONGLU, "case_number": "（2021）浙0122刑初9020号", "charges": ("危险驾驶罪",), "provisions": ("刑法:133-1",)}),
    ],
)  # fmt: skip
def test_a_file_gives_its_right_values(name, fields):
    case = parse((FAULTS / name).read_text("utf-8"))
    read = vars(case) | {"provisions": tuple(map(str, case.provisions))}
    assert {field: read[field] for field in fields} == fields


@pytest.mark.parametrize(
    "title",
    ["被告人王某盗窃一审刑事判决书\n", "罪犯王某盗窃案\n", "被告人王某；李某盗窃刑事判决书\n{C}\n"],
)
def test_a_title_may_open_like_a_party(title):
    case, plain = parse(title + judgment()), parse(judgment())
    assert (case.court, case.case_number) == (plain.court, plain.case_number)


@pytest.mark.parametrize("year", ["2021", "2021）", "（2O2l）"])
def test_a_misprinted_year_is_mended(year):
    assert parse(judgment().replace("（2021）", year)).case_number == "（2021）示0102刑初1号"


ANNEX = "\n相关法律条文：\n第二百三十二条故意杀人的，处死刑。"


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: text.replace("\n二〇二一年六月十八日", "六月十八日") + ANNEX,
        lambda text: text.replace("二〇二一年六月十八日\n", "") + ANNEX,
        lambda text: text.replace("审判员", "审\n判员").replace("书记员", "书\n记员") + ANNEX,
        lambda text: text.replace("审判员", "附件：本判决引用法律条文\n第一条处死刑。\n审判员"),
        lambda text: text.replace("判决如下", "判处如下"),
        lambda text: text.replace("判决如下", "处理意见如下").replace("查明：", "查明，协议如下："),
        lambda text: text.replace("，判决如下：", "；"),
    ],
)
def test_the_verdict_is_found_and_ends_before_signatures_and_annex(vary):
    varied = vary(judgment())
    assert varied != judgment()
    assert parse(varied).section("verdict") == parse(judgment()).section("verdict")


@pytest.mark.parametrize(
    ("cited", "articles"),
    [("第六十条七条", ["67"]), ("第二百条六十四条", ["264"]), ("第二十条二十一条", ["20", "21"])],
)
def test_a_stray_character_splits_no_article(cited, articles):
    case = parse(judgment(grounds=f"依照《刑法》{cited}"))
    assert [provision.article for provision in case.provisions] == articles


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("酒後駕駛，衣物乾燥", "酒后驾驶，衣物干燥"),
        ("危险駕駛罪", "危险驾驶罪"),
        ("乾县的王昇接著作证", None),
        ("於某", None),
        ("被告人李義驾驶车辆", None),
    ],
)
def test_only_a_traditional_text_is_folded(text, folded):
    assert china.normalise(text) == (folded or text)


def test_a_name_is_looked_up_in_either_script():
    assert china.name_key("李義") == china.name_key("李义")


def test_a_long_run_of_combining_marks_is_put_in_order_in_short_pieces():
    text = china.normalise("盗窃e\u0301。" + "\u0301\u0316" * 95_000)
    assert (text[:4], len(text)) == ("盗窃é。", 190_004)
    assert "\u0316" * 31 not in text
