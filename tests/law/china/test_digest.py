from datetime import date

import pytest

from casekin import Library
from casekin.law import china
from casekin.law.china import tiers
from tests.samples import judgment, parse

FIRST = "浙江省桐庐县人民法院于2020年3月5日作出（2020）浙0122刑初1号刑事判决，认定被告人蔺小满犯盗窃罪，判处有期徒刑三年。宣判后，蔺小满向杭州市中级人民法院提出上诉。"
APPEAL = "该院于2020年6月8日以（2020）浙01刑终2号刑事判决：一、撤销桐庐县人民法院作出的（2020）浙0122刑初1号刑事判决；二、蔺小满犯盗窃罪，判处有期徒刑一年。"
HANGZHOU = "杭州市中级人民法院"


def digest(result=FIRST + APPEAL, label="指导案例946号", steps="裁判结果"):
    return (
        f"{label}：蔺小满盗窃案\n【关键词】\n刑事/盗窃罪\n【裁判要点】\n盆景按市价计算数额。\n"
        f"【基本案情】\n被告人蔺小满夜间翻墙，搬走苗圃的盆景六盆。\n【{steps}】\n{result}\n"
        "【裁判理由】\n法院生效裁判认为，应当判处有期徒刑。"
    )


def test_the_verdict_is_the_last_instances_alone():
    case = parse(digest())
    assert (case.section("history"), case.section("verdict")) == (FIRST, APPEAL + "\n")
    assert (case.court, case.case_number) == (HANGZHOU, "（2020）浙01刑终2号")
    assert (case.date, case.procedure) == (date(2020, 6, 8), "second instance")
    assert (case.guiding_number, case.issuer) == ("指导案例946号", "最高人民法院")
    assert case.section("holding") == "盆景按市价计算数额。\n"


@pytest.mark.parametrize(
    ("last", "court", "day", "procedure"),
    [
        ("二审法院裁定驳回上诉，维持原判。", HANGZHOU, None, "second instance"),
        ("2020年6月8日，杭州中院作出裁定，维持原判。", f"浙江省{HANGZHOU}", 8, "second instance"),
        (APPEAL + "浙江省高级人民法院于2021年1月4日作出（2020）浙刑申3号刑事裁定，提审本案，并于2021年2月9日作出（2021）浙刑再4号刑事判决：蔺小满无罪。", "浙江省高级人民法院", 9, "retrial"),
        (APPEAL + "最高人民法院于2021年2月9日作出刑事裁定，核准蔺小满死刑。", "最高人民法院", 9, "death-penalty review"),
        (APPEAL + "桐庐县人民法院于2021年2月9日作出（2021）浙0122行初5号行政裁定，驳回起诉。", HANGZHOU, 8, "second instance"),
        (APPEAL + "2021年2月9日，淳安县人民法院判处同案的邬南星有期徒刑二年。", HANGZHOU, 8, "second instance"),
        (APPEAL + "蔺小满请求浙江省高级人民法院判决撤销原判。", HANGZHOU, 8, "second instance"),
    ],
)  # fmt: skip
def test_finds_the_last_instance(last, court, day, procedure):
    case = parse(digest(FIRST + last))
    assert (case.court, case.date and case.date.day, case.procedure) == (court, day, procedure)


def test_an_unnamed_court_of_appeal_is_not_the_court_below():
    case = parse(digest(FIRST.replace(f"向{HANGZHOU}", "") + "二审法院裁定驳回上诉，维持原判。"))
    assert (case.court, case.case_number, case.outcome) == (None, None, "affirmed")


def test_the_procuratorates_case_binds_no_court():
    told = f"{FIRST}\n{APPEAL}\n检察院另向园林部门制发检察建议。"
    case = parse(digest(told, "检例第945号", "指控与证明犯罪"))
    assert (case.authority, case.section("verdict")) == ("guiding", APPEAL + "\n")
    assert (china.treatment(case), china.treatment(parse(digest()))) == ("consult", "follow")
    assert china.find_forum("宁波海事法院", None, set).tier_of(case, "unverified") == tiers.REST


def test_a_case_that_is_marked_as_withdrawn_does_not_bind():
    case = parse(digest().replace("盗窃案", "盗窃案【不再参照】"))
    assert (case.title, china.treatment(case)) == ("蔺小满盗窃案", "not_followed")


@pytest.mark.parametrize("country", ["", "中华人民共和国", "中华人民共和国\n"])
def test_a_gazette_may_print_a_whole_judgment_below_its_holding(country):
    case = parse(f"王某盗窃案\n[裁判摘要]\n铁柜不是户。\n{country}{judgment()}")
    plain = parse(judgment())
    assert (case.title, case.section("holding")) == ("王某盗窃案", "铁柜不是户。\n")
    assert (case.date, case.section("verdict")) == (plain.date, plain.section("verdict"))
    assert china.essence(case.text) == china.essence(plain.text)


def test_a_batch_of_guiding_cases_is_split():
    batch = china.normalise(digest() + "\n" + digest(label="指导案例947号"))
    numbers = [parse(text).guiding_number for text in china.split_judgments(batch)]
    assert numbers == ["指导案例946号", "指导案例947号"]


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("指导性案例第46号", "指导案例46号"),
        ("最高法第四十六号指导案例", "指导案例46号"),
        ("指導案例 46 號", "指导案例46号"),
        ("检例45号", "检例第45号"),
        ("最高检指导性案例第45号", "检例第45号"),
    ],
)
def test_a_guiding_number_may_be_typed_any_way(typed, number):
    assert china.name_key(typed) == china.name_key(number) == number
    assert china.is_case_number(typed)


def test_a_search_for_its_number_puts_a_guiding_case_first(tmp_path):
    labels = ["指导案例46号", "指导案例146号", "检例第46号"]
    for n, label in enumerate(labels):
        text = digest(label=label).replace("六盆", f"{n + 7}盆").replace("终2号", f"终{n + 7}号")
        (tmp_path / f"{n}.txt").write_text(text, "utf-8")
    (tmp_path / "3.txt").write_text(judgment(facts="参照指导案例46号、检例第46号。" * 9), "utf-8")
    with Library.open(tmp_path / "library", create=True) as library:
        library.add(*sorted(tmp_path.glob("*.txt")))
        found = [library.search(q).hits[0].case for q in ("指导性案例第46号", *labels[1:])]
    assert [case.guiding_number for case in found] == labels
