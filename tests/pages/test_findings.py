"""From the questions on Data to the summary, the segments and the shortlist."""

import json
import re
from io import BytesIO
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pptx import Presentation

from shapley_core import explain, followups, read_table
from tests.pages.session import text_of
from tests.support import HOUSE_FEATURES, QUICK, customers, houses, numbers, subscribers, survey

HARBOUR = quote(json.dumps({"district": {"levels": ["harbour"]}}))


@pytest.fixture(scope="module")
def result():
    table = houses(300).assign(code=[f"=h{n}" for n in range(300)], noise=np.arange(300) * 37 % 11)
    table["dear"] = (table["band"] == "top").map({True: "yes", False: "no"}).mask(table.index < 7)
    return explain(table, "dear", [*HOUSE_FEATURES, "noise"], model_options=QUICK, label="code")


def test_one_click_takes_each_suggestion(session, tmp_path):
    table = customers().assign(inches=lambda t: t["height"] / 2.54)
    table.loc[9, "visit"] = -999
    table.round(3).to_csv(path := tmp_path / "customers.csv", index=False)
    session.open().upload(path).choose("Target", "spend")
    session.press("Group them").press("Read -999 as a missing value")
    assert 'from none with the same "customer"' in session.explain().text()
    features = {"height + inches": ["height", "inches"], "age": ["age"], "visit": ["visit"]}
    expected = explain(
        read_table(path, missing=[-999]), "spend", features, hold_out_by="customer", model="blend"
    )
    bars = session.figure("waterfall")["data"][0]
    np.testing.assert_allclose(sorted(bars["x"]), sorted(expected.values[0, :, 0]))


def test_the_questions_stay_closed_for_an_ordinary_table_and_reach_the_run(session, houses_csv):
    assert not session.open().upload(houses_csv).widget("About the rows").proto.expanded
    session.choose("Should the past", "built").edit_columns(("garden", "stage", "control"))
    assert 'with an earlier "built". 25 rows are left out' in session.explain().text()
    assert "Controls: garden = " in session.labels("waterfall")


@pytest.mark.slow
def test_the_summary_and_its_report_tell_the_apis_findings(session, store, result):
    shown = session.open(f"summary?run={store(result)}").text()
    sentences = followups.drivers(result, "yes")["sentence"]
    assert [sentence for sentence in sentences if sentence not in " ".join(shown.split())] == []
    assert "1 column not shown to matter: noise" in shown
    assert f"AUC\n{followups.quality(result, 'yes')['AUC']:.2f}" in shown
    report = session.choose("Class", "no").download("Download the report").decode()
    assert followups.drivers(result, "no")["sentence"].iloc[0] in " ".join(text_of(report).split())


@pytest.mark.slow
def test_a_survey_opens_on_what_to_fix_first_and_exports_it(session, store):
    table = survey()
    shown = session.open(f"summary?run={store(explain(table, 'overall', model='linear'))}").text()
    assert "Fix first: speed and price" in shown
    assert session.figure("priorities")["data"][0]["x"][0] == pytest.approx(table["speed"].mean())
    deck = Presentation(BytesIO(session.go("Export").download("Download .pptx")))
    assert "Fix first: speed and price" in [slide.shapes.title.text for slide in deck.slides]
    assert "Priorities" in load_workbook(BytesIO(session.download("Download .xlsx"))).sheetnames


@pytest.mark.slow
def test_a_segment_follows_from_page_to_page_and_its_gap_is_explained(session, store, result):
    harbour = (result.data["district"] == "harbour").to_numpy()
    part = result.subset(harbour)
    session.open(f"importance?run={store(result)}&filter={HARBOUR}")
    assert f"{harbour.sum()} of 300 rows" in session.text()
    assert session.figure("importance")["data"][0]["x"] == pytest.approx(
        sorted(part.to_frame("yes").abs().mean(), reverse=True)
    )
    effects = part.values[:, part.ranking(1)[0], 1]
    session.go("Beeswarm").click_mark("beeswarm", effects.max())
    assert int(session.address("row")) - 1 == np.flatnonzero(harbour)[effects.argmax()]
    bars, truth = session.go("Segments").figure("decomposition")["data"][0], result.actual(1)
    expected = followups.decompose(result, ~harbour, harbour)["amount"]
    assert sorted(bars["x"]) == pytest.approx(sorted(expected))
    assert 'Left out: "district"' in session.text()
    listed = pd.read_csv(BytesIO(session.download("Download the table")))
    assert listed["amount"].iloc[:-1].sum() == pytest.approx(100 * np.nanmean(truth[harbour]))
    swapped = session.press("Swap the reference").reload().title("decomposition")
    assert swapped == "From district = harbour to the rest"
    session.press("Swap the reference")
    bars = session.press("As the model sees it").reload().figure("gap")["data"][0]
    assert sorted(bars["x"]) == pytest.approx(
        sorted(followups.gap(result, ~harbour, harbour).values[0, :, 1])
    )
    actual = re.search(r"Actual: .* a gap of \+([\d.]+)", session.text())[1]
    assert float(actual) == pytest.approx(
        100 * (np.nanmean(truth[harbour]) - np.nanmean(truth[~harbour])), abs=0.101
    )


@pytest.mark.parametrize(
    ("page", "low", "words"),
    [
        ("beeswarm", 999, "No row is in this segment"),
        ("segments", 999, "at least 3 rows"),
        ("dependence", 195, "says little"),
    ],
)
def test_an_empty_or_tiny_segment_gets_a_plain_message(session, store, result, page, low, words):
    narrow = quote(json.dumps({"area": {"low": low}}))
    assert words in session.open(f"{page}?run={store(result)}&filter={narrow}").text()


@pytest.mark.slow
def test_summary_counts_the_levels_it_leaves_out_and_segments_opens_its_tail(session, store):
    table = numbers(400, 14).assign(shop=[f"s{row % 10}" for row in range(398)] + ["x", "z"])
    table["y"] += 3 * (table.index % 10)
    token = store(explain(table, "y", model="linear", budget=200))
    said = "Of 12 levels, not shown: 4 in between and 2 with too few rows."
    assert said in session.open(f"summary?run={token}").text()
    session.open(f"segments?run={token}&filter={quote(json.dumps({'x0': {'low': 0}}))}")
    assert "other features" in session.labels("decomposition")
    session.press("Show all 14 features")
    assert "other features" not in session.labels("decomposition")
    assert len(session.press("As the model sees it").figure("gap")["data"][0]["x"]) == 15


def test_the_shortlist_offers_the_rows_without_a_target_and_leads_to_a_waterfall(
    session, store, result
):
    session.open(f"shortlist?run={store(result)}").press("Only the 7 rows where dear is blank")
    listed = pd.read_csv(BytesIO(session.download("Download 7 rows")))
    expected = followups.reasons(result.subset(result.data["dear"].isna()), "yes")
    assert list(listed["ID"]) == [f"'=h{row}" for row in expected.index]
    assert list(listed["reason 1"]) == list(expected["reason 1"])
    assert "Rows where the chance of dear = yes is predicted to be highest" in session.text()
    assert "Download 7 rows" in session.reload().text()
    assert session.click_row(1).title("waterfall").startswith(f"Row {expected.index[1] + 1} ")


def test_the_shortlists_sort_is_its_own_and_outlives_a_refresh_and_a_class(session, store, result):
    session.open(f"shortlist?run={store(result)}").tell(sort=["% chance of yes", False])
    assert list(session.reload().rows()["rank"][:1]) != [1]
    assert session.rows()["% chance of yes"].is_monotonic_increasing
    assert session.choose("Class", "no").rows()["% chance of no"].is_monotonic_increasing
    assert list(session.press("Most wrong").rows()["rank"][:3]) == [1, 2, 3]
    assert list(session.go("Explore").rows()["row"][:3]) == [1, 2, 3]


@pytest.mark.parametrize("page", ["explore", "summary", "beeswarm", "shortlist", "segments"])
def test_a_model_that_only_guesses_is_warned_of_once_on_every_page(session, store, page):
    guessing = explain(numbers(60).assign(y=numbers(60, seed=1)["y"]), "y", model="linear")
    assert session.open(f"{page}?run={store(guessing)}").text().count("no better than guess") == 1


def test_dependence_flags_a_reversal(session, store):
    table = numbers(400, 2).assign(
        x1=lambda t: t["x0"] + t["x1"] / 2, y=lambda t: 6 * t["x0"] - t["x1"]
    )
    session.open(f"dependence?run={store(explain(table, 'y', ['x0', 'x1'], model='linear'))}")
    assert "it is the reverse" not in session.text()
    assert (
        "above all x0. With the other columns held equal it is the reverse"
        in session.choose("Feature", "x1").text()
    )


def test_coalitions_open_on_a_feature_and_name_the_controls(session, store):
    result = explain(numbers(), "y", ["x1", "x2"], controls=["x0"], model="linear")
    session.open(f"coalitions?run={store(result)}")
    boxes = [box["text"] for box in session.figure("lattice")["layout"]["annotations"]]
    assert [box.partition("<")[0] for box in boxes[-4:]] == ["controls", "x1", "x2", "x1, x2"]
    assert "they are credited first" in session.choose("Feature", "Controls").text()


def test_the_list_of_runs_leads_with_the_measure_that_heads_a_page(session, houses_csv):
    score = re.search(r"held-out AUC \S+", session.explain(houses_csv, "garden").text())[0]
    assert score in session.go("Data").text()


def test_dependence_speaks_only_of_a_dot_that_is_drawn(session, store):
    table = numbers(100, 2).assign(y=lambda t: t["y"].mask(t.index > 89))
    address = f"dependence?run={store(explain(table, 'y', model='linear'))}&row=1"
    assert "Its dot" in session.open(address).text()
    others = quote(json.dumps({"x0": {"low": table.loc[0, "x0"] + 0.01}}))
    shown = session.open(f"{address}&filter={others}").text()
    assert "Its dot" not in shown
    assert "over all 90 rows that it learnt from" in shown


def test_the_workbook_lists_the_changes_that_shortlist_proposes(session, store):
    result = explain(subscribers(), "risk", model="linear", cache=False)
    session.open(f"shortlist?run={store(result)}").add("What can you change?", "plan")
    session.choose("Multiply the gain by", "bill").press("Raise it").go("Export")
    book = load_workbook(BytesIO(session.download("Download .xlsx")))
    names, *rows = book["Shortlist"].values
    listed = pd.DataFrame(rows, columns=names)
    found = followups.actions(result, ["plan"], lower=False)
    worth = ((found["then"] - found["prediction"]) * result.data["bill"]).dropna()
    assert listed["gain × bill"].dropna().tolist() == pytest.approx(sorted(worth, reverse=True))
    assert listed["best change"].unique().tolist() == ["plan → monthly", "none"]
    assert "not known effects" in str(list(book["Settings and notes"].values))


def test_pages_call_a_column_by_its_label(session, store):
    table = numbers(60, 3).assign(x2=lambda t: t["x0"] + t["x2"] / 20)
    table.attrs["labels"] = {"x0": "Floor area", "x1": "Monthly fee", "x2": "Living area"}
    run = store(explain(table, "y", model="linear", cache=False))
    session.open(f'importance?run={run}&filter={{"x0":{{"low":0}}}}')
    assert session.widget("Floor area is 0 or more", "button")
    assert 'each other: "Floor area", "Living area"' in session.text()
    session.open(f"explore?run={run}&view=what-if").enter("Monthly fee", 0.5)
    assert "Changed: Monthly fee" in session.text()
