import html
import re
import textwrap
from dataclasses import replace
from datetime import date

import pytest

from casekin.datasets.demo import JUDGMENTS
from casekin.law import china
from tests.samples import DIGEST, FACTS, judgment, parse


def test_reads_every_field_with_its_span():
    case = parse(judgment())
    assert (case.title, case.date) == ("王某盗窃罪一审刑事判决书", date(2021, 6, 18))
    assert (case.kind, case.procedure, case.court_level) == ("criminal", "first instance", "basic")
    assert {m.field: m.span.of(case.text) for m in case.mentions} == {
        "title": "刑事判决书",
        "form": "刑事判决书",
        "court": "示例省青禾市东岭区人民法院",
        "case_number": "（2021）示0102刑初1号",
        "procedure": "（2021）示0102刑初1号",
        "date": "二〇二一年六月十八日",
        "party": "王某",
        "charge": "盗窃罪",  # not the earlier conviction for fraud
    }
    assert case.section("facts").startswith(f"经审理查明：{FACTS}")
    assert case.section("reasoning").startswith("本院认为")
    assert case.section("verdict") == "被告人王某犯盗窃罪，判处有期徒刑八个月。\n"
    assert list(map(str, case.provisions)) == ["刑法:264", "刑法:67"]


def full_width(text):
    return re.sub("[0-9]", lambda digit: chr(ord(digit[0]) + 0xFEE0), text)


def wrapped(text, width=27):
    return "\n".join(part for line in text.split("\n") for part in textwrap.wrap(line, width))


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " "),
        lambda text: "\ufeff　　" + text.replace("\n", "  \n\n　　"),
        lambda text: text.replace("刑事判决书", "刑 事 判 决 书").replace(
            "审判员李某", "审　判　员　　李　某"
        ),
        lambda text: (
            text.replace("（", "(").replace("）", ")").replace("：", ":").replace("，", ", ")
        ),
        lambda text: text.replace("《", "&#12298;").replace("\n", "&nbsp;\n"),
        lambda text: html.escape(text.replace("《", "&#12298;")),
        lambda text: text.replace("。\n", "。、"),
        lambda text: text.replace("本院认为", "- 2 -\n第 3 页 共 4 页\n本院认为"),
        lambda text: text + "\n更多数据：www.example.com",
        lambda text: text + "微信公众号“示 例 数 据 网”",
        lambda text: text.replace("\n", "\\n"),
        full_width,
        wrapped,
    ],
)
def test_ordinary_variation_changes_nothing(vary):
    assert parse(vary(judgment())) == parse(judgment())


def test_a_title_above_the_heading_is_the_title_of_the_same_judgment():
    plain, titled = (
        parse(judgment()),
        parse("王某盗窃一审刑事判决书\n发布日期：2022-01-24\n" + judgment()),
    )
    assert titled.title == "王某盗窃一审刑事判决书"
    assert (titled.court, titled.date) == (plain.court, plain.date)
    assert china.essence(titled.text) == china.essence(plain.text)


def test_an_annex_adds_no_citation():
    case = parse(judgment() + "\n附：《刑法》第二百六十九条依照本法第二百六十三条处罚。")
    assert case.provisions == parse(judgment()).provisions


@pytest.mark.parametrize(
    ("verdict", "charges"),
    [
        ("被告人王某犯贩卖毒品罪。", ["走私、贩卖、运输、制造毒品罪"]),
        ("被告人王某犯运输、贩卖毒品罪。", ["走私、贩卖、运输、制造毒品罪"]),
        ("被告人王某犯掩饰、隐瞒犯罪所得罪。", ["掩饰、隐瞒犯罪所得、犯罪所得收益罪"]),
        ("被告人王某犯偷越边境罪。", ["偷越国（边）境罪"]),
        ("被告人王某犯合同诈骗罪、窝藏罪。", ["合同诈骗罪", "窝藏、包庇罪"]),
        ("被告人王某犯包庇罪。", ["窝藏、包庇罪"]),
        ("被告人王某犯抢劫罪，与原犯诈骗罪所判刑罚并罚。", ["抢劫罪"]),
        ("一、撤销原判，即被告人王某犯抢劫罪。\n二、上诉人王某犯抢夺罪。", ["抢夺罪"]),
        ("一、撤销原判对被告人王某犯抢劫罪的量刑部分。", ["抢劫罪"]),
    ],
)
def test_finds_the_verdicts_charges(verdict, charges):
    assert list(parse(judgment(verdict=verdict)).charges) == charges


def test_an_appeal_that_only_upholds_keeps_the_charge_and_offence():
    case = parse(
        judgment(
            facts=FACTS + "原判依照《刑法》第二百六十四条定罪。",
            grounds="其行为不构成抢劫罪，已构成盗窃罪。依照《刑事诉讼法》第二百三十六条",
            verdict="驳回上诉，维持原判。",
        )
    )
    assert case.charges == ("盗窃罪",)
    assert list(map(str, china.deciding_provisions(case))) == ["刑法:264"]


@pytest.mark.parametrize(
    ("name", "kind", "procedure", "cause", "deciding"),
    [
        ("private-lending-2", "civil", "second instance", "民间借贷纠纷", ["民法典:675"]),
        ("divorce-1", "civil", "first instance", "离婚纠纷", None),
        ("admin-penalty-1", "administrative", "first instance", "行政处罚", None),
    ],
)
def test_reads_civil_and_administrative_cases(name, kind, procedure, cause, deciding):
    text = (JUDGMENTS / f"{name}.txt").read_text("utf-8").partition("\n")[2]  # no title to help
    case = parse(text)
    assert (case.kind, case.procedure, case.cause, case.charges) == (kind, procedure, cause, ())
    assert {"facts", "reasoning", "verdict"} <= case.sections.keys()
    found = list(map(str, china.deciding_provisions(case)))
    assert found == deciding if deciding else found


def test_reads_a_digest_of_the_case_database():
    case = parse(DIGEST)
    assert (case.title, case.authority, case.database_number) == (
        "吴某危险驾驶案",
        "reference",
        "2024-06-1-055-009",
    )
    assert (case.case_number, case.date) == ("（2023）示01刑终52号", date(2023, 9, 8))
    assert (case.court_level, case.charges) == ("intermediate", ("危险驾驶罪",))
    assert case.section("holding").startswith("行为人应当预见")
    assert list(map(str, case.provisions)) == ["刑法:133-1"]


def test_reads_a_guiding_case():
    text = DIGEST.replace("2024-06-1-055-009", "指导性案例999号").replace("裁判要旨", "裁判要点")
    case = parse(text.replace("关联索引", "相关法条"))
    assert (case.title, case.authority, case.database_number) == ("吴某危险驾驶案", "guiding", None)
    assert case.section("holding").startswith("行为人应当预见")


def test_stated_fields_fill_what_the_text_lacks():
    stated = {
        "court": "浙江省某某市中级人民法院",
        "date": "2020/1/2",
        "case_number": "(2019)浙01民终9号",
    }
    case = parse("甲向乙借款未还。", **stated)
    assert (case.region, case.date, case.kind) == ("浙江", date(2020, 1, 2), "civil")
    assert case.section("facts") == "甲向乙借款未还。"
    assert parse(judgment(), **stated) == parse(judgment())


def test_a_narrative_gives_no_answer_away():
    case = parse(judgment(facts=FACTS + "指控其犯盗窃罪，触犯《刑法》第二百六十四条。"))
    told = china.narrative(case)
    assert "撬开铁柜" in told
    assert not re.search("盗窃罪|刑法|监控录像|王某", told)
    assert china.narrative(replace(case, sections={}))


@pytest.mark.parametrize("name", ["走私罪", "商业秘密罪", "新罪", "数罪"])
def test_a_fragment_is_no_charge(name):
    assert china.find_charge(name) is None


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: text.replace("\n", ""),
        lambda text: wrapped(text, 16),
        lambda text: text.replace("二〇", "二○"),
        lambda text: "热门：某某市某某区人民法院民事判决书（2020）示0115民初9号\n" + text,
    ],
)
def test_other_copies_are_the_same_judgment(vary):
    varied, plain = parse(vary(judgment())), parse(judgment())
    assert china.essence(varied.text) == china.essence(plain.text)
    for field in ("court", "case_number", "date", "charges", "provisions", "parties"):
        assert getattr(varied, field) == getattr(plain, field)


@pytest.mark.parametrize("form", ["【{}】\n", "[{}]\n", "{}：\n", "一、{}\n", "{}　"])
def test_a_digests_headings_may_take_any_form(form):
    text = re.sub("(基本案情|裁判理由|裁判要旨|关联索引)\n", lambda m: form.format(m[1]), DIGEST)
    varied, plain = parse(text), parse(DIGEST)
    assert (varied.authority, varied.date, varied.charges) == (
        plain.authority,
        plain.date,
        plain.charges,
    )
    assert varied.section("holding") == plain.section("holding")


@pytest.mark.parametrize(
    "typed",
    [
        "(2015)示刑初字第0082号",
        "2015示刑初82",
        "案号：〔2015〕示刑初第82号",
        "青禾法院（2015）示刑初82号刑事判决书",
    ],
)
def test_a_case_number_may_be_typed_any_way(typed):
    assert china.name_key(typed) == china.name_key("（2015）示刑初字第00082号")
    assert china.name_key(typed) != china.name_key("（2015）示刑初字第820号")


def test_the_supreme_courts_numbers_name_no_region():
    assert china.name_key("2015民申562") == china.name_key("（2015）民申字第562号")


@pytest.mark.parametrize(
    "last",
    [
        "第二百二十二条广告主作虚假宣传的，处刑。",
        "广告经营者明知而发布的，一并处刑。",  # an article's second paragraph
        "（二）不能说明财产来源的；",
        "《中华人民共和国广告法》",
        "1.微信公众号截图",
    ],
)
def test_an_annex_is_no_advertisement(last):
    text = f"{judgment()}\n附：\n{last}"
    assert china.normalise(text) == china.normalise(f"{text}\n来源：示例网") == text


def test_an_advertisement_is_cut_from_the_end_of_an_article():
    text = f"{judgment()}\n附：\n第二百六十四条盗窃财物的，处刑。"
    assert china.normalise(f"{text}搜索示例网") == text


@pytest.mark.parametrize("stated", [{}, {"date": "2021-06-18"}])
def test_a_masked_date_is_no_mention(stated):
    case = parse(judgment(date="二〇二一年××月××日"), **stated)
    assert "date" not in {mention.field for mention in case.mentions}


@pytest.mark.parametrize(("name", "charges"), [("刑法:264", ["盗窃罪"]), ("刑法@1979:151", [])])
def test_only_todays_numbering_defines_todays_charges(name, charges):
    assert china.charges_under(china.find_provision(name)) == charges
