from datetime import date

import cn2an
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casekin.law import china
from casekin.law.china.citations import find_citations

ON = date(2016, 5, 1)


def cited(text, on=ON):
    text = china.normalise(text)
    return [str(citation.provision) for citation in find_citations(text, len(text), on)]


@pytest.mark.parametrize(
    ("text", "provisions"),
    [
        ("《刑法》第一百三十三条之一", "刑法:133-1"),  # its own article, not 133
        ("《刑法》第一百三十三条之规定", "刑法:133"),
        ("《刑法》第二百六十四条、第六十七条第三款", "刑法:264 刑法:67"),  # inherits the act
        ("《中华人民共和国刑法》第五十二、五十三条", "刑法:52 刑法:53"),
        ("《刑法》第二十五条至第二十七条", "刑法:25 刑法:26 刑法:27"),
        ("《刑法》第二百四条至第二百六十六条", "刑法:266"),  # 204 or 240: no start for a range
        ("《刑法》第五条，《合同法》第二百五条至第八条", "刑法:5 合同法:8"),  # nor is another act's
        ("《刑法》二百六十四条、六十四条", "刑法:264 刑法:64"),
        ("《刑法》第２６４条", "刑法:264"),
        ("《中国人民共和国刑罚》第二百六十四条", "刑法:264"),  # two slips
        ("依照刑法第二百六十四条", "刑法:264"),
        ("民诉法第二百条", "民事诉讼法@2012:200"),
        ("劳动合同法第八十二条", "劳动合同法:82"),  # not 合同法
        ("《刑法》第三百八十四条挪用公款罪、第二十五条共同犯罪", "刑法:384 刑法:25"),
        ("《刑法》第二百六十九条“依照本法第二百六十三条处罚。”、第六十七条", "刑法:269 刑法:67"),
        ("《合同法》第六十条，《担保法》第十八条", "合同法:60 担保法:18"),
        ("《合同法》第六十条。该法第一百零七条", "合同法:60 合同法:107"),
        ("《合同法》第六十条及双方《购销合同》第五条、第六条", "合同法:60"),  # a contract is no law
        ("《合同法》第六十条，合同第五条", "合同法:60"),
        ("《刑法》第二百六十四条。窃得香烟三条", "刑法:264"),  # three cartons
        (
            "最高人民法院《关于适用〈中华人民共和国民事诉讼法〉的解释》第九十条",
            "关于适用民事诉讼法的解释@2014:90",
        ),
        (
            "最高人民法院关于适用《中华人民共和国民事诉讼法》的解释第九十条",
            "关于适用民事诉讼法的解释@2014:90",
        ),
        (
            "《最高人民法院关于审理某某案件的解释》（以下简称《某某解释》）。《某某解释》第二条",
            "关于审理某某案件的解释:2",
        ),
        (
            "《关于办理某某案件的解释》第一条。《解释》第三条",
            "关于办理某某案件的解释:1 关于办理某某案件的解释:3",
        ),
        ("1979年《中华人民共和国刑法》第一百三十二条", "刑法@1979:132"),
        ("《公司法》（2005年修订）第二十条", "公司法@2005:20"),
        ("修改前的《民事诉讼法》第一百七十九条", "民事诉讼法@unknown:179"),
        ("一九七九年《刑法》第一百三十二条、该法第十条", "刑法@1979:132 刑法@1979:10"),
        ("79年《刑法》第一百三十二条", "刑法@1979:132"),
        ("1979年7月1日通过的《刑法》第一百三十二条", "刑法@1979:132"),
        ("1997年修订前的《刑法》第一百三十二条", "刑法@1979:132"),
        ("1997年修订的《刑法》第一百三十二条", "刑法:132"),
        ("《民事诉讼法》（2007年10月28日修正）第二百条", "民事诉讼法@2007:200"),
        ("军人保险法第十条", "军人保险法:10"),
        ("《刑法》第二百六十四条，刑法修正案八第三十九条", "刑法:264"),
        ("《刑法》第一条第" + "一" * 140, "刑法:1"),  # would never end, if it backtracked
        ("依照第二百六十四条", ""),
    ],
)
def test_finds_cited_provisions(text, provisions):
    assert cited(text) == provisions.split()


@pytest.mark.parametrize(
    ("on", "provision"),
    [
        (date(2012, 12, 31), "民事诉讼法@2007:200"),
        (date(2013, 1, 1), "民事诉讼法@2012:200"),
        (date(2023, 12, 31), "民事诉讼法@2021:200"),
        (date(2024, 1, 1), "民事诉讼法@2023:200"),
        (None, "民事诉讼法@unknown:200"),
    ],
)
def test_the_date_decides_the_numbering(on, provision):
    assert cited("《民事诉讼法》第二百条", on) == [provision]


def test_keeps_span_paragraphs_and_items():
    text = "依照《刑法》第二百九十三条第一、二款第（一）、（三）项之规定"
    [citation] = find_citations(text, len(text), ON)
    assert citation.span.of(text) == "第二百九十三条第一、二款第（一）、（三）项"
    assert (citation.paragraphs, citation.items) == ((1, 2), (1, 3))


ARTICLES = st.tuples(
    st.integers(1, 1260),
    st.sampled_from(["", "之一", "之二"]),
    st.sampled_from(["", "第一款", "第二款第（三）项", "第一、三款", "第四项"]),
)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["刑法", "合同法", "民法典"]),
            st.lists(ARTICLES, min_size=1, max_size=5),
        ),
        max_size=3,
    ),
    st.sampled_from(["、", "，", "和", "及"]),
    st.sampled_from([cn2an.an2cn, str]),
)
def test_reads_back_any_list(acts, separator, spell):
    text = separator.join(
        f"《中华人民共和国{act}》"
        + separator.join(f"第{spell(n)}条{insert}{parts}" for n, insert, parts in articles)
        for act, articles in acts
    )
    suffixes = {"": "", "之一": "-1", "之二": "-2"}
    expected = [
        f"{act}:{n}{suffixes[insert]}" for act, articles in acts for n, insert, _ in articles
    ]
    assert cited(f"依照{text}之规定", date(2022, 1, 1)) == expected


@pytest.mark.parametrize(
    "name",
    ["刑法:133-1", "刑法：133-1", "刑法第一百三十三条之一", "《中华人民共和国刑法》第133条之一"],
)
def test_finds_the_provision_that_a_user_names(name):
    assert str(china.find_provision(name)) == "刑法:133-1"
