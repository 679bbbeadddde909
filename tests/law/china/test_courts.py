import pytest

from casekin.law import china
from casekin.law.china import courts, directory


def forum(name):
    return china.find_forum(name, None, lambda name: ())


@pytest.mark.parametrize(
    ("name", "region", "level", "above"),
    [
        ("义乌市人民法院", "浙江", "basic", "浙江省金华市中级人民法院"),
        ("富阳市人民法院", "浙江", "basic", "浙江省杭州市中级人民法院"),  # now a district
        ("杭州互联网法院", "浙江", "basic", "浙江省杭州市中级人民法院"),
        ("北京互联网法院", "北京", "basic", "北京市第四中级人民法院"),
        ("河北区人民法院", "天津", "basic", "天津市第二中级人民法院"),
        ("海南藏族自治州中级人民法院", "青海", "intermediate", "青海省高级人民法院"),
        ("武汉铁路运输法院", "湖北", "basic", "武汉铁路运输中级法院"),
        ("杭州铁路运输法院", "浙江", "basic", None),
        ("宁波海事法院", "浙江", "intermediate", "浙江省高级人民法院"),
        ("成渝金融法院", "重庆", "intermediate", "重庆市高级人民法院"),
        ("广州知识产权法院", "广东", "intermediate", "广东省高级人民法院"),
        ("石河子市人民法院", "新疆", "basic", "新疆生产建设兵团第八师中级人民法院"),
        ("南京军事法院", None, "basic", "中国人民解放军东部战区军事法院"),
        ("解放军东部战区军事法院", None, "intermediate", "中国人民解放军军事法院"),
        (
            "大庆高新技术产业开发区人民法院",
            "黑龙江",
            "basic",
            "黑龙江省大庆市中级人民法院",
        ),  # unlisted
    ],
)
def test_a_court_has_its_province_level_and_court_above(name, region, level, above):
    assert (forum(name).region, courts.court_level(name), forum(name).higher) == (
        region,
        level,
        above,
    )


def test_every_listed_court_is_a_forum_below_a_higher_one():
    levels = ["basic", "intermediate", "high", "supreme"]
    names = china.court_names("", 10_000)
    assert len(names) > 3500
    for name in names[1:]:
        court = directory.find_court(name)
        assert (court.name, forum(name).region) == (name, court.region)
        if court.above and "伊犁" not in name:  # a branch of its high court
            own, above = (levels.index(courts.court_level(c.name)) for c in (court, court.above))
            assert own < above, name


@pytest.mark.parametrize(
    ("court", "number", "region"),
    [
        ("西湖区人民法院", "", None),
        ("西湖区人民法院", "（2014）杭西刑初字第1号", "浙江"),
        ("西湖区人民法院", "（2014）西刑初字第1号", None),
        ("西湖区人民法院", "（2020）赣0103刑初1号", "江西"),
        ("朝阳区人民法院", "", None),  # nor is it 辽宁's 朝阳市
        ("青禾市西湖区人民法院", "", None),
        ("", "（2020）兵08民终1号", "新疆"),
        ("", "（2014）宁民终字第1号", None),  # 南京, or 宁夏
    ],
)
def test_a_region_is_never_guessed(court, number, region):
    assert courts.region(court, number) == region


@pytest.mark.parametrize(
    ("number", "court"),
    [
        ("（2020）浙0110民初1号", "浙江省杭州市余杭区人民法院"),
        ("（2020）沪74民终1号", "上海金融法院"),
        ("（2020）浙民申1号", "浙江省高级人民法院"),
        ("（2014）苏民终字第1号", ""),
        ("（2020）浙0199民初1号", ""),
    ],
)
def test_a_national_code_names_its_court(number, court):
    assert courts.full_name("", number) == court


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("和县人民法院", "安徽省太和县人民法院", False),
        ("上海铁路运输法院", "武汉铁路运输法院", False),
        ("东岭县人民法院", "北东岭县人民法院", False),
        ("和县法院", "安徽省马鞍山市和县人民法院", True),
        ("襄樊市中级人民法院", "湖北省襄阳市中级人民法院", True),
        ("青禾市中级法院", "示例省青禾市中级人民法院", True),
    ],
)
def test_two_names_are_one_court(one, other, is_same):
    assert courts.is_same_court(one, other, None) == is_same


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("和县", "安徽省和县人民法院"),
        ("杭州", "浙江省杭州市中级人民法院"),
        ("上海一中院", "上海市第一中级人民法院"),
        ("浙0110", "浙江省杭州市余杭区人民法院"),
        ("互联网", "北京互联网法院"),
    ],
)
def test_lists_the_courts_for_typed_words(typed, first):
    assert china.court_names(typed, 1) == [first]
