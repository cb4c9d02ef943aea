"""What only a browser can show of work being kept: its editor, its history and its connection."""

from playwright.sync_api import expect

from shapley_core import explain, read_table
from tests.browser.driver import Server, Visitor
from tests.support import numbers

CHOSEN = ["area", "district", "built"]


def type_in(visitor, line, x, words):
    visitor.click_grid(line, x)
    editor = visitor.settle().page.locator("#portal textarea")
    if not editor.count():
        visitor.page.keyboard.press("Enter")
    editor.fill(words)
    editor.press("Enter")
    return visitor.settle()


def test_a_fourth_voter_can_be_typed_and_a_voter_deleted(visitor):
    visitor.open("games").choose("Game", "Your own: weighted voting")
    type_in(visitor, 0, 290, "30")
    type_in(visitor, 3, 100, "D")
    type_in(visitor, 3, 290, "21")
    lines = ["player,votes,quota", "A,30,51", "B,49,51", "C,1,51", "D,21,51"]
    assert visitor.download("Download").read_text("utf-8-sig").split() == lines
    visitor.click_grid(2, 15)
    visitor.settle().page.keyboard.press("Delete")
    expect(visitor.chart("payoffs").locator(".ytick")).to_have_count(3)
    visitor.settle().reload()
    del lines[3]
    assert visitor.download("Download").read_text("utf-8-sig").split() == lines


def test_an_upload_outlives_a_refresh_and_a_run_outlives_a_restart(visitor, tmp_path, houses_csv):
    server, stored = Server(tmp_path / "server"), explain(numbers(), "y", model="linear")
    page, visitor.url = visitor.page, server.url
    link = f"explore?run={server.store(stored)}&row=7"
    with server:
        visitor.open(link).assert_shows(stored, 6)  # as a cold server's first visitor
        visitor.go("Data").upload(houses_csv).untick("garden").settle()
        page.reload()
        expect(page.get_by_role("heading", name="houses.csv")).to_be_visible()
        assert visitor.settle().ticked() == CHOSEN
        visitor.press("Change settings")
        expect(page.get_by_role("heading", name="table.csv")).to_be_visible()
        assert visitor.settle().ticked() == ["x0", "x1", "x2", "x3"]
        page.go_back()
        expect(page.get_by_role("heading", name="houses.csv")).to_be_visible()
        assert visitor.settle().ticked() == CHOSEN

        token = visitor.explain().address("run")
        visitor.click_row(4)
        expect(visitor.chart("waterfall")).to_contain_text("Row 5")
        assert visitor.settle().address("draft") is None
    expect(page.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)
    page.keyboard.press("j")
    page.get_by_role("grid").evaluate("grid => grid.scrollTop = 1e6")
    with server:
        expect(page.locator("[data-test-connection-state=CONNECTED]")).to_have_count(1)
        expect(visitor.row(149)).to_contain_text("150")
        expected = explain(read_table(houses_csv), "price", CHOSEN, model="blend")
        visitor.settle().assert_shows(expected, 5).go("Export")
        expect(page.get_by_role("heading", name="Export")).to_be_visible()
        assert "model of price" in visitor.text()
        assert (visitor.address("run"), visitor.address("row")) == (token, "6")
    assert "Traceback" not in server.log.read_text()


def test_each_of_two_tabs_on_one_upload_explains_what_it_shows(visitor, server, houses_csv):
    visitor.open().upload(houses_csv).settle()
    other = Visitor(visitor.context, visitor.url).open(f"?draft={visitor.address('draft')}")
    other.untick("garden").settle()
    visitor.page.bring_to_front()
    visitor.untick("area").settle()
    for tab in (other, visitor):
        tab.page.bring_to_front()
        shown = tab.ticked()
        assert len(shown) == 3
        assert server.result(tab.explain().address("run")).feature_names == shown
