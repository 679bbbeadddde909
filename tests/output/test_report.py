import csv
import datetime
import io
import re
import shutil
import subprocess

import openpyxl
import pypdfium2
import pytest

from casekin import Case, History, Hit, InputError, Passage
from casekin.core.query import Query
from casekin.core.records import FORMS, KINDS, OUTCOMES, PENALTIES, PROCEDURES
from casekin.datasets.demo import QUERY
from casekin.law import china
from casekin.law.china import courts, tiers
from casekin.law.dated import DatedLaw
from casekin.output.draft import arrange, draft_report
from casekin.output.excerpts import facts_of
from casekin.output.report import write_report
from casekin.output.request import Remarks, Report
from casekin.output.tables import write_table
from casekin.output.wording import Wording, words
from tests.output.reading import text_of
from tests.samples import civil, judgment, parse, write

TODAY = datetime.date(2024, 2, 29)
WEST_LAKE = "浙江省杭州市西湖区人民法院"


def placed(forum):
    return china.find_forum(forum, None, lambda name: ())


def hit(name, court, year=2023, finality="unverified", text="", **fields):
    day = datetime.date(year, 6, 1)
    where = {"court_level": courts.court_level(court), "region": courts.region(court, "")}
    case = Case(id=name, text=text, title=name, court=court, date=day, **where, **fields)
    passage = Passage(text=text, start=0, end=len(text), section="facts")
    history = History(dispute=name, finality=finality)
    return Hit(
        case=case, rank=1, score=0.5, signals={}, passage=passage, reasons=(), history=history
    )


def test_the_order_of_article_four():
    hits = [
        hit("another province", "江苏省高级人民法院"),
        hit("a namesake", "江西省南昌市西湖区人民法院"),
        hit("the forum, old", WEST_LAKE, 2020),
        hit("the next higher", "杭州市中级人民法院"),
        hit("another city", "浙江省宁波市中级人民法院"),
        hit("reversed", WEST_LAKE, finality="reversed"),
        hit("supreme", "最高人民法院"),
        hit("typical", "江苏省南京市中级人民法院", text="最高人民法院发布典型案例"),
        hit("guiding, old", "江苏省南京市中级人民法院", 2012, authority="guiding"),
        hit("guiding", "最高人民法院", authority="guiding"),
    ]
    groups = arrange(hits, placed(WEST_LAKE), TODAY)
    assert [[own.id for own in group] for group in groups.values()] == [
        ["guiding, old", "guiding"],
        ["supreme", "typical"],
        [],
        ["the next higher", "the forum, old"],
        ["another province", "a namesake", "another city", "reversed"],
    ]
    assert placed("江苏省高级人民法院").tier_of(hits[0].case, "unverified") == tiers.HIGH


@pytest.mark.parametrize(
    ("forum", "higher"),
    [
        (WEST_LAKE, "浙江省杭州市中级人民法院"),
        ("浙江省杭州市中级人民法院", "浙江省高级人民法院"),
        ("浙江省义乌市人民法院", "浙江省金华市中级人民法院"),
        ("北京市朝阳区人民法院", "北京市第三中级人民法院"),
        ("北京市第三中级人民法院", "北京市高级人民法院"),
        ("广西南宁市中级法院", "广西壮族自治区高级人民法院"),
        ("杭州中院", "浙江省高级人民法院"),
        ("杭州互联网法院", "浙江省杭州市中级人民法院"),
        ("最高人民法院", ""),
    ],
)
def test_the_next_higher_court(forum, higher):
    assert placed(forum).higher == higher


@pytest.mark.parametrize(
    ("forum", "court", "tier"),
    [
        ("浙江杭州市西湖区法院", WEST_LAKE, tiers.LOCAL),
        ("广西南宁市青秀区人民法院", "广西壮族自治区南宁市中级人民法院", tiers.LOCAL),
        ("吉林市中级人民法院", "吉林省吉林市中级人民法院", tiers.LOCAL),
        ("吉林市中级人民法院", "吉林省长春市中级人民法院", tiers.REST),
    ],
)
def test_a_court_as_lawyers_spell_it(forum, court, tier):
    assert placed(forum).tier_of(hit("", court).case, "unverified") == tier


def test_a_withdrawn_guiding_case_does_not_bind():
    numbers = ("指导案例9号", "指导案例19号")
    cases = [hit("", "最高人民法院", authority="guiding", guiding_number=n).case for n in numbers]
    assert [*map(tiers.binds, cases)] == [False, True]


@pytest.mark.parametrize("forum", ["骆驼", "西湖区人民法院"])
def test_a_forum_that_cannot_be_placed_is_refused(forum):
    with pytest.raises(InputError, match=forum):
        placed(forum)


def test_the_report_has_what_the_opinion_asks(run, demo, tmp_path):
    options = ("--forum", "示例省青禾市东岭区人民法院", "--author", "某\x0b律师", "--full-texts")
    assert run("search", QUERY, "-k", 2, "--report", "报告.docx", *options)[0] == 0
    report = text_of(tmp_path / "报告.docx")
    for part in ("某律师", str(datetime.date.today()), "仅检索了该案例库", QUERY, "附件2"):
        assert part in report
    assert report.count("未发现此顺位") == 3 and "应当参照" not in report
    quoted = re.findall("裁判要点（摘录）\n“(.*?)”\n裁判结果", report, re.S)
    cases = [own.case for own in demo.search(QUERY, k=2).hits]
    assert len(quoted) == report.count("基本案情（摘录）") >= 2
    for case in cases:
        assert any(q.startswith("本院认为") and q.strip("…") in case.text for q in quoted)
        assert case.case_number in report and case.text.splitlines()[-1] in report
    status, _, err = run("search", QUERY, "--report", "报告.docx")
    assert status == 1 and "exists" in err and text_of(tmp_path / "报告.docx") == report


def test_only_a_guiding_case_is_to_be_followed(run, library, folder, tmp_path):
    point = "骆驼患病属于隐蔽瑕疵。"
    text = f"指导案例99号\n骆驼买卖合同纠纷案\n关键词 民事\n裁判要点\n{point}\n基本案情\n被告购买骆驼。\n裁判理由\n法院生效裁判认为：骆驼有病。\n"
    library.add(write(tmp_path, "骆驼.txt", text))
    assert run("search", "购买骆驼", "-k", 3, "--report", "r.docx", "--library", folder)[0] == 0
    report = text_of(tmp_path / "r.docx")
    assert (report.count("应当参照"), report.count("可以参考")) == (1, 2) and f"“{point}”" in report


def test_an_issue_chooses_the_quotation(run, library, folder, tmp_path):
    point = "骆驼患病属于隐蔽瑕疵，出卖人应当担责。"
    reasoning = "合法的债权应受保护。" * 60 + point
    library.add(write(tmp_path, "骆驼.txt", civil(reasoning=reasoning)))
    options = ("-k", 1, "--report", "r.docx", "--language", "en", "--library", folder)
    assert run("search", "--issue", "骆驼的隐蔽瑕疵", *options)[0] == 0
    [quoted] = re.findall("Key holding, quoted\n“(.*?)”", text_of(tmp_path / "r.docx"), re.S)
    assert quoted.startswith("……") and point in quoted


@pytest.mark.parametrize(
    "options",
    [
        ("--report", "r.pdf"),
        ("--export", "r.docx"),
        ("--forum", WEST_LAKE),
        ("--language", "en"),
        ("--report", "r.docx", "--higher-court", WEST_LAKE),
    ],
)
def test_wrong_usage(run, options):
    assert run("search", QUERY, *options)[0] == 2


def test_a_report_that_is_refused_prints_no_hits(run):
    assert run("search", QUERY, "--report", "r.docx", "--forum", "骆驼")[:2] == (1, "")


def test_every_value_of_a_filter_has_its_chinese():
    for value in (*KINDS, *FORMS, *PROCEDURES, *OUTCOMES, *PENALTIES):
        for spelt in (value, value.replace(" ", "-"), value.upper().replace(" ", "_")):
            assert not Wording("zh", DatedLaw(china)).value(spelt).isascii()


def test_text_stays_text_in_a_table(run, tmp_path):
    hits = [hit("=1+1", "最高人民法院", text="0012")]
    (tmp_path / "a.xlsx").write_bytes(write_table(hits, "xlsx", Wording("zh", DatedLaw(china))))
    row = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [(row[n].value, row[n].data_type) for n in (1, 10)] == [("=1+1", "s"), ("0012", "s")]
    assert ",'=1+1," in write_table(hits, "csv", Wording("en", DatedLaw(china))).decode()
    assert run("search", QUERY, "--export", "b.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "b.csv").read_text("utf-8-sig").splitlines(True)))
    assert len(rows) == 10 and rows[0]["案由"] == "危险驾驶罪"


def test_both_languages_take_the_same_values():
    for key, english in words("en").items():
        places = [sorted(re.findall(r"\{\d\}", text)) for text in (english, words("zh")[key])]
        assert places[0] == places[1]


@pytest.mark.parametrize(
    ("name", "written"),
    [("007", "'007"), ("123456e78901", "'123456e78901"), ("1-2", "'1-2"), ("4fa3", "4fa3")],
)
def test_an_id_in_a_csv_is_no_number(name, written):
    table = write_table([hit(name, WEST_LAKE)], "csv", Wording("en", DatedLaw(china)))
    [row] = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (row["Id"], row["Date"]) == (written, "2023-06-01")


THEFT = "2021年3月1日夜，被告人王某翻窗进入他人住宅，窃得现金40000元，次日被公安机关抓获归案。"
PROOF = "上述事实，被告人在开庭审理过程中亦无异议，并有被害人陈述、现场勘验笔录、辨认笔录、抓获经过及被告人的供述等证据证实，足以认定。"


@pytest.mark.parametrize(
    ("told", "quoted", "is_claimed"),
    [
        (f"公诉机关指控：{THEFT}\n{PROOF}", f"公诉机关指控：{THEFT}", True),
        (f"东岭区人民检察院指控被告人王某于{THEFT}{PROOF}", "东岭区人民检察院指控", True),
        (f"公诉机关指控：王某盗窃。\n经审理查明，{THEFT}\n{PROOF}", f"经审理查明，{THEFT}", False),
        (f"被告人辩称：没有盗窃。；经审理查明，{THEFT}\n{PROOF}", "经审理查明，", False),
        (f"公诉机关指控：{THEFT}\n经审理查明，本案事实与指控一致。{PROOF}", "公诉机关指控：", True),
    ],
)
def test_the_facts_are_an_account_and_not_the_evidence(told, quoted, is_claimed):
    found = facts_of(parse(judgment(facts="@").replace("经审理查明：@", told)), china)
    assert found.text.startswith(quoted) and "足以认定" not in found.text
    assert found.is_claimed == is_claimed


def written(library, tmp_path, report):
    return text_of(write(tmp_path, "r.docx", write_report(library, report)))


def test_each_tier_is_searched(library, tmp_path):
    courts = ("浙江省高级人民法院", "杭州市中级人民法院", "南昌市西湖区人民法院")
    for n, court in enumerate(courts):
        write(tmp_path, f"in/{n}.txt", judgment(n, f"{THEFT}{court}。", court=court))
    library.add(tmp_path / "in")
    searches = [(Query(text="被告人入户盗窃他人现金4万元"), [])]
    named = written(library, tmp_path, Report(searches, forum=WEST_LAKE))
    assert named.count("未选入本报告") == named.count("未发现此顺位") == 2 and "南昌" not in named
    filled = written(library, tmp_path, Report(searches, forum=WEST_LAKE, fills_tiers=True))
    assert "本报告列出案例 2 件" in filled and "未选入本报告" not in filled


def test_a_tier_offers_no_case_that_is_silent_on_the_issue(library, tmp_path):
    reasons = {"yes": "孙某持有公章，故其行为构成表见代理。", "silent": "货款应当付清。"}
    for n, (name, reasoning) in enumerate(reasons.items(), 71):
        text = civil(f"（2020）示0102民初{n}号", f"被告欠付{name}货款。", reasoning=reasoning)
        write(tmp_path, f"in/{name}.txt", text.replace("示例省青禾市东岭区人民法院", WEST_LAKE))
    library.add(tmp_path / "in")
    query = Query(text="被告欠付货款", issue="是否构成表见代理", assume=["买卖合同纠纷"])
    offers = draft_report(library, Report([(query, [])], forum=WEST_LAKE), TODAY).offers
    assert [hit.case.case_number for hit in offers[tiers.LOCAL]] == ["（2020）示0102民初71号"]


def test_a_verdict_that_is_not_understood_is_quoted(library, tmp_path):
    [added] = library.add(write(tmp_path, "odd.txt", civil(verdict="骆驼之事，各安其分。")))
    assert library.get(added.id).outcome is None
    assert "“骆驼之事，各安其分。”" in written(
        library, tmp_path, Report([(Query(text="借款"), [added.id])])
    )


def test_a_case_number_is_no_facts_and_a_lost_pick_is_named(demo, tmp_path):
    case = demo.search(QUERY, k=1).hits[0].case
    searches = [(Query(text=case.case_number), [case.id, "gone"])]
    remarks = {"gone": Remarks(name="骆驼案")}
    report = written(demo, tmp_path, Report(searches, forum=WEST_LAKE, remarks=remarks))
    assert re.search("基本案情\\s+争议焦点", report) and "可能适用的法律" not in report
    assert "未予列入：骆驼案" in report and case.title in report
    assert report.count("未检索此顺位") == 4


@pytest.mark.slow
def test_a_report_as_libreoffice_prints_it(library, tmp_path):
    grounds = "被告人王某入户窃取他人现金40000元，数额巨大，其行为已构成盗窃罪。被告人王某系被抓获归案，不构成自首。被告人王某系累犯，应从重处罚。"
    freed = judgment(2, THEFT, "指控王某犯盗窃罪的证据不足。", "被告人王某无罪。")
    write(tmp_path, "in/1.txt", judgment(1, THEFT, grounds))
    write(tmp_path, "in/2.txt", freed)
    ids = [outcome.id for outcome in library.add(tmp_path / "in")]
    query = Query(text="被告人入户盗窃现金5000元，取得被害人谅解", issue="是否构成自首")
    remarks = {ids[1]: Remarks(holding="证据不足，不能定罪。", note="本案证据更充分。")}
    file = write(tmp_path, "r.docx", write_report(library, Report([(query, ids)], remarks=remarks)))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    office = [shutil.which("soffice"), profile, "--headless", "--convert-to", "pdf", file]
    subprocess.run(office, cwd=tmp_path, check=True, capture_output=True)
    pages = pypdfium2.PdfDocument(tmp_path / "r.pdf")
    printed = "".join("".join(page.get_textpage().get_text_range().split()) for page in pages)
    assert printed.count("翻窗进入他人住宅") == 2
    for part in (
        "王某：盗窃罪，有期徒刑8个月",
        "王某：无罪",
        "该案40,000元，待决案件5,000元（量刑档次可能不同）",
        "该案另有：累犯；待决案件有而该案未见：谅解",
        "法院予以否定案例1",
        "（经检索人校订）证据不足，不能定罪。",
        "理由：本案证据更充分。",
        "刑期中位数",
        "《刑法》第264条（有效）",
    ):
        assert part in printed
