import pytest
from playwright.sync_api import expect

from tests.browser.test_explore import assert_fits


def tables(visitor):
    return visitor.page.get_by_test_id("stDataFrame").filter(visible=True)


def payoffs(visitor):
    return visitor.settle().figure("payoffs")["data"][0]["x"]


def test_what_was_typed_outlives_a_tab_switch_and_a_refresh_and_is_downloaded(visitor):
    visitor.open("games").type_in_last_column(tables(visitor).first, 6, "$1,002")
    assert "Read $1,002 as 1002" in visitor.text()
    # 978 more for the whole team is 326 more for each of its three players.
    assert payoffs(visitor) == [335.5, 334, 332.5]

    assert "broken" not in visitor.tab("axioms").press("Your own").text()
    broken = "The shares add up to 668.5"
    assert broken in visitor.type_in_last_column(tables(visitor).last, 0, "1/2").text()
    assert broken in visitor.tab("Payoffs").tab("axioms").text()
    visitor.page.reload()
    expect(visitor.page.get_by_text(broken)).to_be_visible()
    assert payoffs(visitor.tab("Payoffs")) == [335.5, 334, 332.5]
    assert payoffs(visitor.press("Reset")) == [9.5, 8, 6.5]

    visitor.click_grid(6, 330)
    visitor.settle().page.keyboard.press("Enter")
    visitor.page.locator("#portal textarea").fill("27")  # and Download, with the cell still open
    assert visitor.download("Download").read_text().endswith("Designer + Engineer + Seller,27\n")


def test_fifteen_voters_are_all_in_sight_and_survive_a_file(visitor):
    visitor.page.set_viewport_size({"width": 1366, "height": 768})
    saved = visitor.open("games").choose("Game", "UN").download("Download")
    editor = tables(visitor).first.locator(".dvn-scroller")
    assert editor.evaluate("table => table.scrollHeight <= table.clientHeight")
    visitor.choose("Game", "EEC").tab("Both formulas")
    expect(visitor.page.get_by_text("Both formulas give France")).to_be_visible()
    hidden = "all => all.map(one => Math.max(one.scrollWidth - one.clientWidth - 1, 0))"
    assert visitor.settle().page.locator(".dvn-scroller").evaluate_all(hidden) == [0, 0, 0]
    visitor.tab("Payoffs").press("Upload").upload(saved)
    expect(visitor.chart("payoffs")).to_contain_text("Elected 10")
    assert payoffs(visitor) == pytest.approx([421 / 2145] * 5 + [4 / 2145] * 10)
    visitor.page.set_viewport_size({"width": 390, "height": 844})
    assert_fits(visitor, 1)
