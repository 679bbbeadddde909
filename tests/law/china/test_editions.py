from datetime import date

import pytest

from casekin.core.records import Article, Provision, Status
from casekin.law import china
from casekin.law.china.citations import find_citations
from casekin.law.tables import table_lines

TODAY = date(2026, 6, 1)
LENDING = "关于审理民间借贷案件适用法律若干问题的规定"
COMPANY_3 = "关于适用公司法若干问题的规定（三）"
SPOUSES = "关于审理涉及夫妻债务纠纷案件适用法律有关问题的解释"


def cited(text, on):
    return [str(own.provision) for own in find_citations(text, len(text), on)]


@pytest.mark.parametrize(
    ("name", "on", "state", "day"),
    [
        ("刑法:264", TODAY, "in force", None),
        ("刑法:199", TODAY, "repealed", date(2015, 11, 1)),  # deleted by an amendment
        ("刑法:133-1", date(2010, 1, 1), "not yet in force", date(2011, 5, 1)),
        ("刑法:999", TODAY, "unknown", None),
        ("刑法@1979:132", TODAY, "superseded", date(1997, 10, 1)),
        ("公司法@2013:16", TODAY, "superseded", date(2024, 7, 1)),
        ("公司法@2013:16", date(2024, 6, 30), "in force", None),
        ("公司法@unknown:16", TODAY, "unknown", None),
        (f"{LENDING}@2015:26", TODAY, "superseded", date(2020, 8, 20)),
        (f"{SPOUSES}:3", TODAY, "repealed", date(2021, 1, 1)),
        ("合同法:107", date(2020, 12, 31), "in force", None),
        ("民法典:577", date(2020, 12, 31), "not yet in force", date(2021, 1, 1)),
        ("海商法@2025:1", TODAY, "in force", None),
        # The collection still calls it valid: only the closing article of a later code tells.
        ("环境保护法:1", date(2026, 9, 1), "repealed", date(2026, 8, 15)),
        ("示例省骆驼条例:1", TODAY, "unknown", None),
    ],
)
def test_a_provision_has_its_state_on_a_day(name, on, state, day):
    assert china.status(Provision.parse(name), on) == Status(state, day)


@pytest.mark.parametrize(
    ("text", "on", "name"),
    [
        ("《海商法》第五十条", date(2020, 1, 1), "海商法@1992:50"),
        ("《海商法》第五十条", TODAY, "海商法@2025:50"),
        ("《证券法》第六十九条", date(2018, 1, 1), "证券法@2005:69"),
        ("《公司法司法解释三》第十八条", date(2013, 1, 1), f"{COMPANY_3}@2011:18"),
        ("《公司法解释（三）》第十八条", date(2019, 1, 1), f"{COMPANY_3}@2014:18"),
        ("《关于审理民间借贷纠纷案件若干问题的解释》第二条", date(2017, 1, 1), f"{LENDING}@2015:2"),
        (
            "民事判决书\n《关于适用的解释》第九十条",
            date(2018, 1, 1),
            "关于适用民事诉讼法的解释@2014:90",
        ),
        (f"《{LENDING}》第二十六条，以年利率24%为限", date(2020, 12, 1), f"{LENDING}@2015:26"),
        (f"《{LENDING}》第二十六条，不按24%而按LPR", date(2020, 12, 1), f"{LENDING}@2020-08:26"),
        # It is not that on snatching (抢夺), one character away; and an act cannot be cited before it exists.
        (
            "《关于办理抢劫刑事案件的解释》第一条",
            date(2018, 1, 1),
            "关于审理抢劫案件具体应用法律若干问题的解释:1",
        ),
        ("《关于民间借贷的规定》第一条", date(2010, 1, 1), "关于民间借贷的规定:1"),
    ],
)
def test_a_citation_has_its_act_and_the_numbering_of_its_day(text, on, name):
    assert cited(text, on) == [name]


@pytest.mark.parametrize(
    ("typed", "on", "meant"),
    [
        ("公司法第十五条", TODAY, "公司法@2023:15"),
        ("公司法第十五条", date(2020, 1, 1), "公司法@2013:15"),
        ("公司法（2018年修正）第十六条", TODAY, "公司法@2013:16"),
        ("民事诉讼法@2012:200", TODAY, "民事诉讼法@2012:200"),
        ("刑法:132", date(1990, 1, 1), "刑法@1979:132"),
    ],
)
def test_a_typed_name_means_the_edition_of_the_day(typed, on, meant):
    assert str(china.in_edition(china.find_provision(typed), on)) == meant


@pytest.mark.parametrize(
    ("old", "on", "new", "change"),
    [
        ("合同法:107", TODAY, "民法典:577", "moved"),
        ("公司法@2013:16", TODAY, "公司法@2023:15", "reworded"),
        ("担保法:19", TODAY, "民法典:686", "changed"),
        (f"{LENDING}@2015:26", TODAY, f"{LENDING}@2020-12:25", "changed"),
        (f"{COMPANY_3}@2011:19", TODAY, f"{COMPANY_3}@2014:18", "moved"),
        ("民事诉讼法@2012:1", TODAY, "民事诉讼法@2023:1", "unchanged"),
        ("民事诉讼法@2012:200", date(2022, 6, 1), "民事诉讼法@2021:207", "moved"),
        ("民事诉讼法@2007:179", TODAY, "民事诉讼法@2023:211", None),  # no text of 2007 was at hand
    ],
)
def test_an_article_is_followed_to_the_law_of_the_day_and_back(old, on, new, change):
    [found] = china.counterparts(Provision.parse(old), on)
    assert (str(found.provision), found.change, bool(found.note)) == (
        new,
        change,
        change == "changed",
    )
    assert old in [str(own.provision) for own in china.predecessors(found.provision)]


def test_no_successor_is_told_from_one_that_is_not_known():
    assert china.counterparts(Provision("物权法", "178"), TODAY) == ()
    assert china.counterparts(Provision("经济合同法", "7"), TODAY) is None


def test_every_listed_change_can_be_shown():
    for keys in table_lines("casekin.law.china", "changes.txt")[::3]:
        for name in keys.split():
            provision = Provision.parse(name.partition(">")[0])
            found = china.counterparts(provision, TODAY) or ()
            found = [*found, *china.amendments(provision, date.min, TODAY)]
            assert any(own.note for own in found), name


@pytest.mark.parametrize(
    ("number", "on", "text", "is_of_day"),
    [
        ("264", date(2005, 1, 1), "old", True),
        ("264", date(2015, 1, 1), "new", True),  # amended in 2011, and not since
        ("303", date(2015, 1, 1), "old", False),  # amended in 2006, and again in 2021
        ("390", TODAY, "new", False),  # amended after the last reprint
    ],
)
def test_a_judgment_gets_the_wording_of_its_day_or_is_told_otherwise(number, on, text, is_of_day):
    editions = [
        Article("刑法", number, "old", edition=date(1997, 3, 14)),
        Article("刑法", number, "new", edition=date(2020, 12, 26)),
    ]
    found = china.article_in_force(Provision("刑法", number), on, editions)
    assert (found.text, china.is_of_day(found, on)) == (text, is_of_day)
