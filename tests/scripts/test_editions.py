from datetime import date

import pytest

from scripts import editions, official_laws

FEED = "饲养骆驼的人应当每日供给清水和草料，不得令其连续负重。"
BRAND = "骆驼出生后三十日内，所有人应当向牧业站申请登记并烙印。"
SALE = "买卖骆驼应当订立书面合同，载明年龄、毛色和价款。"
RACE = "举办赛驼活动须经体育主管部门批准，并投保意外伤害险。"


def write(folder, title, day, status, *articles):
    body = "\n\n".join(
        f"- **第{n}条**　{text}" for n, text in zip("一二三四", articles, strict=False)
    )
    head = f"---\ntitle: {title}\ndate: '{day}'\neffective_date: '{day}'\nstatus: {status}\n---\n"
    (folder / "法律").mkdir(exist_ok=True)
    (folder / "法律" / f"{title}{day}.md").write_text(f"{head}\n{body}", "utf-8")


@pytest.fixture
def acts(tmp_path):
    write(tmp_path, "刑法", "1997-03-14", "有效", "示例。")
    write(tmp_path, "骆驼法", "2001-01-01", "已修改", FEED, BRAND, SALE)
    write(tmp_path, "骆驼法", "2005-01-01", "已修改", FEED, BRAND.replace("三十", "六十"), SALE)
    write(tmp_path, "骆驼法", "2010-01-01", "有效", RACE, FEED, SALE.replace("毛色", "性别"))
    write(tmp_path, "草料条例", "1990-01-01", "已废止", FEED)
    write(tmp_path, "牧业法", "2015-01-01", "有效", FEED, "《草料条例》同时废止。")
    return editions.derive(list(official_laws.texts(tmp_path)), {})


def test_only_an_edition_that_moves_an_article_starts_a_numbering(acts):
    found = [(own.version, own.amended) for own in acts["骆驼法"].editions]
    assert found == [("2001", None), ("2001", ["2"]), ("2010", None)]
    assert [own.version for own in acts["牧业法"].editions] == [""]


def test_a_closing_article_dates_a_repeal_and_names_the_heir(acts):
    assert (acts["草料条例"].repealed_on, acts["草料条例"].heirs) == (date(2015, 1, 1), ["牧业法"])


def test_articles_are_moved_reworded_or_dropped(acts):
    lines = list(editions.link_lines(acts, editions.link(acts, {})))
    assert {"骆驼法@2001\t骆驼法@2010\t1=2 3~3", "骆驼法@2001\t\t2", "草料条例\t牧业法\t1=1"} < {
        *lines
    }
