"""Searching, the law and statistics, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from casekin.datasets.demo import QUERY
from tests.samples import CRIMINAL_LAW, civil, judgment, write
from tests.web.browsing import (
    SCREENS,
    add,
    check_access,
    pick,
    press,
    report,
    search,
    settled,
    show,
)
from tests.web.serving import served

pytestmark = pytest.mark.web
MARKUP = '<img src=x onerror="document.title=1"><b>骆驼</b>'


def facet(page, key):
    return page.locator(f'[data-key="{key}"]')


def test_from_the_facts_to_the_report(bench, server):
    page, addresses = bench, []
    page.on("request", lambda request: addresses.append(request.url))
    search(page, QUERY)
    first = page.locator(".hit").first
    expect(first).to_contain_text("危险驾驶")
    expect(first.locator("mark").first).to_be_visible()
    expect(page.locator(".chart")).to_contain_text("2 件相似纠纷")  # in its band of alcohol
    pick(page)

    press(page, "划去 危险驾驶罪")
    expect(page.locator(".chip s")).to_have_text("危险驾驶罪")
    page.get_by_label("添加").fill("骆驼罪")
    press(page, "添加")
    expect(page.get_by_role("alert")).to_contain_text("骆驼罪")
    page.get_by_label("添加").fill("交通肇事")
    press(page, "添加")
    expect(page.locator(".chip b")).to_have_text("交通肇事罪")
    facet(page, "charges 交通肇事罪").click()
    expect(page.locator(".hit")).to_have_count(3)
    search(page, QUERY + "。系初犯")  # a small edit keeps the corrections and the filter
    expect(page.locator(".chip s")).to_have_text("危险驾驶罪")
    pick(page)

    first.locator(".title").first.click()
    expect(page.get_by_role("heading", name="裁判理由")).to_be_visible()
    expect(page.locator("svg.graph")).to_contain_text("《刑法》第133条")
    page.locator(".text a").first.click()
    expect(page.locator(".articles li:focus")).to_contain_text("《刑法》")
    page.go_back()
    page.reload()
    expect(page.locator(".hit")).to_have_count(3)
    assert page.url == server.url

    show(page, "matter")
    press(page, "并排对比")
    expect(page.locator("h1")).to_have_count(2)
    page.go_back()
    page.get_by_label("受理法院").fill("杭州互联")
    expect(page.locator("datalist option")).to_have_attribute("value", "杭州互联网法院")
    page.get_by_label("受理法院").fill("杭州互联网法院")
    page.get_by_label("基本案情", exact=True).fill("隐去姓名的案情")
    page.get_by_text("校订摘录").first.click()
    holding = page.get_by_label("裁判要点（摘录）").first
    expect(holding).to_have_value(re.compile("^本院认为"))
    holding.fill("醉驾即入罪。")
    written = report(page)
    for part in (
        "隐去姓名的案情",
        "醉驾即入罪。",
        "交通肇事",
        "排除：危险驾驶罪",
        "杭州互联网法院",
    ):
        assert part in written
    assert QUERY not in written
    press(page, "English")
    expect(page.get_by_label("Facts", exact=True)).to_have_value("隐去姓名的案情")
    assert all(address.startswith(server.url) and "%" not in address for address in addresses)


def test_browsing_by_exact_terms_and_its_statistics(bench):
    page = bench
    search(page, where="盗窃 NOT (")
    expect(page.get_by_role("alert")).to_contain_text("检索式第")
    search(page, where="危险驾驶罪 OR 交通肇事罪")
    expect(page.get_by_role("heading", name="共 7 份文书")).to_be_visible()
    expect(facet(page, "charges 危险驾驶罪")).to_have_text("危险驾驶罪 4")
    press(page, "刑罚最重")
    expect(page.locator(".hit").first).to_contain_text("交通肇事罪")
    page.get_by_text("法院、日期、数额等").click()
    page.get_by_label("数额", exact=True).fill("许多")
    press(page, "应用筛选")
    expect(page.get_by_role("alert")).to_contain_text("数额范围")
    page.get_by_label("数额", exact=True).fill("")
    page.get_by_label("刑期", exact=True).fill("1-6个月")
    press(page, "应用筛选")
    expect(page.get_by_role("heading", name="共 4 份文书")).to_be_visible()
    show(page, "statistics")
    expect(page.locator(".scatter circle")).to_have_count(4)
    press(page, "按数额")
    expect(page.locator("tbody")).to_contain_text("酒精含量")
    press(page, "拘役 4/4")
    expect(page.locator(".hit", has_text="拘役")).to_have_count(4)


def test_a_second_filter_joins_one_that_is_loading(bench):
    page, held = bench, []
    search(page, QUERY)
    page.route("**/api/search", lambda route: held.append(route))
    with page.expect_request("**/api/search"):
        facet(page, "court_level basic").click()
    with page.expect_request("**/api/search"):
        facet(page, "charges 交通肇事罪").click()
    page.unroute("**/api/search")  # which lets both go on
    expect(page.locator("button.chip")).to_have_count(2)


def test_a_whole_job_by_keyboard(bench):
    page = bench

    def tab_to(selector, key="Tab"):
        for _ in range(200):
            page.keyboard.press(key)
            if page.evaluate("own => document.activeElement.matches(own)", selector):
                return
        pytest.fail(f"{selector} cannot be reached")

    settled(page)
    tab_to("[name=text]")
    page.keyboard.type(QUERY)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".hit")).to_have_count(10)
    tab_to('[data-key="charges 危险驾驶罪"]')
    page.keyboard.press("ArrowDown")
    expect(page.locator("button.chip")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(4)
    expect(facet(page, "charges 危险驾驶罪")).to_be_focused()
    tab_to(".hit .tick input")
    page.keyboard.press("Space")
    tab_to("nav button:has(.count)", "Shift+Tab")
    page.keyboard.press("Enter")
    settled(page)
    tab_to(".primary")
    with page.expect_download():
        page.keyboard.press("Enter")


@pytest.mark.parametrize(("width", "language"), [(390, "中文"), (1280, "English")])
def test_every_screen_is_accessible(bench, width, language):
    page = bench
    page.set_viewport_size({"width": width, "height": 800})
    if language == "English":
        press(page, language)
    search(page, QUERY)
    assert page.locator(".hit").first.bounding_box()["y"] < 450
    page.locator(".results .wide").click()
    expect(page.locator(".hit")).to_have_count(30)
    pick(page)
    page.locator(".hit .title").first.click()
    for screen in SCREENS:
        check_access(page)
        show(page, screen)
    check_access(page)


def test_small_faults(bench, demo):
    page, case, downloads = bench, demo.search(QUERY, k=1).hits[0].case, []
    search(page, case.case_number)
    expect(page.locator(".hit")).to_have_count(1)
    expect(page.locator(".law")).to_have_count(0)
    press(page, case.title)
    press(page, "查找类似案例")
    search(page, issue="是否适用缓刑")
    expect(page.locator(".results h2")).to_have_text(f"以案找案：{case.title}")

    page.on("download", lambda download: downloads.append(download.suggested_filename))
    with page.expect_download():
        page.get_by_role("button", name="CSV").dblclick()
    with page.expect_download(lambda download: download.suggested_filename.endswith("xlsx")):
        press(page, "Excel")
    assert downloads == ["相似案例.csv", "相似案例.xlsx"]

    for route in ("**/api/search", "**/api/**"):
        page.route(route, lambda request: request.abort())
        search(page, f"{QUERY}{route}")
        expect(page.get_by_role("alert")).to_contain_text("无法连接")
        expect(page.get_by_label("基本案情")).to_have_value(f"{QUERY}{route}")


def test_a_newcomer_adds_files_and_markup_stays_text(page, tmp_path):
    with served(tmp_path / "new", CASEKIN_TOKEN="a-token-of-some-length") as server:
        page.goto(f"{server.url}#token=wrong")
        expect(page.get_by_role("alert")).to_contain_text("访问口令不正确")
        page.get_by_label("访问口令").fill("a-token-of-some-length")
        press(page, "进入")
        press(page, "试用演示库（40 份虚构文书）")
        press(page, "试试这个案情")
        expect(page.locator(".hit")).to_have_count(10)
        pick(page)
        show(page, "library")
        add(page, judgments=[write(tmp_path, "骆驼.txt", civil(facts=f"𠮷某购买{MARKUP}十头。"))])
        expect(page.locator("main")).to_contain_text("新增 1 份")
        expect(page.locator(".holds")).to_have_text("1 份文书")
        expect(page.locator(".demo")).to_have_count(0)
        show(page, "matter")
        expect(page.locator(".hit")).to_contain_text("已不在案例库中")
        assert f"未予列入：{page.locator('.hit h3').inner_text()}" in report(page)
        press(page, "新建事项")
        show(page, "search")
        facts = write(tmp_path, "案情.txt", f"购买{MARKUP}")
        page.locator("input[type=file]").set_input_files(facts)
        expect(page.get_by_label("基本案情")).to_have_value(f"购买{MARKUP}")
        search(page)
        expect(page.locator(".hit blockquote")).to_contain_text("<b>骆驼</b>")
        page.locator(".hit .title").click()
        expect(page.locator("article")).to_contain_text("<b>骆驼</b>")
        expect(page.locator(".text", has_text="本院认为")).to_contain_text("本院认为，合法")
        assert not page.locator("main img, main .text b").count()


def test_statutes_alone_and_the_check_of_a_draft(page, tmp_path):
    with served(tmp_path / "new") as server:
        page.goto(f"{server.url}#token={server.token}")
        add(page, statutes=[write(tmp_path, "刑法.md", CRIMINAL_LAW)])
        expect(page.get_by_role("status")).to_contain_text("法律文本：新增 1 部")
        press(page, "法律文本")
        press(page, "刑法")
        expect(page.locator("article")).to_contain_text("醉酒驾驶")
        show(page, "search")
        search(page, QUERY)
        expect(page.get_by_role("status")).to_contain_text("只收录了法律文本")
        show(page, "law")
        press(page, "《刑法》第133条之一（有效）")
        expect(page.locator("article")).to_contain_text("醉酒驾驶")
        page.go_back()
        press(page, "核对文稿")
        page.get_by_label("文稿").fill("依据《合同法》第五十二条，合同无效。")
        press(page, "核对")
        expect(page.locator(".citation")).to_contain_text(re.compile("有误.*废止"))
        check_access(page)


def test_a_matter_that_the_library_lacks(bench):
    search(bench, "他人未经许可在同类商品上使用我公司的注册商标")
    expect(bench.get_by_role("status")).to_contain_text("没有相似案例")
    expect(bench.locator(".law")).to_contain_text("侵害商标权纠纷")
    expect(bench.locator(".hit").first).to_contain_text("并不相似")


def test_the_law_of_a_day_and_holdings_for_and_against(page, empty, tmp_path):
    acts = {
        "担保法": "1995年6月30日通过\n\n第十九条 未说明骆驼担保方式的，一同清偿。",
        "民法典": "2020年5月28日通过\n\n第六百八十六条 未说明骆驼担保方式的，补充清偿。",
    }
    statutes = [write(tmp_path, f"{n}.txt", f"中华人民共和国{n}\n{own}") for n, own in acts.items()]
    write(tmp_path, "in/a.txt", civil(law="《担保法》第十九条"))
    write(tmp_path, "in/b.txt", judgment(1, grounds="被告人主动投案并如实供述，构成自首。据此"))
    write(tmp_path, "in/c.txt", judgment(2, grounds="被告人系被抓获，不构成自首。据此"))
    empty.add(tmp_path / "in", statutes=statutes)
    with served(tmp_path / "empty") as server:
        page.goto(f"{server.url}#token={server.token}")
        search(page, "担保法第十九条")
        expect(page.locator(".law")).to_contain_text("《担保法》第19条（2021-01-01废止）")
        expect(page.locator(".hit li.changed").first).to_contain_text("现按一般保证")
        page.get_by_text("新旧对照").click()
        expect(page.locator(".difference ins")).to_have_text("补充")
        search(page, as_of="2020-06-01")
        expect(page.locator(".hit li.changed")).to_have_count(0)
        press(page, "《担保法》第19条（有效）")
        expect(page.locator("h1")).to_have_text("《担保法》第19条（有效）")
        show(page, "search")
        search(page, "", issue="是否构成自首")
        expect(page.locator(".stance.accepted .held")).to_contain_text("主动投案")
        expect(page.locator(".stance.rejected .held")).to_contain_text("系被抓获")


def test_a_long_act_keeps_its_article_in_the_graph(bench):
    drawn = bench.evaluate("""async () => {
        const { graphPicture } = await import("./graph.js");
        const about = ["《关于审理民间借贷案件适用法律若干问题的规定》第25条（有效）", "Prevention of Corruption (Amendment) Act:13"];
        const reasons = [{ kind: "provision", about: about.map((name) => `provision/${name}`) }];
        return [...graphPicture({ reasons }).querySelectorAll("g text")].map((own) => own.textContent);
    }""")
    assert drawn[0].endswith("…》第25条") and drawn[1].endswith("…:13")


def test_the_private_file_opens_the_page_with_its_token(page, demo_folder, tmp_path):
    with served(demo_folder, TMPDIR=str(tmp_path)) as server:
        page.goto(next(tmp_path.rglob("casekin.html")).as_uri())
        expect(page.get_by_label("基本案情")).to_be_visible()
        assert page.url == server.url
        page.evaluate("sessionStorage.clear()")
        page.reload()
        expect(page.get_by_label("访问口令")).to_be_visible()
        page.goto(f"{server.url}#token={server.token}")  # in the same tab, so nothing is loaded
        expect(page.get_by_label("基本案情")).to_be_visible()
