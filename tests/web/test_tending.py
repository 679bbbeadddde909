"""The library's screen, in a browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.samples import civil, write
from tests.web.browsing import add, check_access, pick, press, search, show
from tests.web.serving import served

pytestmark = pytest.mark.web
CAMELS = civil(facts="被告购买骆驼十头，收货后没有付款。")


def test_add_a_folder_and_then_correct_and_remove_cases(page, tmp_path):
    write(tmp_path, "in/2020/骆驼.txt", CAMELS)
    write(
        tmp_path,
        "in/上诉.txt",
        civil(appeal_of="（2020）示0102民初7号", verdict="撤销原判，发回重审。"),
    )
    write(
        tmp_path,
        "in/备忘.txt",
        "周一上午开会，讨论下个月的值班安排和办公用品的采购，请各位准时参加。" * 3,
    )
    for number in range(101):
        write(tmp_path, f"in/空/{number}.txt", "")
    with served(tmp_path / "new") as server:
        page.goto(f"{server.url}#token={server.token}")
        add(page, judgments=tmp_path / "in")
        expect(page.locator(".done")).to_contain_text(
            "新增 3 份，更新 0 份，已有 0 份，未能读取 101 份"
        )
        expect(page.get_by_role("button", name="还有 1 项")).to_be_visible()
        memo = page.locator(".remark", has_text="备忘.txt")
        expect(memo).to_contain_text("若不是裁判文书")
        check_access(page)
        press(page, "存疑案例")
        page.locator(".hit", has_text="周一").get_by_role("button", name="删除").click()
        press(page, "永久删除")
        expect(page.locator(".holds")).to_have_text("2 份文书")

        show(page, "search")
        search(page, where="骆驼")
        pick(page)
        show(page, "library")
        press(page, "添加文件")
        expect(page.locator(".done")).to_have_count(0)
        add(page, judgments=[write(tmp_path, "更正.txt", CAMELS.replace("十头", "九头"))])
        press(page, "只保留新上传的")
        press(page, "永久删除")
        expect(page.locator(".twins")).to_contain_text("已保留")
        expect(page.locator(".holds")).to_have_text("2 份文书")
        show(page, "matter")
        expect(page.locator(".hit .warning")).to_have_text("已被发回重审")
        page.locator(".hit .title").click()
        expect(page.locator("article")).to_contain_text("九头")

        press(page, "更正")
        page.get_by_label("文书全文").fill(CAMELS.replace("十头", "八头"))
        check_access(page)
        press(page, "保存")
        expect(page.locator(".done")).to_contain_text("更新 1 份")
        press(page, "裁判文书")
        page.get_by_label("检索式").fill("八头")
        press(page, "查找")
        expect(page.get_by_role("heading", name="共 1 份文书")).to_be_visible()


def test_an_upload_that_a_stop_cut_short_is_said_to_be_lost(page, tmp_path):
    with served(tmp_path / "new") as server:
        page.goto(f"{server.url}#token={server.token}")
        with page.expect_response("**/api/ingest"):
            add(page, judgments=[write(tmp_path, "骆驼.txt", CAMELS)])
        server.process.terminate()
    with served(tmp_path / "new", port=urlsplit(server.url).port):
        page.reload()
        expect(page.get_by_role("status")).to_contain_text("未能添加")
