"""Explore, and the pages that follow its row."""

import re
from datetime import date
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, followups, read_table
from tests.support import QUICK, dear_houses, houses, numbers

HOUSES = dear_houses()


@pytest.fixture(scope="module")
def result():
    features = list(HOUSES.drop(columns="price"))
    return explain(HOUSES, "price", features, model_options=QUICK, cache=False)


def assert_shows(session, expected, row, output=0):
    assert session.title("waterfall") == f"Row {row + 1}"
    bars = session.figure("waterfall")["data"][0]
    np.testing.assert_allclose(bars["x"], expected.values[row, bars["customdata"], output])
    assert bars["base"] + sum(bars["x"]) == pytest.approx(expected.predictions[row, output])


def test_classes_named_1_and_2_are_the_same_in_sentence_table_and_waterfall(
    session, result, tmp_path
):
    result.save(tmp_path / "run.zip")
    session.open().upload(tmp_path / "run.zip")
    for name in ("2", "1"):
        values = result.to_frame(name).iloc[0].to_numpy()
        chance = (HOUSES["price"] == int(name)).mean() + values.sum()
        if name == "1":
            session.choose("Class", name)
        figure = session.figure("waterfall")
        assert f"the chance of price = {name}" in str(figure["layout"])
        bars = figure["data"][0]
        np.testing.assert_allclose(bars["x"], values[bars["customdata"]])
        said = re.search(rf"([\d.]+)% chance of price = {name},", session.text())[1]
        listed = session.rows()[f"% chance of {name}"].iloc[0]
        assert [float(said), listed] == pytest.approx([100 * chance] * 2, abs=0.5)


def test_what_if_marks_keeps_and_resets_its_changes(session, store, result):
    earlier = quote('{"2":{"built":"1999-01-02"}}')
    session.open(f"explore?run={store(result)}&row=2&changes={earlier}").press("What if")
    session.enter("area", 199).enter("minutes on foot", None).reload()
    assert "area = 199" in session.labels("what-if")
    assert f"was {HOUSES['area'][1]:g}" in session.text()
    new = {"area": 199, "minutes on foot to the station": None, "built": pd.Timestamp("1999-01-02")}
    changed = followups.what_if(result, 1, new)
    bars = session.figure("what-if")["data"][0]
    assert bars["base"] + sum(bars["x"]) == pytest.approx(changed.predictions[0, 1])
    assert "outside the table's range" not in session.text()
    ends = f"from {HOUSES['area'].min():g} to {HOUSES['area'].max():g}"
    warning = f"area = −500 lies outside the table's range, {ends}."
    assert warning in session.enter("area", -500).text()
    assert "built = 2500-01-01 lies outside" in session.enter("built", date(2500, 1, 1)).text()
    assert "Change a value above" in session.press("Reset").text()
    assert session.widget("area", "number_input").value == HOUSES["area"][1]


def test_what_if_opens_its_tail(session, store):
    token = store(explain(numbers(60, 10), "y", model="linear"))
    session.open(f"explore?run={token}&view=what-if")
    assert "2 other features" in session.labels("waterfall-before")
    assert session.press("Show all 10").enter("x0", 1).labels("what-if").count(" = ") == 10


def test_dependence_gives_the_rows_dot_and_its_shap_value(session, store, result):
    session.open(f"dependence?run={store(result)}&row=2&feature=1")
    fixed, text = followups.fixed_model_values(result, 1), session.text().replace("−", "-")
    assert f"Its dot, {100 * result.values[1, 0, result.usual_class]:+.2g} points," in text
    assert f"SHAP value here, {100 * fixed.values[0, 0, result.usual_class]:+.2g} points," in text


def test_classes_what_if_and_a_search(session, tmp_path):
    houses().drop(columns="price").to_csv(tmp_path / "bands.csv", index=False)
    features = ["area", "district", "garden", "built", "built: weekday", "built: month"]
    expected = explain(read_table(tmp_path / "bands.csv"), "band", features, model="blend")
    assert_shows(session.explain(tmp_path / "bands.csv").choose("Class", "top"), expected, 0, 2)
    assert "No row matches" in session.enter("Search", "moon").text()
    assert " of 150 rows" in session.enter("Search", "77").text()
    assert_shows(session, expected, 76, 2)
    assert "area = 199" in session.press("What if").enter("area", 199).labels("what-if")


def test_a_sort_by_chance_outlives_a_change_of_class(session, store, result):
    session.open(f"explore?run={store(result)}&class=2").tell(sort=["% chance of 2", True])
    assert_shows(session, result, result.predictions[:, 1].argmax(), 1)
    chances = session.choose("Class", "1").tell().rows()["% chance of 1"]
    expected = np.sort(100 * result.predictions[:, 0])[::-1]
    np.testing.assert_allclose(chances, expected[: len(chances)], atol=0.1)
    row = result.predictions[:, 1].argmax()
    assert_shows(session, result, row, 0)
    actual, price = session.figure("waterfall")["layout"]["annotations"][-1], HOUSES["price"][row]
    assert (actual["text"], actual["x"]) == (f"actual <b>{price}</b>", price == 1)


def test_rows_are_sent_in_blocks_as_the_table_shows_them(session, store):
    table = numbers(12_000, 2).round(2)
    table.loc[11_999, ["x0", "x1"]] = np.nan, -1234.5
    session.open(f"explore?run={store(explain(table, 'y', model='linear'))}&row=12000")
    assert len(session.rows()) < 100
    assert list(session.rows().loc[11_990, ["row", "x0"]]) == [11_991, table["x0"][11_990]]
    sent = session.rows_sent()
    names = [column["name"] for column in sent["view"]["columns"]]
    cells = dict(zip(names, sent["chosen"]["cells"], strict=True))
    assert [cells["row"], cells["x0"], cells["x1"]] == ["12000", "", "−1,234.5"]


def test_the_feature_outlives_a_change_of_class_and_a_tab_a_refresh(session, store):
    table = numbers(300, 3)
    table["y"] = np.select([table["x0"] > 0.8, table["x1"] > 0], ["a", "b"], "c")
    result = explain(table, "y", model_options=QUICK)
    assert result.ranking(0)[0] == 0 != result.ranking(2)[0]
    session.open(f"dependence?run={store(result)}&class=1").choose("Class", "c")
    assert session.figure("dependence")["layout"]["xaxis"]["title"]["text"] == "x0"
    session.go("Importance").tab("drop").reload()
    assert session.title("best-subsets") == "The best set of each size"


def test_the_feature_outlives_refine(session, store):
    result = explain(numbers(60, 14), "y", model="linear", budget=60)
    session.open(f"explore?run={(token := store(result))}&feature=9").press("Refine").wait()
    assert session.address("run") != token
    assert session.address("feature") == "9"


def test_other_rows_keep_the_class_and_the_way_back_finds_the_row(session, store, tmp_path):
    table = houses().drop(columns="price")
    result = explain(table, "band", model_options=QUICK)
    usual = result.predictions.argmax(axis=1)
    table[usual != result.usual_class].assign(area=99).to_csv(tmp_path / "more.csv", index=False)
    session.open(f"explore?run={store(result)}&row=9&sort=area").upload(tmp_path / "more.csv")
    name = session.figure("waterfall")["layout"]["xaxis"]["title"]
    session.press("Explain these rows").wait().press("Row by row")
    assert session.figure("waterfall")["layout"]["xaxis"]["title"] == name
    assert_shows(session.reload().press("Back to the first run"), result, 8, result.usual_class)
    assert session.address("sort") == "area"


def test_dependence_draws_a_group_along_any_of_its_columns(session, store):
    table = numbers().assign(x1=lambda t: 10 ** t["x1"])
    result = explain(table, "y", {"pair": ["x0", "x1"], "x2": ["x2"]}, model="linear")
    dots = session.open(f"dependence?run={store(result)}&feature=1").figure("dependence")["data"][0]
    assert (dots["x"], dots["y"]) == (list(table["x0"]), list(result.values[:, 0, 0]))
    dots = session.choose("Column of the group", "x1").figure("dependence")["data"][0]
    np.testing.assert_allclose(dots["x"], np.log10(table["x1"]))
    dots = session.press("Log axis").reload().figure("dependence")["data"][0]
    assert dots["x"] == list(table["x1"])
    assert session.figure("partial-dependence")["layout"]["xaxis"]["title"]["text"] == "x1"


def test_a_run_file_restores_a_run_and_delete_removes_it(session, houses_csv, tmp_path):
    saved = session.explain(houses_csv).go("Export").download("Download .zip")
    token = session.address("run")
    session.press("Delete for good")
    assert "no run at this address" in session.open(f"explore?run={token}").text()
    (tmp_path / "run.zip").write_bytes(saved)
    session.open().upload(tmp_path / "run.zip")
    assert_shows(session, explain(read_table(houses_csv), "price", model="blend"), 0)
