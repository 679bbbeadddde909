from datetime import date
from pathlib import Path

import pytest

from casekin import Provision
from casekin.ingest.files import file_at
from casekin.ingest.formats import read_statute
from casekin.law import china
from tests.samples import CIVIL_PROCEDURE_2023, CRIMINAL_LAW


def test_reads_articles_under_their_headings():
    articles = {article.article: article for article in china.parse_statute(CRIMINAL_LAW, "x")}
    assert list(articles) == ["114", "133", "133-1", "264"]
    assert articles["133-1"].act == "刑法"
    assert (
        articles["133-1"].text
        == "（示例条文）醉酒驾驶机动车的，处拘役。\n（示例条文）另有他罪的，从重。"
    )
    assert articles["264"].headings == ("第二编 分则", "第五章 侵犯财产罪")


def test_plain_text_with_a_table_of_contents_reads_like_markdown():
    plain = CRIMINAL_LAW.replace("#", "").replace(" ", "　").replace("\n", "\r\n")
    listed = plain.replace(
        "修订", "修订\n目　录\n第二编　分则\n第二章　危害公共安全罪\n第五章　侵犯财产罪"
    )
    assert china.parse_statute(listed, "x") == china.parse_statute(CRIMINAL_LAW, "x")


AMENDED = "# 示例法\n\n2001年1月1日 通过\n\n2015年6月1日 修订\n\n第一条 新编号。"


@pytest.mark.parametrize(
    ("statute", "provision", "on", "shown"),
    [
        (CIVIL_PROCEDURE_2023, "民事诉讼法@2023:177", date(2024, 5, 1), True),
        (CIVIL_PROCEDURE_2023, "民事诉讼法@2021:177", date(2023, 5, 1), False),
        (CIVIL_PROCEDURE_2023, "民事诉讼法@unknown:177", None, False),
        (CRIMINAL_LAW, "刑法:264", None, True),
        (CRIMINAL_LAW, "刑法@1979:133", date(1995, 1, 1), False),
        (AMENDED, "示例法:1", date(2018, 1, 1), True),
        (AMENDED, "示例法:1", date(2015, 7, 1), False),  # adopted, perhaps not yet in force
        (AMENDED, "示例法:1", date(2010, 1, 1), False),
        (AMENDED, "示例法:1", None, False),
    ],
)
def test_never_gives_another_numberings_text(statute, provision, on, shown):
    provision = Provision.parse(provision)
    [article] = [a for a in china.parse_statute(statute, "x") if a.article == provision.article]
    assert china.article_in_force(provision, on, [article]) == (article if shown else None)


@pytest.mark.parametrize(
    ("provision", "role"),
    [
        ("刑法:133-1", "substantive"),
        ("刑法:67", "general"),
        ("合同法:107", "substantive"),
        ("合同法:6", "general"),
        ("民事诉讼法@2012:64", "procedural"),
        ("关于适用的解释:90", "procedural"),
    ],
)
def test_tells_a_provisions_role(provision, role):
    assert china.role(Provision.parse(provision)) == role


@pytest.mark.parametrize(
    ("text", "articles"),
    [
        (
            "主席令\n第十号\n《示例法》已通过，现予公布。\n示例法\n第一条 甲。",
            [("示例法", "1", "甲。")],
        ),
        (
            "法释〔2020〕1号\n最高人民法院\n关于某事的规定\n第１条 甲。",
            [("关于某事的规定", "1", "甲。")],
        ),
        (
            "某法\n第一条 违反\n第三条所列的，罚。\n第二条第三人可诉。",
            [("某法", "1", "违反\n第三条所列的，罚。"), ("某法", "2", "第三人可诉。")],
        ),
        (
            "某法\n第一条 情形：\n一、未登记的\n处以罚款。",
            [("某法", "1", "情形：\n一、未登记的\n处以罚款。")],
        ),
        ("某法\n第一条 目的\n第二条 登记\n第一条 甲。", [("某法", "1", "甲。")]),
        ("甲法\n第一条 甲。\n乙法\n第一条 乙。", [("甲法", "1", "甲。"), ("乙法", "1", "乙。")]),
    ],
)
def test_reads_laws_as_they_are_published(text, articles):
    assert [(a.act, a.article, a.text) for a in china.parse_statute(text, "x")] == articles


def test_the_edition_is_the_last_in_a_history_of_several_lines():
    [article] = china.parse_statute(
        "某法\n（2015年6月23日通过，\n根据2020年12月23日会议修正）\n第一条 甲。", "x"
    )
    assert article.edition == date(2020, 12, 23)


def official(body, title="中华人民共和国示例法", status="有效", effective="2021-01-01"):
    return (
        f"---\nid: 0a1\ntitle: {title}\nLinkTitle: 简称（2020）\ndate: '2020-05-28'\n"
        f"effective_date: '{effective}'\nstatus: {status}\ntags:\n  - 法律\n---\n\n{body}"
    )


OFFICIAL = """**中华人民共和国示例法**

> （2001年3月1日通过　2020年5月20日修订）

## 目　　录

- 第一章　　总　　则
- 第二章　　公众参与

---

## 第一章　　总  则

- **第一条**　　登记机构履行下列职责：

  - （一）查验材料；

  - （二）发给标志。![](../images/0a1.png)

## 第二章　　公众参与第二条 公民可以查询。

- **第二条之一**　　查询免费。
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_reads_the_national_databases_layout(newline):
    articles = china.parse_statute(official(OFFICIAL).replace("\n", newline), "0a1")
    assert [(a.article, a.text, a.headings) for a in articles] == [
        ("1", "登记机构履行下列职责：\n（一）查验材料；\n（二）发给标志。", ("第一章 总则",)),
        ("2", "公民可以查询。", ("第二章 公众参与",)),  # joined to its heading in the file
        ("2-1", "查询免费。", ("第二章 公众参与",)),
    ]
    assert {(a.act, a.edition, a.in_force, a.status) for a in articles} == {
        ("示例法", date(2020, 5, 28), date(2021, 1, 1), "in force")
    }


@pytest.mark.parametrize(
    ("stated", "status"),
    [("已废止", "repealed"), ("已修改", "amended"), ("尚未生效", "in force"), ("未知", None)],
)
def test_reads_an_editions_status(stated, status):
    assert china.parse_statute(official(OFFICIAL, status=stated), "x")[0].status == status


TWO = "- **第一条**　　甲。\n- **第二条**　　乙。\n"


@pytest.mark.parametrize(
    ("title", "body", "provisions"),
    [
        ("最高人民法院印发《关于某事的规定》的通知", TWO, "关于某事的规定:1 关于某事的规定:2"),
        ("关于印发《甲办法》和《乙办法》的通知", TWO * 2, "甲办法:1 甲办法:2 乙办法:1 乙办法:2"),
        (
            "关于修改《某条例》的决定",
            f"一、改动：\n第二条修改为：“乙。”\n{TWO}",
            "某条例:1 某条例:2",
        ),
        ("关于修改部分法律的决定", "第六条修改为：“甲。”\n第九条中的“乙”修改为“丙”。", ""),
        ("关于某事的批复", "答复。\n附：有关条款\n第六条 甲。\n第七条 乙。", ""),
        ("某方案", f"正文。\n### 附件一：\n示范章程\n{TWO}", ""),
        ("某解释", "现解释如下：第一条 甲。\n第二条 乙。", "某解释:1 某解释:2"),
        (
            "某会议纪要（2019年）【简称】",
            "- **1. 【题】**　甲。\n2. 乙。",
            "某会议纪要:1 某会议纪要:2",
        ),
        ("某意见", "1. 甲。\n2. 乙。\n1. 丙。", ""),  # lists, which nobody cites as articles
    ],
)
def test_names_the_act_whose_articles_a_file_holds(title, body, provisions):
    articles = china.parse_statute(official(body, title), "x")
    assert [f"{a.act}:{a.article}" for a in articles] == provisions.split()


def test_tells_a_subheading_from_the_last_item_of_a_list():
    text = (
        "某解释\n第一条 甲。\n二、关于物权\n（一）抵押\n第二条 情形：\n（一）未登记的\n第三条 丙。"
    )
    assert [(a.text, a.headings) for a in china.parse_statute(text, "x")] == [
        ("甲。", ()),
        ("情形：\n（一）未登记的", ("二、关于物权", "（一）抵押")),
        ("丙。", ("二、关于物权", "（一）抵押")),
    ]


@pytest.mark.parametrize(
    ("on", "text"),
    [(date(2010, 1, 1), "旧编号。"), (date(2015, 7, 1), None), (date(2018, 1, 1), "新编号。")],
)
def test_gives_neither_edition_while_the_new_one_may_be_in_force(on, text):
    old = "# 示例法\n\n2001年1月1日 通过\n\n第一条 旧编号。"
    editions = china.parse_statute(old, "x") + china.parse_statute(AMENDED, "x")
    found = china.article_in_force(Provision("示例法", "1"), on, editions)
    assert (found and found.text) == text


@pytest.mark.parametrize(
    ("name", "numbers", "watering"),
    [
        ("suffix-on-its-own-line.txt", ["1", "2", "2-1", "3"], "【浇水】保管人应当按时浇水。"),
        ("article-starts-mid-line.txt", ["1", "2", "3", "4"], "【浇水】保管人应当按时浇水。"),
        ("docx-with-embedded-html.docx", ["1", "2", "3", "4"], "保管人应当按时浇水。"),
        ("docx-automatic-numbering.docx", ["1", "2", "3", "4"], "保管人应当按时浇水。"),
    ],
)
def test_reads_files_as_they_come(name, numbers, watering):
    file = file_at(Path(__file__).parents[2] / "ingest/faults" / name)
    articles = china.parse_statute(read_statute(file).text, "x")
    assert ([article.article for article in articles], articles[2].text) == (numbers, watering)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("示例条例 第一条 甲。 第二条 乙。第二条之一 丙。第三条【丁】丁。", "1 2 2-1 3"),
        ("第一条 甲。第二条保管人应当浇水。\n第三条 丙。", "1 2 3"),
        ("第一条 甲。\n第二\n条 乙。\n第二条 之一 丙。\n笫三条 丁。", "1 2 2-1 3"),
        ("第一条 甲。第二条规定的除外。\n第九条 乙。", "1 9"),  # a cross-reference
        ("第一条 甲。第二条 所列的除外。\n第二条 乙。", "1 2"),
    ],
)
def test_finds_articles_wherever_the_lines_break(text, numbers):
    articles = china.parse_statute(text, "示例条例")
    assert [article.article for article in articles] == numbers.split()
    assert articles[-1].text[-2:] in ("乙。", "丙。", "丁。")


def test_a_marked_subheading_may_have_an_introduction():
    body = "## 二、公司\n### （一）对赌\n会议认为应当区分。\n1. 甲。\n### （二）出资\n2. 乙。"
    articles = china.parse_statute(official(body, "某会议纪要"), "x")
    assert [a.headings for a in articles] == [
        ("二、公司", "（一）对赌"),
        ("二、公司", "（二）出资"),
    ]
