"""From Explain to the waterfall, however slow the connection and whoever else is there."""

from playwright.sync_api import expect

from shapley_core import explain, read_table
from tests.browser.driver import Visitor
from tests.support import numbers

# A progress tick does harm only if it arrives while a page is being drawn. Now one always does.
FREQUENT_TICKS = """
    const every = setInterval;
    window.setInterval = (act, pause) => every(act, Math.round(pause) === 400 ? 80 : pause);
"""


def explain_button(visitor):
    return visitor.page.get_by_role("button", name="Explain", exact=True)


def assert_arrives_and_stays(visitor, target):
    expect(visitor.chart("waterfall")).to_be_visible()
    assert f"model of {target} " in visitor.settle().text()
    assert "/explore?run=" in visitor.page.url


def test_late_messages_and_a_double_click_lead_to_one_run(visitor, server, tmp_path):
    numbers(300, 8).to_csv(tmp_path / "t.csv", index=False)
    visitor.delay_messages(1_000)
    visitor.page.add_init_script(FREQUENT_TICKS)
    visitor.open().upload(tmp_path / "t.csv")
    before = len(server.runs())
    explain_button(visitor).dblclick(delay=150)
    expect(visitor.chart("waterfall")).to_be_visible()
    visitor.page.wait_for_timeout(2_000)  # for the ticks that were under way
    assert_arrives_and_stays(visitor, "y")
    assert len(server.runs()) == before + 1


def test_repeated_presses_are_sent_once_until_something_else_is_done(visitor, tmp_path):
    """With no feature left, so that the page stays."""
    sent = []
    visitor.page.on("websocket", lambda socket: socket.on("framesent", lambda m: sent.append(m)))
    numbers(20, 1).to_csv(tmp_path / "t.csv", index=False)
    visitor.open().upload(tmp_path / "t.csv").untick("x0").settle()
    for _ in range(2):
        visitor.page.get_by_role("heading", name="t.csv").click()
        visitor.settle()
        sent.clear()
        for _ in range(3):
            explain_button(visitor).click()
            visitor.settle()
        assert sum(b"-explain" in message for message in sent) == 1


def test_explain_is_in_its_place_before_the_targets_box_has_loaded(visitor, tmp_path):
    held = []
    visitor.page.route("**/Selectbox.*.js", lambda route: held.append(route))
    numbers(20, 2).to_csv(tmp_path / "t.csv", index=False)
    visitor.open().page.locator("input[type=file]").set_input_files(tmp_path / "t.csv")
    expect(visitor.page.get_by_text("Predicts a number")).to_be_visible()
    expect(visitor.page.get_by_role("combobox", name="Target")).to_have_count(0)
    early = explain_button(visitor).bounding_box()["y"]
    visitor.page.unroute_all(behavior="ignoreErrors")
    expect(visitor.page.get_by_role("combobox", name="Target")).to_be_visible()
    assert held and explain_button(visitor).bounding_box()["y"] == early


def test_a_run_that_is_finished_at_once(visitor, server, tmp_path):
    numbers(20, 1).to_csv(tmp_path / "t.csv", index=False)
    explain(read_table(tmp_path / "t.csv"), "y", model="blend", cache=server.home / "cache")
    visitor.open().upload(tmp_path / "t.csv")
    explain_button(visitor).click()
    assert_arrives_and_stays(visitor, "y")
    assert server.result(visitor.address("run")).n_fitted == 0


def test_six_visitors_press_explain_together(visitor, tmp_path):
    visitors = [visitor, *(Visitor(visitor.context, visitor.url) for _ in range(5))]
    for seed, visitor in enumerate(visitors):
        table = numbers(200, 6, seed).rename(columns={"y": f"y{seed}"})
        table.to_csv(tmp_path / f"{seed}.csv", index=False)
        visitor.open().upload(tmp_path / f"{seed}.csv")
    for visitor in visitors:
        explain_button(visitor).dispatch_event("click")
    for seed, visitor in enumerate(visitors):
        assert_arrives_and_stays(visitor, f"y{seed}")
