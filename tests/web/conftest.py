import os
import shutil

import pytest

from tests.web.serving import served


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "install Chromium, or name it in $CHROMIUM"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def context(browser):
    with browser.new_context(locale="zh-CN") as context:
        faults = []
        context.on("weberror", lambda fault: faults.append(fault.error))
        yield context
    assert not faults


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture(scope="module")
def server(demo_folder):
    with served(demo_folder) as server:
        yield server
    assert server.log.count("\n") == 2  # so no facts


@pytest.fixture
def bench(page, server):
    """The page, open on the demo's judgments."""
    page.goto(f"{server.url}#token={server.token}")
    return page
