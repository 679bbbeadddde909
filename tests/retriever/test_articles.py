from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from casekin import Article
from casekin.law import china, india
from casekin.law.china.editions import version_of
from casekin.law.china.usage import usage
from casekin.law.india import acts as indian_acts
from casekin.law.india.usage import usage as indian_usage
from casekin.retriever import articles
from casekin.retriever.article_chances import article_chances
from scripts.article_index import ArticleIndex

CHINA = SimpleNamespace(**vars(china) | {"usage": usage, "version_of": version_of})
INDIA = SimpleNamespace(
    **vars(india) | {"usage": indian_usage, "version_of": indian_acts.version_of}
)

ACT = """示例法
第一章 用工
第一条 用人单位拖欠劳动报酬的，劳动者可以请求足额支付。
第二条 劳动者每年享受休假，天气恶劣的可以顺延。
第二章 饲养动物
第三条 饲养的动物造成他人损害的，饲养人应当赔偿。
第三章 租赁
第四条 租赁期限届满，出租人应当向承租人返还押金。
第五条 承租人不得擅自转租房屋。
"""
SMALL_ACT = china.parse_statute(ACT, "x")


def answers(text, loaded, law=CHINA):
    index = ArticleIndex.of(articles.latest_editions(loaded, law), law)
    query = articles.article_query(law.normalise(text), law)
    documents, fields = index.candidates(query)
    chances = article_chances(query, documents, fields, law)
    return [(str(documents[i].provision), chances[i]) for i in np.argsort(-chances)]


def test_searches_each_acts_latest_edition_under_its_own_numbering():
    loaded = [
        Article("公司法", "1", "旧。", edition=date(2018, 10, 26)),
        Article("公司法", "2", "已删。", edition=date(2018, 10, 26)),
        Article("公司法", "1", "新。", edition=date(2023, 12, 29)),
        Article("民事诉讼法", "1", "无日期。"),
        Article("合同法", "1", "已知废止。"),
        Article("某条例", "1", "文件称废止。", status="repealed"),
        Article("某办法", "1", "新版未载入。", status="amended"),
    ]
    documents = articles.latest_editions(loaded, CHINA)
    assert {str(d.provision): (d.article.text, d.is_repealed, d.prior < 0) for d in documents} == {
        "公司法@2023:1": ("新。", False, False),
        "民事诉讼法@unknown:1": ("无日期。", False, False),
        "合同法:1": ("已知废止。", True, True),
        "某条例:1": ("文件称废止。", True, True),
        "某办法:1": ("新版未载入。", False, True),
    }


def test_an_article_is_found_by_its_act_headings_and_charge():
    article = Article("刑法", "293", "（示例条文）随意滋扰的，处罚。", ("第六章 社会秩序",))
    bags = articles.article_bags(articles.article_document(article, CHINA), CHINA)
    assert {"刑法", "社会秩序"} <= bags["words"].keys()
    assert {"寻衅", "滋扰"} <= bags["pairs"].keys()


@pytest.mark.parametrize(
    ("question", "provision"),
    [
        ("老板不发工资怎么办", "示例法:1"),  # shares no word with its article
        ("被邻居家的狗咬伤了", "示例法:3"),
        ("房东不退押金", "示例法:4"),
        (
            "原告租住被告的房屋两年，租赁期限届满后搬出，被告至今没有返还押金五千元。" * 25,
            "示例法:4",
        ),
    ],
)
def test_finds_the_article_in_one_small_act(question, provision):
    first, chance = answers(question, SMALL_ACT)[0]
    assert (first, chance > 0.05) == (provision, True)


def test_small_talk_has_no_likely_article_though_it_shares_a_word():
    [(provision, chance)] = answers("今天天气很好，我想吃红烧肉", SMALL_ACT)
    assert (provision, chance < 0.05) == ("示例法:2", True)


@pytest.mark.parametrize("text", ["", "？？", "怎么办", "asdf"])
def test_a_query_without_a_matching_word_has_no_answer(text):
    assert answers(text, SMALL_ACT) == []


def test_a_candidate_that_matches_nothing_has_no_chance():
    documents = articles.latest_editions(SMALL_ACT[3:], CHINA)
    fields = {name: np.array([1, 0], np.float32) for name in articles.FIELDS}
    chances = article_chances(articles.article_query("押金", CHINA), documents, fields, CHINA)
    assert (chances[0] > 0, chances[1]) == (True, 0)


def test_prefers_the_law_in_force():
    repealed = [replace(article, act="样本法", status="repealed") for article in SMALL_ACT]
    found = dict(answers("出租人不返还押金", repealed + SMALL_ACT))
    assert found["示例法:4"] > 3 * found["样本法:4"]


def test_finds_an_indian_section_by_its_words():
    loaded = [
        Article("Sample Act", "1", "A husband who neglects his wife shall pay her maintenance."),
        Article("Sample Act", "2", "The Collector shall hear claims to land that is acquired."),
    ]
    found = answers("Wife claims maintenance from her husband", loaded, INDIA)
    assert [provision for provision, _ in found] == ["Sample Act:1", "Sample Act:2"]
