"""From the questions on Data to the summary, the segments and the shortlist."""

import json
import re
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from shapley_core import explain, followups, read_table
from tests.browser.driver import Visitor
from tests.support import HOUSE_FEATURES, QUICK, customers, houses

HARBOUR = quote(json.dumps({"district": {"levels": ["harbour"]}}))


@pytest.fixture(scope="module")
def stored(server):
    table = houses(300).assign(code=[f"=h{n}" for n in range(300)], noise=np.arange(300) * 37 % 11)
    table["dear"] = (table["band"] == "top").map({True: "yes", False: "no"}).mask(table.index < 7)
    result = explain(table, "dear", [*HOUSE_FEATURES, "noise"], model_options=QUICK, cache=False)
    return result, server.store(result)


def test_one_click_takes_each_suggestion(visitor, tmp_path):
    table = customers().assign(inches=lambda t: t["height"] / 2.54)
    table.loc[::9, "visit"] = -999
    table.round(3).to_csv(path := tmp_path / "customers.csv", index=False)
    assert (
        "looks like an ID that repeats"
        in visitor.open().upload(path).choose("Target", "spend").text()
    )
    visitor.press('Hold out all rows of each "customer" together').press("Group them")
    assert "looks like an ID" not in visitor.press("Read -999 as a missing value").text()
    assert 'from none with the same "customer"' in visitor.explain().text()
    features = {"height + inches": ["height", "inches"], "age": ["age"], "visit": ["visit"]}
    expected = explain(read_table(path, missing=[-999]), "spend", features, hold_out_by="customer")
    bars = visitor.figure("waterfall")["data"][0]
    np.testing.assert_allclose(sorted(bars["x"]), sorted(expected.values[0, :, 0]))


def test_the_questions_stay_closed_for_an_ordinary_table_and_reach_the_run(visitor, houses_csv):
    time = visitor.open().upload(houses_csv).page.get_by_role("combobox", name="Should the past")
    expect(time).not_to_be_visible()
    visitor.press("About the rows").choose("Should the past", "built").choose(
        "allow for first", "garden"
    )
    visitor.page.keyboard.press("Escape")
    shown = visitor.explain().text()
    assert 'with an earlier "built". 25 rows are left out' in shown
    assert "Controls: garden = " in visitor.chart("waterfall").text_content()


def test_the_summary_and_its_report_tell_the_apis_findings(visitor, stored):
    result, token = stored
    shown = visitor.open(f"summary?run={token}").text()
    sentences = followups.drivers(result, "yes")["sentence"]
    assert [sentence for sentence in sentences if sentence not in shown] == []
    assert 'left out: "noise"' in shown
    assert f"AUC\n{followups.quality(result, 'yes')['AUC']:.2f}" in shown
    report = visitor.choose("Class", "no").download("Download the report")
    visitor.page.set_content(report.read_text())
    first = followups.drivers(result, "no")["sentence"].iloc[0]
    expect(visitor.page.get_by_text(first)).to_be_visible()


def test_a_segment_follows_from_page_to_page_and_its_gap_is_explained(visitor, stored):
    result, token = stored
    harbour = (result.data["district"] == "harbour").to_numpy()
    part = result.subset(harbour)
    assert (
        f"{harbour.sum()} of 300 rows"
        in visitor.open(f"importance?run={token}&filter={HARBOUR}").text()
    )
    assert visitor.figure("importance")["data"][0]["x"] == pytest.approx(
        sorted(part.to_frame("yes").abs().mean(), reverse=True)
    )
    effects = part.values[:, part.ranking(1)[0], 1]
    visitor.go("Beeswarm").click_at("beeswarm", effects.max(), 0)
    assert harbour[int(visitor.address("row")) - 1]
    visitor.go("Segments").page.reload()
    expect(visitor.chart("gap")).to_be_visible()
    bars, truth = visitor.settle().figure("gap")["data"][0], result.actual(1)
    assert sorted(bars["x"]) == pytest.approx(
        sorted(followups.gap(result, ~harbour, harbour).values[0, :, 1])
    )
    actual = re.search(r"Actual: .* a gap of \+([\d.]+)", visitor.text())[1]
    assert float(actual) == pytest.approx(
        100 * (np.nanmean(truth[harbour]) - np.nanmean(truth[~harbour])), abs=0.051
    )


@pytest.mark.parametrize(
    ("page", "low", "words"),
    [
        ("beeswarm", 999, "No row is in this segment"),
        ("segments", 999, "at least 3 rows"),
        ("dependence", 195, "says little"),
    ],
)
def test_an_empty_or_tiny_segment_gets_a_plain_message(visitor, stored, page, low, words):
    narrow = quote(json.dumps({"area": {"low": low}}))
    assert words in visitor.open(f"{page}?run={stored[1]}&filter={narrow}").text()


def test_the_shortlist_offers_the_rows_without_a_target_and_leads_to_a_waterfall(visitor, stored):
    result, token = stored
    visitor.open(f"shortlist?run={token}").press("Only the 7 rows without dear")
    listed = pd.read_csv(visitor.download("Download 7 rows"))
    expected = followups.reasons(result.subset(result.data["dear"].isna()), "yes")
    assert list(listed["ID"]) == [f"'=h{row}" for row in expected.index]
    assert list(listed["reason 1"]) == list(expected["reason 1"])
    visitor.page.reload()
    expect(visitor.page.get_by_role("button", name="Download 7 rows")).to_be_visible()
    visitor.settle().page.get_by_test_id("stDataFrame").hover()
    expect(visitor.page.get_by_role("button", name="Download as CSV")).to_have_count(0)
    visitor.click_row(1)
    expect(visitor.chart("waterfall")).to_contain_text(f"Row {expected.index[1] + 1} ")


def test_the_findings_fit_a_phone(browser, server, stored):
    visitor = Visitor(browser, server.url, width=390, height=800)
    for page in ("summary", "segments"):
        main = visitor.open(f"{page}?run={stored[1]}&filter={HARBOUR}").page.get_by_test_id(
            "stMain"
        )
        assert main.evaluate("m => m.scrollWidth <= m.clientWidth")
    visitor.context.close()
