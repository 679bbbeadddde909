"""One client's words never reach another's screen or report."""

import pytest
from playwright.sync_api import expect

from casekin.datasets.demo import QUERY
from tests.web.browsing import LOAN, pick, press, report, search, settled, show

pytestmark = pytest.mark.web
FIRST = ("甲的秘密", "杭州互联网法院", "是否适用缓刑")


def first_client(page):
    search(page, QUERY, issue=FIRST[2])
    pick(page)
    show(page, "matter")
    page.get_by_label("基本案情", exact=True).fill(FIRST[0])
    page.get_by_label("受理法院").fill(FIRST[1])


def test_other_facts_start_another_matter(bench):
    page = bench
    first_client(page)
    show(page, "search")
    page.locator(".hit .tick input:checked").click()
    search(page, LOAN)
    pick(page)
    show(page, "matter")
    written = report(page)
    assert LOAN in written and not any(part in written for part in FIRST)
    page.go_back()
    expect(page.get_by_label("争议焦点")).to_have_value("")
    page.go_back()
    expect(page.get_by_label("争议焦点")).to_have_value(FIRST[2])
    expect(page.locator(".open-matter")).to_contain_text(FIRST[0])
    expect(page.locator("nav .count")).to_have_count(0)


def test_a_matter_with_picks_asks_about_other_facts(bench):
    page = bench
    first_client(page)
    show(page, "search")
    search(page, LOAN)
    pick(page)
    expect(page.locator("nav .count")).to_have_text("2")
    press(page, "以此新建事项")
    show(page, "matter")
    written = report(page)
    assert "民间借贷" in written and not any(part in written for part in (*FIRST, "危险驾驶"))
    page.locator(".matters .value", has_text=FIRST[0]).click()
    expect(page.get_by_label("受理法院")).to_have_value(FIRST[1])
    expect(page.locator(".hit")).to_have_count(1)


def test_a_matter_outlives_its_tab_is_private_and_can_be_deleted(bench, context, browser, server):
    first_client(bench)
    bench.get_by_label("事项名称").fill("甲案")
    bench.close()
    with browser.new_context(locale="zh-CN") as other:
        (stranger := other.new_page()).goto(f"{server.url}#token={server.token}")
        show(stranger, "matter")
        expect(stranger.locator(".matters .value")).to_have_text(["未命名事项"])
    (page := context.new_page()).goto(f"{server.url}#token={server.token}")
    show(page, "search")
    expect(page.get_by_label("基本案情")).to_have_value(QUERY)
    show(page, "matter")
    expect(page.get_by_label("事项名称")).to_have_value("甲案")
    expect(page.locator(".hit")).to_have_count(1)
    press(page, "删除此事项")
    press(page, "永久删除")
    expect(page.get_by_label("事项名称")).to_have_value("")
    everything = """JSON.stringify([localStorage, sessionStorage, history.state, document.body.innerText,
        [...document.querySelectorAll("input, textarea")].map((own) => own.value)])"""
    for _ in range(3):
        page.go_back()
        settled(page)
        assert not any(part in page.evaluate(everything) for part in (*FIRST, "甲案", QUERY))
