import re

import numpy as np
import pytest
from playwright.sync_api import expect

from shapley_core import explain, read_table
from tests.support import houses, numbers


def assert_shows(visitor, expected, row, output=0):
    visitor.settle().assert_shows(expected, row, output).settle()


@pytest.mark.firefox
def test_upload_explain_click_sort_and_refresh(visitor, houses_csv):
    expected = explain(read_table(houses_csv), "price", model="blend")
    assert_shows(visitor.explain(houses_csv), expected, 0)
    for row in [4, 9, 4, 2]:
        visitor.click_row(row)
        assert_shows(visitor, expected, row)
    assert visitor.page.get_by_test_id("stMain").evaluate("m => m.scrollHeight <= m.clientHeight")

    visitor.page.wait_for_timeout(500)
    visitor.page.go_back()
    assert_shows(visitor, expected, 4)
    visitor.click_row(2)
    assert_shows(visitor, expected, 2)

    visitor.sort_by("actual").click_row(0)
    cheapest = int(houses()["price"].argmin())
    assert_shows(visitor, expected, cheapest)
    assert visitor.address("row") == str(cheapest + 1)
    visitor.page.reload()
    assert_shows(visitor, expected, cheapest)
    assert_shows(visitor.go("Importance").go("Explore"), expected, cheapest)
    visitor.go("Data").press("Change settings")
    assert_shows(visitor.explain(), expected, 0)


@pytest.mark.firefox
def test_a_bar_leads_to_its_coalitions_and_a_dot_selects_its_row(visitor, server, houses_csv):
    expected = explain(read_table(houses_csv), "price", model="blend")
    row = int((expected.predictions[:10, 0] < expected.base_values).argmax())  # its bars point left
    visitor.open(f"explore?run={server.store(expected)}").click_row(row)
    assert_shows(visitor, expected, row)
    second = expected.values[row, list(visitor.bars())[1], 0]
    visitor.chart("waterfall").get_by_role("link").nth(1).click()
    expect(visitor.chart("lattice")).to_be_visible()
    total = re.search(r"add up to the bar: (\S+)\.", visitor.settle().text())[1]
    assert float(total.replace(",", "").replace("−", "-")) == pytest.approx(second, abs=1)

    visitor.press("Open this row as a game")
    expect(visitor.chart("payoffs")).to_be_visible()
    np.testing.assert_allclose(
        visitor.figure("payoffs")["data"][0]["x"], expected.values[row, :, 0]
    )

    effects = expected.values[:, expected.ranking(0)[0], 0]
    visitor.go("Beeswarm").click_at("beeswarm", effects.min(), 0)
    row = int(visitor.address("row")) - 1
    assert effects[row] == pytest.approx(effects.min(), rel=0.02)
    assert_shows(visitor.go("Explore"), expected, row)


def test_a_long_run_survives_a_refresh_and_can_be_cancelled_kept_and_refined(visitor, tmp_path):
    numbers(2_500, 22).round(3).to_csv(tmp_path / "wide.csv", index=False)
    page = visitor.open().upload(tmp_path / "wide.csv").page
    expect(page.get_by_text("Estimated, with error bars")).to_be_visible()
    page.get_by_role("button", name="Explain", exact=True).click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_in_viewport()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text(re.compile("% done · about .* left"))).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Stop and keep").click()
    expect(visitor.chart("waterfall")).to_be_visible()
    within = re.compile(r"estimated, within about ([\d.]+)%")
    first = within.search(visitor.settle().text())
    page.get_by_role("button", name="Refine").click()
    expect(visitor.chart("waterfall")).not_to_contain_text(first[0])
    assert float(within.search(visitor.settle().text())[1]) < 0.75 * float(first[1])
