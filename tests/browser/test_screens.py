"""The pages fit any screen, and what they save they take back."""

import tomllib
from zipfile import ZipFile

from playwright.sync_api import expect

from shapley_core import explain, limits
from tests.browser.driver import ROOT, Visitor
from tests.support import houses, numbers

PARTS = ".js-plotly-plot .main-svg, [data-testid=stDataFrame], [data-testid=stCode], h2, input"


def test_the_pages_fit_a_phone_a_tablet_and_a_laptop(visitor, server):
    visitor.open(f"?run={server.store(explain(houses(), 'price', model='linear'))}")
    main = visitor.press("Change settings").page.get_by_test_id("stMain")
    for title in ["Data", "Importance", "Coalitions", "Compare", "Export"]:
        visitor.go(title)
        for width in (390, 768, 1280):
            visitor.page.set_viewport_size({"width": width, "height": 800})
            visitor.settle()
            assert main.evaluate("main => main.scrollWidth <= main.clientWidth"), (title, width)
            ends = main.locator(PARTS).evaluate_all(
                "p => p.map(e => e.getBoundingClientRect().right)"
            )
            assert max(ends) <= width, title
            assert main.get_by_role("heading").first.bounding_box()["height"] < 70, (title, width)


def test_code_can_be_copied_but_no_table_is_downloaded_unguarded(browser, server):
    visitor = Visitor(browser, server.url, permissions=["clipboard-read", "clipboard-write"])
    page = visitor.open(f"export?run={server.store(explain(numbers(), 'y', model='linear'))}").page
    page.get_by_test_id("stCode").hover()
    page.get_by_role("button", name="Copy to clipboard").click()
    assert "explain(" in page.evaluate("navigator.clipboard.readText()")
    visitor.go("Coalitions").page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Search")).to_be_visible()
    download = page.get_by_label("Download as CSV")
    assert (download.count(), download.is_visible()) == (1, False)
    visitor.context.close()


def test_a_run_file_may_be_larger_than_a_table_and_have_any_name(visitor, tmp_path):
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] * limits.MEGABYTE > limits.MAX_UNPACKED_BYTES
    explain(numbers(), "y", model="linear").save(tmp_path / "run.zip")
    with ZipFile(tmp_path / "run.zip", "a") as archive:
        archive.writestr("padding", bytes(limits.MAX_FILE_BYTES))
    visitor.open().upload((tmp_path / "run.zip").rename(tmp_path / "my run.bak"))
    expect(visitor.chart("waterfall")).to_be_visible()
    (tmp_path / "my run.bak").unlink()
