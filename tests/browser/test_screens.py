"""The pages fit any screen, and what they save they take back."""

import json
import tomllib
from urllib.parse import quote
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from shapley_core import explain, limits, load
from tests.browser.driver import ROOT
from tests.support import QUICK, dear_houses, numbers

HARBOUR = quote(json.dumps({"district": {"levels": ["harbour"]}}))
CONTRASTS = """parts => parts.map(part => {
    const light = colour => colour.match(/[0-9.]+/g).slice(0, 3)
        .map(level => ((level / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, level, at) => sum + level * [0.2126, 0.7152, 0.0722][at], 0.05);
    const {color, backgroundColor} = getComputedStyle(part);
    return light(color) / light(backgroundColor);
})"""


def test_code_can_be_copied_but_no_table_is_downloaded_unguarded(visitor, server):
    visitor.context.grant_permissions(["clipboard-read", "clipboard-write"])
    result = explain(numbers(), "y", model="linear")
    page = visitor.open(f"export?run={server.store(result)}").page
    page.get_by_test_id("stCode").hover()
    page.get_by_role("button", name="Copy to clipboard").click()
    assert "explain(" in page.evaluate("navigator.clipboard.readText()")
    assert load(visitor.download("Download .zip")).target == "y"
    visitor.go("Coalitions").page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Search")).to_be_visible()
    download = page.get_by_label("Download as CSV")
    assert (download.count(), download.is_visible()) == (1, False)


@pytest.mark.firefox
def test_shortlist_explains_a_row_in_place_and_sorts_without_choosing_one(visitor, server):
    result = explain(numbers(), "y", model="linear")
    *_, second, first = result.predictions[:, 0].argsort()
    visitor.open(f"shortlist?run={server.store(result)}&row=7").assert_shows(result, first)
    visitor.sort_by("prediction").assert_shows(result, result.predictions[:, 0].argmin())
    visitor.sort_by("rank").page.keyboard.press("Tab")
    assert visitor.settle().assert_shows(result, first).address("row") == "7"
    visitor.click_row(1)
    assert visitor.settle().assert_shows(result, second).text().startswith("Shortlist")
    visitor.go("Explore").assert_shows(result, second)


def test_an_id_of_wide_letters_is_not_cut_short(visitor, server):
    table = numbers(40, 14)
    table.insert(0, "id", [f"{row:03}-{'W' * 5 if row % 2 else 'i' * 6}" for row in range(40)])
    result = explain(table, "y", model="linear", budget=60)
    cell = visitor.open(f"explore?run={server.store(result)}").page.get_by_text("001-WWWWW")
    assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")


def test_text_on_the_accent_is_easy_to_read_in_the_dark(visitor, server):
    token = server.store(explain(dear_houses(), "price", ["district", "area"], model="linear"))
    visitor.page.emulate_media(color_scheme="dark")
    visitor.open(f"explore?run={token}&filter={HARBOUR}").press("Filter (1)")
    parts = visitor.choose("Column", "district").page.locator("button[kind=primary], [data-tag]")
    expect(parts).to_have_count(2)
    assert min(parts.evaluate_all(CONTRASTS)) >= 4.5


def test_the_findings_fit_a_phone(visitor, server):
    token = server.store(explain(dear_houses(), "price", model_options=QUICK))
    main = visitor.resize(390, 800).page.get_by_test_id("stMain")
    for page in ("summary", "segments"):
        visitor.open(f"{page}?run={token}&filter={HARBOUR}")
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_tall_summary_keeps_its_links_above_the_fold(visitor, server):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, [20] * 4 + [5] * 2 + [2], (600, 7))).add_prefix("x")
    price = table @ [3, 3, 3, 3, 9, 4, 0] + random.normal(size=600)
    table = table.astype(dict.fromkeys(table.columns[:4], "category")).assign(price=price)
    result = explain(table, "price", list(table)[:-1], model="linear")
    visitor.resize(1440, 950).open(f"summary?run={server.store(result)}")
    link = visitor.page.get_by_role("button", name="x6").bounding_box()
    assert link["y"] + link["height"] <= 950


def test_a_run_file_may_be_larger_than_a_table_and_have_any_name(visitor, tmp_path):
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] * limits.MEGABYTE > limits.MAX_UNPACKED_BYTES
    explain(numbers(), "y", model="linear").save(tmp_path / "run.zip")
    with ZipFile(tmp_path / "run.zip", "a") as archive:
        archive.writestr("padding", bytes(limits.MAX_FILE_BYTES))
    visitor.open().upload((tmp_path / "run.zip").rename(tmp_path / "my run.bak"))
    expect(visitor.chart("waterfall")).to_be_visible()
    (tmp_path / "my run.bak").unlink()
