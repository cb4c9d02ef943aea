"""The Data page loses nothing that was chosen, and leads back to the visitor's own runs."""

import re

from playwright.sync_api import expect

from tests.browser.driver import ROW_HEIGHT, Visitor
from tests.support import numbers


def settings_of(visitor, server):
    return server.result(visitor.address("run")).request.settings


def set_type(visitor, position, kind):
    canvas = visitor.page.get_by_test_id("stDataFrame").filter(visible=True).locator("canvas").first
    box = canvas.bounding_box()
    visitor.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + ROW_HEIGHT * (position + 1.5))
    visitor.settle().page.keyboard.press("Enter")
    visitor.page.get_by_role("option", name=kind).click()
    return visitor.settle()


def test_typed_settings_arrive_and_an_impossible_type_jams_nothing(visitor, server, houses_csv):
    page = visitor.open().upload(houses_csv).page
    set_type(visitor.tab("Column types"), 0, "date")
    assert '"area" cannot be read as dates' in visitor.text()
    assert "cannot be read" not in set_type(visitor, 4, "category").text()
    assert "past the limit of 50" in visitor.text()  # so the editor still works
    set_type(visitor, 4, "number").press("Advanced settings").page.get_by_label("Seed").fill("5")
    page.keyboard.press("Tab")  # and on, without waiting for the page
    page.get_by_role("button", name="Explain", exact=True).press("Enter")
    expect(visitor.chart("waterfall")).to_be_visible()
    assert settings_of(visitor, server).seed == 5


def test_no_edit_is_lost_on_a_slow_line_and_explain_does_not_move(visitor, server, tmp_path):
    numbers(40, 6).add_suffix(" with a long name").to_csv(tmp_path / "t.csv", index=False)
    page = visitor.delay_messages(300).open().upload(tmp_path / "t.csv").page
    box = page.get_by_role("button", name="Explain", exact=True).bounding_box()
    visitor.press("Groups and stages").put("x0", "group", "New group").settle()
    visitor.put("x1", "group", "New group").settle().put("x2", "group", "group 2")
    visitor.put("x0", "group", "No group").untick("x3").put("x2", "stage", "Stage 1").settle()
    expect(page.get_by_label("stage of x1")).to_have_value("1")

    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    visitor.untick("x4").untick("x5")
    page.mouse.click(box["x"] + 20, box["y"] + box["height"] - 4, delay=300)
    expect(visitor.chart("waterfall")).to_be_visible()
    settings = settings_of(visitor, server)
    assert list(settings.players) == ["x0 with a long name", "group 2"]
    assert (len(settings.players["group 2"]), settings.order) == (2, [["group 2"]])


def test_own_runs_are_listed_and_each_step_is_one_step_back(visitor, houses_csv):
    page = visitor.explain(houses_csv).page
    first, score = visitor.address("run"), re.search(r"R² \S+", visitor.text())[0]
    second = visitor.go("Data").explain(target="area").address("run")
    page.go_back()
    expect(page.get_by_role("combobox", name="Target")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("model of price")).to_be_visible()
    assert visitor.address("run") == first

    entries = page.locator("[class*=st-key-run-]")
    visitor.open()
    expect(entries).to_contain_text(
        ["area in houses.csv", f"price in houses.csv · held-out {score}"]
    )
    expect(entries.last).to_contain_text(re.compile(r"\d\d:\d\d .* area, district, garden, built"))
    assert visitor.press("Open").address("run") == first

    visitor.page.close()
    visitor.context.clear_cookies()
    stranger = Visitor(visitor.context, visitor.url).open(f"explore?run={second}")
    assert "houses.csv" not in stranger.open().text()


def test_a_card_follows_its_run_by_itself(visitor, tmp_path):
    numbers(2_000, 20).to_csv(tmp_path / "t.csv", index=False)
    visitor.open().upload(tmp_path / "t.csv").press("Advanced settings").choose("Method", "exact")
    visitor.page.get_by_role("button", name="Explain", exact=True).click()
    expect(cancel := visitor.page.get_by_role("button", name="Cancel")).to_be_visible()
    card = Visitor(visitor.context, visitor.url).open().page.locator("[class*=st-key-run-]")
    try:
        expect(card).to_contain_text(re.compile("exact method.*% done", re.DOTALL))
    finally:
        cancel.click()
    expect(card).to_contain_text("y in t.csv · cancelled")
