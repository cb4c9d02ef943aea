from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from shapley_core import explain, followups, read_table
from tests.browser.driver import ROOT, Visitor
from tests.support import numbers

INPUTS = ROOT / "tests" / "reading" / "inputs"
MARKUP = INPUTS / "other-markup.csv"
NAMES = list(read_table(MARKUP))


def assert_only_local(visitor):
    hosts = {urlparse(url).netloc for url in visitor.requests if url.startswith("http")}
    assert hosts <= {urlparse(visitor.url).netloc}


def assert_says(visitor, words):
    expect(visitor.page.get_by_test_id("stMain")).to_contain_text(words, use_inner_text=True)


def without_spaces(text):
    return "".join(text.split())


@pytest.mark.firefox
def test_markup_stays_text_on_every_page(visitor):
    visitor.explain(MARKUP)
    assert "district</b> *x* = =SUM(A1:A9)" in visitor.chart("waterfall").text_content()
    for title in ["Explore", "Importance", "Beeswarm", "Coalitions", "Compare", "Export"]:
        shown = without_spaces(visitor.go(title).page.get_by_test_id("stMain").text_content())
        assert [name for name in NAMES if without_spaces(name) not in shown] == [], title
    visitor.go("Dependence")
    for name in NAMES[:4]:
        shown = visitor.choose("Feature", name).text()
        assert f"if each had that {name}." in " ".join(shown.split())
    assert visitor.page.get_by_test_id("stMain").locator("img, a[href^=http], .katex").count() == 0
    assert_only_local(visitor)


def test_links_icons_and_arrows_in_a_message_stay_as_typed(visitor, tmp_path):
    name = "www.a.invalid me@a.invalid :smile: -> __b__ ~~c~~ `d` &amp; 1. # |"
    numbers().assign(**{name: 1}).to_csv(tmp_path / "t.csv", index=False)
    visitor.open().upload(tmp_path / "t.csv").choose("Target", "www.a.invalid")
    assert_says(visitor, f'The target "{name}" is constant')
    assert visitor.page.get_by_test_id("stMain").locator("a[href]").count() == 0


def test_the_report_works_offline_and_keeps_markup_as_text(browser, tmp_path):
    result = explain(read_table(MARKUP), NAMES[-1])
    result.save(tmp_path / "report.html")
    visitor = Visitor(browser, "", offline=True)
    visitor.page.goto((tmp_path / "report.html").as_uri())
    first = followups.drivers(result)["sentence"].iloc[0]
    expect(visitor.page.get_by_text(first)).to_be_visible()
    visitor.page.get_by_role("gridcell", name="</script><i>y</i>").first.click()
    visitor.assert_shows(result, 1).page.keyboard.press("ArrowDown")
    visitor.assert_shows(result, 2).page.emulate_media(media="print")
    expect(visitor.chart("waterfall")).to_be_visible()
    expect(visitor.row(0)).to_be_hidden()
    visitor.page.emulate_media(media="screen")
    for _ in range(2):
        visitor.sort_by("predicted")
    visitor.assert_shows(result, result.predictions[:, 0].argmax())
    expect(visitor.resize(390).page.locator("#beeswarm")).to_contain_class("narrow")
    expect(visitor.page.locator("#beeswarm")).to_contain_text(NAMES[2])
    for chart in ("#bar", "#beeswarm"):
        tools, title = (visitor.page.locator(f"{chart} {part}") for part in (".modebar", ".gtitle"))
        assert (
            tools.bounding_box()["y"] + tools.bounding_box()["height"] < title.bounding_box()["y"]
        )
    expect(visitor.page.get_by_role("heading").first).to_contain_text(NAMES[-1])
    assert [
        url for url in visitor.requests if not url.startswith(("file:", "data:", "blob:"))
    ] == []
    visitor.context.close()


def test_long_labels_go_above_the_bars_before_they_squeeze_them(browser, tmp_path):
    table = numbers(40, 2).set_axis(
        ["the number of people who live in the house", "b", "y"], axis=1
    )
    explain(table, "y", model="linear").save(tmp_path / "report.html")
    visitor = Visitor(browser, "")
    visitor.page.goto((tmp_path / "report.html").as_uri())
    label, bar = (visitor.page.locator(f".plot {part}").first for part in (".ytick", ".point"))
    assert label.bounding_box()["x"] + label.bounding_box()["width"] < bar.bounding_box()["x"]
    visitor.resize(560).page.wait_for_function("browser.drawnWidth === 512")
    assert label.bounding_box()["y"] + label.bounding_box()["height"] < bar.bounding_box()["y"] + 2
    expect(visitor.page.get_by_role("group", name="Waterfall of Row 1")).to_be_visible()
    visitor.context.close()


def test_an_example_runs_and_its_chart_saves_as_svg(visitor):
    visitor.open().press("Restaurant tips").explain().go("Export").press("SVG").go("Explore")
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name="Download the picture").click()
    assert "base value" in started.value.path().read_text()


@pytest.mark.firefox
def test_no_header_turns_a_number_around_or_widens_the_report(browser, tmp_path):
    names = ["turned\u202e", "שנה", "w" * 3_000]
    table = numbers(40, 3).set_axis([*names, "y" * 3_000], axis=1)
    table.iloc[0, :3] = -0.502
    explain(table, table.columns[-1], model="linear").save(tmp_path / "report.html")
    page = Visitor(browser, "").page
    page.goto((tmp_path / "report.html").as_uri())
    labels = page.locator(".waterfall .ytick text")
    expect(labels).to_have_count(3)
    sign_comes_first = """labels => labels.map(label => {
        const line = (label.lastElementChild ?? label).firstChild, at = line.data.indexOf('−0.502');
        const [sign, digit] = [at, at + 5].map(start => {
            const letter = new Range();
            letter.setStart(line, start), letter.setEnd(line, start + 1);
            return letter.getBoundingClientRect().x;
        });
        return sign < digit;
    })"""
    assert labels.evaluate_all(sign_comes_first) == [True] * 3
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.context.close()
