"""Explore and the pages beside it, on runs that all tests share."""

import re
from urllib.parse import quote

import pandas as pd
import pytest
from playwright.sync_api import expect

from shapley_core import explain
from tests.browser.driver import Visitor
from tests.support import QUICK, dear_houses, numbers

HOUSES = dear_houses()
WIDE = numbers(2_100, 14)
APART = """() => {
    const boxes = [...document.querySelectorAll('.st-key-lattice .annotation-text-g')]
        .map(box => box.getBoundingClientRect());
    return boxes.length >= 32 && boxes.every((a, at) => boxes.slice(0, at).every(b =>
        a.left >= b.right || b.left >= a.right || a.top >= b.bottom || b.top >= a.bottom));
}"""
RECORD_TITLES = """() => {
    const chart = document.querySelector('.waterfall');
    window.shownRows = [];
    new MutationObserver(() => shownRows.push(+chart.querySelector('.gtitle').textContent.slice(4)))
        .observe(chart, {attributeFilter: ['aria-label']});
}"""
# As Streamlit does when a later call overtakes one, which only a busy machine shows by itself.
CLEAN_UP_EVERY_CALL = """window.cleanups = 0;
window.Blob = class extends Blob {
    constructor([source, ...rest] = [], options) {
        if (source?.includes?.('class RowBrowser')) {
            source = source.replace('export default function', 'function mount') + `
                export default (given) => { mount(given)(); cleanups++; };`;
        }
        super([source, ...rest], options);
    }
}"""
TITLE_RIGHT_AFTER_A_CLICK = "row => (row.click(), document.querySelector('.gtitle').textContent)"
PARTS = ".js-plotly-plot .main-svg, [data-testid=stDataFrame], [data-testid=stCode], h2, input"
RIGHT_ENDS = "parts => parts.map(part => part.getBoundingClientRect().right)"
FITS = """count => {
    const plots = [...document.querySelectorAll('.js-plotly-plot:has(.gtitle)')];
    return plots.length === count && plots.every(plot => {
        const box = plot.getBoundingClientRect();
        const isLaidOut = plot.layout.title.font.size < 16 === box.width < 500;
        const texts = [...plot.querySelectorAll('text')].filter(text => text.textContent);
        return box.right <= innerWidth && isLaidOut && texts.length &&
            texts.map(text => text.getBoundingClientRect()).every(text => !text.width ||
                text.left > box.left - 1 && text.right < box.right + 1 && text.top > box.top - 1);
    });
}"""


@pytest.fixture(scope="module")
def runs(server):
    """By name, the API's result and the address of the same result on the server."""
    results = {
        "houses": explain(
            HOUSES, "price", list(HOUSES.drop(columns="price")), model_options=QUICK, cache=False
        ),
        "wide": explain(WIDE, "y", model="linear", budget=60, cache=False),
    }
    return {name: (result, f"?run={server.store(result)}") for name, result in results.items()}


def assert_row(visitor, row):
    expect(visitor.settle().chart("waterfall").locator(".gtitle")).to_have_text(f"Row {row + 1}")
    return visitor.settle()


def assert_fits(visitor, count):
    """That many charts are laid out for their width, with all their text inside the window."""
    visitor.page.wait_for_function(FITS, arg=count)


def enter(visitor, label, words):
    visitor.page.get_by_label(label).first.fill(words)
    visitor.page.keyboard.press("Enter")
    return visitor.settle()


@pytest.mark.firefox
def test_rows_are_sorted_and_chosen_by_keyboard_and_the_choices_last(visitor, runs):
    keys = visitor.open(f"explore{runs['houses'][1]}").page.keyboard
    order = HOUSES["area"].sort_values(ascending=False, kind="stable").index
    grid = visitor.page.get_by_role("grid")
    visitor.page.get_by_label("Search").press("Tab")
    keys.press("ArrowDown")
    assert_row(visitor, 1).page.keyboard.press("Tab")
    names = visitor.page.get_by_role("columnheader").all_inner_texts()
    for _ in range(names.index("area")):
        keys.press("ArrowRight")
    keys.press("Enter")
    assert_row(visitor, HOUSES["area"].idxmin())
    keys.press("Space")
    assert_row(visitor, order[0]).click_row(1)
    assert_row(visitor, order[1])
    keys.press("k")
    expect(grid).to_be_focused()
    assert_row(visitor, order[0]).click_row(1)
    assert_row(visitor, order[1])

    visitor.press("Filter").choose("Column", "area")
    visitor.page.get_by_label("From", exact=True).fill("50")
    keys.press("Enter")  # and on to the next field, without waiting for the page
    visitor.page.get_by_label("To", exact=True).press_sequentially("190", delay=300)
    keys.press("Enter")
    visitor.settle().choose("Column", "district").press("Is blank")
    kept = [
        row
        for row in order
        if 50 <= HOUSES["area"][row] <= 190 and pd.isna(HOUSES["district"][row])
    ]
    keys.press("Escape")
    assert_row(visitor, kept[0]).choose("Class", "1")
    keys.press("j")
    assert_row(visitor, kept[1])
    keys.press("k")
    expect(visitor.page.get_by_role("combobox", name="Class")).to_have_value("1")
    assert_row(visitor, kept[0]).go("Importance").go("Explore").page.reload()
    shown = assert_row(visitor, kept[0]).text()
    assert "Filter (2)" in shown
    assert f"{len(kept)} of 150 rows" in shown
    keys.press("j")
    assert_row(visitor, kept[1]).press("district is blank").press("area is from 50 to 190")
    day = HOUSES["built"][40]
    assert_row(enter(visitor, "Search", str(day.date())), 40)


@pytest.mark.firefox
def test_a_far_row_is_brought_into_view_and_the_tail_opens(visitor, runs):
    result, address = runs["wide"]
    assert_row(visitor.open(f"explore{address}&row=2000&filter={quote('{cut')}"), 1999)
    expect(visitor.page.get_by_text("filter in this address is damaged")).to_be_visible()
    expect(visitor.row(1999)).to_be_in_viewport()
    assert visitor.page.get_by_role("row").count() < 50  # no more are drawn
    visitor.page.keyboard.press("j")
    visitor.assert_shows(result, 2000).page.get_by_role("link", name="3 other features").press(
        "Enter"
    )
    expect(visitor.chart("waterfall")).not_to_contain_text("other features")
    assert len(visitor.assert_shows(result, 2000).bars()) == 14
    visitor.page.get_by_role("grid").press("Home")
    visitor.assert_shows(result, 0).page.get_by_role("grid").evaluate(
        "grid => grid.scrollTop = 1e6"
    )
    visitor.click_row(2099)
    assert visitor.assert_shows(result, 2099).settle().address("row") == "2100"


@pytest.mark.firefox
def test_a_row_needs_no_answer_and_a_late_one_puts_no_older_row_back(visitor, runs):
    result, address = runs["wide"]
    page = visitor.delay_messages(200).open(f"explore{address}").page
    page.evaluate(RECORD_TITLES)
    page.get_by_role("grid").focus()
    for step in range(90):
        page.keyboard.down("ArrowDown")
        if step % 9 == 0:  # so that answers about earlier rows are on their way
            page.keyboard.up("ArrowDown")
            page.wait_for_timeout(40)
    assert_row(visitor, 90).assert_shows(result, 90)
    expect(page).to_have_url(re.compile("row=91"))
    shown = page.evaluate("shownRows")
    assert shown == sorted(shown)
    assert shown[-1] == 91
    assert visitor.row(89).evaluate(TITLE_RIGHT_AFTER_A_CLICK) == "Row 90"
    export = visitor.settle().link("Export").element_handle()
    visitor.row(88).evaluate("(row, link) => (row.click(), link.click())", export)
    expect(page.get_by_role("heading", name="Export")).to_be_visible()
    assert visitor.settle().address("row") == "89"


def test_a_page_opened_in_a_new_tab_has_the_run_and_its_row(visitor, runs):
    visitor.open(f"beeswarm{runs['houses'][1]}&row=7")
    with visitor.context.expect_page() as opened:
        visitor.link("Explore").click(modifiers=["ControlOrMeta"])
    expect(opened.value.locator(".waterfall .gtitle")).to_have_text("Row 7")
    assert visitor.text().startswith("Beeswarm")
    link = visitor.page.get_by_role("link", name="See its waterfall")
    link.dispatch_event("pointerdown")  # as before the menu of a right click
    assert link.get_attribute("href") == f"{visitor.url}/explore{runs['houses'][1]}&row=7"


def test_a_cleanup_while_the_table_is_there_leaves_its_keys(visitor, runs):
    page = visitor.page
    page.add_init_script(CLEAN_UP_EVERY_CALL)
    visitor.open(f"explore{runs['wide'][1]}")
    assert page.evaluate("cleanups") > 0
    page.keyboard.press("j")
    assert_row(visitor, 1)


def test_on_a_phone_a_tap_shows_the_waterfall_and_a_swipe_scrolls(browser, server, runs):
    visitor = Visitor(browser, server.url, 390, 844, has_touch=True, is_mobile=True)
    page = visitor.open(f"explore{runs['houses'][1]}").page
    assert_fits(visitor, 1)
    visitor.settle().tap_row(2)
    expect(assert_row(visitor, 2).chart("waterfall")).to_be_in_viewport(ratio=0.9)

    visitor.press("Filter").choose("Column", "area")
    top = page.get_by_role("grid").bounding_box()["y"]
    assert_row(enter(visitor, "From", "190"), (HOUSES["area"] >= 190).argmax())
    expect(page.get_by_label("From", exact=True)).to_be_in_viewport()
    assert page.get_by_role("grid").bounding_box()["y"] >= top  # the page has not scrolled away
    page.keyboard.press("Escape")
    visitor.chart("waterfall").get_by_role("link").first.tap()
    expect(visitor.chart("lattice")).to_be_visible()

    chart = visitor.open(f"beeswarm{runs['houses'][1]}").chart("beeswarm")
    chart.evaluate("chart => chart.scrollIntoView()")
    before = visitor.figure("beeswarm")["layout"]["xaxis"]["range"]
    top, touch = chart.bounding_box()["y"], visitor.context.new_cdp_session(page)
    for kind, step in [
        ("touchStart", 0),
        *(("touchMove", n) for n in range(1, 9)),
        ("touchEnd", 0),
    ]:
        points = [{"x": 200 + 3 * step, "y": top + 120 + 15 * step}] * (kind != "touchEnd")
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert visitor.settle().figure("beeswarm")["layout"]["xaxis"]["range"] == before
    assert chart.bounding_box()["y"] > top + 50
    visitor.context.close()


@pytest.mark.firefox
def test_enter_confirms_a_date_and_a_zoom_outlives_a_click_on_a_dot(visitor, runs):
    result, address = runs["houses"]
    page = visitor.open(f"explore{address}&view=what-if").page
    page.get_by_role("spinbutton", name="year").press_sequentially("1961")
    page.keyboard.press("Enter")
    expect(visitor.chart("what-if")).to_contain_text("built = 1961")

    box = visitor.go("Beeswarm").chart("beeswarm").locator(".nsewdrag").bounding_box()
    visitor.chart("beeswarm").hover()
    visitor.chart("beeswarm").get_by_role("button", name="Zoom").click()
    visitor.settle().page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 4)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 90, steps=3)
    page.mouse.up()
    zoomed = visitor.settle().figure("beeswarm")["layout"]["xaxis"]["range"]
    effects = result.values[:, result.ranking(1)[0], 1]
    assert zoomed[0] > effects.min()
    ticks = visitor.chart("beeswarm").locator(".xtick")
    finer = ticks.all_text_contents()
    usual = visitor.figure("beeswarm")["layout"]["meta"]["xaxis"][0]
    assert set(finer) - {text for _, text in usual}
    page.wait_for_timeout(350)  # any sooner, Plotly takes the drag and the click for a double click
    visitor.click_at("beeswarm", effects.max(), 0)
    assert visitor.address("row") != "1"
    # The chart is replaced, and only then zoomed again.
    page.wait_for_function(
        """([low, high]) => {
            const plots = document.querySelectorAll(".st-key-beeswarm .js-plotly-plot");
            const range = plots.length === 1 && plots[0].layout?.xaxis.range;
            return range && range[0] === low && range[1] === high;
        }""",
        arg=zoomed,
    )
    expect(ticks).to_have_text(finer)


def test_every_page_and_chart_fits_a_laptop_a_tablet_and_a_phone(visitor, runs):
    charts = {"Explore": 1, "Importance": 2, "Beeswarm": 1, "Dependence": 2, "Coalitions": 1}
    visitor.resize(1280).open(f"{runs['houses'][1]}&row=2&feature=1").press("Change settings")
    main = visitor.page.get_by_test_id("stMain")
    for title in ["Data", *charts, "Compare", "Export"]:
        if title != "Data":
            visitor.resize(1280).settle().go(title)
        for width in (1280, 768, 390):
            visitor.resize(width).settle()
            if title in charts:
                assert_fits(visitor, charts[title])
            if title == "Coalitions":
                visitor.page.wait_for_function(APART)
            assert main.evaluate("main => main.scrollWidth <= main.clientWidth"), (title, width)
            ends = main.locator(PARTS).evaluate_all(RIGHT_ENDS)
            assert max(ends) <= width, title
            assert main.get_by_role("heading").first.bounding_box()["height"] < 70, (title, width)


def test_thousands_of_dots_need_no_webgl_and_are_saved_as_vectors(visitor, runs):
    visitor.page.add_init_script("delete window.WebGLRenderingContext")
    visitor.open(f"export{runs['wide'][1]}").press("SVG").go("Beeswarm").chart("beeswarm").hover()
    assert visitor.chart("beeswarm").locator(".point").count() > 6_000
    with visitor.page.expect_download() as started:
        visitor.chart("beeswarm").get_by_role("button", name="Download").click()
    saved = started.value.path().read_text()
    assert saved.count('class="point') > 6_000
    assert "<image" not in saved
    assert "Source Sans" not in saved  # which a viewer would replace with a wider font
