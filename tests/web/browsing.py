"""What a user does on the page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.output.reading import text_of

SCREENS = ("search", "law", "statistics", "matter", "library")
LOAN = "朋友向我借款五万元并写了借条，到期以后一直不还钱"


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    expect(page.locator("body.busy")).to_have_count(0)
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    settled(page)


def show(page, screen):
    page.locator("nav button").nth(SCREENS.index(screen)).click()
    settled(page)


def search(page, facts=None, **fields):
    settled(page)
    for name, value in ({"text": facts} | fields).items():
        if value is not None:
            page.locator(f".query [name={name}]").fill(value)
    page.locator(".query .primary").click()
    settled(page)


def pick(page, place=0):
    page.locator(".hit .tick input").nth(place).check()


def report(page):
    with page.expect_download() as download:
        page.locator("form:has([name=conclusion]) .primary").click()
    return text_of(download.value.path())


def add(page, **files):
    for name, paths in files.items():
        place = 0 if isinstance(paths, list) else 1  # files, or a folder
        page.locator(f"input[name={name}]").nth(place).set_input_files(paths)
    page.locator("form .primary").click()


def check_access(page):
    settled(page)
    found = Axe().run(page).response["violations"]
    assert not [own for own in found if own["impact"] in ("serious", "critical")]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
