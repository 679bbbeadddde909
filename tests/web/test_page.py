import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from casekin.datasets.demo import QUERY
from tests.output.reading import text_of
from tests.samples import CRIMINAL_LAW, civil, write
from tests.web.serving import served

pytestmark = pytest.mark.web
MARKUP = '<img src=x onerror="document.title=1"><b>骆驼</b>'


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "install Chromium, or name it in $CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    with browser.new_context(locale="zh-CN") as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def search(page, facts):
    page.get_by_label("基本案情").fill(facts)
    press(page, "检索")


def test_from_the_facts_to_the_report(page, demo_folder):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with served(demo_folder) as server:
        page.goto(f"{server.url}#token={server.token}")
        search(page, QUERY)
        first = page.locator(".hit").first
        expect(first).to_contain_text("危险驾驶")
        expect(first.locator("mark").first).to_be_visible()
        expect(page.locator(".chart")).to_contain_text("4 件结果")
        first.get_by_label("选入报告").check()

        press(page, "划去 危险驾驶罪")
        expect(page.locator(".chip s")).to_have_text("危险驾驶罪")
        page.get_by_label("添加").fill("骆驼罪")
        press(page, "添加")
        expect(page.get_by_role("alert")).to_contain_text("骆驼罪")
        page.get_by_label("添加").fill("交通肇事")
        press(page, "添加")
        expect(page.locator(".chip b")).to_have_text("交通肇事罪")
        expect(first).to_contain_text("交通肇事")
        page.locator("select[name=charges]").select_option("交通肇事罪")
        expect(page.locator(".hit")).to_have_count(3)
        first.get_by_label("选入报告").check()

        first.locator(".title").first.click()
        expect(page.get_by_role("heading", name="裁判理由")).to_be_visible()
        expect(page.locator("svg.graph")).to_contain_text("《刑法》第133条")
        page.locator(".text a").first.click()
        expect(page.locator(".articles li:focus")).to_contain_text("《刑法》")
        page.go_back()
        page.reload()
        expect(page.locator(".hit")).to_have_count(3)
        expect(page.get_by_label("基本案情")).to_have_value(QUERY)
        assert page.url == server.url

        press(page, "已选案例（2）")
        press(page, "并排对比")
        expect(page.locator("h1")).to_have_count(2)
        page.go_back()
        page.get_by_label("受理法院").fill("示例省青禾市东岭区人民法院")
        page.get_by_label("基本案情").fill("隐去姓名的案情")
        with page.expect_download() as download:
            press(page, "下载检索报告（Word）")
        report = text_of(download.value.path())
        assert all(
            part in report
            for part in ("隐去姓名的案情", "危险驾驶一审", "交通肇事", "排除：危险驾驶罪")
        )
        assert QUERY not in report
        press(page, "English")
        expect(page.get_by_role("button", name="Download the report (Word)")).to_be_visible()
        expect(page.get_by_label("Facts")).to_have_value("隐去姓名的案情")
        press(page, "Clear all, for the next matter")
        expect(page.locator("nav")).to_contain_text("Picked (0)")
    assert all(address.startswith(server.url) and "%" not in address for address in addresses)
    assert server.log.count("\n") == 2


def test_a_newcomer_adds_files_and_markup_stays_text(page, tmp_path):
    with served(tmp_path / "new", CASEKIN_TOKEN="a-token-of-some-length") as server:
        page.goto(f"{server.url}#token=wrong")
        expect(page.get_by_role("alert")).to_contain_text("访问口令不正确")
        page.get_by_label("访问口令").fill("a-token-of-some-length")
        press(page, "进入")
        press(page, "试用演示库（40 份虚构文书）")
        page.get_by_role("button", name="试试这个案情").click(timeout=60_000)
        expect(page.locator(".hit")).to_have_count(10)
        press(page, "添加文书")
        judgment = write(tmp_path, "骆驼.txt", civil(facts=f"𠮷某购买{MARKUP}十头。"))
        page.get_by_label("裁判文书").set_input_files(judgment)
        page.locator("form .primary").click()
        expect(page.locator("main")).to_contain_text("新增 1 份", timeout=60_000)
        press(page, "检索 →")
        expect(page.get_by_label("基本案情")).to_be_visible()
        page.locator("input[type=file]").set_input_files(
            write(tmp_path, "案情.txt", f"购买{MARKUP}")
        )
        expect(page.get_by_label("基本案情")).to_have_value(f"购买{MARKUP}")
        press(page, "检索")
        expect(page.locator(".hit blockquote")).to_contain_text("<b>骆驼</b>")
        page.locator(".hit .title").click()
        expect(page.locator("article")).to_contain_text("<b>骆驼</b>")
        expect(page.locator(".text", has_text="本院认为")).to_contain_text("本院认为，合法")
        assert not page.locator("main img, main .text b").count()
        press(page, "查找类似案例")
        expect(page.locator("h1")).to_contain_text("以案找案")
        search(page, "骆驼")
        expect(page.locator(".hit")).to_have_count(1)


def test_statutes_alone_and_a_matter_that_the_library_lacks(page, demo_folder, tmp_path):
    with served(tmp_path / "new") as server:
        page.goto(f"{server.url}#token={server.token}")
        page.get_by_label("法律文本").set_input_files(write(tmp_path, "刑法.md", CRIMINAL_LAW))
        page.locator("form .primary").click()
        page.get_by_role("button", name="检索 →").click(timeout=60_000)
        search(page, QUERY)
        expect(page.get_by_role("status")).to_contain_text("只收录了法律文本")
        press(page, "《刑法》第133条之一（有效）")
        expect(page.locator("article")).to_contain_text("醉酒驾驶")
    with served(demo_folder) as server:
        page.goto(f"{server.url}#token={server.token}")
        search(page, "他人未经许可在同类商品上使用我公司的注册商标")
        expect(page.get_by_role("status")).to_contain_text("没有相似案例")
        expect(page.locator(".law")).to_contain_text("侵害商标权纠纷")
        expect(page.locator(".hit").first).to_contain_text("并不相似")


def test_the_law_of_a_day(page, library, folder, tmp_path):
    statutes = [
        write(
            tmp_path,
            "担保法.txt",
            "中华人民共和国担保法\n1995年6月30日通过\n\n第十九条 未说明骆驼担保方式的，一同清偿。",
        ),
        write(
            tmp_path,
            "民法典.txt",
            "中华人民共和国民法典\n2020年5月28日通过\n\n第六百八十六条 未说明骆驼担保方式的，补充清偿。",
        ),
    ]
    library.add(write(tmp_path, "a.txt", civil(law="《担保法》第十九条")), statutes=statutes)
    with served(folder) as server:
        page.goto(f"{server.url}#token={server.token}")
        search(page, "担保法第十九条")
        expect(page.locator(".law")).to_contain_text("《担保法》第19条（2021-01-01废止）")
        expect(page.locator(".hit li.changed").first).to_contain_text("现按一般保证")
        page.get_by_text("新旧对照").click()
        expect(page.locator(".difference ins")).to_have_text("补充")
        page.get_by_label("法律适用时点").fill("2020-06-01")
        press(page, "检索")
        expect(page.locator(".law")).to_contain_text("《担保法》第19条（有效）")
        expect(page.locator(".hit li.changed")).to_have_count(0)
        press(page, "《担保法》第19条（有效）")
        expect(page.locator("h1")).to_have_text("《担保法》第19条（有效）")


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
