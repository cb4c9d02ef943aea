"""From Explain to the waterfall, however slow the connection and whoever else is there."""

from playwright.sync_api import expect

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


def test_late_messages_and_a_double_click_lead_to_one_run(browser, server, tmp_path):
    numbers(300, 8).to_csv(tmp_path / "t.csv", index=False)
    visitor = Visitor(browser, server.url).delay_messages(1_000)
    visitor.page.add_init_script(FREQUENT_TICKS)
    visitor.open().upload(tmp_path / "t.csv")
    before = len(server.runs())
    explain_button(visitor).dblclick(delay=150)
    expect(visitor.chart("waterfall")).to_be_visible()
    visitor.page.wait_for_timeout(2_000)  # for the ticks that were under way
    assert_arrives_and_stays(visitor, "y")
    assert len(server.runs()) == before + 1
    visitor.context.close()


def test_a_run_that_is_finished_at_once(visitor, tmp_path):
    numbers(20, 1).to_csv(tmp_path / "t.csv", index=False)
    for _ in range(2):  # the second is all cached
        visitor.open().upload(tmp_path / "t.csv")
        explain_button(visitor).click()
        assert_arrives_and_stays(visitor, "y")


def test_six_visitors_press_explain_together(browser, server, tmp_path):
    visitors = [Visitor(browser, server.url) for _ in range(6)]
    for seed, visitor in enumerate(visitors):
        table = numbers(200, 6, seed).rename(columns={"y": f"y{seed}"})
        table.to_csv(tmp_path / f"{seed}.csv", index=False)
        visitor.open().upload(tmp_path / f"{seed}.csv")
    for visitor in visitors:
        explain_button(visitor).dispatch_event("click")
    for seed, visitor in enumerate(visitors):
        assert_arrives_and_stays(visitor, f"y{seed}")
        visitor.context.close()
