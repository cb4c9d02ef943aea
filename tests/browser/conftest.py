import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, Visitor, launch_chromium, launch_firefox


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """All in one test process, which starts one server and one browser."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        is_firefox = os.environ.get("SHAPLEY_TEST_BROWSER") == "firefox"
        yield (launch_firefox if is_firefox else launch_chromium)(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="session")
def first_tab(browser, server):
    """It stays open, so that later tabs find Streamlit's and Plotly's scripts compiled."""
    return Visitor(browser, server.url).open()


@pytest.fixture
def visitor(first_tab):
    """A new tab, in a profile that remembers nothing but the scripts."""
    profile = first_tab.context
    yield Visitor(profile, first_tab.url)
    for page in profile.pages[1:]:
        page.close()
    profile.clear_cookies()
    profile.clear_permissions()
    first_tab.page.evaluate("localStorage.clear()")
